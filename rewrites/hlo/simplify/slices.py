"""Chains of slices, concatenations and pads. These hold for all element types."""

from collections.abc import Sequence
from itertools import accumulate

from ....dialects import mhlo
from ....dialects.core.tensors import dims_of, size_of
from ....dialects.core.values import splat_of
from ...framework import Declined, Outcome, Tensor, defined_by, ops, rule

_MAX_FLATTENED = 64
"""Without a limit, flattening a chain of concatenations would take quadratic time."""


def _tight(r: range) -> range:
    """The same positions, with a limit just past the last."""
    return range(r.start, r[-1] + 1, r.step if len(r) > 1 else 1) if r else range(0)


def _take(x: Tensor, ranges: Sequence[range]) -> Tensor:
    return x if tuple(map(len, ranges)) == dims_of(x) else ops.slice(x, list(map(_tight, ranges)))


@rule(mhlo.SliceOp)
def drop_whole_slice(op: mhlo.SliceOp) -> Outcome:
    """x[:] = x, for all types"""
    is_whole = op.operand.shape == tuple(map(len, op.ranges))
    return op.operand if is_whole else Declined("it leaves elements out")


@rule(mhlo.SliceOp)
def merge_slices(op: mhlo.SliceOp) -> Outcome:
    """x[r][s] = x[r[s]], for all types"""
    if (inner := defined_by(op.operand, mhlo.SliceOp)) is None:
        return Declined("the operand is not a slice")
    pairs = zip(inner.ranges, op.ranges, strict=True)
    return _take(inner.operand, [r[s.start : s.stop : s.step] for r, s in pairs])


@rule(mhlo.SliceOp)
def slice_before_broadcast(op: mhlo.SliceOp) -> Outcome:
    """broadcast(x)[r] = broadcast(x[r]), for all types"""
    if (inner := defined_by(op.operand, mhlo.BroadcastInDimOp)) is None:
        return Declined("the operand is not a broadcast")
    axes, ranges = inner.broadcast_dimensions, op.ranges
    pairs = zip(inner.operand.shape, axes, strict=True)
    part = _take(inner.operand, [range(1) if n == 1 else ranges[axis] for n, axis in pairs])
    return ops.broadcast(part, list(map(len, ranges)), axes)


@rule(mhlo.SliceOp)
def slice_of_concatenate(op: mhlo.SliceOp) -> Outcome:
    """concatenate(..., x, ...)[r] = x[r - the offset of x], for all types, if r lies within x"""
    inner = defined_by(op.operand, mhlo.ConcatenateOp)
    if inner is None or size_of(op.result) == 0:
        return Declined("the operand is not a concatenate, or the slice is empty")
    axis, ranges = inner.dimension, op.ranges
    wanted, sizes = ranges[axis], [x.shape[axis] for x in inner.inputs]
    for x, size, end in zip(inner.inputs, sizes, accumulate(sizes), strict=True):
        if (offset := end - size) <= wanted[0] and wanted[-1] < end:
            ranges[axis] = range(wanted.start - offset, wanted.stop - offset, wanted.step)
            return _take(x, ranges)
    return Declined("the slice spans several operands")


@rule(mhlo.SliceOp)
def slice_of_pad(op: mhlo.SliceOp) -> Outcome:
    """pad(x)[r] = x[r - the padding], for all types, if r takes no padding"""
    inner = defined_by(op.operand, mhlo.PadOp)
    if inner is None or size_of(op.result) == 0:
        return Declined("the operand is not a pad, or the slice is empty")
    ranges: list[range] = []
    paddings = inner.edge_padding_low, inner.interior_padding
    for r, size, low, gap in zip(op.ranges, inner.operand.shape, *paddings, strict=True):
        placed = range(low, low + size * (gap + 1), gap + 1)
        if not all(position in placed for position in (*r[:2], r[-1])):
            return Declined("the slice takes some padding")
        ranges.append(range(placed.index(r[0]), placed.index(r[-1]) + 1, r.step // (gap + 1) or 1))
    return _take(inner.operand, ranges)


@rule(mhlo.ConcatenateOp)
def flatten_concatenate(op: mhlo.ConcatenateOp) -> Outcome:
    """concatenate(concatenate(x, y), z) = concatenate(x, y, z) and concatenate(x) = x, for all
    types
    """
    axis, inputs = op.dimension, list[Tensor]()
    for x in op.inputs:
        inner = defined_by(x, mhlo.ConcatenateOp)
        is_nested = inner is not None and inner.dimension == axis and x.has_one_use()
        if inner and is_nested and len(op.inputs) + len(inner.inputs) <= _MAX_FLATTENED:
            inputs += inner.inputs
        else:
            inputs.append(x)
    if len(inputs) > 1 and inputs == list(op.inputs):
        return Declined("no operand is a concatenate that only this op uses")
    return ops.concatenate(inputs, axis)


@rule(mhlo.ConcatenateOp)
def rejoin_slices(op: mhlo.ConcatenateOp) -> Outcome:
    """concatenate(x[i:j], x[j:k]) = x[i:k], for all types"""
    slices = [inner for x in op.inputs if (inner := defined_by(x, mhlo.SliceOp))]
    if len(slices) < len(op.inputs) or any(x.operand is not slices[0].operand for x in slices):
        return Declined("the operands are not slices of one value")
    axis, ranges = op.dimension, slices[0].ranges
    start = stop = ranges[axis].start
    for piece in slices:
        ranges[axis] = range(stop, stop := stop + len(piece.ranges[axis]))
        if piece.ranges != ranges:
            return Declined("the slices are not neighbours")
    ranges[axis] = range(start, stop)
    return _take(slices[0].operand, ranges)


@rule(mhlo.PadOp)
def pad_without_padding_is_slice(op: mhlo.PadOp) -> Outcome:
    """pad(x) = x[r], for all types, if it adds no elements"""
    lows, highs = op.edge_padding_low, op.edge_padding_high
    if any(op.interior_padding) or max((*lows, *highs), default=0) > 0:
        return Declined("it adds elements")
    if not any((*lows, *highs)):
        return op.operand
    axes = zip(op.operand.shape, lows, highs, strict=True)
    return _take(op.operand, [range(-low, size + high) for size, low, high in axes])


def _are_equal(x: Tensor, y: Tensor) -> bool:
    a, b = splat_of(x), splat_of(y)
    return x is y or (a is not None and b is not None and a.tobytes() == b.tobytes())


@rule(mhlo.PadOp)
def merge_pads(op: mhlo.PadOp) -> Outcome:
    """pad(pad(x, v), v) = pad(x, v), for all types, if the first cuts nothing off and the second
    pads only the edges
    """
    inner = defined_by(op.operand, mhlo.PadOp)
    if inner is None or not _are_equal(inner.padding_value, op.padding_value):
        return Declined("the operand is not a pad with the same value")
    lows, highs = inner.edge_padding_low, inner.edge_padding_high
    if any(op.interior_padding) or min((*lows, *highs), default=0) < 0:
        return Declined("the paddings do not add up")
    low = [m + n for m, n in zip(lows, op.edge_padding_low, strict=True)]
    high = [m + n for m, n in zip(highs, op.edge_padding_high, strict=True)]
    return ops.pad(inner.operand, op.padding_value, low, high, inner.interior_padding)
