"""Faster ways to what some routines compute, for large arrays. The `tensor` engine takes none."""

import math

import numpy as np

from ...dialects.core.elements import Array
from .. import fourier, lapack, sorting

_FEW_GROUPS = 1 / 4
"""If a greater share of them has candidates, whole rows sort faster."""
_LARGE_SIGNAL = 1 << 14
_LARGE_MATRIX, _PANEL_COLUMNS = 128, 40


def top_k(x: Array, k: int, *, largest: bool) -> list[Array]:
    rows = x.reshape(-1, x.shape[-1])
    if (candidates := _candidates(rows, k, largest)) is None:
        key = sorting.ascending_key(rows, descending=largest, total_order=True)
        order = sorting.sorting_order([key], 1)[:, :k]
    else:
        row, column = candidates
        key = sorting.ascending_key(rows[row, column], descending=largest, total_order=True)
        starts = np.searchsorted(row, np.arange(len(rows)))
        order = column[np.lexsort((column, key, row))[starts[:, None] + np.arange(k)]]
    order = order.reshape(*x.shape[:-1], k)
    return [np.take_along_axis(x, order, -1), order.astype(np.int32)]


def _candidates(rows: Array, k: int, largest: bool) -> tuple[Array, Array] | None:
    """The rows and columns of a few elements, among which are the first `k` of each row.

    If a row is dealt into groups, then `k` elements reach the `k`th best of the groups' winners.
    """
    length, best = rows.shape[1], np.maximum if largest else np.minimum
    if not (k and np.issubdtype(rows.dtype, np.number)):
        return None
    groups = min(2 * math.isqrt(k * length), length)
    depth, rest = divmod(length, groups)
    winners = best.reduce(rows[:, : length - rest].reshape(len(rows), depth, groups), 1)
    best(winners[:, :rest], rows[:, length - rest :], out=winners[:, :rest])
    kth, reaches = (groups - k, np.greater_equal) if largest else (k - 1, np.less_equal)
    bound = np.partition(winners, kth)[:, kth, None]
    row, group = np.divmod(np.flatnonzero(reaches(winners, bound)), groups)
    if np.isnan(winners.max()) or len(row) > _FEW_GROUPS * winners.size:
        return None
    columns = group[:, None] + np.arange(depth + 1) * groups
    members = rows.take(columns + row[:, None] * length, mode="clip")
    chosen = np.flatnonzero(reaches(members, bound[row]) & (columns < length))
    return row[chosen // (depth + 1)], columns.take(chosen)


def fft(x: Array, kind: str, lengths: tuple[int, ...]) -> Array:
    """NumPy transforms in double precision, several times slower, unless it scales the result."""
    if kind not in ("FFT", "RFFT") or x.dtype.char not in "fF" or x.size < _LARGE_SIGNAL:
        return fourier.fft(x, kind, lengths)
    means = (np.fft.fft if kind == "FFT" else np.fft.rfft)(x, norm="forward")
    for axis in range(-len(lengths), -1):
        np.fft.fft(means, axis=axis, norm="forward", out=means)
    parts = means.view(np.float32)
    parts *= math.prod(lengths)
    return means


def cholesky(a: Array, *, lower: bool) -> Array:
    if (factor := _factor_by_panels(a, lower)) is None:
        return lapack.cholesky(a, lower=lower)
    return np.tril(factor) if lower else np.triu(factor)


def potrf(a: Array, *, lower: bool) -> tuple[Array, Array]:
    if (factor := _factor_by_panels(a, lower)) is None:
        return lapack.potrf(a, lower=lower)
    return factor, np.zeros(a.shape[:-2], np.int32)


def _factor_by_panels(a: Array, lower: bool) -> Array | None:
    """A copy with the factor in one triangle. `None` if there is none, or nothing to gain.

    NumPy would do all of it in double precision. Here that is left to the panels.
    """
    if a.dtype != np.float32 or a.shape[-1] < _LARGE_MATRIX:
        return None
    result, triangle = a.copy(), np.tri(_PANEL_COLUMNS, dtype=bool)
    factor = result if lower else result.swapaxes(-1, -2)
    for start in range(0, a.shape[-1], _PANEL_COLUMNS):
        done, panel = factor[..., start:, :start], factor[..., start:, start:][..., :_PANEL_COLUMNS]
        width = panel.shape[-1]
        rest = (panel - done @ done[..., :width, :].swapaxes(-1, -2)).astype(np.float64)
        corner = lapack.cholesky(rest[..., :width, :], lower=True)
        if not np.isfinite(corner).all():
            return None
        np.copyto(panel[..., :width, :], corner, where=triangle[:width, :width])
        panel[..., width:, :] = rest[..., width:, :] @ np.linalg.inv(corner).swapaxes(-1, -2)
    return result
