"""Meanings of TensorFlow's slices."""

from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ..table import meaning


@meaning(tf.SliceOp)
def slice_(op: tf.SliceOp, x: Array, begin: Array, size: Array) -> Array:
    starts = begin.tolist()
    counts = tf.all_known(tf.slice_dims(x.shape, starts, size.tolist()))
    return x[(*(slice(at, at + n) for at, n in zip(starts, counts, strict=True)), ...)]


@meaning(tf.XlaDynamicUpdateSliceOp)
def update_slice(op: tf.XlaDynamicUpdateSliceOp, x: Array, update: Array, begin: Array) -> Array:
    tf.slice_dims(x.shape, [0] * len(begin), update.shape)
    starts, result = np.clip(begin, 0, np.subtract(x.shape, update.shape)).tolist(), x.copy()
    result[tuple(slice(at, at + n) for at, n in zip(starts, update.shape, strict=True))] = update
    return result


def _strided_slice(op: tf.StridedSliceLike, x: Array, *bounds: Array) -> Array:
    subscripts: list[Any] = op.subscripts(x.ndim, *(bound.tolist() for bound in bounds))
    return x[(*subscripts, ...)]


strided_slice = meaning(tf.StridedSliceOp)(_strided_slice)


@meaning(tf.StridedSliceGradOp)
def strided_slice_grad(op: tf.StridedSliceGradOp, shape: Array, *operands: Array) -> Array:
    *bounds, dy = operands
    result = np.zeros(shape.tolist(), dy.dtype)
    part = _strided_slice(op, result, *bounds)
    tf.require_shape(dy, part.shape, "a gradient")
    part[...] = dy
    return result
