"""Legalization of TensorFlow's convolutions, their gradients, and its Fourier transforms."""

from collections.abc import Sequence

from ....dialects import mhlo, tf
from ....dialects.core.tensors import dims_of, is_empty
from ....dialects.core.values import ints_of
from ...framework import Declined, Outcome, Tensor, ops
from ...hlo.building import convolutions
from ..steps import backward_margins, margins, resized
from .base import legalization, result_shape, zero_result


def _orders(op: tf.ConvolutionLike) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The axes of an image as [batch, channel, *space], and of a filter as [in, out, *window]."""
    rank = op.rank
    return (0, op.channel_axis, *op.spatial_axes), (rank - 2, rank - 1, *range(rank - 2))


def _swapped(order: Sequence[int]) -> tuple[int, ...]:
    return (order[1], order[0], *order[2:])


@legalization(tf.ConvOp)
def legalize_conv(op: tf.ConvOp) -> Outcome:
    """Conv2D(x, w) = convolution(x, w); a depthwise one has a group for each channel"""
    dims, filter = dims_of(op.input), op.filter.shape
    if (channels := dims[op.channel_axis]) is None:
        return Declined("the number of channels is unknown")
    windows, (image, kernel) = op.windows(dims, filter), _orders(op)
    grouped = [*filter[:-2], 1, filter[-2] * filter[-1]] if op.IS_DEPTHWISE else filter
    return ops.convolution(
        op.input,
        ops.reshape(op.filter, grouped),
        mhlo.ConvDimensions.of_orders(image, kernel, image),
        strides=[w.stride for w in windows],
        padding=margins(windows),
        rhs_dilation=[w.dilation for w in windows],
        feature_groups=op.groups(channels, filter),
    )


def _with_groups_on_inputs(filter: Tensor, groups: int) -> Tensor:
    """From [*window, in, group * out] to [*window, group * in, out]."""
    *window, inner, outer = filter.shape
    axis = len(window)
    split = ops.reshape(filter, [*window, inner, groups, outer // groups])
    moved = ops.transpose(split, [*range(axis), axis + 1, axis, axis + 2])
    return ops.reshape(moved, [*window, groups * inner, outer // groups])


@legalization(tf.ConvBackpropInputOp, zero_if_empty=["out_backprop"])
def legalize_conv_backprop_input(op: tf.ConvBackpropInputOp) -> Outcome:
    """Conv2DBackpropInput(w, dy) = convolution(dy dilated by the strides, reverse(w))"""
    shape, filter = result_shape(op), op.filter.shape
    windows, (image, kernel) = op.windows(shape, filter), _orders(op)
    weights, groups = op.filter, op.groups(shape[op.channel_axis], filter)
    if groups > 1 and not op.IS_DEPTHWISE:
        weights = _with_groups_on_inputs(weights, groups)
    return convolutions.convolution(
        op.out_backprop,
        ops.reverse(weights, kernel[2:]),
        mhlo.ConvDimensions.of_orders(image, _swapped(kernel), image),
        padding=list(map(backward_margins, windows, (shape[axis] for axis in op.spatial_axes))),
        lhs_dilation=[w.stride for w in windows],
        rhs_dilation=[w.dilation for w in windows],
        feature_groups=groups,
        skips_holes=not op.IS_DEPTHWISE,
    )


def _covered_margins(w: tf.Window, length: int) -> tuple[int, int]:
    """The padding that ends an axis just where its last window ends."""
    end = mhlo.dilated(w.count(length), w.stride) + w.extent - 1
    return w.low, end - w.low - length


@legalization(tf.ConvBackpropFilterOp, zero_if_empty=["input", "out_backprop"])
def legalize_conv_backprop_filter(op: tf.ConvBackpropFilterOp) -> Outcome:
    """Conv2DBackpropFilter(x, dy) = convolution(x, dy dilated by the strides), over the batch"""
    shape, filter = op.input.shape, result_shape(op)
    windows, (image, kernel) = op.windows(shape, filter), _orders(op)
    lengths = (shape[axis] for axis in op.spatial_axes)
    gradient = convolutions.convolution(
        op.input,
        op.out_backprop,
        mhlo.ConvDimensions.of_orders(_swapped(image), image, kernel),
        strides=[w.dilation for w in windows],
        padding=list(map(_covered_margins, windows, lengths)),
        rhs_dilation=[w.stride for w in windows],
        batch_groups=op.groups(shape[op.channel_axis], filter),
        skips_holes=len(windows) == 3,
    )
    return ops.reshape(gradient, filter)


@legalization(tf.FourierOp)
def legalize_fourier(op: tf.FourierOp) -> Outcome:
    """FFT(x) = fft(x); a real transform first crops x to its length"""
    x, *given = op.operands
    if is_empty(x):
        return zero_result(op)
    lengths = ints_of(given[0]) if given else tf.all_known(dims_of(x)[-op.AXES :])
    taken = tf.all_known(tf.spectrum_dims(lengths)) if op.TRANSFORM == "IRFFT" else lengths
    if dims_of(x)[-op.AXES :] != taken:
        x = resized(x, taken)
    return ops.make(mhlo.FftOp, x, fft_type=op.TRANSFORM, fft_length=lengths)
