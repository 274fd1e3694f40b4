"""Gradients of the elementwise ops that choose, each by the rule for ties that it is marked with.

An op with no mark gives the mean of the slopes on either side. So a smooth function that is pieced
together from such ops, as `max(x, 0) + log1p(exp(-abs(x)))` is, gets its true derivative.
"""

from typing import Any

from .....dialects import mhlo
from .....dialects.core.elements import Kind
from ....framework import Tensor, ops
from ..pieces import unless_zero
from ..table import Gradients, gradient


def _split(g: Any, x: Any, y: Any, ties: str) -> tuple[Any, Any]:
    """The cotangents of a first operand that wins where `x > y`, and of the second."""
    if ties == "first":
        return ops.select(wins := x >= y, g, 0), ops.select(wins, 0, g)
    if ties == "second":
        return ops.select(wins := x > y, g, 0), ops.select(wins, 0, g)
    at_tie: Any = ops.select(ops.equal(x, y), g * 0.5, 0) if ties == "both" else 0
    return ops.select(x > y, g, at_tie), ops.select(x < y, g, at_tie)


@gradient(mhlo.MaxOp, mhlo.MinOp)
def extreme(op: mhlo.BinaryOp, g: Tensor) -> Gradients:
    x, y = op.operands if isinstance(op, mhlo.MaxOp) else reversed(op.operands)
    return _split(g, x, y, mhlo.ties_of(op))


@gradient(mhlo.ClampOp)
def clamp(op: mhlo.ClampOp, g: Tensor) -> Gradients:
    """That of minimum(maximum(x, low), high)."""
    (low, x, high), ties = op.operands, mhlo.ties_of(op)
    inside, to_high = _split(g, high, ops.maximum(x, low), ties)
    to_x, to_low = _split(inside, x, low, ties)
    return [
        part if operand.rank else ops.total(part)
        for operand, part in zip(op.operands, (to_low, to_x, to_high), strict=True)
    ]


@gradient(mhlo.AbsOp)
def absolute(op: mhlo.UnaryOp, g: Tensor) -> Gradients:
    """That of maximum(x, -x), for a float."""
    x, y = op.operand, op.result
    if op.operand.kind is Kind.COMPLEX:
        scale = ops.select(ops.equal(y, 0), 0, g) / ops.select(ops.equal(y, 0), 1, y)
        return ops.make_complex(scale * x.real, -scale * x.imag)
    if (ties := mhlo.ties_of(op)) in ("first", "second"):
        return ops.select((x >= 0 if ties == "first" else x > 0), g, -g)
    return unless_zero(op, g, g * ops.sign(x))
