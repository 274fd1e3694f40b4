"""Gradients of Fourier transforms, triangular systems and factorisations."""

import math
from typing import Any

import numpy as np
from xdsl.dialects.builtin import IntegerAttr

from .....dialects import mhlo
from .....dialects.core.permutation import Permutation
from ....framework import Declined, Tensor, ops
from ...building.matrices import contract, swapped_rows, triangle
from ...building.regions import expand_call
from ..reverse import through
from ..table import Gradients, gradient


@gradient(mhlo.FftOp)
def fft(op: mhlo.FftOp, g: Tensor) -> Gradients:
    """The matrix of a complex transform is symmetric. A real one sees half of the spectrum."""
    if op.fft_type in ("FFT", "IFFT"):
        return ops.remake(op, g)
    length, zeros = op.fft_length[-1], [0] * g.rank
    half = length // 2 + 1
    if op.fft_type == "RFFT":
        whole = ops.pad(g, 0, zeros, [*zeros[1:], length - half])
        return ops.real(ops.remake(op, whole, fft_type="FFT"))
    # The inverse mirrors each frequency but the lowest, and the highest of an even length.
    copies = np.where(2 * np.arange(half) % length == 0, 1, 2)
    spectrum = ops.conjugate(ops.remake(op, g, fft_type="RFFT"))
    return spectrum * ops.constant(copies / math.prod(op.fft_length), spectrum.element)


def _adjoint(x: Tensor) -> Tensor:
    return ops.conjugate(ops.transpose(x, Permutation.swap_last_two(x.rank)))


@gradient(mhlo.TriangularSolveOp)
def triangular_solve(op: mhlo.TriangularSolveOp, g: Tensor) -> Gradients:
    """For `a x = y`, y gets `a⁻ᵀ g`, and the triangle of `a` that is read gets `-a⁻ᵀ g xᵀ`."""
    is_plain, is_adjoint = op.transpose_a == "NO_TRANSPOSE", op.transpose_a == "ADJOINT"
    a = ops.conjugate(op.a) if is_adjoint else op.a
    to_b = ops.remake(op, a, g, transpose_a="TRANSPOSE" if is_plain else "NO_TRANSPOSE")
    x, y = (to_b, op.result) if op.left_side == is_plain else (op.result, to_b)
    to_a = -(contract(x, y, -1, -1) if op.left_side else contract(x, y, -2, -2))
    read = ("G" if op.lower else "L") + ("T" if op.unit_diagonal else "E")
    return triangle(ops.conjugate(to_a) if is_adjoint else to_a, read), to_b


def _solve(a: Tensor, y: Tensor, **settings: Any) -> Tensor:
    usual = {"left_side": True, "lower": True, "unit_diagonal": False, "transpose_a": "TRANSPOSE"}
    return ops.make(mhlo.TriangularSolveOp, a, y, **usual | settings)


@gradient(mhlo.CholeskyOp)
def cholesky(op: mhlo.CholeskyOp, g: Tensor) -> Gradients:
    return _cholesky(op.result, g, op.lower)


def _cholesky(factor: Tensor, g: Tensor, is_lower: bool) -> Tensor:
    """The operand is taken to be Hermitian, and so is its gradient, as in TensorFlow."""
    factor, g = (triangle(x if is_lower else _adjoint(x), "GE") for x in (factor, g))
    middle = contract(factor, g, -2, -2)
    part = _solve(factor, triangle(middle, "GE") + triangle(middle, "GT"))
    part = _solve(ops.conjugate(factor), part, left_side=False, transpose_a="NO_TRANSPOSE")
    return (part + _adjoint(part)) * 0.25


@gradient(mhlo.CustomCallOp)
def custom_call(op: mhlo.CustomCallOp, *cotangents: Tensor | None) -> Gradients:
    """On a CPU, JAX calls LAPACK to factor a matrix."""
    target, g = op.call_target_name, cotangents[0]
    if g and target in mhlo.lapack_targets("potrf"):
        uplo = op.options.get("uplo")
        is_lower = not isinstance(uplo, IntegerAttr) or uplo.value.data == ord("L")
        untouched = triangle(g, "LT" if is_lower else "GT")
        return _cholesky(op.results[0], g, is_lower) + untouched
    if g and target in mhlo.lapack_targets("getrf"):
        return _lu(op.results[0], op.results[1], g)
    return through(expand_call)(op, *cotangents)


def _lu(lu: Tensor, pivots: Tensor, g: Tensor) -> Gradients:
    """For `P a = L U`, `P a` gets `L⁻ᵀ (strictly lower(Lᵀ g) + upper(g Uᵀ)) U⁻ᵀ`."""
    size, columns = lu.shape[-2:]
    if size != columns:
        return Declined(f"{lu.type} is not square")
    below, above = triangle(g, "GT"), triangle(g, "LE")
    below += triangle(contract(triangle(lu, "GT"), below, -2, -2), "GT")
    above = triangle(contract(above, triangle(lu, "LE"), -1, -1), "LE")
    part = _solve(lu, below + above, unit_diagonal=True)
    part = _solve(lu, part, left_side=False, lower=False)
    return swapped_rows(part, pivots, undo=True)
