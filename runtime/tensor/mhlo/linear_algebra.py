"""Meanings of Fourier transforms, and of the ops on square matrices."""

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ... import fourier, lapack
from ..table import arithmetic


@arithmetic(mhlo.TriangularSolveOp)
def triangular_solve(op: mhlo.TriangularSolveOp, a: Array, b: Array) -> Array:
    a = a.conj() if op.transpose_a == "ADJOINT" else a
    a = a.swapaxes(-1, -2) if op.transposes_a else a
    b = b if op.left_side else b.swapaxes(-1, -2)
    lower = op.lower != op.transposes_a
    x = lapack.solve_triangular(a, b, lower=lower, unit_diagonal=op.unit_diagonal)
    return x if op.left_side else x.swapaxes(-1, -2)


ROWS = [
    arithmetic(mhlo.FftOp)(lambda op, x: fourier.fft(x, op.fft_type, op.fft_length)),
    arithmetic(mhlo.CholeskyOp)(lambda op, a: lapack.cholesky(a, lower=op.lower)),
]
