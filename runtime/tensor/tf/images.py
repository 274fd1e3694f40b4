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


@meaning(tf.ResizeBilinearOp)
def resize_bilinear(op: tf.ResizeLike, x: Array, size: Array) -> Array:
    op.dims_for(x.shape, tuple(size.tolist()))
    x = x.astype(np.float32, copy=False)
    if list(x.shape[1:3]) == size.tolist():  # Interpolating would turn an infinity into NaN.
        return x
    for axis in 2, 1:
        before, after, weight = op.neighbours(x.shape[axis], size[axis - 1].item())
        first, second = x.take(before, axis), x.take(after, axis)
        x = first + (second - first) * np.expand_dims(weight, other_axes(4, [axis]))
    return x


@meaning(tf.ResizeBicubicOp)
def resize_bicubic(op: tf.ResizeBicubicOp, x: Array, size: Array) -> Array:
    op.dims_for(x.shape, tuple(size.tolist()))
    x = x.astype(np.float32, copy=False)
    for axis in 2, 1:
        pixels, weights = op.taps(x.shape[axis], size[axis - 1].item())
        weights = np.expand_dims(weights, other_axes(5, [axis, axis + 1]))
        x = (x.take(pixels, axis) * weights).sum(axis)
    return x


@meaning(tf.ResampleLike)
def resample(op: tf.ResampleLike, x: Array, size: Array, *placement: Array) -> Array:
    op.dims_for(x.shape, tuple(size.tolist()))
    x = x.astype(np.float32, copy=False)
    for axis in 2, 1:
        taps = zip(*op.taps(axis, x.shape[axis], size[axis - 1].item(), *placement), strict=True)
        along = partial(np.expand_dims, axis=other_axes(4, [axis]))
        shares = (np.where(along(at) < 0, 0, x.take(at, axis) * along(w)) for at, w in taps)
        x = reduce(np.add, shares)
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
