"""Meanings of TensorFlow's convolutions, and of their gradients."""

import math

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ....dialects.core.tensors import Shape
from ... import products
from ..table import arithmetic
from .windows import Windows, accumulator, cropped, padded, taps

_WHOLE_AXIS = tf.Window(1, 1, 1, 0, 0)


class _Convolution:
    """Images are held as [batch, *space, group, channel], and filters as [*window, group, i, o]."""

    def __init__(self, op: tf.ConvolutionLike, input: Shape, filter: Shape) -> None:
        self.output = tf.all_known(op.convolved_dims(input, filter))
        self.windows = [_WHOLE_AXIS, *op.windows(input, filter)]
        self._axis, channels = op.channel_axis, input[op.channel_axis]
        self._groups = op.groups(channels, filter)
        inner, outer = channels // self._groups, self.output[self._axis] // self._groups
        self._filter = (*filter[:-2], inner, self._groups, outer)

    def grouped(self, x: Array) -> Array:
        x = np.moveaxis(x, self._axis, -1)
        return x.reshape(*x.shape[:-1], self._groups, x.shape[-1] // self._groups)

    def ungrouped(self, x: Array) -> Array:
        return np.moveaxis(x.reshape(*x.shape[:-2], math.prod(x.shape[-2:])), -1, self._axis)

    def zeros(self, shape: Shape, like: Array) -> Array:
        last = [*shape[: self._axis], *shape[self._axis + 1 :], shape[self._axis]]
        return self.grouped(np.moveaxis(accumulator(last, like, self.windows), -1, self._axis))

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
    for tap, pixels in taps(conv.windows, padded(conv.grouped(x), conv.windows)):
        result += _mixed(pixels, matrices[tap])
    return conv.ungrouped(result)


def _add_products_with_zero(dx: Array, matrices: Array, windows: Windows) -> None:
    """In the depthwise kernel a weight meets 0 where it misses the gradient, which may give NaN."""
    missed = np.ones(dx.shape[:-2], bool)
    for tap, met in taps(windows, missed):
        met[...] = False
        dx[missed] += (0 * matrices[tap]).sum(-1)
        met[...] = True


@arithmetic(tf.ConvBackpropInputOp)
def backprop_input(op: tf.ConvBackpropInputOp, sizes: Array, filter: Array, dy: Array) -> Array:
    shape = tf.all_known(op.input_dims(tuple(sizes.tolist()), filter.shape, dy.shape))
    conv = _Convolution(op, shape, filter.shape)
    tf.require_shape(dy, conv.output, "a gradient")
    result, matrices = padded(conv.zeros(shape, dy), conv.windows), conv.matrices(filter)
    dy = np.ascontiguousarray(conv.grouped(dy))
    for tap, pixels in taps(conv.windows, result):
        pixels += _mixed(dy, matrices[tap].swapaxes(1, 2))
    if op.IS_DEPTHWISE and not np.isfinite(filter).all():
        _add_products_with_zero(result, matrices, conv.windows)
    return conv.ungrouped(cropped(result, conv.windows))


@arithmetic(tf.ConvBackpropFilterOp)
def backprop_filter(op: tf.ConvBackpropFilterOp, x: Array, sizes: Array, dy: Array) -> Array:
    result = np.zeros(sizes.tolist(), x.dtype)
    conv = _Convolution(op, x.shape, result.shape)
    tf.require_shape(dy, conv.output, "a gradient")
    matrices, x, dy = conv.matrices(result), conv.grouped(x), conv.grouped(dy)
    is_pixel = padded(np.ones(x.shape[:-2], bool), conv.windows)
    for tap, pixels, met in taps(conv.windows, padded(x, conv.windows), is_pixel):
        # Only the 3-D kernel leaves the padding out, which shows if the gradient is not finite.
        factors = (pixels[met], dy[met]) if op.rank == 5 else (pixels, dy)
        matrices[tap] = products.matmul(_by_group(factors[0]).swapaxes(1, 2), _by_group(factors[1]))
    return result
