"""Legalization of TensorFlow's convolutions, their gradients, and its Fourier transforms."""

from collections.abc import Iterable, Sequence
from typing import Any

from ....dialects import mhlo, tf
from ....dialects.core.tensors import dims_of, is_empty
from ....dialects.core.values import ints_of
from ...framework import Outcome, Size, Tensor, ops
from ...hlo.building import convolutions
from ..run_time_sizes import (
    allow_for,
    backward_margins,
    demand,
    equal,
    sizes_in,
    sizes_of,
    spanned,
    times,
    window_count,
    window_over,
)
from ..steps import margins, resized
from .base import legalization, result_sizes, zero_result


def _orders(op: tf.ConvolutionLike) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The axes of an image as [batch, channel, *space], and of a filter as [in, out, *window]."""
    rank = op.rank
    return (0, op.channel_axis, *op.spatial_axes), (rank - 2, rank - 1, *range(rank - 2))


def _swapped(order: Sequence[int]) -> tuple[int, ...]:
    return (order[1], order[0], *order[2:])


def _windows(
    op: tf.ConvolutionLike, image: Sequence[Size], filter: Sequence[Size]
) -> list[tf.Window]:
    dilations = op.dilations or [1] * op.rank
    pairs = zip(op.spatial_axes, filter, strict=False)
    return [window_over(op, axis, image[axis], size, dilations[axis]) for axis, size in pairs]


def _groups(op: tf.ConvolutionLike, image: Sequence[Size], filter: Sequence[Size]) -> int:
    """MHLO needs the count, so with an unknown number of channels there must be one group."""
    channels, inner = image[op.channel_axis], filter[-2]
    if not (isinstance(channels, Tensor) or isinstance(inner, Tensor)):
        return op.groups(channels, [inner, 0])
    allow_for(op.operands[0])
    complaint = "has {} channels and a filter for {}; to be grouped, they must be known"
    demand(op, equal(channels, inner), complaint, channels, inner)
    return max(*tf.all_known(ops.as_dims([inner])), 1) if op.IS_DEPTHWISE else 1


def _padding(pairs: Iterable[tuple[Size, Size]]) -> Any:
    amounts = [n for pair in pairs for n in pair]
    if ops.as_shape(amounts) is None:
        return ops.reshape(ops.shape_vector(amounts), [len(amounts) // 2, 2])
    return list(zip(amounts[::2], amounts[1::2], strict=True))


def _demand_gradient_fits(op: Any, image: Sequence[Size], windows: Sequence[tf.Window]) -> None:
    counts = [image[0], *map(window_count, windows, (image[axis] for axis in op.spatial_axes))]
    given = ops.sizes(op.out_backprop)
    for axis, count in zip((0, *op.spatial_axes), counts, strict=True):
        complaint = "expects a gradient of size {} on axis {}, but got {}"
        demand(op, equal(count, given[axis]), complaint, count, axis, given[axis])


@legalization(tf.ConvOp)
def legalize_conv(op: tf.ConvOp) -> Outcome:
    """Conv2D(x, w) = convolution(x, w); a depthwise one has a group for each channel"""
    sizes, filter, weights = ops.sizes(op.input), sizes_of(op.filter), op.filter
    windows, (image, kernel) = _windows(op, sizes, filter), _orders(op)
    if op.IS_DEPTHWISE:
        weights = ops.reshape(weights, [*filter[:-2], 1, times(*filter[-2:])])
    return ops.convolution(
        op.input,
        weights,
        mhlo.ConvDimensions.of_orders(image, kernel, image),
        strides=[w.stride for w in windows],
        padding=_padding(margins(windows)),
        rhs_dilation=[w.dilation for w in windows],
        feature_groups=_groups(op, sizes, filter),
    )


def _with_groups_on_inputs(filter: Tensor, groups: int) -> Tensor:
    """From [*window, in, group * out] to [*window, group * in, out]."""
    *window, inner, outer = filter.shape
    axis = len(window)
    split = ops.reshape(filter, [*window, inner, groups, outer // groups])
    moved = ops.transpose(split, [*range(axis), axis + 1, axis, axis + 2])
    return ops.reshape(moved, [*window, groups * inner, outer // groups])


def _input_sizes(op: tf.ConvBackpropInputOp) -> Any:
    lists: Any = sizes_in(op.input_sizes), ops.sizes(op.filter), ops.sizes(op.out_backprop)
    return op.input_dims(*lists)


@legalization(tf.ConvBackpropInputOp, zero_if_empty=["out_backprop"])
def legalize_conv_backprop_input(op: tf.ConvBackpropInputOp) -> Outcome:
    """Conv2DBackpropInput(w, dy) = convolution(dy dilated by the strides, reverse(w))"""
    shape, filter = result_sizes(op, lambda: _input_sizes(op)), sizes_of(op.filter)
    windows, (image, kernel) = _windows(op, shape, filter), _orders(op)
    _demand_gradient_fits(op, shape, windows)
    weights, groups = op.filter, _groups(op, shape, filter)
    if groups > 1 and not op.IS_DEPTHWISE:
        weights = _with_groups_on_inputs(weights, groups)
    return convolutions.convolution(
        op.out_backprop,
        ops.reverse(weights, kernel[2:]),
        mhlo.ConvDimensions.of_orders(image, _swapped(kernel), image),
        padding=_padding(map(backward_margins, windows, (shape[axis] for axis in op.spatial_axes))),
        lhs_dilation=[w.stride for w in windows],
        rhs_dilation=[w.dilation for w in windows],
        feature_groups=groups,
        skips_holes=not op.IS_DEPTHWISE,
    )


def _covered_margins(w: tf.Window, length: Size) -> tuple[Size, Size]:
    """The padding that ends an axis just where its last window ends."""
    return w.low, spanned(w, length) + w.extent - 1 - w.low - length


@legalization(tf.ConvBackpropFilterOp, zero_if_empty=["input", "out_backprop"])
def legalize_conv_backprop_filter(op: tf.ConvBackpropFilterOp) -> Outcome:
    """Conv2DBackpropFilter(x, dy) = convolution(x, dy dilated by the strides), over the batch"""
    shape, filter = sizes_of(op.input), result_sizes(op, op.filter_sizes)
    windows, (image, kernel) = _windows(op, shape, filter), _orders(op)
    _demand_gradient_fits(op, shape, windows)
    lengths = (shape[axis] for axis in op.spatial_axes)
    gradient = convolutions.convolution(
        op.input,
        op.out_backprop,
        mhlo.ConvDimensions.of_orders(_swapped(image), image, kernel),
        strides=[w.dilation for w in windows],
        padding=_padding(map(_covered_margins, windows, lengths)),
        rhs_dilation=[w.stride for w in windows],
        batch_groups=_groups(op, shape, filter),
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
