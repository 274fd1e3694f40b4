"""Legalization of TensorFlow's pools, and of their gradients."""

import itertools
import math
from collections.abc import Sequence

from ....dialects import mhlo, tf
from ....dialects.core.base import properties_of
from ....dialects.core.elements import value_range
from ....dialects.core.tensors import dims_of
from ...framework import Outcome, Size, Tensor, ops
from ...hlo.building.taps import positions_by_tap, to_every_maximum
from ..run_time_sizes import allow_for, backward_margins, window_over
from ..steps import along, cut, margins, unless_nan, with_margins
from .base import legalization, result_shape


def _pool(
    kind: type[mhlo.BinaryOp], x: Tensor, init: float, windows: Sequence[tf.Window]
) -> Tensor:
    sizes, strides = [w.size for w in windows], [w.stride for w in windows]
    padding = margins(windows)
    if any(ops.as_shape(pair) is None for pair in padding):
        x, padding = with_margins(x, padding, init), None
    return ops.reduce_window(kind, x, init, sizes, strides=strides, padding=padding)


def _windows(op: tf.PoolLike, sizes: Sequence[Size]) -> list[tf.Window]:
    return [
        window_over(op, axis, *pair) for axis, pair in enumerate(zip(sizes, op.ksize, strict=True))
    ]


@legalization(tf.MaxPoolLike)
def legalize_max_pool(op: tf.MaxPoolLike) -> Outcome:
    """MaxPool(x) = reduce_window(maximum, x, the least value), which also stands in for NaN"""
    least, _ = value_range(op.input.element)
    windows = _windows(op, ops.sizes(op.input))
    result = _pool(mhlo.MaxOp, unless_nan(op.input, least), least, windows)
    if isinstance(op, tf.MaxPool3DOp):
        mhlo.give_ties_to_all(result)
    return result


@legalization(tf.MaxPoolGradOp, zero_if_empty=["grad"])
def legalize_max_pool_grad(op: tf.MaxPoolGradLike) -> Outcome:
    """MaxPoolGrad(x, y, dy) = select_and_scatter(x, dy), to the first maximum of each window"""
    windows = op.windows(dims_of(op.orig_input))
    sizes, strides = [w.size for w in windows], [w.stride for w in windows]
    return ops.select_and_scatter(
        op.orig_input, op.grad, sizes, strides=strides, padding=margins(windows)
    )


def _per_pixel(x: Tensor, sizes: Sequence[Size], windows: Sequence[tf.Window]) -> Tensor:
    """`x`, which has a value for each window, over the window's count of real elements."""
    axes = [axis for axis, w in enumerate(windows) if (w.low, w.high) != (0, 0)]
    whole = math.prod(w.size for axis, w in enumerate(windows) if axis not in axes)
    if not axes:
        return x / whole
    if ops.as_shape(lengths := [sizes[axis] for axis in axes]) is None:
        allow_for(x)
    weights = ops.full(lengths, whole, x.element)
    counts = _pool(mhlo.AddOp, weights, 0, [windows[axis] for axis in axes])
    return along(mhlo.DivOp, x, counts, axes)


@legalization(tf.AvgPoolLike)
def legalize_avg_pool(op: tf.AvgPoolLike) -> Outcome:
    """AvgPool(x) = reduce_window(add, x, 0) / the count of elements that are not padding"""
    sizes = ops.sizes(op.input)
    windows = _windows(op, sizes)
    sums = _pool(mhlo.AddOp, ops.widened(op.input), 0, windows)
    return _per_pixel(sums, sizes, windows)


@legalization(tf.AvgPoolGradLike, zero_if_empty=["grad"])
def legalize_avg_pool_grad(op: tf.AvgPoolGradLike) -> Outcome:
    """AvgPoolGrad(dy) = reduce_window(add, dy / count, spread out by the strides)"""
    shape = result_shape(op)
    windows = op.windows(shape)
    shares = _per_pixel(ops.widened(op.grad), shape, windows)
    low, high = zip(*map(backward_margins, windows, shape), strict=True)
    spread = ops.pad(shares, 0, low, high, [w.stride - 1 for w in windows])
    return ops.reduce_window(mhlo.AddOp, spread, 0, [w.size for w in windows])


@legalization(tf.ComputedPoolOp)
def legalize_computed_pool(op: tf.ComputedPoolOp) -> Outcome:
    """MaxPoolV2(x, ksize, strides) = MaxPool(x), for a constant window; likewise its gradient"""
    return ops.make(op.FIXED, *op.operands[:-2], **properties_of(op.as_fixed))


@legalization(tf.ExtractImagePatchesOp)
def legalize_image_patches(op: tf.ExtractImagePatchesOp) -> Outcome:
    """ExtractImagePatches(x) = concatenate(a strided slice of pad(x) for each tap of the window)"""
    shape = op.images.shape
    windows = op.windows(shape)
    x = with_margins(op.images, margins(windows))
    taps = map(positions_by_tap, windows, shape)
    return ops.concatenate([cut(x, ranges) for ranges in itertools.product(*taps)], 3)


@legalization(tf.MaxPool3DGradOp, zero_if_empty=["grad"])
def legalize_max_pool_3d_grad(op: tf.MaxPool3DGradOp) -> Outcome:
    """MaxPool3DGrad(x, y, dy) = the sum of dy over the windows whose y is within 1e-5 of x"""
    total = to_every_maximum(*op.operands, windows=op.windows(dims_of(op.orig_input)))
    return total + 0  # TensorFlow starts from +0, so it never gives -0.
