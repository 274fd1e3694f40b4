"""Combines the members of a stack with one reduction."""

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ....dialects import mhlo
from ....dialects.core.base import TensorOp
from ....dialects.core.elements import Kind, value_range
from ....dialects.core.ops import enclosing
from ....dialects.core.tensors import NotKnown
from ...framework import Tensor, inexact, ops
from .stacks import Stack, reshaped

IDEMPOTENT = mhlo.MaxOp, mhlo.MinOp, mhlo.AndOp, mhlo.OrOp
ASSOCIATIVE = (*IDEMPOTENT, mhlo.AddOp, mhlo.MulOp, mhlo.XorOp)


def has_framework_gradients(op: Operation) -> bool:
    """Whether its gradient has to be JAX's or TensorFlow's even where there is no derivative."""
    function = enclosing(op, FuncOp)
    return function is not None and mhlo.follows_a_framework(function)


def allow_regrouping(op: TensorOp) -> None:
    """Declines unless a chain of such ops may take its operands in another order."""
    kind = op.results[0].kind
    if kind not in Kind.INEXACT:
        return
    if not isinstance(op, IDEMPOTENT):
        inexact("it rounds in another order")
    elif kind is Kind.COMPLEX:
        raise NotKnown("complex numbers have no least or greatest")
    elif mhlo.TIES in op.attributes or has_framework_gradients(op):
        raise NotKnown("a tie would share its gradient differently")


def neutral(combiner: type[TensorOp], x: Tensor) -> float:
    if combiner in (mhlo.MaxOp, mhlo.MinOp):
        return value_range(x.element)[combiner is mhlo.MinOp]
    if combiner is mhlo.AndOp:
        return -1 if x.kind is Kind.SIGNED else value_range(x.element)[1]
    if combiner is mhlo.AddOp and x.kind is Kind.FLOAT:
        return -0.0  # 0.0 would lose the sign of a zero.
    return int(combiner is mhlo.MulOp)


def total(combiner: type[TensorOp], stack: Stack) -> Tensor:
    x = stack.value
    return reshaped(ops.reduce(combiner, x, neutral(combiner, x), [stack.axis]), stack.shape)
