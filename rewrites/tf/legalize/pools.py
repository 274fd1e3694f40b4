"""Legalization of TensorFlow's pools, and of their gradients."""

import itertools
import math
from collections.abc import Sequence
from functools import reduce

from xdsl.ir import SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.base import properties_of
from ....dialects.core.elements import value_range
from ....dialects.core.tensors import (
    Dims,
    dims_of,
    element_of,
    is_empty,
    is_static,
    rank_of,
    shape_of,
    with_dims,
)
from ...framework.builder import Builder
from ...framework.ops import structured as structured_ops
from ...framework.ops.shorthand import padded, widened
from ...framework.rules import Outcome
from ...hlo.expand.ties import give_ties_to_all
from .base import legalization, result_shape, zero_result
from .steps import cut, narrowed, unless_nan, with_margins
from .windows import backward_margins, margins


def _pool(
    b: Builder, kind: type[mhlo.BinaryOp], x: SSAValue, init: float, windows: Sequence[tf.Window]
) -> SSAValue:
    sizes, strides = [w.size for w in windows], [w.stride for w in windows]
    return structured_ops.reduce_window(
        b, kind, x, init, sizes, strides=strides, padding=margins(windows)
    )


@legalization(tf.MaxPoolLike)
def legalize_max_pool(op: tf.MaxPoolLike, b: Builder) -> Outcome:
    """MaxPool(x) = reduce_window(maximum, x, the least value), which also stands in for NaN"""
    least, _ = value_range(element_of(op.input))
    windows = op.windows(dims_of(op.input))
    result = _pool(b, mhlo.MaxOp, unless_nan(b, op.input, least), least, windows)
    if isinstance(op, tf.MaxPool3DOp):
        give_ties_to_all(result)
    return result


@legalization(tf.MaxPoolGradOp)
def legalize_max_pool_grad(op: tf.MaxPoolGradLike, b: Builder) -> Outcome:
    """MaxPoolGrad(x, y, dy) = select_and_scatter(x, dy), to the first maximum of each window"""
    if is_empty(op.grad):
        return zero_result(op, b)
    windows = op.windows(dims_of(op.orig_input))
    sizes, strides = [w.size for w in windows], [w.stride for w in windows]
    return structured_ops.select_and_scatter(
        b, op.orig_input, op.grad, sizes, strides=strides, padding=margins(windows)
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
    low, high = zip(*map(backward_margins, windows, shape), strict=True)
    spread = b.pad(shares, 0, low, high, [w.stride - 1 for w in windows])
    sums = structured_ops.reduce_window(b, mhlo.AddOp, spread, 0, [w.size for w in windows])
    return narrowed(b, sums, op.result)


@legalization(tf.ComputedPoolOp)
def legalize_computed_pool(op: tf.ComputedPoolOp, b: Builder) -> Outcome:
    """MaxPoolV2(x, ksize, strides) = MaxPool(x), for a constant window; likewise its gradient"""
    return b.make(op.FIXED, *op.operands[:-2], **properties_of(op.as_fixed))


def _positions_by_tap(w: tf.Window, length: int) -> list[range]:
    """For each tap of a window, the positions that it meets on the padded axis."""
    reach = mhlo.dilated(w.count(length), w.stride)
    return [range(at, at + reach, w.stride) for at in range(0, w.extent, w.dilation)]


@legalization(tf.ExtractImagePatchesOp)
def legalize_image_patches(op: tf.ExtractImagePatchesOp, b: Builder) -> Outcome:
    """ExtractImagePatches(x) = concatenate(a strided slice of pad(x) for each tap of the window)"""
    shape = shape_of(op.images)
    windows = op.windows(shape)
    x = with_margins(b, op.images, margins(windows))
    taps = map(_positions_by_tap, windows, shape)
    return b.concatenate([cut(b, x, ranges) for ranges in itertools.product(*taps)], 3)


def _cut_axis(b: Builder, x: SSAValue, axis: int, kept: range) -> SSAValue:
    """The sizes of the other axes may be unknown."""
    if is_static(x):
        return b.slice_axis(x, axis, kept.start, kept.stop, kept.step)
    defaults = [0] * rank_of(x), b.sizes(x), [1] * rank_of(x), dims_of(x)
    *bounds, dims = (
        [*whole[:axis], own, *whole[axis + 1 :]]
        for whole, own in zip(defaults, (kept.start, kept.stop, kept.step, len(kept)), strict=True)
    )
    vectors = map(b.shape_vector, bounds)
    return b.make(mhlo.RealDynamicSliceOp, x, *vectors, type=with_dims(x, dims))


def _unfolded(b: Builder, x: SSAValue, axis: int, w: tf.Window, length: int) -> SSAValue:
    """Along one axis, what the first tap of each window meets, then the second, and so on."""
    x = with_margins(b, x, [(w.low, w.high) if i == axis else (0, 0) for i in range(rank_of(x))])
    return b.concatenate([_cut_axis(b, x, axis, tap) for tap in _positions_by_tap(w, length)], axis)


def _folded(b: Builder, x: SSAValue, axis: int, w: tf.Window, length: int) -> SSAValue:
    """The transpose of `_unfolded`: each position gets the sum over the taps that meet it."""

    def on_axis(amount: int) -> list[int]:
        return [amount if i == axis else 0 for i in range(rank_of(x))]

    parts: list[SSAValue] = []
    for i, tap in enumerate(_positions_by_tap(w, length)):
        part = _cut_axis(b, x, axis, range(i * len(tap), (i + 1) * len(tap)))
        low, high = on_axis(tap.start - w.low), on_axis(length + w.low - tap.stop)
        parts.append(padded(b, part, low, high, on_axis(w.stride - 1)))
    return reduce(b.add, parts)


@legalization(tf.MaxPool3DGradOp)
def legalize_max_pool_3d_grad(op: tf.MaxPool3DGradOp, b: Builder) -> Outcome:
    """MaxPool3DGrad(x, y, dy) = the sum of dy over the windows whose y is within 1e-5 of x"""
    if is_empty(op.grad):
        return zero_result(op, b)
    return to_every_maximum(b, *op.operands, windows=op.windows(dims_of(op.orig_input)))


def to_every_maximum(b: Builder, *pool: SSAValue, windows: Sequence[tf.Window]) -> SSAValue:
    """Given a pool's input, its result and a cotangent of that, the cotangent of the input."""
    axes = [i for i, w in enumerate(windows) if (w.size, w.stride, w.low, w.high) != (1, 1, 0, 0)]
    lengths = tf.all_known(dims_of(pool[0])[axis] for axis in axes)
    x, y, dy = (widened(b, value) for value in pool)
    for axis, length in zip(axes, lengths, strict=True):
        x = _unfolded(b, x, axis, windows[axis], length)
        y, dy = (b.concatenate([z] * windows[axis].size, axis) for z in (y, dy))
    dx = b.select(b.compare("LT", b.abs(b.subtract(x, y)), tf.MaxPool3DGradOp.TIE), dy, 0)
    for axis, length in zip(axes, lengths, strict=True):
        dx = _folded(b, dx, axis, windows[axis], length)
    return narrowed(b, dx, pool[0])
