"""Legalization of TensorFlow's resizing and of its gradients, one axis at a time."""

from functools import reduce

from xdsl.dialects.builtin import f32, i32

from ....dialects import mhlo, tf
from ....dialects.core.elements import Array
from ....dialects.core.tensors import dims_of
from ....dialects.core.values import constant_of, ints_of
from ...framework import Outcome, Tensor, ops
from ..steps import along, scatter_slices, take_known, with_axis
from .base import legalization, result_shape


def _weighted(x: Tensor, weights: Array, axis: int) -> Tensor:
    is_plain = (weights == 1).all()
    return x if is_plain else along(mhlo.MulOp, x, ops.constant(weights, x.element), [axis])


def _resized_axes(op: tf.ResizeLike) -> list[tuple[int, int, int]]:
    """The width and then the height, each as its axis, its old size and its new size."""
    old, new = tf.all_known(dims_of(op.images)[1:3]), ints_of(op.size)
    return [(2, old[1], new[1]), (1, old[0], new[0])]


@legalization(tf.ResizeNearestNeighborOp)
def legalize_resize_nearest(op: tf.ResizeLike) -> Outcome:
    """ResizeNearestNeighbor(x) = x at the nearest columns and rows; a broadcast if they repeat"""
    x = op.images
    for axis, old, new in _resized_axes(op):
        x = take_known(x, op.nearest(old, new), axis)
    return x


@legalization(tf.ResizeBilinearOp)
def legalize_resize_bilinear(op: tf.ResizeLike) -> Outcome:
    """ResizeBilinear(x) = p + (q - p) * t, between neighbouring columns and then rows"""
    x, axes = ops.convert(op.images, f32), _resized_axes(op)
    if all(old == new for _, old, new in axes):  # As in TensorFlow, an infinity then survives.
        return x
    for axis, old, new in axes:
        before, after, weight = op.neighbours(old, new)
        first, second = take_known(x, before, axis), take_known(x, after, axis)
        x = first + _weighted(second - first, weight, axis)
    return x


@legalization(tf.ResizeBicubicOp)
def legalize_resize_bicubic(op: tf.ResizeBicubicOp) -> Outcome:
    """ResizeBicubic(x) = a weighted sum of four neighbouring columns, and then of four rows"""
    x = ops.convert(op.images, f32)
    for axis, old, new in _resized_axes(op):
        taps = zip(*op.taps(old, new), strict=True)
        x = reduce(ops.add, [_weighted(take_known(x, at, axis), w, axis) for at, w in taps])
    return x


@legalization(tf.ResampleLike)
def legalize_resample(op: tf.ResampleLike) -> Outcome:
    """ResizeArea(x) = reduce(add, gather(x, windows) * weights), for columns and then rows"""
    x, placement = ops.convert(op.images, f32), list(map(constant_of, op.operands[2:]))
    for axis, old, new in _resized_axes(op):
        pixels, weights = op.taps(axis, old, new, *placement)
        windows = ops.take(x, ops.constant(pixels, i32), axis)
        is_absent, factors = (
            ops.broadcast(ops.constant(table), ops.sizes(windows), [axis, axis + 1])
            for table in (pixels < 0, weights)
        )
        x = ops.total(ops.select(is_absent, 0, windows * factors), [axis])
    return x


@legalization(tf.ResizeGradLike)
def legalize_resize_grad(op: tf.ResizeGradLike) -> Outcome:
    """ResizeBilinearGrad(dy) = scatter(add, 0, dy * weight) to the columns and rows that it read"""
    dy = ops.widened(op.grads)
    for axis in 2, 1:
        shape, old = dy.shape, result_shape(op)[axis]
        total = ops.full(with_axis(shape, axis, old), 0, dy.element)
        for at, weights in zip(*op.taps(old, shape[axis]), strict=True):
            shares, pixels = _weighted(dy, weights, axis), ops.constant(at, i32)
            total = scatter_slices(mhlo.AddOp, total, pixels, shares, 1, axis)
        dy = total
    return dy
