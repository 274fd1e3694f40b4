"""Legalization of the TensorFlow ops that rearrange, repeat, pad, join or split arrays."""

from itertools import accumulate, pairwise

from ....dialects import tf
from ....dialects.core.tensors import dims_of, rank_of, shape_of
from ....dialects.core.values import ints_of
from ...framework import Outcome, ops
from ..steps import entries, with_margins
from .base import legalization, result_shape


@legalization(tf.TransposeLike)
def legalize_transpose(op: tf.TransposeLike) -> Outcome:
    """Transpose(x, p) = transpose(x, p), for a constant p; ConjugateTranspose conjugates x first"""
    x = ops.conjugate(op.x) if isinstance(op, tf.ConjugateTransposeOp) else op.x
    return ops.transpose(x, op.perm)


@legalization(tf.ReshapeOp)
def legalize_reshape(op: tf.ReshapeOp) -> Outcome:
    """Reshape(x, s) = reshape(x), once the result's shape is known"""
    return ops.reshape(op.tensor, result_shape(op))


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
    """BroadcastTo(x, s) = broadcast_in_dim(x), once the result's shape is known"""
    return ops.broadcast(op.input, result_shape(op))


@legalization(tf.TileOp)
def legalize_tile(op: tf.TileOp) -> Outcome:
    """Tile(x, n) = reshape(x broadcast along a new axis before each that repeats)"""
    spread: list[int] = []
    axes: list[int] = []
    shape = result_shape(op)
    for size, tiled in zip(op.input.shape, shape, strict=True):
        spread += [tiled] if size in (1, tiled) else [tiled // size, size]
        axes.append(len(spread) - 1)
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
    return with_margins(x, tf.pairs_of(paddings), *fill)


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
    axis, shape = tf.wrap_axis(op.axis, op.value.rank), result_shape(op)
    parts = (ops.slice_axis(op.value, axis, i, i + 1) for i in range(len(op.output)))
    return [ops.reshape(part, shape) for part in parts]


@legalization(tf.ConcatLike)
def legalize_concat(op: tf.ConcatLike) -> Outcome:
    """ConcatV2(xs, axis) = concatenate(xs, axis)"""
    rank = max(map(rank_of, op.values))
    return ops.concatenate(op.values, tf.wrap_axis(tf.int_of(op.axis), rank))


@legalization(tf.SplitLike)
def legalize_split(op: tf.SplitLike) -> Outcome:
    """Split(x) = slice(x), for each part"""
    axis = op.axis
    ends = accumulate((shape_of(type)[axis] for type in op.inferred_types()), initial=0)
    return [ops.slice_axis(op.value, axis, start, stop) for start, stop in pairwise(ends)]
