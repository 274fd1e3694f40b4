"""Gradients of the elementwise ops, each a formula in the cotangent, the result and the operands.

Where a function has a pole, the formula gives what TensorFlow does.
"""

import math
from collections.abc import Callable
from functools import partial
from itertools import permutations
from typing import Any

from .....dialects import chlo, mhlo
from .....dialects.core.base import TensorOp
from .....dialects.core.elements import Kind
from ....framework import Declined, Tensor, defined_by, ops
from ..pieces import term, unless_zero, zero_wins
from ..table import Gradients, gradient, wants

_ERF_SLOPE = 2 / math.sqrt(math.pi)


def _sign(g: Any, y: Any, x: Any) -> Any:
    if x.kind is not Kind.COMPLEX:
        return None
    turn = (g * y).imag
    return ops.make_complex(ops.full_like(turn, 0), turn) / ops.select(ops.equal(x, 0), 1, x)


def _power(g: Any, z: Any, x: Any, y: Any, *, zero_base_wins: bool = False) -> tuple[Any, Any]:
    has_logarithm = ops.not_equal(x, 0) if x.kind is Kind.COMPLEX else x > 0
    slope = y * x ** (y - 1)
    to_base = g * (slope if zero_base_wins else zero_wins(y, slope))
    return to_base, g * z * ops.log(ops.select(has_logarithm, x, 1))


def _atan2(g: Any, _: Any, y: Any, x: Any) -> tuple[Any, Any]:
    scale = g / (x * x + y * y)
    return scale * x, -scale * y


def _digamma(g: Any, _: Any, x: Any) -> Any:
    """By reflection below 0, where the series of polygamma has too few terms."""
    is_below = x < 0
    one, z = ops.full_like(x, 1), ops.select(is_below, 1 - x, x)
    pole = math.pi / ops.sin(math.pi * ops.select(is_below, x - ops.round_even(x), 0.5))
    slope = ops.make(chlo.PolygammaOp, one, z)
    return g * ops.select(is_below, pole * pole - slope, slope)


_ROUNDING = mhlo.CeilOp, mhlo.FloorOp, mhlo.RoundNearestEvenOp, mhlo.RoundOp
_BY_SECOND_ONLY = Declined("its derivative is known only for the second operand")
_KEEP_ZERO = (
    *(mhlo.AddOp, mhlo.SubtractOp, mhlo.NegOp, mhlo.ConvertOp, mhlo.SelectOp, mhlo.SqrtOp),
    *(mhlo.RsqrtOp, mhlo.ComplexOp, mhlo.RealOp, mhlo.ImagOp, chlo.ConjOp),
)
"""The ops whose formula gives zero for a zero cotangent as it stands."""

_FORMULAS: dict[type[TensorOp], Callable[..., Any]] = {
    **dict.fromkeys(_ROUNDING, lambda g, y, x: None),
    mhlo.AcosOp: lambda g, y, x: -g / ops.sqrt((1 - x) * (1 + x)),
    mhlo.AcoshOp: lambda g, y, x: g / (ops.sqrt(x - 1) * ops.sqrt(x + 1)),
    mhlo.AddOp: lambda g, z, x, y: (g, g),
    mhlo.AsinOp: lambda g, y, x: g / ops.sqrt((1 - x) * (1 + x)),
    mhlo.AsinhOp: lambda g, y, x: g / ops.sqrt(x * x + 1),
    mhlo.Atan2Op: _atan2,
    mhlo.AtanhOp: lambda g, y, x: g / ((1 - x) * (1 + x)),
    mhlo.CbrtOp: lambda g, y, x: g / (3 * y * y),
    mhlo.ComplexOp: lambda g, z, x, y: (g.real, -g.imag),
    mhlo.ConvertOp: lambda g, y, x: g,
    mhlo.CoshOp: lambda g, y, x: g * ops.make(mhlo.SinhOp, x),
    mhlo.CosineOp: lambda g, y, x: -g * ops.sin(x),
    mhlo.DivOp: lambda g, z, x, y: (g / y, -g * (z / y)),
    mhlo.ErfOp: lambda g, y, x: g * _ERF_SLOPE * ops.exp(-x * x),
    mhlo.ExpOp: lambda g, y, x: g * y,
    mhlo.Expm1Op: lambda g, y, x: g * ops.exp(x),
    mhlo.ImagOp: lambda g, y, x: (
        ops.make_complex(ops.full_like(g, 0), -g) if x.kind is Kind.COMPLEX else None
    ),
    mhlo.Log1pOp: lambda g, y, x: g / (1 + x),
    mhlo.LogOp: lambda g, y, x: g / x,
    mhlo.LogisticOp: lambda g, y, x: g * y * (1 - y),
    mhlo.FmaOp: lambda g, z, a, b, c: (g * b, g * a, g),
    mhlo.MulOp: lambda g, z, x, y: (g * y, g * x),
    mhlo.NegOp: lambda g, y, x: -g,
    mhlo.PowOp: _power,
    mhlo.RealOp: lambda g, y, x: g,
    mhlo.RemOp: lambda g, z, x, y: (g, g * ops.round_even((z - x) / y)),
    mhlo.RsqrtOp: lambda g, y, x: zero_wins(g, -0.5 * g * y * (y * y)),
    mhlo.SelectOp: lambda g, z, pred, x, y: (None, ops.select(pred, g, 0), ops.select(pred, 0, g)),
    mhlo.SignOp: _sign,
    mhlo.SineOp: lambda g, y, x: g * ops.cos(x),
    mhlo.SinhOp: lambda g, y, x: g * ops.make(mhlo.CoshOp, x),
    mhlo.SqrtOp: lambda g, y, x: zero_wins(g, 0.5 * g / y),
    mhlo.SubtractOp: lambda g, z, x, y: (g, -g),
    mhlo.TanOp: lambda g, y, x: g * (1 + y * y),
    mhlo.TanhOp: lambda g, y, x: g * (1 - y * y),
    chlo.AtanOp: lambda g, y, x: g / (1 + x * x),
    chlo.ConjOp: lambda g, y, x: ops.conjugate(g),
    chlo.CoshOp: lambda g, y, x: g * ops.make(chlo.SinhOp, x),
    chlo.DigammaOp: _digamma,
    chlo.ErfInvOp: lambda g, y, x: g * ops.exp(y * y) / _ERF_SLOPE,
    chlo.ErfcOp: lambda g, y, x: g * -_ERF_SLOPE * ops.exp(-x * x),
    chlo.LgammaOp: lambda g, y, x: g * ops.make(chlo.DigammaOp, x),
    chlo.NextAfterOp: lambda g, z, x, y: (g, None),
    chlo.PolygammaOp: lambda g, y, n, x: (
        _BY_SECOND_ONLY,
        g * ops.make(chlo.PolygammaOp, n + 1, x),
    ),
    chlo.SinhOp: lambda g, y, x: g * ops.make(chlo.CoshOp, x),
    chlo.SquareOp: lambda g, y, x: g * (2 * x),
    chlo.ZetaOp: lambda g, y, s, q: (_BY_SECOND_ONLY, -g * s * ops.make(chlo.ZetaOp, s + 1, q)),
}


@gradient(*_FORMULAS, *chlo.IN_MHLO)
def by_formula(op: TensorOp, g: Tensor) -> Gradients:
    if isinstance(op, mhlo.DivOp) and (fused := _logistic(op, g)):
        return fused
    formula = _FORMULAS.get(type(op)) or _FORMULAS[chlo.IN_MHLO[type(op)]]
    if isinstance(op, mhlo.PowOp) and mhlo.ties_of(op) == "first":
        formula = partial(_power, zero_base_wins=True)
    parts = formula(g, *op.results, *op.operands)
    listed: Any = parts if isinstance(parts, tuple) else [parts]
    if isinstance(op, _KEEP_ZERO) or (isinstance(op, mhlo.MulOp) and _has_factor(op)):
        return listed
    return [unless_zero(op, g, x) if isinstance(x, Tensor) else x for x in listed]


def _has_factor(op: TensorOp) -> bool:
    return any(isinstance(n := term(x), float) and math.isfinite(n) for x in op.operands)


def _logistic(op: mhlo.BinaryOp, g: Tensor) -> dict[Tensor, Tensor] | None:
    """`x / (c + exp(u))` in one step, as the square of the divisor overflows long before it does.

    This is how JAX lowers a sigmoid.
    """
    if (divisor := defined_by(op.rhs, mhlo.AddOp)) is None or g.kind is not Kind.FLOAT:
        return None
    for c, other in permutations(divisor.operands):
        exp, number = defined_by(other, mhlo.ExpOp), term(c)
        if exp and wants(exp.operand) and isinstance(number, float) and 0 < number < math.inf:
            e, d = (ops.select(ops.equal(other, math.inf), 1, x) for x in (other, op.rhs))
            to_x, to_u = g / op.rhs, -g * op.result * (e / d)
            if op.lhs is exp.operand:
                return {op.lhs: unless_zero(op, g, to_x + to_u)}
            return {op.lhs: unless_zero(op, g, to_x), exp.operand: unless_zero(op, g, to_u)}
    return None


@gradient(mhlo.ReducePrecisionOp)
def reduce_precision(op: mhlo.ReducePrecisionOp, g: Tensor) -> Gradients:
    """The cotangent is rounded too, as it is by a pair of conversions."""
    return ops.remake(op, g)
