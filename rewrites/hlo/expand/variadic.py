"""Rules for reductions of several inputs."""

import math

from ....dialects import mhlo
from ....dialects.core.base import properties_of
from ....dialects.core.tensors import element_of, other_axes, shape_of
from ...framework.builder import Builder
from ...framework.rules import Declined, Outcome, rule
from .regrouping import selects_in_any_grouping

SELECTION_BLOCK = 16
_MANY_RESULTS = 1024


@rule(mhlo.ReductionOp)
def separate_reductions(op: mhlo.ReductionOp, b: Builder) -> Outcome:
    """reduce((x, y), (f, g)) = (reduce(x, f), reduce(y, g)), where f and g are plain ops"""
    combiners = mhlo.combiners_of(op.body) or []
    if len(combiners) < 2:
        return Declined("the body is not several independent ops")
    bodies = map(mhlo.combiner_region, combiners, map(element_of, op.results))
    return [
        b.make(type(op), x, init, regions=[body], **properties_of(op))
        for x, init, body in zip(op.inputs, op.init_values, bodies, strict=True)
    ]


@rule(mhlo.ReduceOp)
def select_in_blocks(op: mhlo.ReduceOp, b: Builder) -> Outcome:
    """argmax(x) = argmax(the argmax of each block of x), which leaves work to do in parallel"""
    shape, axes = shape_of(op.inputs[0]), sorted(op.dimensions)
    length, kept = math.prod(shape[axis] for axis in axes), shape_of(op.results[0])
    if length <= 2 * SELECTION_BLOCK or not 0 < math.prod(kept) < _MANY_RESULTS:
        return Declined("the op is not a long reduction with few results")
    if mhlo.combiners_of(op.body) or not selects_in_any_grouping(op):
        return Declined("the body is not a selection that any grouping leaves the same")
    blocks = []
    for x, init in zip(op.inputs, op.init_values, strict=True):
        x = b.reshape(b.transpose(x, [*other_axes(len(shape), axes), *axes]), [*kept, length])
        if missing := -length % SELECTION_BLOCK:
            x = b.pad(x, init, [0] * len(kept) + [missing], [0] * (len(kept) + 1))
        blocks.append(b.reshape(x, [*kept, (length + missing) // SELECTION_BLOCK, SELECTION_BLOCK]))
    winners = b.remake_all(op, *blocks, *op.init_values, dimensions=[len(kept) + 1])
    return b.remake_all(op, *winners, *op.init_values, dimensions=[len(kept)])
