"""Fourier transforms, and ops on stacks of square matrices."""

from xdsl.dialects.builtin import ComplexType, f32, f64
from xdsl.ir import SSAValue

from ..core.base import Types, define
from ..core.elements import Kind, real_type
from ..core.operators import operand_def, result_def
from ..core.properties import BOOL, prop
from ..core.tensors import (
    Dims,
    common_element,
    dims_agree,
    dims_of,
    merge_dims,
    require,
    tensor_type,
)
from ..text.syntax import ATTRIBUTES, ONE_TYPE, OPERANDS, Form, Keywords, Pairs
from .attributes import INTS, enum
from .base import MhloOp

FFT_TYPE = enum("fft_type", "FFT", "IFFT", "RFFT", "IRFFT")
TRANSPOSE = enum("transpose", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT")


@define("mhlo.fft", syntax=Keywords(type="fft_type", length="fft_length"), generic_in_mhlo=True)
class FftOp(MhloOp):
    operand = operand_def()
    result = result_def()
    fft_type = prop(FFT_TYPE)
    fft_length = prop(INTS)

    def infer(self) -> Types:
        kind, lengths = self.fft_type, self.fft_length
        accepts = Kind.FLOAT if kind == "RFFT" else Kind.COMPLEX
        part = real_type(common_element(self.operand, accepts=accepts))
        require(part in (f32, f64), "expects f32 or f64 elements, but got {}", self.operand)
        fits = 1 <= len(lengths) <= 3 and min(lengths) >= 0
        require(fits, "expects one to three lengths, none negative, but has {}", lengths)
        halved = (*lengths[:-1], lengths[-1] and lengths[-1] // 2 + 1)
        dims = dims_of(self.operand)
        if kind in ("RFFT", "IRFFT"):
            taken, given = (lengths, halved) if kind == "RFFT" else (halved, lengths)
        else:  # As upstream, only the number of lengths counts.
            taken, given = (None,) * len(lengths), dims[-len(lengths) :]
        template = "expects an operand whose shape ends in {}, but got {}"
        require(dims_agree(dims[-len(taken) :], taken), template, taken, self.operand)
        element = part if kind == "IRFFT" else ComplexType(part)  # pyright: ignore[reportArgumentType]
        return tensor_type(dims[: -len(taken)] + given, element)


def _square_dims(matrices: SSAValue) -> Dims:
    dims = dims_of(matrices)
    is_square = len(dims) >= 2 and dims_agree(dims[-2:-1], dims[-1:])
    require(is_square, "expects square matrices, but got {}", matrices)
    return dims[:-2] + merge_dims(dims[-2:-1], dims[-1:]) * 2


_CHOLESKY = Form(OPERANDS, Pairs({"lower": "lower"}, shows_defaults=False), ATTRIBUTES, ONE_TYPE)


@define("mhlo.cholesky", syntax=_CHOLESKY, generic_in_mhlo=True)
class CholeskyOp(MhloOp):
    a = operand_def()
    result = result_def()
    lower = prop(BOOL, False)

    def infer(self) -> Types:
        element = common_element(self.a, accepts=Kind.INEXACT)
        return tensor_type(_square_dims(self.a), element)


@define("mhlo.triangular_solve")
class TriangularSolveOp(MhloOp):
    """Solves `op(a) x = b` if `left_side`, and `x op(a) = b` if not."""

    a = operand_def()
    b = operand_def()
    result = result_def()
    left_side = prop(BOOL)
    lower = prop(BOOL)
    unit_diagonal = prop(BOOL)
    transpose_a = prop(TRANSPOSE)

    @property
    def transposes_a(self) -> bool:
        """Whether `a` is transposed once the equation is written with its matrix on the left."""
        return (self.transpose_a != "NO_TRANSPOSE") == self.left_side

    def infer(self) -> Types:
        element = common_element(self.a, self.b, accepts=Kind.INEXACT)
        *batch, n, _ = _square_dims(self.a)
        expected = [*batch, n, None] if self.left_side else [*batch, None, n]
        dims = dims_of(self.b, len(expected))
        require(dims_agree(expected, dims), "expects b of shape {}, but got {}", expected, self.b)
        return tensor_type(merge_dims(dims, expected), element)
