"""Reductions and products of padded and concatenated values."""

import math
from collections.abc import Sequence
from functools import partial, reduce

from .....dialects import mhlo
from .....dialects.core.elements import Kind, bits_of, value_range
from .....dialects.core.operators import open_builder
from .....dialects.core.tensors import (
    NotKnown,
    other_axes,
    tensor_type,
)
from ....framework import Declined, Outcome, Tensor, defined_by, inexact, ops, rule
from .piecewise import is_neutral
from .planning.layers import fill_of, is_plain, whole
from .planning.planner import Planner
from .planning.spelling import take

_CHOOSING = mhlo.MaxOp, mhlo.MinOp


def _combiner(op: mhlo.ReduceOp) -> type[mhlo.BinaryOp]:
    kind = mhlo.combiner_of(op.body)
    if not kind or not issubclass(kind, mhlo.BinaryOp) or not is_plain(op):
        raise NotKnown("it is not a plain reduction of known shape")
    if op.results[0].element != op.operands[0].element:
        raise NotKnown("it accumulates in a wider type")
    return kind


def _counts_once(kind: type[mhlo.BinaryOp], x: Tensor) -> bool:
    """Whether x op x = x, so that it does not matter how often `x` is taken."""
    if kind in (*_CHOOSING, mhlo.AndOp, mhlo.OrOp):
        return True
    fill = fill_of(x)
    return fill is not None and fill.number.item() == (kind is mhlo.MulOp)


def _allow_parts(kind: type[mhlo.BinaryOp], x: Tensor) -> None:
    """Before a reduction is done in parts."""
    if x.kind is Kind.FLOAT and kind in _CHOOSING:
        inexact("equal elements would share a gradient differently")
    if x.kind is Kind.FLOAT and bits_of(x.element) < 32:
        inexact("a partial result would be rounded")


def _repeated(kind: type[mhlo.BinaryOp], x: Tensor, times: int) -> Tensor:
    if times == 1 or _counts_once(kind, x):
        return x
    if kind is mhlo.AddOp and x.kind in Kind.REAL and times <= value_range(x.element)[1]:
        return x * times
    raise NotKnown("the padding does not reduce in one step")


def _combine(kind: type[mhlo.BinaryOp], x: Tensor, y: Tensor) -> Tensor:
    """With a scalar `y`."""
    fill = fill_of(y)
    return ops.make(
        kind,
        x,
        ops.constant(fill.number, x.element, x.shape) if fill else ops.broadcast(y, x.shape, ()),
    )


def _pad_along(pad: mhlo.PadOp, x: Tensor, value: Tensor, axes: Sequence[int | None]) -> Tensor:
    """Pads each axis of `x` as the op pads one of its own, or not at all."""
    lists = pad.edge_padding_low, pad.edge_padding_high, pad.interior_padding
    low, high, gaps = ([0 if at is None else amounts[at] for at in axes] for amounts in lists)
    return ops.padded(x, low, high, gaps, value)


def _only_adds(x: Tensor) -> mhlo.PadOp | None:
    pad = defined_by(x, mhlo.PadOp)
    is_cut = pad and min((*pad.edge_padding_low, *pad.edge_padding_high), default=0) < 0
    return pad if pad and not is_cut and is_plain(pad) else None


@rule(mhlo.ReduceOp, after=(mhlo.PadOp,), if_cheaper=True)
def reduce_before_padding(op: mhlo.ReduceOp) -> Outcome:
    """reduce(pad(x, v)) = pad(reduce(x) op reduce(the padding beside x), reduce(padding alone)), if
    that is cheaper
    """
    if (pad := _only_adds(op.operands[0])) is None:
        return Declined("the operand is not a pad that only adds elements")
    kind, (padded, init), (x, value) = _combiner(op), op.operands, pad.operands
    total, own = (math.prod(y.shape[axis] for axis in op.dimensions) for y in (padded, x))
    fill = fill_of(value)
    is_idle = fill is not None and (fill == fill_of(init) and _counts_once(kind, value))
    if own == total or is_idle or (fill and is_neutral(kind, fill)):
        part = ops.remake(op, x, init)
    elif x.kind is Kind.FLOAT and kind in _CHOOSING and not open_builder().fast_math:
        # The padding shares the gradient of a tie, so all of it stays in the reduction.
        axes = [axis if axis in op.dimensions else None for axis in range(x.rank)]
        part = ops.remake(op, _pad_along(pad, x, value, axes), init)
    else:
        _allow_parts(kind, x)
        part = _combine(kind, ops.remake(op, x, init), _repeated(kind, value, total - own))
    if part.shape == op.results[0].shape:
        return part
    if not _counts_once(kind, value):
        _allow_parts(kind, x)
    alone = _combine(kind, _repeated(kind, value, total), init)
    return _pad_along(pad, part, alone, other_axes(x.rank, op.dimensions))


@rule(mhlo.ReduceOp, if_cheaper=True)
def reduce_before_concatenating(op: mhlo.ReduceOp) -> Outcome:
    """reduce(concatenate(x, y)) = reduce(x) op reduce(y), or their concatenation along an axis that
    is kept, if that is cheaper
    """
    if (joined := defined_by(op.operands[0], mhlo.ConcatenateOp)) is None or len(op.results) > 1:
        return Declined("the one operand is not a concatenate")
    axis, init = joined.dimension, op.operands[1]
    parts = [ops.remake(op, x, init) for x in joined.inputs]
    if axis not in op.dimensions:
        return ops.concatenate(parts, other_axes(joined.result.rank, op.dimensions).index(axis))
    if not _counts_once(kind := _combiner(op), init):
        return Declined("the initial value would count several times")
    _allow_parts(kind, init)
    return reduce(partial(ops.make, kind), parts)


@rule(mhlo.DotGeneralOp, after=(mhlo.PadOp,), if_cheaper=True, exact_for=Kind.BITS)
def multiply_before_padding(op: mhlo.DotGeneralOp) -> Outcome:
    """dot(pad(x, 0), y) = pad(dot(x, y[where x lies]), 0), if that is cheaper"""
    for side, operand in enumerate(op.operands):
        pad = _only_adds(operand)
        if pad and (fill := fill_of(pad.padding_value)) and not fill.number and is_plain(op):
            return _product_of_parts(op, side, pad)
    return Declined("no operand is padded with zeros")


def _product_of_parts(op: mhlo.DotGeneralOp, side: int, pad: mhlo.PadOp) -> Tensor:
    numbers, x, other = op.dimensions, pad.operand, op.operands[1 - side]
    batch = numbers.lhs_batching_dimensions, numbers.rhs_batching_dimensions
    summed = numbers.lhs_contracting_dimensions, numbers.rhs_contracting_dimensions
    paired = [(*batch[i], *summed[i]) for i in (side, 1 - side)]
    ranges = list(map(range, other.shape))
    for own, theirs in zip(*paired, strict=True):
        low, step = pad.edge_padding_low[own], pad.interior_padding[own] + 1
        ranges[theirs] = range(low, low + x.shape[own] * step, step)
    met = take(other, ranges)
    free = [other_axes(x.rank, paired[0]), (None,) * (other.rank - len(paired[1]))]
    axes = [*batch[side], *free[side], *free[1 - side]]
    shape = [n if at is None else x.shape[at] for at, n in zip(axes, op.result.shape, strict=True)]
    element = op.result.element
    part = ops.remake(op, *([met, x] if side else [x, met]), type=tensor_type(shape, element))
    return _pad_along(pad, part, ops.constant(0, element), axes)


@rule(mhlo.ReshapeOp, after=(mhlo.PadOp,))
def reshape_before_padding(op: mhlo.ReshapeOp) -> Outcome:
    """reshape(pad(x, v)) = pad(reshape(x), v), so that the laws above find the pad"""
    planner = Planner(op)
    layers = planner.layers(op.result, whole(op.result.shape))
    if len(layers) < 2 or (plan := planner.arranged(layers)) is None:
        return Declined("the pad is shared, or would not be a pad in the new shape")
    return planner.outcome(plan, or_equal=True)
