"""CHLO's elementwise functions, constants and top_k."""

from collections.abc import Callable
from typing import Any

from xdsl.ir import Operation

from ....dialects import chlo, mhlo
from ....dialects.core.base import TensorOp
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import element_kind, element_of
from ....runtime.formulas.table import ON_DECODED, ON_STORED
from ...framework.builder import Builder
from ...framework.rules import Declined, Outcome, Rule, rule
from ...framework.tracing import trace, trace_decoded
from ..expand import complex_functions


def _legalizing(kind: type[Operation], meaning: str, function: Callable[..., Outcome]) -> Rule:
    name, equation = f"legalize_{kind.name.replace('.', '_')}", f"{kind.name} = {meaning}"
    return rule(kind, name=name, equation=equation)(function)


def _renaming(kind: type[Operation], twin: type[TensorOp]) -> Rule:
    return _legalizing(kind, twin.name, lambda op, b: b.make(twin, *op.operands))


def _tracing(kind: type[Operation], formula: Callable[..., Any]) -> Rule:
    def decompose(op: TensorOp, b: Builder) -> Outcome:
        if kind in ON_STORED:
            return trace(b, formula, *op.operands)
        return trace_decoded(b, formula, op)

    return _legalizing(kind, "its formula in MHLO", decompose)


_RENAMED = [_renaming(kind, twin) for kind, twin in chlo.IN_MHLO.items()]
_TRACED = [_tracing(kind, formula) for kind, formula in (ON_DECODED | ON_STORED).items()]


@rule(chlo.AtanOp)
def legalize_chlo_atan(op: chlo.UnaryOp, b: Builder) -> Outcome:
    """atan(x) = atan2(x, 1) for a real x, and -i atanh(ix) for a complex one"""
    if element_kind(op.operand) is Kind.COMPLEX:
        return trace(b, complex_functions.atan, op.operand)
    return b.atan2(op.operand, 1)


@rule(chlo.SquareOp)
def legalize_chlo_square(op: chlo.UnaryOp, b: Builder) -> Outcome:
    """square(x) = x * x, and square(x + iy) = (x - y)(x + y) + 2ixy, which overflows later"""
    if element_kind(z := op.operand) is not Kind.COMPLEX:
        return b.multiply(z, z)
    x, y = b.real(z), b.imag(z)
    cancels = b.compare("EQ", b.subtract(b.abs(x), b.abs(y)), 0)
    real = b.select(cancels, 0, b.multiply(b.subtract(x, y), b.add(x, y)))
    return b.make_complex(real, b.multiply(b.multiply(x, y), 2))


@rule(chlo.ConstantOp)
def legalize_chlo_constant(op: chlo.ConstantOp, b: Builder) -> Outcome:
    """chlo.constant = mhlo.constant"""
    if element_kind(op.result) is Kind.OTHER:
        return Declined("MHLO has no constants of this type")
    return b.make(mhlo.ConstantOp, value=op.value)


@rule(chlo.ConstantLikeOp)
def legalize_chlo_constant_like(op: chlo.ConstantLikeOp, b: Builder) -> Outcome:
    """constant_like(x) = the number, broadcast to the shape of x"""
    return b.full_like(op.operand, op.number, element_of(op.result))


@rule(chlo.TopKOp)
def legalize_chlo_top_k(op: chlo.TopKOp, b: Builder) -> Outcome:
    """top_k(x) = topk(x)"""
    return b.make_all(mhlo.TopKOp, op.operand, k=op.k, largest=True)
