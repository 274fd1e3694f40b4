"""Gradients of Fourier transforms, triangular systems and Cholesky factors."""

import math

import numpy as np
from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.permutation import Permutation
from ....dialects.tensors import dims_of, element_of, rank_of, shape_of
from ...builder import Builder
from ..table import Gradients, gradient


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
    copies = np.where(2 * np.arange(half) % length == 0, 1, 2)
    spectrum = b.conjugate(b.remake(op, g, fft_type="RFFT"))
    weights = b.constant(copies / math.prod(op.fft_length), element_of(spectrum))
    return b.multiply(spectrum, weights)


def _transposed(b: Builder, x: SSAValue) -> SSAValue:
    return b.transpose(x, Permutation.swap_last_two(rank_of(x)))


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


@gradient(mhlo.CholeskyOp)
def cholesky(op: mhlo.CholeskyOp, b: Builder, g: SSAValue) -> Gradients:
    """The operand is taken to be Hermitian, and so is its gradient, as in TensorFlow."""

    def lower(x: SSAValue) -> SSAValue:
        return _triangle(b, x if op.lower else b.conjugate(_transposed(b, x)), "GE")

    def solve(a: SSAValue, y: SSAValue, left: bool) -> SSAValue:
        settings = {"lower": True, "unit_diagonal": False, "left_side": left}
        mode = "TRANSPOSE" if left else "NO_TRANSPOSE"
        return b.make(mhlo.TriangularSolveOp, a, y, transpose_a=mode, **settings)

    factor = lower(op.result)
    middle = _contract(b, factor, lower(g), -2)
    middle = b.add(_triangle(b, middle, "GE"), _triangle(b, middle, "GT"))
    part = solve(b.conjugate(factor), solve(factor, middle, True), False)
    return b.multiply(b.add(part, b.conjugate(_transposed(b, part))), 0.25)
