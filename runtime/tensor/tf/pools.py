"""Meanings of TensorFlow's pools, and of their gradients."""

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array, element_for, value_range
from ....dialects.core.tensors import Shape
from ... import numerics
from ..interpreter import Frame
from ..table import arithmetic, control, meaning
from .reductions import unless_nan
from .windows import Windows, accumulator, cropped, padded, taps


@arithmetic(tf.MaxPoolLike)
def max_pool(op: tf.PoolLike, x: Array) -> Array:
    windows, (least, _) = op.windows(x.shape), value_range(element_for(x.dtype))
    result = np.full(tf.all_known(op.pooled_dims(x.shape)), least, x.dtype)
    for _, pixels in taps(windows, padded(unless_nan(x, least), windows, least)):
        result = numerics.maximum(result, pixels)
    return result


@arithmetic(tf.MaxPoolGradOp)
def max_pool_grad(op: tf.PoolLike, x: Array, _y: Array, dy: Array) -> Array:
    """The gradient of a window goes to its first maximum."""
    tf.require_shape(dy, op.pooled_dims(x.shape), "a gradient")
    windows = op.windows(x.shape)
    values, real = (padded(y, windows) for y in (x, np.ones(x.shape, bool)))
    best, winner = np.zeros_like(dy), np.full(dy.shape, -1)
    for number, (_, pixels, is_real) in enumerate(taps(windows, values, real)):
        wins = is_real & ((winner < 0) | ~(best >= pixels))
        best, winner = np.where(wins, pixels, best), np.where(wins, number, winner)
    result = np.zeros_like(values)
    for number, (_, pixels) in enumerate(taps(windows, result)):
        pixels += np.where(winner == number, dy, 0)
    return cropped(result, windows)


@arithmetic(tf.MaxPool3DGradOp)
def max_pool_3d_grad(op: tf.MaxPool3DGradOp, x: Array, y: Array, dy: Array) -> Array:
    for pooled in y, dy:
        tf.require_shape(pooled, op.pooled_dims(x.shape), "a gradient")
    windows = op.windows(x.shape)
    values = padded(x, windows)
    result = np.zeros(values.shape, dy.dtype)
    for _, pixels, totals in taps(windows, values, result):
        totals += np.where(np.abs(pixels - y) < op.TIE, dy, 0)
    return cropped(result, windows)


def _pixel_counts(shape: Shape, windows: Windows, like: Array) -> Array:
    """How many elements of each window are not padding."""
    counts = np.ones((), like.dtype)
    for length, w in zip(shape, windows, strict=True):
        starts = np.arange(w.count(length) if w.low or w.high else 1) * w.stride - w.low
        inside = np.minimum(starts + w.size, length) - np.maximum(starts, 0)
        counts = np.multiply.outer(counts, inside.astype(like.dtype))
    return counts


@arithmetic(tf.AvgPoolLike)
def avg_pool(op: tf.PoolLike, x: Array) -> Array:
    windows = op.windows(x.shape)
    total = accumulator(tf.all_known(op.pooled_dims(x.shape)), x, windows)
    for _, pixels in taps(windows, padded(x, windows)):
        total += pixels
    return total / _pixel_counts(x.shape, windows, x)


@arithmetic(tf.AvgPoolGradLike)
def avg_pool_grad(op: tf.PoolLike, sizes: Array, dy: Array) -> Array:
    shape = tuple(sizes.tolist())
    tf.require_shape(dy, op.pooled_dims(shape), "a gradient")
    windows = op.windows(shape)
    shares = dy / _pixel_counts(shape, windows, dy)
    result = padded(accumulator(shape, dy, windows), windows)
    for _, pixels in taps(windows, result):
        pixels += shares
    return cropped(result, windows)


@control(tf.ComputedPoolOp)
def computed_pool(op: tf.ComputedPoolOp, frame: Frame, *operands: Array) -> list[Array]:
    *data, ksize, strides = operands
    pool = max_pool if op.FIXED is tf.MaxPoolOp else max_pool_grad
    return pool.function(op.with_window(ksize.tolist(), strides.tolist()), frame, *data)


@meaning(tf.ExtractImagePatchesOp)
def image_patches(op: tf.ExtractImagePatchesOp, x: Array) -> Array:
    windows = op.windows(x.shape)
    return np.concatenate([pixels for _, pixels in taps(windows, padded(x, windows))], 3)
