"""Gradients of the elementwise ops, each a formula in the cotangent, the result and the operands.

Where a function has a pole, the formula gives what TensorFlow does.
"""

import math
from collections.abc import Callable
from itertools import permutations
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from .....dialects import chlo, mhlo
from .....dialects.core.base import TensorOp
from .....dialects.core.elements import Kind
from .....dialects.core.tensors import element_kind
from .....dialects.core.values import defined_by
from ....framework.builder import Builder
from ....framework.rules import Declined
from ....framework.tracing import Traced, make_complex
from ..pieces import term, unless_zero, zero_wins
from ..table import Backward, Gradients, gradient

_ERF_SLOPE = 2 / math.sqrt(math.pi)


def _apply(kind: type[TensorOp], *operands: Traced) -> Any:
    b = operands[0].builder
    return Traced(b, b.make(kind, *(x.value for x in operands)))


def _is_complex(x: Traced) -> bool:
    return element_kind(x.value) is Kind.COMPLEX


def _sign(g: Any, y: Any, x: Any) -> Any:
    if not _is_complex(x):
        return None
    turn = (g * y).imag
    return make_complex(np.full_like(turn, 0), turn) / np.where(x == 0, 1, x)


def _power(g: Any, z: Any, x: Any, y: Any) -> tuple[Any, Any]:
    has_logarithm = x != 0 if _is_complex(x) else x > 0
    return g * zero_wins(y, y * x ** (y - 1)), g * z * np.log(np.where(has_logarithm, x, 1))


def _atan2(g: Any, _: Any, y: Any, x: Any) -> tuple[Any, Any]:
    scale = g / (x * x + y * y)
    return scale * x, -scale * y


def _digamma(g: Any, _: Any, x: Any) -> Any:
    """By reflection below 0, where the series of polygamma has too few terms."""
    is_below = x < 0
    one, z = np.full_like(x, 1), np.where(is_below, 1 - x, x)
    pole = math.pi / np.sin(math.pi * np.where(is_below, x - np.rint(x), 0.5))
    slope = _apply(chlo.PolygammaOp, one, z)  # pyright: ignore[reportArgumentType]
    return g * np.where(is_below, pole * pole - slope, slope)


def _by_second_operand(part: Any) -> tuple[Any, Any]:
    return Declined("its derivative is known only for the second operand"), part


_KEEP_ZERO = (
    *(mhlo.AddOp, mhlo.SubtractOp, mhlo.NegOp, mhlo.ConvertOp, mhlo.SelectOp, mhlo.SqrtOp),
    *(mhlo.RsqrtOp, mhlo.ComplexOp, mhlo.RealOp, mhlo.ImagOp, chlo.ConjOp),
)
"""The ops whose formula gives zero for a zero cotangent as it stands."""

_FORMULAS: dict[type[TensorOp], Callable[..., Any]] = {
    mhlo.AcosOp: lambda g, y, x: -g / np.sqrt((1 - x) * (1 + x)),
    mhlo.AcoshOp: lambda g, y, x: g / (np.sqrt(x - 1) * np.sqrt(x + 1)),
    mhlo.AddOp: lambda g, z, x, y: (g, g),
    mhlo.AsinOp: lambda g, y, x: g / np.sqrt((1 - x) * (1 + x)),
    mhlo.AsinhOp: lambda g, y, x: g / np.sqrt(x * x + 1),
    mhlo.Atan2Op: _atan2,
    mhlo.AtanhOp: lambda g, y, x: g / ((1 - x) * (1 + x)),
    mhlo.CbrtOp: lambda g, y, x: g / (3 * y * y),
    mhlo.CeilOp: lambda g, y, x: None,
    mhlo.ComplexOp: lambda g, z, x, y: (g.real, -g.imag),
    mhlo.ConvertOp: lambda g, y, x: g,
    mhlo.CoshOp: lambda g, y, x: g * _apply(mhlo.SinhOp, x),
    mhlo.CosineOp: lambda g, y, x: -g * np.sin(x),
    mhlo.DivOp: lambda g, z, x, y: (g / y, -g * (z / y)),
    mhlo.ErfOp: lambda g, y, x: g * _ERF_SLOPE * np.exp(-x * x),
    mhlo.ExpOp: lambda g, y, x: g * y,
    mhlo.Expm1Op: lambda g, y, x: g * np.exp(x),
    mhlo.FloorOp: lambda g, y, x: None,
    mhlo.ImagOp: lambda g, y, x: make_complex(np.full_like(g, 0), -g) if _is_complex(x) else None,
    mhlo.Log1pOp: lambda g, y, x: g / (1 + x),
    mhlo.LogOp: lambda g, y, x: g / x,
    mhlo.LogisticOp: lambda g, y, x: g * y * (1 - y),
    mhlo.FmaOp: lambda g, z, a, b, c: (g * b, g * a, g),
    mhlo.MulOp: lambda g, z, x, y: (g * y, g * x),
    mhlo.NegOp: lambda g, y, x: -g,
    mhlo.PowOp: _power,
    mhlo.RealOp: lambda g, y, x: g,
    mhlo.RemOp: lambda g, z, x, y: (g, g * np.rint((z - x) / y)),
    mhlo.RoundNearestEvenOp: lambda g, y, x: None,
    mhlo.RoundOp: lambda g, y, x: None,
    mhlo.RsqrtOp: lambda g, y, x: zero_wins(g, -0.5 * g * y * (y * y)),
    mhlo.SelectOp: lambda g, z, pred, x, y: (None, np.where(pred, g, 0), np.where(pred, 0, g)),
    mhlo.SignOp: _sign,
    mhlo.SineOp: lambda g, y, x: g * np.cos(x),
    mhlo.SinhOp: lambda g, y, x: g * _apply(mhlo.CoshOp, x),
    mhlo.SqrtOp: lambda g, y, x: zero_wins(g, 0.5 * g / y),
    mhlo.SubtractOp: lambda g, z, x, y: (g, -g),
    mhlo.TanOp: lambda g, y, x: g * (1 + y * y),
    mhlo.TanhOp: lambda g, y, x: g * (1 - y * y),
    chlo.AtanOp: lambda g, y, x: g / (1 + x * x),
    chlo.ConjOp: lambda g, y, x: np.conjugate(g),
    chlo.CoshOp: lambda g, y, x: g * _apply(chlo.SinhOp, x),
    chlo.DigammaOp: _digamma,
    chlo.ErfInvOp: lambda g, y, x: g * np.exp(y * y) / _ERF_SLOPE,
    chlo.ErfcOp: lambda g, y, x: g * -_ERF_SLOPE * np.exp(-x * x),
    chlo.LgammaOp: lambda g, y, x: g * _apply(chlo.DigammaOp, x),
    chlo.NextAfterOp: lambda g, z, x, y: (g, None),
    chlo.PolygammaOp: lambda g, y, n, x: _by_second_operand(g * _apply(chlo.PolygammaOp, n + 1, x)),
    chlo.SinhOp: lambda g, y, x: g * _apply(chlo.CoshOp, x),
    chlo.SquareOp: lambda g, y, x: g * (2 * x),
    chlo.ZetaOp: lambda g, y, s, q: _by_second_operand(-g * s * _apply(chlo.ZetaOp, s + 1, q)),
}


@gradient(*_FORMULAS, *chlo.IN_MHLO)
def by_formula(op: TensorOp, b: Backward, g: SSAValue) -> Gradients:
    if isinstance(op, mhlo.DivOp) and (fused := _logistic(op, b, g)):
        return fused
    formula = _FORMULAS.get(type(op)) or _FORMULAS[chlo.IN_MHLO[type(op)]]
    dy, *values = (Traced(b, x) for x in (g, *op.results, *op.operands))
    parts = formula(dy, *values)
    listed: Any = parts if isinstance(parts, tuple) else [parts]
    is_safe = isinstance(op, _KEEP_ZERO) or (isinstance(op, mhlo.MulOp) and _has_factor(op))
    return [
        (x if is_safe else unless_zero(op, dy, x)).value if isinstance(x, Traced) else x
        for x in listed
    ]


def _has_factor(op: TensorOp) -> bool:
    return any(isinstance(n := term(x), float) and math.isfinite(n) for x in op.operands)


def _logistic(op: mhlo.BinaryOp, b: Backward, g: SSAValue) -> dict[SSAValue, SSAValue] | None:
    """`x / (c + exp(u))` in one step, as the square of the divisor overflows long before it does.

    This is how JAX lowers a sigmoid.
    """
    if (divisor := defined_by(op.rhs, mhlo.AddOp)) is None or element_kind(g) is not Kind.FLOAT:
        return None
    for c, other in permutations(divisor.operands):
        exp, number = defined_by(other, mhlo.ExpOp), term(c)
        if exp and b.wants(exp.operand) and isinstance(number, float) and 0 < number < math.inf:
            values: list[Any] = [Traced(b, x) for x in (g, op.result, op.rhs, other)]
            dz, z, d, e = values
            e, d = (np.where(e == math.inf, 1, x) for x in (e, d))
            to_x, to_u = dz / values[2], -dz * z * (e / d)
            if op.lhs is exp.operand:
                return {op.lhs: unless_zero(op, dz, to_x + to_u).value}
            return {
                x: unless_zero(op, dz, y).value for x, y in [(op.lhs, to_x), (exp.operand, to_u)]
            }
    return None


@gradient(mhlo.ReducePrecisionOp)
def reduce_precision(op: mhlo.ReducePrecisionOp, b: Builder, g: SSAValue) -> Gradients:
    """The cotangent is rounded too, as it is by a pair of conversions."""
    return b.remake(op, g)
