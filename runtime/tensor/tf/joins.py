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


@meaning(tf.SplitLike)
def split(op: tf.SplitLike, *operands: Array) -> list[Array]:
    x, *sizes, along = operands if isinstance(op, tf.SplitVOp) else operands[::-1]
    axis = tf.wrap_axis(along.item(), x.ndim)
    parts = tf.split_sizes(x.shape[axis], len(op.output), sizes[0].tolist() if sizes else None)
    return np.split(x, np.cumsum(np.array(parts))[:-1], axis)
