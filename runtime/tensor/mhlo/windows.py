"""Meanings of the ops that slide a window: convolutions and pooling."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ....dialects.core.tensors import require
from ....dialects.mhlo import WindowAxis
from ... import numerics, products
from ..interpreter import Frame
from ..table import control, meaning, result_dtype
from .contractions import as_factor
from .gather_scatter import combine_at, strided_view
from .movement import padded
from .reductions import as_taken_by, combiner_names, reduce_with, starting_from

_PATCH_ELEMENTS = 1 << 20
"""How much of a convolution's input is unfolded at a time."""
_SHORT_WINDOW = 16


def _counts(x: Array, axes: Sequence[WindowAxis], window: Sequence[int]) -> list[int]:
    return [a.positions(size, n) for a, size, n in zip(axes, x.shape, window, strict=True)]


def _framed(x: Array, value: Array | int, axes: Sequence[WindowAxis]) -> Array:
    """The operand spread out and padded. At least one window must fit."""
    if not any(a.pads or a.low or a.high for a in axes):
        return x
    low, high, gaps = zip(*((a.low, a.high, a.base_dilation - 1) for a in axes), strict=True)
    return padded(x, np.asarray(value).astype(x.dtype), low, high, gaps)


def _windows(
    x: Array, value: Array | int, axes: Sequence[WindowAxis], window: Sequence[int]
) -> Array:
    """A view whose leading axes choose a window, and whose trailing axes run through it."""
    shape = [*_counts(x, axes, window), *window]
    if 0 in shape:
        return np.empty(shape, x.dtype)
    x = _framed(x, value, axes)
    steps = [a.stride for a in axes] + [a.dilation for a in axes]
    moves = zip(shape, steps, x.strides * 2, strict=True)
    strides = [step * stride if size > 1 else 0 for size, step, stride in moves]
    return strided_view(x, shape, strides)


@meaning(mhlo.ConvolutionOp)
def convolution(op: mhlo.ConvolutionOp, lhs: Array, rhs: Array) -> Array:
    return _convolve(op, lhs, rhs, op.window)


@meaning(mhlo.DynamicConvOp)
def dynamic_conv(op: mhlo.DynamicConvOp, lhs: Array, rhs: Array, padding: Array) -> Array:
    return _convolve(op, lhs, rhs, op.window_with(padding.reshape(-1, 2).tolist()))


def _convolve(
    op: mhlo.ConvolutionLike, lhs: Array, rhs: Array, axes: Sequence[WindowAxis]
) -> Array:
    lhs_order, rhs_order, result_order = op.dimension_numbers.orders
    groups, rank = op.feature_group_count * op.batch_group_count, len(axes)
    x = np.moveaxis(as_factor(op, lhs).transpose(lhs_order), 1, -1)
    kernel = np.moveaxis(as_factor(op, rhs).transpose(rhs_order), (0, 1), (-2, -1))
    kernel = np.flip(kernel, tuple(axis for axis, flag in enumerate(op.reversals) if flag))
    *window, features, outputs = kernel.shape
    kernel = kernel.reshape(*window, features, groups, outputs // groups)
    if op.batch_group_count > 1:
        x = np.moveaxis(x.reshape(groups, len(x) // groups, *x.shape[1:]), 0, -2)
    else:
        x = x.reshape(*x.shape[:-1], groups, features)
    whole = WindowAxis()
    patches = _windows(x, 0, [whole, *axes, whole, whole], [1, *window, 1, 1])
    patches = patches[(*[slice(None)] * (rank + 3), 0, ..., 0, 0)]
    result = np.zeros((*patches.shape[: rank + 2], outputs // groups), x.dtype)
    if result.size and kernel.size:
        _multiply_patches(patches, kernel, result)
    result = np.moveaxis(result.reshape(*result.shape[:-2], outputs), -1, 1)
    return result.transpose(result_order.inverse).astype(result_dtype(op), copy=False)


def _multiply_patches(patches: Array, kernel: Array, result: Array) -> None:
    """`result[p..., g, o] = sum(patches[p..., g, i, w...] * kernel[w..., i, g, o])`"""
    *window, features, groups, outputs = kernel.shape
    if features == 1 and groups > outputs and math.prod(window) <= numerics.LONG_SUM:
        for offset in np.ndindex(*window):  # Depthwise: the matrices would be too thin for BLAS.
            result += patches[(..., *offset)] * kernel[offset][0]
        return
    matrices = kernel.reshape(-1, groups, outputs).swapaxes(0, 1)

    def multiply(patches: Array, result: Array) -> None:
        leading = result.ndim - 2
        step = _PATCH_ELEMENTS // (patches.size // len(patches))
        if step == 0 and leading > 1:
            for pair in zip(patches, result, strict=True):
                multiply(*pair)
            return
        for start in range(0, len(patches), step or 1):
            part = slice(start, start + (step or 1))
            rows = np.moveaxis(patches[part], (leading, leading + 1), (0, -1))
            rows = np.ascontiguousarray(rows).reshape(groups, -1, matrices.shape[1])
            product = products.matmul(rows, matrices).swapaxes(0, 1)
            result[part] = product.reshape(result[part].shape)

    multiply(patches, result)


@control(mhlo.ReduceWindowOp)
def reduce_window(op: mhlo.ReduceWindowOp, frame: Frame, *operands: Array) -> list[Array]:
    axes, window = op.window, op.window_dimensions
    count, rank = len(op.inputs), len(window)
    inputs, inits = as_taken_by(op.body, operands[:count]), as_taken_by(op.body, operands[count:])
    names = combiner_names(op.body)
    if not names or 0 in _counts(inputs[0], axes, window):
        views = [_windows(x, init, axes, window) for x, init in zip(inputs, inits, strict=True)]
        return reduce_with(frame, op.body, views, inits, tuple(range(rank, 2 * rank)))
    results: list[Array] = []
    for name, x, init in zip(names, inputs, inits, strict=True):
        x = _framed(numerics.decode(x), init, axes)
        for axis, (along, size) in enumerate(zip(axes, window, strict=True)):
            x = _pooled(name, x.swapaxes(0, axis), along, size).swapaxes(0, axis)
        results.append(starting_from(init, name, x))
    return results


def _pooled(combiner: str, x: Array, axis: WindowAxis, size: int) -> Array:
    """Combine each window along the first axis, which is already padded."""
    combine, step = numerics.COMBINE[combiner], axis.dilation
    last = len(x) - mhlo.dilated(size, step)

    def shifted(x: Array, offset: int) -> Array:
        return x[offset * step : offset * step + last + 1 : axis.stride]

    if size <= _SHORT_WINDOW:
        return reduce(combine, (shifted(x, offset) for offset in range(size)))
    if (last // axis.stride + 1) * size <= len(x) * size.bit_length():
        axes = [WindowAxis(axis.stride, dilation=step)] + [WindowAxis()] * (x.ndim - 1)
        views = _windows(x, 0, axes, [size] + [1] * (x.ndim - 1))
        return numerics.reduce(combiner, views, (x.ndim,)).reshape(views.shape[: x.ndim])
    parts: list[Array] = []  # Long windows that overlap, as in a cumulative sum, share their work.
    for bit in range(size.bit_length()):
        if bit:
            half = step << (bit - 1)
            x = combine(x[:-half], x[half:])
        if size >> bit & 1:
            parts.append(shifted(x, size % (1 << bit)))
    return reduce(combine, parts)


@control(mhlo.SelectAndScatterOp)
def select_and_scatter(
    op: mhlo.SelectAndScatterOp, frame: Frame, x: Array, source: Array, init: Array
) -> Array:
    axes, window = op.window, op.window_shape
    counts = tuple(_counts(x, axes, window))
    require(source.shape == counts, "expects a source of shape {}, not {}", counts, source.shape)
    values = _windows(x, 0, axes, window)
    addresses = _windows(np.arange(x.size).reshape(x.shape), -1, axes, window)
    best, chosen = np.zeros(counts, x.dtype), np.full(counts, -1)
    for offset in np.ndindex(*window):
        value, address = values[(..., *offset)], addresses[(..., *offset)]
        (keeps,) = frame.run_elementwise(op.select, best, value)
        takes = (address >= 0) & ((chosen < 0) | ~keeps)
        best, chosen = np.where(takes, value, best), np.where(takes, address, chosen)
    source, init = as_taken_by(op.scatter, [source, init])
    if combiner_names(op.scatter):
        source, init = numerics.decode(source), numerics.decode(init)
    total, is_chosen = np.full(x.size, init), chosen >= 0
    combine_at(frame, op.scatter, [total], chosen[is_chosen], [source[is_chosen]])
    return total.reshape(x.shape).astype(result_dtype(op), copy=False)
