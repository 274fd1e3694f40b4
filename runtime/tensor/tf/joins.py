"""Meanings of the TensorFlow ops that join arrays along an axis, or cut one into parts."""

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ....dialects.core.tensors import require
from ..table import meaning


@meaning(tf.PackOp)
def pack(op: tf.PackOp, *values: Array) -> Array:
    return np.stack(values, op.axis)


@meaning(tf.UnpackOp)
def unpack(op: tf.UnpackOp, x: Array) -> list[Array]:
    parts, count = list(np.moveaxis(x, op.axis, 0)), len(op.output)
    require(len(parts) == count, "cannot unpack shape {} into {} results", x.shape, count)
    return parts


@meaning(tf.ConcatLike)
def concat(op: tf.ConcatLike, *operands: Array) -> Array:
    *values, axis = operands if isinstance(op, tf.ConcatV2Op) else (*operands[1:], operands[0])
    return np.concatenate(values, tf.wrap_axis(axis.item(), values[0].ndim))


def _split(op: tf.SplitLike, x: Array, split_dim: Array, sizes: list[int] | None) -> list[Array]:
    axis = tf.wrap_axis(split_dim.item(), x.ndim)
    ends = np.cumsum(np.array(tf.split_sizes(x.shape[axis], len(op.output), sizes)))
    return np.split(x, ends[:-1], axis)


@meaning(tf.SplitOp)
def split(op: tf.SplitOp, axis: Array, x: Array) -> list[Array]:
    return _split(op, x, axis, None)


@meaning(tf.SplitVOp)
def split_v(op: tf.SplitVOp, x: Array, sizes: Array, axis: Array) -> list[Array]:
    return _split(op, x, axis, sizes.tolist())
