"""Gradients of Fourier transforms, triangular systems and factorisations."""

import math
from typing import Any

import numpy as np
from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import SSAValue

from .....dialects import mhlo
from .....dialects.core.permutation import Permutation
from .....dialects.core.tensors import dims_of, element_of, rank_of, shape_of
from ....framework.builder import Builder
from ....framework.rules import Declined
from ...expand.custom_calls import expand_call
from ...expand.pivots import swapped_rows
from ..reverse import through
from ..table import Backward, Gradients, gradient


@gradient(mhlo.FftOp)
def fft(op: mhlo.FftOp, b: Builder, g: SSAValue) -> Gradients:
    """The matrix of a complex transform is symmetric. A real one sees half of the spectrum."""
    if op.fft_type in ("FFT", "IFFT"):
        return b.remake(op, g)
    length, zeros = op.fft_length[-1], [0] * rank_of(g)
    half = length // 2 + 1
    if op.fft_type == "RFFT":
        whole = b.pad(g, 0, zeros, [*zeros[1:], length - half])
        return b.real(b.remake(op, whole, fft_type="FFT"))
    # The inverse mirrors each frequency but the lowest, and the highest of an even length.
    copies = np.where(2 * np.arange(half) % length == 0, 1, 2)
    spectrum = b.conjugate(b.remake(op, g, fft_type="RFFT"))
    weights = b.constant(copies / math.prod(op.fft_length), element_of(spectrum))
    return b.multiply(spectrum, weights)


def _adjoint(b: Builder, x: SSAValue) -> SSAValue:
    return b.conjugate(b.transpose(x, Permutation.swap_last_two(rank_of(x))))


def _contract(b: Builder, x: SSAValue, y: SSAValue, axis: int) -> SSAValue:
    """`xᵀ y` for axis -2, and `x yᵀ` for axis -1."""
    batch, summed = tuple(range(rank_of(x) - 2)), (rank_of(x) + axis,)
    return b.dot_general(x, y, mhlo.DotDimensions(batch, batch, summed, summed))


def _triangle(b: Builder, x: SSAValue, direction: str) -> SSAValue:
    """The elements whose row compares so with their column, and zeros elsewhere."""
    square = [dims_of(x)[-1] or shape_of(x)[-1]] * 2
    return b.select(b.compare(direction, b.iota(square, 0), b.iota(square, 1)), x, 0)


@gradient(mhlo.TriangularSolveOp)
def triangular_solve(op: mhlo.TriangularSolveOp, b: Builder, g: SSAValue) -> Gradients:
    """For `a x = y`, y gets `a⁻ᵀ g`, and the triangle of `a` that is read gets `-a⁻ᵀ g xᵀ`."""
    is_plain, is_adjoint = op.transpose_a == "NO_TRANSPOSE", op.transpose_a == "ADJOINT"
    a = b.conjugate(op.a) if is_adjoint else op.a
    to_b = b.remake(op, a, g, transpose_a="TRANSPOSE" if is_plain else "NO_TRANSPOSE")
    x, y = (to_b, op.result) if op.left_side == is_plain else (op.result, to_b)
    to_a = b.negate(_contract(b, x, y, -1 if op.left_side else -2))
    read = ("G" if op.lower else "L") + ("T" if op.unit_diagonal else "E")
    return _triangle(b, b.conjugate(to_a) if is_adjoint else to_a, read), to_b


def _solve(b: Builder, a: SSAValue, y: SSAValue, **settings: Any) -> SSAValue:
    usual = {"left_side": True, "lower": True, "unit_diagonal": False, "transpose_a": "TRANSPOSE"}
    return b.make(mhlo.TriangularSolveOp, a, y, **usual | settings)


@gradient(mhlo.CholeskyOp)
def cholesky(op: mhlo.CholeskyOp, b: Builder, g: SSAValue) -> Gradients:
    return _cholesky(b, op.result, g, op.lower)


def _cholesky(b: Builder, factor: SSAValue, g: SSAValue, is_lower: bool) -> SSAValue:
    """The operand is taken to be Hermitian, and so is its gradient, as in TensorFlow."""
    factor, g = (_triangle(b, x if is_lower else _adjoint(b, x), "GE") for x in (factor, g))
    middle = _contract(b, factor, g, -2)
    part = _solve(b, factor, b.add(_triangle(b, middle, "GE"), _triangle(b, middle, "GT")))
    part = _solve(b, b.conjugate(factor), part, left_side=False, transpose_a="NO_TRANSPOSE")
    return b.multiply(b.add(part, _adjoint(b, part)), 0.25)


@gradient(mhlo.CustomCallOp)
def custom_call(op: mhlo.CustomCallOp, b: Backward, *cotangents: SSAValue | None) -> Gradients:
    """On a CPU, JAX calls LAPACK to factor a matrix."""
    target, g = op.call_target_name, cotangents[0]
    if g and target in mhlo.lapack_targets("potrf"):
        uplo = op.options.get("uplo")
        is_lower = not isinstance(uplo, IntegerAttr) or uplo.value.data == ord("L")
        untouched = _triangle(b, g, "LT" if is_lower else "GT")
        return b.add(_cholesky(b, op.results[0], g, is_lower), untouched)
    if g and target in mhlo.lapack_targets("getrf"):
        return _lu(b, op.results[0], op.results[1], g)
    return through(expand_call)(op, b, *cotangents)


def _lu(b: Builder, lu: SSAValue, pivots: SSAValue, g: SSAValue) -> Gradients:
    """For `P a = L U`, `P a` gets `L⁻ᵀ (strictly lower(Lᵀ g) + upper(g Uᵀ)) U⁻ᵀ`."""
    size, columns = shape_of(lu)[-2:]
    if size != columns:
        return Declined(f"{lu.type} is not square")
    below, above = _triangle(b, g, "GT"), _triangle(b, g, "LE")
    below = b.add(below, _triangle(b, _contract(b, _triangle(b, lu, "GT"), below, -2), "GT"))
    above = _triangle(b, _contract(b, above, _triangle(b, lu, "LE"), -1), "LE")
    part = _solve(b, lu, b.add(below, above), unit_diagonal=True)
    part = _solve(b, lu, part, left_side=False, lower=False)
    return swapped_rows(b, part, pivots, undo=True)
