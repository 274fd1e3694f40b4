"""Factors and solves stacks of matrices. Functions with LAPACK's names follow its conventions."""

import math
from bisect import bisect_left

import numpy as np

from ..dialects.core.elements import Array
from .numerics import decode

_PANEL_COLUMNS = 32
_SUBSTITUTED_ROWS = 32


def adjoint(a: Array) -> Array:
    return a.swapaxes(-1, -2).conj()


def cholesky(a: Array, *, lower: bool) -> Array:
    """Reads one triangle and zeroes the other. A matrix that has no factor gives NaNs."""
    a = decode(a)
    if not lower:
        return adjoint(cholesky(adjoint(a), lower=True))
    try:
        return np.linalg.cholesky(a)
    except np.linalg.LinAlgError:
        if a.ndim == 2:
            return np.full_like(a, np.nan)
        return np.stack([cholesky(part, lower=True) for part in a])


def _first_bad_minor(matrix: Array) -> int:
    def is_bad(order: int) -> bool:
        return bool(np.isnan(cholesky(matrix[:order, :order], lower=True)).any())

    return bisect_left(range(len(matrix) + 1), True, key=is_bad)


def potrf(a: Array, *, lower: bool) -> tuple[Array, Array]:
    """The Cholesky factor in one triangle of `a`, and the order of the first bad minor or 0."""
    if not lower:
        factor, info = potrf(adjoint(a), lower=True)
        return adjoint(factor), info
    factor, info = cholesky(a, lower=True), np.zeros(a.shape[:-2], np.int32)
    for at in map(tuple, np.argwhere(np.isnan(factor).any(axis=(-2, -1)))):
        info[at] = _first_bad_minor(a[at])
    return np.where(np.tri(a.shape[-1], dtype=bool), factor, a), info


def getrf(a: Array) -> tuple[Array, Array, Array]:
    """L and U in one matrix, the rows swapped in, and the first zero pivot; both count from 1."""
    *batch, rows, columns = a.shape
    lu = a.reshape(math.prod(batch), rows, columns).copy()
    steps, each = min(rows, columns), np.arange(len(lu))
    pivots, info = np.zeros((len(lu), steps), np.int32), np.zeros(len(lu), np.int32)
    for first in range(0, steps, _PANEL_COLUMNS):
        end = min(first + _PANEL_COLUMNS, steps)
        for j in range(first, end):
            column = lu[:, j:, j]
            chosen = j + np.argmax(np.abs(column.real) + np.abs(column.imag), axis=1)
            lu[:, j], lu[each, chosen] = lu[each, chosen], lu[:, j].copy()
            pivots[:, j], is_zero = chosen + 1, lu[:, j, j] == 0
            info[is_zero & (info == 0)] = j + 1
            lu[:, j + 1 :, j] /= np.where(is_zero, 1, lu[:, j, j])[:, None]
            lu[:, j + 1 :, j + 1 : end] -= lu[:, j + 1 :, j, None] * lu[:, None, j, j + 1 : end]
        for j in range(first, end):
            lu[:, j + 1 : end, end:] -= lu[:, j + 1 : end, j, None] * lu[:, None, j, end:]
        lu[:, end:, end:] -= lu[:, end:, first:end] @ lu[:, first:end, end:]
    return lu.reshape(a.shape), pivots.reshape(*batch, steps), info.reshape(batch)


def _substitute(a: Array, x: Array, unit_diagonal: bool) -> None:
    """Replace `x` by the solution for the lower triangle of `a`."""
    rows = a.shape[-1]
    if rows > _SUBSTITUTED_ROWS:
        top, bottom = slice(rows // 2), slice(rows // 2, None)
        _substitute(a[..., top, top], x[..., top, :], unit_diagonal)
        x[..., bottom, :] -= a[..., bottom, top] @ x[..., top, :]
        _substitute(a[..., bottom, bottom], x[..., bottom, :], unit_diagonal)
        return
    for i in range(rows):
        row = slice(i, i + 1)
        x[..., row, :] -= a[..., row, :i] @ x[..., :i, :]
        if not unit_diagonal:
            x[..., row, :] /= a[..., row, row]


def solve_triangular(a: Array, b: Array, *, lower: bool, unit_diagonal: bool = False) -> Array:
    """Reads one triangle. The batch axes broadcast."""
    step = 1 if lower else -1  # Backwards, an upper triangle is a lower one.
    shape = np.broadcast_shapes(a.shape[:-2], b.shape[:-2]) + b.shape[-2:]
    x = np.broadcast_to(b, shape)[..., ::step, :].copy()
    _substitute(np.ascontiguousarray(a[..., ::step, ::step]), x, unit_diagonal)
    return x[..., ::step, :]
