"""Meanings of TensorFlow's resizing, and of its gradients."""

from functools import partial, reduce

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ....dialects.core.tensors import other_axes
from ..table import arithmetic, meaning


@meaning(tf.ResizeNearestNeighborOp)
def resize_nearest(op: tf.ResizeLike, x: Array, size: Array) -> Array:
    op.dims_for(x.shape, tuple(size.tolist()))
    rows, columns = map(op.nearest, x.shape[1:3], size.tolist())
    return x[:, rows[:, None], columns]


def _interpolated(op: tf.ResizeLike, x: Array, axis: int, new: int, *placement: Array) -> Array:
    old, along = x.shape[axis], partial(np.expand_dims, axis=other_axes(4, [axis]))
    if isinstance(op, tf.ResizeBicubicOp):
        pixels, weights = op.taps(old, new)
        weights = np.expand_dims(weights, other_axes(5, [axis, axis + 1]))
        return (x.take(pixels, axis) * weights).sum(axis)
    if isinstance(op, tf.ResampleLike):
        taps = zip(*op.taps(axis, old, new, *placement), strict=True)
        shares = (np.where(along(at) < 0, 0, x.take(at, axis) * along(w)) for at, w in taps)
        return reduce(np.add, shares)
    before, after, weight = op.neighbours(old, new)
    first, second = x.take(before, axis), x.take(after, axis)
    return first + (second - first) * along(weight)


@meaning(tf.InterpolationLike)
def interpolate(op: tf.InterpolationLike, x: Array, size: Array, *placement: Array) -> Array:
    shape, x = op.dims_for(x.shape, tuple(size.tolist())), x.astype(np.float32, copy=False)
    if isinstance(op, tf.ResizeBilinearOp) and x.shape == shape:
        return x  # Interpolating would turn an infinity into NaN.
    for axis in 2, 1:
        x = _interpolated(op, x, axis, size[axis - 1].item(), *placement)
    return x


@arithmetic(tf.ResizeGradLike)
def resize_grad(op: tf.ResizeGradLike, dy: Array, original: Array) -> Array:
    """`original` is the images, or their height and width."""
    size = tuple(original.tolist()) if original.ndim == 1 else original.shape[1:3]
    op.dims_for(dy.shape, size)
    for axis in 2, 1:
        dy = np.moveaxis(dy, axis, -1)
        pixels, weights = op.taps(size[axis - 1], dy.shape[-1])
        total = np.zeros((*dy.shape[:-1], size[axis - 1]), dy.dtype)
        np.add.at(total, (..., pixels), dy[..., None, :] * weights.astype(dy.dtype))  # pyright: ignore[reportArgumentType]
        dy = np.moveaxis(total, -1, axis)
    return dy
