"""Elementwise ops that the loop dialect's `arith`, `math` and `complex` ops do not cover."""

from functools import partial

from ....dialects import mhlo
from ....dialects.core.elements import Kind
from ....runtime.formulas.bits import fused_multiply_add, reduce_precision
from ....runtime.numerics import complex_atan2
from ...framework import Declined, Outcome, rule
from ...framework.tracing import trace, trace_decoded
from ..building import complex_functions

_ON_COMPLEX = {
    mhlo.AcosOp: complex_functions.acos,
    mhlo.AcoshOp: complex_functions.acosh,
    mhlo.AsinOp: complex_functions.asin,
    mhlo.AsinhOp: complex_functions.asinh,
    mhlo.Atan2Op: complex_atan2,
    mhlo.AtanhOp: complex_functions.atanh,
    mhlo.CoshOp: complex_functions.cosh,
    mhlo.SinhOp: complex_functions.sinh,
}


@rule(*_ON_COMPLEX)
def expand_complex_function(op: mhlo.ElementwiseOp) -> Outcome:
    """f(z) = its formula in simpler functions, for a complex z"""
    if op.result.kind is not Kind.COMPLEX:
        return Declined("the operand is not complex")
    return trace(_ON_COMPLEX[type(op)], *op.operands)  # pyright: ignore[reportArgumentType]


@rule(mhlo.ReducePrecisionOp)
def expand_reduce_precision(op: mhlo.ReducePrecisionOp) -> Outcome:
    """reduce_precision(x) = integer arithmetic on the bits of x"""
    format = {"exponent_bits": op.exponent_bits, "mantissa_bits": op.mantissa_bits}
    return trace(partial(reduce_precision, **format), op.operand)


@rule(mhlo.FmaOp)
def expand_fma(op: mhlo.FmaOp) -> Outcome:
    """fma(a, b, c) = the sum of c and the exact product, rounded to odd and then to nearest"""
    return trace_decoded(fused_multiply_add, op)
