"""Meanings of Fourier transforms, and of the ops on square matrices."""

import numpy as np

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ... import fourier, lapack
from ..table import arithmetic

_SUBSTITUTED_ROWS = 32


@arithmetic(mhlo.FftOp)
def fft(op: mhlo.FftOp, x: Array) -> Array:
    return fourier.fft(x, op.fft_type, op.fft_length)


@arithmetic(mhlo.CholeskyOp)
def cholesky(op: mhlo.CholeskyOp, a: Array) -> Array:
    return lapack.cholesky(a, lower=op.lower)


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


@arithmetic(mhlo.TriangularSolveOp)
def triangular_solve(op: mhlo.TriangularSolveOp, a: Array, b: Array) -> Array:
    a = a.conj() if op.transpose_a == "ADJOINT" else a
    a = a.swapaxes(-1, -2) if op.transposes_a else a
    b = b if op.left_side else b.swapaxes(-1, -2)
    step = 1 if op.lower != op.transposes_a else -1  # Backwards, an upper triangle is a lower one.
    x = b[..., ::step, :].copy()
    _substitute(np.ascontiguousarray(a[..., ::step, ::step]), x, op.unit_diagonal)
    return x[..., ::step, :] if op.left_side else x[..., ::step, :].swapaxes(-1, -2)
