"""Legalization of TensorFlow's convolutions and pools, and of their gradients."""

import itertools
import math
from collections.abc import Sequence

from xdsl.ir import SSAValue

from ...dialects import mhlo, tf
from ...dialects.core.base import properties_of
from ...dialects.core.elements import value_range
from ...dialects.core.tensors import Dims, dims_of, element_of, is_empty, shape_of
from ..building import structured_ops
from ..building.builder import Builder
from ..rules import Declined, Outcome
from .shared import (
    cut,
    legalization,
    narrowed,
    padded,
    result_shape,
    widened,
    zero_result,
)


def _margins(windows: Sequence[tf.Window]) -> list[tuple[int, int]]:
    return [(w.low, w.high) for w in windows]


def _spread(count: int, w: tf.Window) -> int:
    """The distance from the start of the first of `count` windows to just past that of the last."""
    return (count - 1) * w.stride + 1


def _backward_margins(w: tf.Window, length: int) -> tuple[int, int]:
    """The padding that makes a window over the spread-out gradient give `length` results."""
    return w.extent - 1 - w.low, length + w.low - _spread(w.count(length), w)


def _orders(op: tf.ConvolutionLike) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The axes of an image as [batch, channel, *space], and of a filter as [in, out, *window]."""
    rank = op.rank
    return (0, op.channel_axis, *op.spatial_axes), (rank - 2, rank - 1, *range(rank - 2))


def _swapped(order: Sequence[int]) -> tuple[int, ...]:
    return (order[1], order[0], *order[2:])


@legalization(tf.ConvOp)
def legalize_conv(op: tf.ConvOp, b: Builder) -> Outcome:
    """Conv2D(x, w) = convolution(x, w); a depthwise one has a group for each channel"""
    dims, filter = dims_of(op.input), shape_of(op.filter)
    if (channels := dims[op.channel_axis]) is None:
        return Declined("the number of channels is unknown")
    windows, (image, kernel) = op.windows(dims, filter), _orders(op)
    grouped = [*filter[:-2], 1, filter[-2] * filter[-1]] if op.IS_DEPTHWISE else filter
    return structured_ops.convolution(
        b,
        op.input,
        b.reshape(op.filter, grouped),
        mhlo.ConvDimensions.of_orders(image, kernel, image),
        strides=[w.stride for w in windows],
        padding=_margins(windows),
        rhs_dilation=[w.dilation for w in windows],
        feature_groups=op.groups(channels, filter),
    )


@legalization(tf.ConvBackpropInputOp)
def legalize_conv_backprop_input(op: tf.ConvBackpropInputOp, b: Builder) -> Outcome:
    """Conv2DBackpropInput(w, dy) = convolution(dy dilated by the strides, reverse(w))"""
    if is_empty(op.out_backprop):
        return zero_result(op, b)
    shape, filter = result_shape(op), shape_of(op.filter)
    windows, (image, kernel) = op.windows(shape, filter), _orders(op)
    weights, groups = op.filter, op.groups(shape[op.channel_axis], filter)
    if groups > 1 and not op.IS_DEPTHWISE:  # The groups move from the outputs to the inputs.
        *taps, inner, outer = filter
        weights = b.reshape(weights, [*taps, inner, groups, outer // groups])
        weights = b.transpose(
            weights, [*range(len(taps)), *_swapped(range(len(taps), op.rank + 1))]
        )
        weights = b.reshape(weights, [*taps, groups * inner, outer // groups])
    return structured_ops.convolution(
        b,
        op.out_backprop,
        b.reverse(weights, kernel[2:]),
        mhlo.ConvDimensions.of_orders(image, _swapped(kernel), image),
        padding=list(map(_backward_margins, windows, (shape[axis] for axis in op.spatial_axes))),
        lhs_dilation=[w.stride for w in windows],
        rhs_dilation=[w.dilation for w in windows],
        feature_groups=groups,
    )


@legalization(tf.ConvBackpropFilterOp)
def legalize_conv_backprop_filter(op: tf.ConvBackpropFilterOp, b: Builder) -> Outcome:
    """Conv2DBackpropFilter(x, dy) = convolution(x, dy dilated by the strides), over the batch"""
    if is_empty(op.input) or is_empty(op.out_backprop):
        return zero_result(op, b)
    shape, filter = shape_of(op.input), result_shape(op)
    windows, (image, kernel) = op.windows(shape, filter), _orders(op)
    padding = [
        (w.low, _spread(w.count(shape[axis]), w) + w.extent - 1 - shape[axis] - w.low)
        for w, axis in zip(windows, op.spatial_axes, strict=True)
    ]
    gradient = structured_ops.convolution(
        b,
        op.input,
        op.out_backprop,
        mhlo.ConvDimensions.of_orders(_swapped(image), image, kernel),
        strides=[w.dilation for w in windows],
        padding=padding,
        rhs_dilation=[w.stride for w in windows],
        batch_groups=op.groups(shape[op.channel_axis], filter),
    )
    return b.reshape(gradient, filter)


def _pool(
    b: Builder, kind: type[mhlo.BinaryOp], x: SSAValue, init: float, windows: Sequence[tf.Window]
) -> SSAValue:
    sizes, strides = [w.size for w in windows], [w.stride for w in windows]
    return structured_ops.reduce_window(
        b, kind, x, init, sizes, strides=strides, padding=_margins(windows)
    )


@legalization(tf.MaxPoolLike)
def legalize_max_pool(op: tf.MaxPoolLike, b: Builder) -> Outcome:
    """MaxPool(x) = reduce_window(maximum, x, the least value)"""
    least, _ = value_range(element_of(op.input))
    return _pool(b, mhlo.MaxOp, op.input, least, op.windows(dims_of(op.input)))


@legalization(tf.MaxPoolGradLike)
def legalize_max_pool_grad(op: tf.MaxPoolGradLike, b: Builder) -> Outcome:
    """MaxPoolGrad(x, y, dy) = select_and_scatter(x, dy), to the first maximum of each window"""
    if is_empty(op.grad):
        return zero_result(op, b)
    windows = op.windows(dims_of(op.orig_input))
    sizes, strides = [w.size for w in windows], [w.stride for w in windows]
    return structured_ops.select_and_scatter(
        b, op.orig_input, op.grad, sizes, strides=strides, padding=_margins(windows)
    )


def _per_pixel(b: Builder, x: SSAValue, dims: Dims, windows: Sequence[tf.Window]) -> SSAValue:
    """`x`, which has a value for each window, over the window's count of real elements."""
    axes = [axis for axis, w in enumerate(windows) if w.low or w.high]
    whole = math.prod(w.size for w in windows if not (w.low or w.high))
    if not axes:
        return b.divide(x, whole)

    weights = b.constant(whole, element_of(x), tf.all_known([dims[axis] for axis in axes]))
    counts = _pool(b, mhlo.AddOp, weights, 0, [windows[axis] for axis in axes])
    return b.make(mhlo.DivOp, x, b.broadcast(counts, b.sizes(x), axes))


@legalization(tf.AvgPoolLike)
def legalize_avg_pool(op: tf.AvgPoolLike, b: Builder) -> Outcome:
    """AvgPool(x) = reduce_window(add, x, 0) / the count of elements that are not padding"""
    dims = dims_of(op.input)
    windows = op.windows(dims)
    sums = _pool(b, mhlo.AddOp, widened(b, op.input), 0, windows)
    return narrowed(b, _per_pixel(b, sums, dims, windows), op.result)


@legalization(tf.AvgPoolGradLike)
def legalize_avg_pool_grad(op: tf.AvgPoolGradLike, b: Builder) -> Outcome:
    """AvgPoolGrad(dy) = reduce_window(add, dy / count, spread out by the strides)"""
    if is_empty(op.grad):
        return zero_result(op, b)
    shape = result_shape(op)
    windows = op.windows(shape)
    shares = _per_pixel(b, widened(b, op.grad), shape, windows)
    low, high = zip(*map(_backward_margins, windows, shape), strict=True)
    spread = b.pad(shares, 0, low, high, [w.stride - 1 for w in windows])
    sums = structured_ops.reduce_window(b, mhlo.AddOp, spread, 0, [w.size for w in windows])
    return narrowed(b, sums, op.result)


@legalization(tf.ComputedPoolOp)
def legalize_computed_pool(op: tf.ComputedPoolOp, b: Builder) -> Outcome:
    """MaxPoolV2(x, ksize, strides) = MaxPool(x), for a constant window; likewise its gradient"""
    return b.make(op.FIXED, *op.operands[:-2], **properties_of(op.as_fixed))


@legalization(tf.ExtractImagePatchesOp)
def legalize_image_patches(op: tf.ExtractImagePatchesOp, b: Builder) -> Outcome:
    """ExtractImagePatches(x) = concatenate(a strided slice of pad(x) for each tap of the window)"""
    shape = shape_of(op.images)
    windows = op.windows(shape)
    x = padded(b, op.images, _margins(windows))
    taps = [
        [range(at, at + _spread(w.count(n), w), w.stride) for at in range(0, w.extent, w.dilation)]
        for w, n in zip(windows, shape, strict=True)
    ]
    return b.concatenate([cut(b, x, ranges) for ranges in itertools.product(*taps)], 3)
