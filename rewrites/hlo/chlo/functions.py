"""CHLO's elementwise functions, constants and top_k."""

from collections.abc import Callable
from typing import Any

from xdsl.ir import Operation

from ....dialects import chlo, mhlo
from ....dialects.core.base import TensorOp
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import element_kind
from ....runtime.formulas.table import ON_DECODED, ON_STORED
from ...framework import Declined, Outcome, ops, rule
from ...framework.rules import Rule
from ...framework.tracing import trace, trace_decoded
from ..building import complex_functions


def _legalizing(kind: type[Operation], meaning: str, function: Callable[..., Outcome]) -> Rule:
    name, equation = f"legalize_{kind.name.replace('.', '_')}", f"{kind.name} = {meaning}"
    return rule(kind, name=name, equation=equation)(function)


def _renaming(kind: type[Operation], twin: type[TensorOp]) -> Rule:
    return _legalizing(kind, twin.name, lambda op: ops.make(twin, *op.operands))


def _tracing(kind: type[Operation], formula: Callable[..., Any]) -> Rule:
    def decompose(op: TensorOp) -> Outcome:
        if kind in ON_STORED:
            return trace(formula, *op.operands)
        return trace_decoded(formula, op)

    return _legalizing(kind, "its formula in MHLO", decompose)


_RENAMED = [_renaming(kind, twin) for kind, twin in chlo.IN_MHLO.items()]
_TRACED = [_tracing(kind, formula) for kind, formula in (ON_DECODED | ON_STORED).items()]


@rule(chlo.AtanOp)
def legalize_chlo_atan(op: chlo.UnaryOp) -> Outcome:
    """atan(x) = atan2(x, 1) for a real x, and -i atanh(ix) for a complex one"""
    if op.operand.kind is Kind.COMPLEX:
        return trace(complex_functions.atan, op.operand)
    return ops.atan2(op.operand, 1)


@rule(chlo.SquareOp)
def legalize_chlo_square(op: chlo.UnaryOp) -> Outcome:
    """square(x) = x * x, and square(x + iy) = (x - y)(x + y) + 2ixy, which overflows later"""
    if element_kind(z := op.operand) is not Kind.COMPLEX:
        return z * z
    x, y = ops.real(z), ops.imag(z)
    cancels = ops.equal(ops.abs(x) - ops.abs(y), 0)
    real = ops.select(cancels, 0, (x - y) * (x + y))
    return ops.make_complex(real, x * y * 2)


@rule(chlo.ConstantOp)
def legalize_chlo_constant(op: chlo.ConstantOp) -> Outcome:
    """chlo.constant = mhlo.constant"""
    if op.result.kind is Kind.OTHER:
        return Declined("MHLO has no constants of this type")
    return ops.make(mhlo.ConstantOp, value=op.value)


@rule(chlo.ConstantLikeOp)
def legalize_chlo_constant_like(op: chlo.ConstantLikeOp) -> Outcome:
    """constant_like(x) = the number, broadcast to the shape of x"""
    return ops.full_like(op.operand, op.number, op.result.element)


@rule(chlo.TopKOp)
def legalize_chlo_top_k(op: chlo.TopKOp) -> Outcome:
    """top_k(x) = topk(x)"""
    return ops.make_all(mhlo.TopKOp, op.operand, k=op.k, largest=True)
