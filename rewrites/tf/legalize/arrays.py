"""Legalization of the TensorFlow ops that rearrange, repeat or pad one array."""

from ....dialects import tf
from ....dialects.core.tensors import dims_of
from ....dialects.core.values import ints_of
from ...framework import Outcome, Size, ops
from .base import legalization, result_shape
from .steps import (
    entries,
    narrowed,
    with_margins,
    with_size,
)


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
            rest = ops.remainder(shift, size)
            start = ops.select(rest < 0, ops.scalar(0, rest), size) - rest
            starts: list[Size] = with_size([0] * len(shape), axis, start)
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
    return narrowed(dy, op.result)
