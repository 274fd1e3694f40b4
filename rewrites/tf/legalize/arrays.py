"""Legalization of the TensorFlow ops that rearrange, repeat, pad, join or split arrays."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, pairwise
from typing import Any

from ....dialects import tf
from ....dialects.core.tensors import dims_of, is_static, rank_of
from ....dialects.core.values import ints_of
from ...framework import Outcome, Size, Tensor, ops
from ..run_time_sizes import (
    choose,
    demand,
    equal,
    larger,
    part_of_axis,
    quotient,
    sizes_in,
    sizes_of,
    smaller,
    times,
)
from ..steps import entries, with_margins
from .base import legalization, result_shape, result_sizes


@legalization(tf.TransposeLike)
def legalize_transpose(op: tf.TransposeLike) -> Outcome:
    """Transpose(x, p) = transpose(x, p), for a constant p; ConjugateTranspose conjugates x first"""
    x = ops.conjugate(op.x) if isinstance(op, tf.ConjugateTransposeOp) else op.x
    return ops.transpose(x, op.perm)


def _reshaped_sizes(op: tf.ReshapeOp) -> list[Size]:
    """As `tf.reshaped_dims` has it."""
    sizes, old = sizes_in(op.shape), ops.sizes(op.tensor)
    if not (gaps := [equal(n, -1) for n in sizes if isinstance(n, Tensor) or n == -1]):
        return sizes
    if len(gaps) > 1:
        count = sum(choose(gap, 1, 0) for gap in gaps)
        demand(op, count <= 1, "has a shape with {} sizes of -1", count)
    has_zero = equal(reduce(smaller, map(abs, sizes)), 0)
    total = choose(has_zero, times(*(larger(n, 1) for n in old)), times(*old))
    missing = quotient(total, times(*(larger(n, 1) for n in sizes)))
    return [choose(equal(n, -1), missing, n) for n in sizes]


@legalization(tf.ReshapeOp)
def legalize_reshape(op: tf.ReshapeOp) -> Outcome:
    """Reshape(x, s) = reshape(x), with a -1 in s standing for what the other sizes leave"""
    return ops.reshape(op.tensor, result_sizes(op, lambda: _reshaped_sizes(op)))


@legalization(tf.ExpandDimsOp)
def legalize_expand_dims(op: tf.ExpandDimsOp) -> Outcome:
    """ExpandDims(x, axis) = reshape(x)"""
    sizes = ops.sizes(op.input)
    sizes.insert(op.axis, 1)
    return ops.reshape(op.input, sizes)


@legalization(tf.SqueezeOp)
def legalize_squeeze(op: tf.SqueezeOp) -> Outcome:
    """Squeeze(x) = reshape(x)"""
    sizes = ops.sizes(op.input)
    return ops.reshape(op.input, [sizes[axis] for axis in op.kept_axes(dims_of(op.input))])


@legalization(tf.BroadcastToOp)
def legalize_broadcast_to(op: tf.BroadcastToOp) -> Outcome:
    """BroadcastTo(x, s) = broadcast_in_dim(x)"""
    return ops.broadcast(op.input, result_sizes(op, op.shape))


@legalization(tf.TileOp)
def legalize_tile(op: tf.TileOp) -> Outcome:
    """Tile(x, n) = reshape(x broadcast along a new axis before each that repeats)"""
    spread: list[Size] = []
    axes: list[int] = []
    sizes = sizes_of(op.input)
    if is_static(op.input) and is_static(op.inferred_types()[0]):
        counts = list(map(quotient, result_shape(op), sizes))
    else:
        counts = sizes_in(op.multiples)
    for size, count in zip(sizes, counts, strict=True):
        spread += [size] if count == 1 else [count] if size == 1 else [count, size]
        axes.append(len(spread) - 1)
    shape = result_sizes(op, lambda: list(map(times, sizes, counts)))
    return ops.reshape(ops.broadcast(op.input, spread, axes), shape)


@legalization(tf.ReverseV2Op)
def legalize_reverse(op: tf.ReverseV2Op) -> Outcome:
    """ReverseV2(x, axes) = reverse(x, axes)"""
    return ops.reverse(op.tensor, sorted(op.axes))


@legalization(tf.RollOp)
def legalize_roll(op: tf.RollOp) -> Outcome:
    """Roll(x, n) = concatenate(the last n of x, the rest), along each axis"""
    x, shape = op.input, op.input.shape
    axes = tf.wrap_axes(ints_of(op.axis), len(shape))
    for axis, shift in zip(axes, entries(op.shift), strict=True):
        size = shape[axis]
        if not isinstance(shift, int):
            rest = shift % size
            start = ops.select(rest < 0, ops.scalar(0, rest), size) - rest
            starts = [start if i == axis else 0 for i in range(x.rank)]
            x = ops.dynamic_slice(ops.concatenate([x, x], axis), starts, shape)
        elif start := -shift % size:
            parts = ops.slice_axis(x, axis, start, size), ops.slice_axis(x, axis, 0, start)
            x = ops.concatenate(parts, axis)
    return x


@legalization(tf.PadOp, tf.PadV2Op)
def legalize_pad(op: tf.PadLike) -> Outcome:
    """Pad(x, paddings) = pad(x), with 0 unless a value is given"""
    x, paddings, *fill = op.operands
    amounts = sizes_in(paddings)
    least = reduce(smaller, amounts, 0)
    demand(op, least >= 0, "has the negative padding {}", least)
    return ops.padded(x, amounts[::2], amounts[1::2], (), *fill)


@legalization(tf.MirrorPadOp)
def legalize_mirror_pad(op: tf.MirrorPadOp) -> Outcome:
    """MirrorPad(x) = concatenate(its start reversed, x, its end reversed), along each axis"""
    x, skipped = op.input, op.skipped
    for axis, (low, high) in enumerate(tf.pairs_of(op.paddings)):
        end = x.shape[axis] - skipped
        before, after = (
            [ops.reverse(ops.slice_axis(x, axis, start, stop), [axis])] if start < stop else []
            for start, stop in ((skipped, skipped + low), (end - high, end))
        )
        x = ops.concatenate([*before, x, *after], axis)
    return x


@legalization(tf.MirrorPadGradOp)
def legalize_mirror_pad_grad(op: tf.MirrorPadGradOp) -> Outcome:
    """MirrorPadGrad(dy) = its middle + its margins, reversed and padded, along each axis"""
    dy, skipped = ops.widened(op.input), op.skipped
    for axis, (low, high) in enumerate(tf.pairs_of(op.paddings)):
        size, pairs = result_shape(op)[axis], [(0, 0)] * dy.rank
        total = ops.slice_axis(dy, axis, low, low + size)
        for start, count, before in (0, low, skipped), (low + size, high, size - skipped - high):
            if count:
                pairs[axis] = before, size - count - before
                margin = ops.reverse(ops.slice_axis(dy, axis, start, start + count), [axis])
                total = total + with_margins(margin, pairs)
        dy = total
    return dy


@legalization(tf.PackOp)
def legalize_pack(op: tf.PackOp) -> Outcome:
    """Pack(xs) = concatenate(each x, with a new axis)"""
    sizes = ops.sizes(op.values[0])
    axis = tf.wrap_axis(op.axis, len(sizes) + 1)
    sizes.insert(axis, 1)
    return ops.concatenate([ops.reshape(x, sizes) for x in op.values], axis)


@legalization(tf.UnpackOp)
def legalize_unpack(op: tf.UnpackOp) -> Outcome:
    """Unpack(x) = reshape(slice(x)), for each position on the axis"""
    axis, shape, count = tf.wrap_axis(op.axis, op.value.rank), sizes_of(op.value), len(op.output)
    size = shape.pop(axis)
    demand(op, equal(size, count), "cannot unpack an axis of {} into {} results", size, count)
    parts = (part_of_axis(op.value, axis, i, i + 1) for i in range(count))
    return [ops.reshape(part, shape) for part in parts]


@legalization(tf.ConcatLike)
def legalize_concat(op: tf.ConcatLike) -> Outcome:
    """ConcatV2(xs, axis) = concatenate(xs, axis)"""
    rank = max(map(rank_of, op.values))
    return ops.concatenate(op.values, tf.wrap_axis(tf.int_of(op.axis), rank))


def _part_lengths(op: tf.SplitLike, total: Size) -> list[Size]:
    if not isinstance(op, tf.SplitVOp):
        return [quotient(total, len(op.output))] * len(op.output)
    lengths = sizes_in(op.size_splits)
    demand(op, len(lengths) == len(op.output), "expects {} sizes", len(op.output))
    gaps = sum(choose(equal(n, -1), 1, 0) for n in lengths)
    demand(op, gaps <= 1, "has {} sizes of -1", gaps)
    rest = total - sum(larger(n, 0) for n in lengths)
    return [choose(equal(n, -1), rest, n) for n in lengths]


@legalization(tf.SplitLike)
def legalize_split(op: tf.SplitLike) -> Outcome:
    """Split(x) = slice(x), for each part"""
    axis, types = op.axis, op.inferred_types()
    total = sizes_of(op.value)[axis]
    lengths: Sequence[Any] = [dims_of(type)[axis] for type in types]
    if None in lengths:
        lengths = _part_lengths(op, total)
    ends = list(accumulate(lengths, initial=0))
    demand(op, equal(ends[-1], total), "cannot split {} into parts of {} in all", total, ends[-1])
    return [part_of_axis(op.value, axis, start, stop) for start, stop in pairwise(ends)]
