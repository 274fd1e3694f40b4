"""Gradients of the TensorFlow ops that move elements, and are legalized only for known sizes.

With these, a model whose batch size is open has one gradient for every batch.
"""

from .....dialects import tf
from .....dialects.core.base import properties_of
from ....framework import Tensor, ops
from ..shapes import entries, padded_to, unbroadcast
from ..table import Gradients, gradient
from .movement import reshape

RESHAPE = gradient(tf.ReshapeOp)(reshape.function)


@gradient(tf.BroadcastToOp)
def broadcast_to(op: tf.BroadcastToOp, g: Tensor) -> Gradients:
    return unbroadcast(g, op.input, range(g.rank - op.input.rank, g.rank))


@gradient(tf.FillOp)
def fill(op: tf.FillOp, g: Tensor) -> Gradients:
    return None, ops.total(g)


@gradient(tf.TileOp)
def tile(op: tf.TileOp, g: Tensor) -> Gradients:
    rank = op.input.rank
    pairs = zip(entries(op.multiples, rank), ops.sizes(op.input), strict=True)
    return ops.total(
        ops.reshape(g, [size for pair in pairs for size in pair]), range(0, 2 * rank, 2)
    )


@gradient(tf.SliceOp)
def slice(op: tf.SliceOp, g: Tensor) -> Gradients:
    return padded_to(g, op.input, entries(op.begin, g.rank))


@gradient(tf.StridedSliceOp)
def strided_slice(op: tf.StridedSliceOp, g: Tensor) -> Gradients:
    shape = ops.convert(ops.shape_vector(ops.sizes(op.input)), op.begin.element)
    operands = shape, *op.operands[1:], g
    return ops.make(tf.StridedSliceGradOp, *operands, type=op.input.type, **properties_of(op))


@gradient(tf.StridedSliceGradOp)
def strided_slice_grad(op: tf.StridedSliceGradOp, g: Tensor) -> Gradients:
    bounds = op.operands[1:4]
    return {op.dy: ops.make(tf.StridedSliceOp, g, *bounds, type=op.dy.type, **properties_of(op))}


@gradient(tf.SplitLike)
def split(op: tf.SplitLike, *cotangents: Tensor | None) -> Gradients:
    parts = [g or ops.full_like(y, 0) for y, g in zip(op.results, cotangents, strict=True)]
    return {op.value: ops.concatenate(parts, op.axis)}


@gradient(tf.UnpackOp)
def unpack(op: tf.UnpackOp, *cotangents: Tensor | None) -> Gradients:
    sizes = ops.sizes(op.value)
    axis = tf.wrap_axis(op.axis, len(sizes))
    sizes[axis] = 1
    parts = [
        ops.reshape(g, sizes) if g else ops.full(sizes, 0, op.value.element) for g in cotangents
    ]
    return ops.concatenate(parts, axis)
