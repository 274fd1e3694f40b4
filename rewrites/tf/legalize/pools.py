"""Legalization of TensorFlow's pools, and of their gradients."""

import itertools
import math
from collections.abc import Sequence
from functools import reduce

from ....dialects import mhlo, tf
from ....dialects.core.base import properties_of
from ....dialects.core.elements import value_range
from ....dialects.core.tensors import (
    Dims,
    dims_of,
    is_empty,
    is_static,
    with_dims,
)
from ...framework import Outcome, Tensor, ops
from ...hlo.expand.ties import give_ties_to_all
from .base import legalization, result_shape, zero_result
from .steps import cut, narrowed, unless_nan, with_margins
from .windows import backward_margins, margins


def _pool(
    kind: type[mhlo.BinaryOp], x: Tensor, init: float, windows: Sequence[tf.Window]
) -> Tensor:
    sizes, strides = [w.size for w in windows], [w.stride for w in windows]
    return ops.reduce_window(kind, x, init, sizes, strides=strides, padding=margins(windows))


@legalization(tf.MaxPoolLike)
def legalize_max_pool(op: tf.MaxPoolLike) -> Outcome:
    """MaxPool(x) = reduce_window(maximum, x, the least value), which also stands in for NaN"""
    least, _ = value_range(op.input.element)
    windows = op.windows(dims_of(op.input))
    result = _pool(mhlo.MaxOp, unless_nan(op.input, least), least, windows)
    if isinstance(op, tf.MaxPool3DOp):
        give_ties_to_all(result)
    return result


@legalization(tf.MaxPoolGradOp)
def legalize_max_pool_grad(op: tf.MaxPoolGradLike) -> Outcome:
    """MaxPoolGrad(x, y, dy) = select_and_scatter(x, dy), to the first maximum of each window"""
    if is_empty(op.grad):
        return zero_result(op)
    windows = op.windows(dims_of(op.orig_input))
    sizes, strides = [w.size for w in windows], [w.stride for w in windows]
    return ops.select_and_scatter(
        op.orig_input, op.grad, sizes, strides=strides, padding=margins(windows)
    )


def _per_pixel(x: Tensor, dims: Dims, windows: Sequence[tf.Window]) -> Tensor:
    """`x`, which has a value for each window, over the window's count of real elements."""
    axes = [axis for axis, w in enumerate(windows) if w.low or w.high]
    whole = math.prod(w.size for w in windows if not (w.low or w.high))
    if not axes:
        return x / whole
    weights = ops.constant(whole, x.element, tf.all_known([dims[axis] for axis in axes]))
    counts = _pool(mhlo.AddOp, weights, 0, [windows[axis] for axis in axes])
    return ops.make(mhlo.DivOp, x, ops.broadcast(counts, ops.sizes(x), axes))


@legalization(tf.AvgPoolLike)
def legalize_avg_pool(op: tf.AvgPoolLike) -> Outcome:
    """AvgPool(x) = reduce_window(add, x, 0) / the count of elements that are not padding"""
    dims = dims_of(op.input)
    windows = op.windows(dims)
    sums = _pool(mhlo.AddOp, ops.widened(op.input), 0, windows)
    return narrowed(_per_pixel(sums, dims, windows), op.result)


@legalization(tf.AvgPoolGradLike)
def legalize_avg_pool_grad(op: tf.AvgPoolGradLike) -> Outcome:
    """AvgPoolGrad(dy) = reduce_window(add, dy / count, spread out by the strides)"""
    if is_empty(op.grad):
        return zero_result(op)
    shape = result_shape(op)
    windows = op.windows(shape)
    shares = _per_pixel(ops.widened(op.grad), shape, windows)
    low, high = zip(*map(backward_margins, windows, shape), strict=True)
    spread = ops.pad(shares, 0, low, high, [w.stride - 1 for w in windows])
    sums = ops.reduce_window(mhlo.AddOp, spread, 0, [w.size for w in windows])
    return narrowed(sums, op.result)


@legalization(tf.ComputedPoolOp)
def legalize_computed_pool(op: tf.ComputedPoolOp) -> Outcome:
    """MaxPoolV2(x, ksize, strides) = MaxPool(x), for a constant window; likewise its gradient"""
    return ops.make(op.FIXED, *op.operands[:-2], **properties_of(op.as_fixed))


def _positions_by_tap(w: tf.Window, length: int) -> list[range]:
    """For each tap of a window, the positions that it meets on the padded axis."""
    reach = mhlo.dilated(w.count(length), w.stride)
    return [range(at, at + reach, w.stride) for at in range(0, w.extent, w.dilation)]


@legalization(tf.ExtractImagePatchesOp)
def legalize_image_patches(op: tf.ExtractImagePatchesOp) -> Outcome:
    """ExtractImagePatches(x) = concatenate(a strided slice of pad(x) for each tap of the window)"""
    shape = op.images.shape
    windows = op.windows(shape)
    x = with_margins(op.images, margins(windows))
    taps = map(_positions_by_tap, windows, shape)
    return ops.concatenate([cut(x, ranges) for ranges in itertools.product(*taps)], 3)


def _cut_axis(x: Tensor, axis: int, kept: range) -> Tensor:
    """The sizes of the other axes may be unknown."""
    if is_static(x):
        return ops.slice_axis(x, axis, kept.start, kept.stop, kept.step)
    defaults = [0] * x.rank, ops.sizes(x), [1] * x.rank, dims_of(x)
    *bounds, dims = (
        [*whole[:axis], own, *whole[axis + 1 :]]
        for whole, own in zip(defaults, (kept.start, kept.stop, kept.step, len(kept)), strict=True)
    )
    vectors = map(ops.shape_vector, bounds)
    return ops.make(mhlo.RealDynamicSliceOp, x, *vectors, type=with_dims(x, dims))


def _unfolded(x: Tensor, axis: int, w: tf.Window, length: int) -> Tensor:
    """Along one axis, what the first tap of each window meets, then the second, and so on."""
    x = with_margins(x, [(w.low, w.high) if i == axis else (0, 0) for i in range(x.rank)])
    return ops.concatenate([_cut_axis(x, axis, tap) for tap in _positions_by_tap(w, length)], axis)


def _folded(x: Tensor, axis: int, w: tf.Window, length: int) -> Tensor:
    """The transpose of `_unfolded`: each position gets the sum over the taps that meet it."""

    def on_axis(amount: int) -> list[int]:
        return [amount if i == axis else 0 for i in range(x.rank)]

    parts: list[Tensor] = []
    for i, tap in enumerate(_positions_by_tap(w, length)):
        part = _cut_axis(x, axis, range(i * len(tap), (i + 1) * len(tap)))
        low, high = on_axis(tap.start - w.low), on_axis(length + w.low - tap.stop)
        parts.append(ops.padded(part, low, high, on_axis(w.stride - 1)))
    return reduce(ops.add, parts)


@legalization(tf.MaxPool3DGradOp)
def legalize_max_pool_3d_grad(op: tf.MaxPool3DGradOp) -> Outcome:
    """MaxPool3DGrad(x, y, dy) = the sum of dy over the windows whose y is within 1e-5 of x"""
    if is_empty(op.grad):
        return zero_result(op)
    return to_every_maximum(*op.operands, windows=op.windows(dims_of(op.orig_input)))


def to_every_maximum(*pool: Tensor, windows: Sequence[tf.Window]) -> Tensor:
    """Given a pool's input, its result and a cotangent of that, the cotangent of the input."""
    axes = [i for i, w in enumerate(windows) if (w.size, w.stride, w.low, w.high) != (1, 1, 0, 0)]
    lengths = tf.all_known(dims_of(pool[0])[axis] for axis in axes)
    x, y, dy = (ops.widened(value) for value in pool)
    for axis, length in zip(axes, lengths, strict=True):
        x = _unfolded(x, axis, windows[axis], length)
        y, dy = (ops.concatenate([z] * windows[axis].size, axis) for z in (y, dy))
    dx = ops.select(ops.abs(x - y) < tf.MaxPool3DGradOp.TIE, dy, 0)
    for axis, length in zip(axes, lengths, strict=True):
        dx = _folded(dx, axis, windows[axis], length)
    return narrowed(dx, pool[0])
