"""CHLO's elementwise functions, implicit broadcasts, constants and top_k."""

from collections.abc import Callable

from xdsl.ir import Operation

from ....dialects import chlo, mhlo
from ....dialects.core.base import TensorOp
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import is_static
from ....runtime.formulas.table import ON_DECODED, ON_STORED
from ...framework import Declined, Outcome, Size, Tensor, ops, rule
from ...framework.rules import Rule
from ...framework.tracing import trace, trace_decoded
from ..building import complex_functions


def _legalizing(kind: type[Operation], meaning: str, function: Callable[..., Outcome]) -> Rule:
    name, equation = f"legalize_{kind.name.replace('.', '_')}", f"{kind.name} = {meaning}"
    return rule(kind, name=name, equation=equation)(function)


def _renamed(op: TensorOp) -> Outcome:
    return ops.make(chlo.IN_MHLO[type(op)], *op.operands)


def _traced(op: TensorOp) -> Outcome:
    if formula := ON_STORED.get(type(op)):
        return trace(formula, *op.operands)
    return trace_decoded(ON_DECODED[type(op)], op)


_RENAMED = [_legalizing(kind, twin.name, _renamed) for kind, twin in chlo.IN_MHLO.items()]
_TRACED = [_legalizing(kind, "its formula in MHLO", _traced) for kind in ON_DECODED | ON_STORED]


@rule(chlo.AtanOp)
def legalize_chlo_atan(op: chlo.UnaryOp) -> Outcome:
    """atan(x) = atan2(x, 1) for a real x, and -i atanh(ix) for a complex one"""
    if op.operand.kind is Kind.COMPLEX:
        return trace(complex_functions.atan, op.operand)
    return ops.atan2(op.operand, 1)


@rule(chlo.SquareOp)
def legalize_chlo_square(op: chlo.UnaryOp) -> Outcome:
    """square(x) = x * x, and square(x + iy) = (x - y)(x + y) + 2ixy, which overflows later"""
    if (z := op.operand).kind is not Kind.COMPLEX:
        return z * z
    x, y = z.real, z.imag
    real = ops.select(ops.equal(abs(x) - abs(y), 0), 0, (x - y) * (x + y))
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


@rule(chlo.BroadcastingOp)
def legalize_chlo_broadcast(op: chlo.BroadcastingOp) -> Outcome:
    """broadcast_op(x, y) = op(broadcast(x), broadcast(y))"""
    placed = list(zip(op.operands, op.placements(), strict=True))
    rank = max(len(axes) for _, axes in placed)

    def padded_sizes(x: Tensor, axes: range | tuple[int, ...]) -> list[Size]:
        own = dict(zip(axes, ops.sizes(x), strict=True))
        return [own.get(axis, 1) for axis in range(rank)]

    if is_static(op.result):
        sizes = op.result.shape
    else:
        sizes = ops.broadcast_sizes(*(padded_sizes(x, axes) for x, axes in placed))
    operands = (ops.broadcast(x, sizes, axes) for x, axes in placed)
    return ops.make(op.APPLIES, *operands, **op.settings)
