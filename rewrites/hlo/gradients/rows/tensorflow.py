"""Gradients of the TensorFlow ops that move elements, and are legalized only for known sizes.

With these, a model whose batch size is open has one gradient for every batch.
"""

from xdsl.ir import SSAValue

from .....dialects import tf
from .....dialects.core.base import properties_of
from .....dialects.core.tensors import element_of, rank_of
from ....framework.builder import Builder
from ....framework.ops.shorthand import total
from ..shapes import entries, padded_to, unbroadcast
from ..table import Gradients, gradient
from .movement import reshape

RESHAPE = gradient(tf.ReshapeOp)(reshape.function)


@gradient(tf.BroadcastToOp)
def broadcast_to(op: tf.BroadcastToOp, b: Builder, g: SSAValue) -> Gradients:
    return unbroadcast(b, g, op.input, range(rank_of(g) - rank_of(op.input), rank_of(g)))


@gradient(tf.FillOp)
def fill(op: tf.FillOp, b: Builder, g: SSAValue) -> Gradients:
    return None, total(b, g)


@gradient(tf.TileOp)
def tile(op: tf.TileOp, b: Builder, g: SSAValue) -> Gradients:
    rank = rank_of(op.input)
    pairs = zip(entries(b, op.multiples, rank), b.sizes(op.input), strict=True)
    return total(b, b.reshape(g, [size for pair in pairs for size in pair]), range(0, 2 * rank, 2))


@gradient(tf.SliceOp)
def slice(op: tf.SliceOp, b: Builder, g: SSAValue) -> Gradients:
    return padded_to(b, g, op.input, entries(b, op.begin, rank_of(g)))


@gradient(tf.StridedSliceOp)
def strided_slice(op: tf.StridedSliceOp, b: Builder, g: SSAValue) -> Gradients:
    shape = b.convert(b.shape_vector(b.sizes(op.input)), element_of(op.begin))
    operands = shape, *op.operands[1:], g
    return b.make(tf.StridedSliceGradOp, *operands, type=op.input.type, **properties_of(op))


@gradient(tf.StridedSliceGradOp)
def strided_slice_grad(op: tf.StridedSliceGradOp, b: Builder, g: SSAValue) -> Gradients:
    bounds = op.operands[1:4]
    return {op.dy: b.make(tf.StridedSliceOp, g, *bounds, type=op.dy.type, **properties_of(op))}


@gradient(tf.SplitLike)
def split(op: tf.SplitLike, b: Builder, *cotangents: SSAValue | None) -> Gradients:
    parts = [g or b.full_like(y, 0) for y, g in zip(op.results, cotangents, strict=True)]
    return {op.value: b.concatenate(parts, op.axis)}


@gradient(tf.UnpackOp)
def unpack(op: tf.UnpackOp, b: Builder, *cotangents: SSAValue | None) -> Gradients:
    sizes = b.sizes(op.value)
    axis = tf.wrap_axis(op.axis, len(sizes))
    sizes[axis] = 1
    parts = [
        b.reshape(g, sizes) if g else b.full(sizes, 0, element_of(op.value)) for g in cotangents
    ]
    return b.concatenate(parts, axis)
