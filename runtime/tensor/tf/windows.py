"""Meanings of TensorFlow's convolutions and pools, computed one tap of the window at a time."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array, element_for, value_range
from ....dialects.core.tensors import Shape, require
from ... import numerics, products
from ...memory import require_array_fits
from ..interpreter import Frame
from ..table import arithmetic, control, meaning

Windows = Sequence[tf.Window]
_WHOLE_AXIS = tf.Window(1, 1, 1, 0, 0)


def _padded(x: Array, windows: Windows, fill: float = 0) -> Array:
    """The windows are those of the leading axes."""
    margins = [(w.low, w.high) for w in windows] + [(0, 0)] * (x.ndim - len(windows))
    if not any(map(any, margins)):
        return x
    require_array_fits((n + sum(ends) for n, ends in zip(x.shape, margins, strict=True)), x)
    return np.pad(x, margins, constant_values=fill)


def _cropped(x: Array, windows: Windows) -> Array:
    return x[tuple(slice(w.low, -w.high or None) for w in windows)]


def _taps(padded: Array, windows: Windows) -> Iterator[tuple[Shape, Array]]:
    """Each position in the window, and a view of the elements that it meets."""
    counts = [w.count(n - w.low - w.high) for w, n in zip(windows, padded.shape, strict=False)]
    for tap in np.ndindex(*(w.size for w in windows)):
        yield (
            tap,
            padded[
                tuple(
                    slice(at * w.dilation, at * w.dilation + count * w.stride, w.stride)
                    for at, w, count in zip(tap, windows, counts, strict=True)
                )
            ],
        )


def _accumulator(shape: Sequence[int], like: Array, windows: Windows) -> Array:
    is_long = like.dtype.kind == "f" and math.prod(w.size for w in windows) > numerics.LONG_SUM
    return np.zeros(shape, np.float64 if is_long else like.dtype)


def _require_gradient(gradient: Array, shape: Any) -> None:
    fits = gradient.shape == shape
    require(fits, "expects a gradient of shape {}, not {}", shape, gradient.shape)


class _Convolution:
    """Images are held as [batch, *space, group, channel], and filters as [*window, group, i, o]."""

    def __init__(self, op: tf.ConvolutionLike, input: Shape, filter: Shape) -> None:
        self.output: Any = op.convolved_dims(input, filter)
        self.windows = [_WHOLE_AXIS, *op.windows(input, filter)]
        self._axis, channels = op.channel_axis, input[op.channel_axis]
        self._groups = op.groups(channels, filter)
        sizes = (n // self._groups for n in (channels, self.output[self._axis]))
        self._filter = (*filter[:-2], next(sizes), self._groups, next(sizes))

    def grouped(self, x: Array) -> Array:
        x = np.moveaxis(x, self._axis, -1)
        return x.reshape(*x.shape[:-1], self._groups, x.shape[-1] // self._groups)

    def ungrouped(self, x: Array) -> Array:
        return np.moveaxis(x.reshape(*x.shape[:-2], math.prod(x.shape[-2:])), -1, self._axis)

    def zeros(self, shape: Shape, like: Array) -> Array:
        last = [*shape[: self._axis], *shape[self._axis + 1 :], shape[self._axis]]
        return self.grouped(np.moveaxis(_accumulator(last, like, self.windows), -1, self._axis))

    def matrices(self, filter: Array) -> Array:
        """A view with a leading axis of 1, so that a tap indexes it."""
        return filter.reshape(self._filter).swapaxes(-3, -2)[None]


def _by_group(x: Array) -> Array:
    """[group, pixel, channel]"""
    return x.reshape(math.prod(x.shape[:-2]), *x.shape[-2:]).swapaxes(0, 1)


def _mixed(x: Array, matrices: Array) -> Array:
    """Each group's channels times that group's matrix."""
    if x.shape[-1] == 1:
        return x * matrices[:, 0]
    product = products.matmul(_by_group(x), matrices)
    return product.swapaxes(0, 1).reshape(*x.shape[:-1], matrices.shape[-1])


@arithmetic(tf.ConvOp)
def convolution(op: tf.ConvOp, x: Array, filter: Array) -> Array:
    conv = _Convolution(op, x.shape, filter.shape)
    result, matrices = conv.zeros(conv.output, x), conv.matrices(filter)
    for tap, pixels in _taps(_padded(conv.grouped(x), conv.windows), conv.windows):
        result += _mixed(pixels, matrices[tap])
    return conv.ungrouped(result)


@arithmetic(tf.ConvBackpropInputOp)
def backprop_input(op: tf.ConvBackpropInputOp, sizes: Array, filter: Array, dy: Array) -> Array:
    shape: Any = op.input_dims(tuple(sizes.tolist()), filter.shape, dy.shape)
    conv = _Convolution(op, shape, filter.shape)
    _require_gradient(dy, conv.output)
    result, matrices = _padded(conv.zeros(shape, dy), conv.windows), conv.matrices(filter)
    dy = np.ascontiguousarray(conv.grouped(dy))
    for tap, pixels in _taps(result, conv.windows):
        pixels += _mixed(dy, matrices[tap].swapaxes(1, 2))
    if not np.isfinite(filter).all():  # As in the legalization, a tap meets 0 where it misses dy.
        missed = np.ones(result.shape[:-2], bool)
        for tap, met in _taps(missed, conv.windows):
            met[...] = False
            result[missed] += (0 * matrices[tap]).sum(-1)
            met[...] = True
    return conv.ungrouped(_cropped(result, conv.windows))


@arithmetic(tf.ConvBackpropFilterOp)
def backprop_filter(op: tf.ConvBackpropFilterOp, x: Array, sizes: Array, dy: Array) -> Array:
    result = np.zeros(sizes.tolist(), x.dtype)
    conv = _Convolution(op, x.shape, result.shape)
    _require_gradient(dy, conv.output)
    matrices, dy = conv.matrices(result), _by_group(conv.grouped(dy))
    for tap, pixels in _taps(_padded(conv.grouped(x), conv.windows), conv.windows):
        matrices[tap] = products.matmul(_by_group(pixels).swapaxes(1, 2), dy)
    return result


def _least(x: Array) -> float:
    return value_range(element_for(x.dtype))[0]


def _maxima(op: tf.PoolLike, x: Array) -> Array:
    windows, shape = op.windows(x.shape), op.pooled_dims(x.shape)
    result = np.full(shape, _least(x), x.dtype)  # pyright: ignore[reportArgumentType, reportCallIssue]
    for _, pixels in _taps(_padded(x, windows, _least(x)), windows):
        result = numerics.maximum(result, pixels)
    return result


max_pool = arithmetic(tf.MaxPoolLike)(_maxima)


@arithmetic(tf.MaxPoolGradLike)
def max_pool_grad(op: tf.PoolLike, x: Array, _y: Array, dy: Array) -> Array:
    """The gradient of a window goes to its first maximum."""
    _require_gradient(dy, op.pooled_dims(x.shape))
    windows = op.windows(x.shape)
    values, real = (_padded(y, windows) for y in (x, np.ones(x.shape, bool)))
    best, winner = np.zeros_like(dy), np.full(dy.shape, -1)
    taps = zip(_taps(values, windows), _taps(real, windows), strict=True)
    for number, ((_, pixels), (_, is_real)) in enumerate(taps):
        wins = is_real & ((winner < 0) | ~(best >= pixels))
        best, winner = np.where(wins, pixels, best), np.where(wins, number, winner)
    result = np.zeros_like(values)
    for number, (_, pixels) in enumerate(_taps(result, windows)):
        pixels += np.where(winner == number, dy, 0)
    return _cropped(result, windows)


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
    total = _accumulator(op.pooled_dims(x.shape), x, windows)  # pyright: ignore[reportArgumentType]
    for _, pixels in _taps(_padded(x, windows), windows):
        total += pixels
    return total / _pixel_counts(x.shape, windows, x)


@arithmetic(tf.AvgPoolGradLike)
def avg_pool_grad(op: tf.PoolLike, sizes: Array, dy: Array) -> Array:
    shape = tuple(sizes.tolist())
    _require_gradient(dy, op.pooled_dims(shape))
    windows = op.windows(shape)
    shares = dy / _pixel_counts(shape, windows, dy)
    result = _padded(_accumulator(shape, dy, windows), windows)
    for _, pixels in _taps(result, windows):
        pixels += shares
    return _cropped(result, windows)


@control(tf.ComputedPoolOp)
def computed_pool(op: tf.ComputedPoolOp, frame: Frame, *operands: Array) -> list[Array]:
    *data, ksize, strides = operands
    pool = max_pool if op.FIXED is tf.MaxPoolOp else max_pool_grad
    return pool.function(op.with_window(ksize.tolist(), strides.tolist()), frame, *data)


@meaning(tf.ExtractImagePatchesOp)
def image_patches(op: tf.ExtractImagePatchesOp, x: Array) -> Array:
    windows = op.windows(x.shape)
    return np.concatenate([pixels for _, pixels in _taps(_padded(x, windows), windows)], 3)
