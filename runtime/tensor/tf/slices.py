"""Meanings of the TensorFlow ops that join arrays, or take parts of one."""

from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ....dialects.core.tensors import Shape, require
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


@meaning(tf.SliceOp)
def slice_(op: tf.SliceOp, x: Array, begin: Array, size: Array) -> Array:
    starts = np.clip(begin, 0, np.array(x.shape, int) - np.maximum(size, 0)).tolist()
    counts: Any = tf.slice_dims(x.shape, starts, size.tolist())
    return x[(*(slice(at, at + n) for at, n in zip(starts, counts, strict=True)), ...)]


def _subscripts(op: tf.StridedSliceLike, shape: Shape, *bounds: Array) -> tuple[Any, ...]:
    """An index that is out of range is clamped."""
    items: list[Any] = op.subscripts(len(shape), *(x.tolist() for x in bounds))
    indexing = (i for i, item in enumerate(items) if item is not None)
    for i, size in zip(indexing, shape, strict=True):
        if isinstance(items[i], int):
            items[i] = min(max(items[i], -size), size - 1)
    return (*items, ...)


@meaning(tf.StridedSliceOp)
def strided_slice(op: tf.StridedSliceOp, x: Array, *bounds: Array) -> Array:
    return x[_subscripts(op, x.shape, *bounds)]


@meaning(tf.StridedSliceGradOp)
def strided_slice_grad(op: tf.StridedSliceGradOp, shape: Array, *operands: Array) -> Array:
    *bounds, dy = operands
    result = np.zeros(shape.tolist(), dy.dtype)
    part = result[_subscripts(op, result.shape, *bounds)]
    require(part.shape == dy.shape, "expects a gradient of shape {}, not {}", part.shape, dy.shape)
    part[...] = dy
    return result
