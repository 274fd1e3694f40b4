"""Windows that slide over an array, and the meanings of the ops that pool them."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ....analysis.reducers import is_log_add_exp
from ....dialects import mhlo
from ....dialects.core.elements import Array, Kind
from ....dialects.core.tensors import Shape, require
from ....dialects.mhlo import WindowAxis
from ... import combining, numerics
from ..interpreter import Frame
from ..table import control, result_dtype
from .gather_scatter import combine_at, strided_view
from .movement import padded
from .reductions import as_taken_by, combiner_names, reduce_with, starting_from

_SHORT_WINDOW = 16
"""Up to this size, a window is combined one offset at a time."""


def _counts(x: Array, axes: Sequence[WindowAxis], window: Sequence[int]) -> list[int]:
    return [a.positions(size, n) for a, size, n in zip(axes, x.shape, window, strict=True)]


def _framed(x: Array, value: Array | int, axes: Sequence[WindowAxis]) -> Array:
    """The operand spread out and padded. At least one window must fit."""
    if not any(a.low or a.high or a.base_dilation > 1 for a in axes):
        return x
    low, high, gaps = zip(*((a.low, a.high, a.base_dilation - 1) for a in axes), strict=True)
    return padded(x, np.asarray(value).astype(x.dtype), low, high, gaps)


def windows_of(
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


@control(mhlo.ReduceWindowOp)
def reduce_window(op: mhlo.ReduceWindowOp, frame: Frame, *operands: Array) -> list[Array]:
    axes, window = op.window, op.window_dimensions
    count, rank = len(op.inputs), len(window)
    inputs, inits = as_taken_by(op.body, operands[:count]), as_taken_by(op.body, operands[count:])
    names, counts = combiner_names(op.body), _counts(inputs[0], axes, window)
    if max(window, default=0) > _SHORT_WINDOW and is_log_add_exp(op.body):
        names = ["logaddexp"]
    if not names or 0 in counts:
        views = [windows_of(x, init, axes, window) for x, init in zip(inputs, inits, strict=True)]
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
    combine, step = combining.COMBINE[combiner], axis.dilation
    last = len(x) - mhlo.dilated(size, step)

    def shifted(x: Array, offset: int) -> Array:
        return x[offset * step : offset * step + last + 1 : axis.stride]

    if size <= _SHORT_WINDOW:
        return reduce(combine, (shifted(x, offset) for offset in range(size)))
    if combiner != "logaddexp" and (last // axis.stride + 1) * size <= 4 * len(x):
        axes = [WindowAxis(axis.stride, dilation=step)] + [WindowAxis()] * (x.ndim - 1)
        views = windows_of(x, 0, axes, [size] + [1] * (x.ndim - 1))
        return combining.reduce(combiner, views, (x.ndim,)).reshape(views.shape[: x.ndim])
    totals = _from_running_totals(combiner, x, np.arange(0, last + 1, axis.stride), size, step)
    if combiner in ("maximum", "minimum") and x.dtype.kind == "f" and not totals.all():
        zero = x.dtype.type(-0.0 if combiner == "minimum" else 0.0)  # NumPy takes either.
        has_zero = _pooled("or", (x == 0) & (np.signbit(x) == np.signbit(zero)), axis, size)
        return np.where(totals == 0, np.where(has_zero, zero, -zero), totals)
    return totals


def _from_running_totals(combiner: str, x: Array, starts: Array, size: int, step: int) -> Array:
    """Long windows that overlap, as in a cumulative sum, by NumPy's `accumulate`.

    Cut the axis into pieces as long as a window: each window is the end of one piece and the
    beginning of the next.
    """
    ufunc, span, rest = combining.ufunc_for(combiner), size * step, x.shape[1:]
    is_sum = combiner in ("add", "logaddexp") and numerics.kind_for(x.dtype) in Kind.INEXACT
    dtype = np.promote_types(x.dtype, np.float64) if is_sum else x.dtype
    pieces = np.pad(x, [(0, -len(x) % span)] + [(0, 0)] * len(rest)).reshape(-1, size, step, *rest)
    beginnings = ufunc.accumulate(pieces, 1, dtype).reshape(-1, *rest)
    ends = ufunc.accumulate(pieces[:, ::-1], 1, dtype)[:, ::-1].reshape(-1, *rest)
    totals, is_cut = beginnings[starts + span - step], starts % span >= step
    totals[is_cut] = ufunc(ends[starts[is_cut]], totals[is_cut])
    return totals.astype(x.dtype)


def _selected(op: mhlo.SelectAndScatterOp, frame: Frame, x: Array, counts: Shape) -> Array:
    """The flat address that each window prefers, or -1 for one that holds only padding."""
    axes, window = op.window, op.window_shape
    best, chosen = np.zeros(counts, x.dtype), np.full(counts, -1)
    if chosen.size == 0:  # No window fits, so nothing bounds its size.
        return chosen
    values = windows_of(x, 0, axes, window)
    addresses = windows_of(np.arange(x.size).reshape(x.shape), -1, axes, window)
    for offset in np.ndindex(*window):
        value, address = values[(..., *offset)], addresses[(..., *offset)]
        (keeps,) = frame.run_elementwise(op.select, best, value)
        takes = (address >= 0) & ((chosen < 0) | ~keeps)
        best, chosen = np.where(takes, value, best), np.where(takes, address, chosen)
    return chosen


@control(mhlo.SelectAndScatterOp)
def select_and_scatter(
    op: mhlo.SelectAndScatterOp, frame: Frame, x: Array, source: Array, init: Array
) -> Array:
    counts = tuple(_counts(x, op.window, op.window_shape))
    require(source.shape == counts, "expects a source of shape {}, not {}", counts, source.shape)
    chosen = _selected(op, frame, x, counts)
    source, init = as_taken_by(op.scatter, [source, init])
    if combiner_names(op.scatter):
        source, init = numerics.decode(source), numerics.decode(init)
    total, is_chosen = np.full(x.size, init), chosen >= 0
    combine_at(frame, op.scatter, [total], chosen[is_chosen], [source[is_chosen]])
    return total.reshape(x.shape).astype(result_dtype(op), copy=False)
