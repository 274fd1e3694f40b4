"""Rules for the ops that carry several values together: reductions, and top-k."""

import math

from ....dialects import mhlo
from ....dialects.core.base import properties_of
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import dims_of, element_of, other_axes
from ...framework import Declined, Outcome, Tensor, ops, rule
from .regrouping import selects_in_any_grouping

SELECTION_BLOCK = 16
_MANY_RESULTS = 1024
_LONG_ROW, _LOSERS_PER_WINNER = 512, 16


@rule(mhlo.ReductionOp)
def separate_reductions(op: mhlo.ReductionOp) -> Outcome:
    """reduce((x, y), (f, g)) = (reduce(x, f), reduce(y, g)), where f and g are plain ops"""
    combiners = mhlo.combiners_of(op.body) or []
    if len(combiners) < 2:
        return Declined("the body is not several independent ops")
    bodies = map(mhlo.combiner_region, combiners, map(element_of, op.results))
    return [
        ops.make(type(op), x, init, regions=[body], **properties_of(op))
        for x, init, body in zip(op.inputs, op.init_values, bodies, strict=True)
    ]


@rule(mhlo.ReduceOp)
def select_in_blocks(op: mhlo.ReduceOp) -> Outcome:
    """argmax(x) = argmax(the argmax of each block of x), which leaves work to do in parallel"""
    shape, axes = op.inputs[0].shape, sorted(op.dimensions)
    length, kept = math.prod(shape[axis] for axis in axes), op.results[0].shape
    if length <= 2 * SELECTION_BLOCK or not 0 < math.prod(kept) < _MANY_RESULTS:
        return Declined("the op is not a long reduction with few results")
    if mhlo.combiners_of(op.body) or not selects_in_any_grouping(op):
        return Declined("the body is not a selection that any grouping leaves the same")
    blocks, count = list[Tensor](), -(-length // SELECTION_BLOCK)
    for x, init in zip(op.inputs, op.init_values, strict=True):
        x = ops.reshape(ops.transpose(x, [*other_axes(len(shape), axes), *axes]), [*kept, length])
        if missing := -length % SELECTION_BLOCK:
            x = ops.pad(x, init, [0] * len(kept) + [missing], [0] * (len(kept) + 1))
        blocks.append(ops.reshape(x, [*kept, count, SELECTION_BLOCK]))
    winners = ops.remake_all(op, *blocks, *op.init_values, dimensions=[len(kept) + 1])
    return ops.remake_all(op, *winners, *op.init_values, dimensions=[len(kept)])


@rule(mhlo.TopKOp)
def sort_for_top_k(op: mhlo.TopKOp) -> Outcome:
    """topk(x, k) = slice(sort(x, iota), k), unless k is a small part of a long axis"""
    if (dims_of(op.operand)[-1] or 0) >= max(_LONG_ROW, _LOSERS_PER_WINNER * op.k):
        return Declined("a routine selects so few without sorting")
    return start_of_sort(op)


def start_of_sort(op: mhlo.TopKOp) -> list[Tensor]:
    def comes_first(x: Tensor, y: Tensor, *_: Tensor) -> Tensor:
        order = "TOTALORDER" if x.kind is Kind.FLOAT else None
        direction = "GT" if op.largest else "LT"
        return ops.make(mhlo.CompareOp, x, y, comparison_direction=direction, compare_type=order)

    sizes, axis = ops.sizes(op.operand), op.operand.rank - 1
    ordered = ops.sort([op.operand, ops.iota(sizes, axis)], axis, comes_first)
    if ops.as_shape(sizes) is None:
        return [ops.dynamic_slice(x, [0] * len(sizes), [*sizes[:axis], op.k]) for x in ordered]
    return [ops.slice_axis(x, axis, 0, op.k) for x in ordered]
