"""Gradients of the elementwise ops that choose, each by the rule for ties that it is marked with.

An op with no mark gives the mean of the slopes on either side. So a smooth function that is pieced
together from such ops, as `max(x, 0) + log1p(exp(-abs(x)))` is, gets its true derivative.
"""

from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from .....dialects import mhlo
from .....dialects.core.elements import Kind
from .....dialects.core.tensors import element_kind, rank_of
from ....framework.builder import Builder
from ....framework.ops.shorthand import total
from ....framework.tracing import Traced, make_complex
from ..pieces import unless_zero
from ..table import Gradients, gradient


def _split(g: Any, x: Any, y: Any, ties: str) -> tuple[Any, Any]:
    """The cotangents of a first operand that wins where `x > y`, and of the second."""
    if ties == "first":
        return np.where(wins := x >= y, g, 0), np.where(wins, 0, g)
    if ties == "second":
        return np.where(wins := x > y, g, 0), np.where(wins, 0, g)
    at_tie: Any = np.where(x == y, g * 0.5, 0) if ties == "both" else 0
    return np.where(x > y, g, at_tie), np.where(x < y, g, at_tie)


@gradient(mhlo.MaxOp, mhlo.MinOp)
def extreme(op: mhlo.BinaryOp, b: Builder, g: SSAValue) -> Gradients:
    x, y = op.operands if isinstance(op, mhlo.MaxOp) else reversed(op.operands)
    parts = _split(Traced(b, g), Traced(b, x), Traced(b, y), mhlo.ties_of(op))
    return [part.value for part in parts]


@gradient(mhlo.ClampOp)
def clamp(op: mhlo.ClampOp, b: Builder, g: SSAValue) -> Gradients:
    """That of minimum(maximum(x, low), high)."""
    (low, x, high), ties = (Traced(b, operand) for operand in op.operands), mhlo.ties_of(op)
    inside, to_high = _split(Traced(b, g), high, Traced(b, b.maximum(op.operand, op.min)), ties)
    to_x, to_low = _split(inside, x, low, ties)
    return [
        part.value if rank_of(operand) else total(b, part.value)
        for operand, part in zip(op.operands, (to_low, to_x, to_high), strict=True)
    ]


@gradient(mhlo.AbsOp)
def absolute(op: mhlo.UnaryOp, b: Builder, g: SSAValue) -> Gradients:
    """That of maximum(x, -x), for a float."""
    values: list[Any] = [Traced(b, value) for value in (g, op.result, op.operand)]
    dy, y, x = values
    if element_kind(op.operand) is Kind.COMPLEX:
        scale = np.where(y == 0, 0, dy) / np.where(y == 0, 1, y)
        return make_complex(scale * x.real, -scale * x.imag).value
    if (ties := mhlo.ties_of(op)) in ("first", "second"):
        return b.select((x >= 0 if ties == "first" else x > 0).value, g, b.negate(g))
    return unless_zero(op, dy, dy * np.sign(x)).value
