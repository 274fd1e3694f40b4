"""Identities of the elementwise ops. They keep NaN, infinities, signed zeros and wrap-around."""

import math
from collections.abc import Callable

import numpy as np
from xdsl.ir import Attribute

from ....dialects import mhlo
from ....dialects.core.elements import Kind, dtype_of, kind_of, value_range
from ...framework import Declined, Equations, Outcome, Tensor, laws, ops, rule
from ...framework.patterns import either
from ...framework.patterns.views import uniform_value

_SHIFTS = mhlo.ShiftLeftOp, mhlo.ShiftRightArithmeticOp, mhlo.ShiftRightLogicalOp
ROUNDINGS = mhlo.CeilOp, mhlo.FloorOp, mhlo.RoundOp, mhlo.RoundNearestEvenOp

_Constants = dict[type, tuple[Kind, Callable[[Attribute], complex]]]
"""For each op, the kinds of element for which a constant is special, and that constant."""

_NEUTRAL: _Constants = {
    mhlo.AddOp: (Kind.ANY, lambda e: complex(-0.0, -0.0) if kind_of(e) is Kind.COMPLEX else -0.0),
    mhlo.SubtractOp: (Kind.NUMBER, lambda _: 0),
    mhlo.MulOp: (Kind.BOOL | Kind.REAL, lambda _: 1),  # (inf + 0i)(1 + 0i) has a NaN.
    mhlo.DivOp: (Kind.REAL, lambda _: 1),
    mhlo.PowOp: (Kind.REAL, lambda _: 1),
    mhlo.MaxOp: (Kind.BOOL | Kind.REAL, lambda element: value_range(element)[0]),
    mhlo.MinOp: (Kind.BOOL | Kind.REAL, lambda element: value_range(element)[1]),
    mhlo.AndOp: (Kind.BITS, lambda _: -1),
    **dict.fromkeys((mhlo.OrOp, mhlo.XorOp, *_SHIFTS), (Kind.BITS, lambda _: 0)),
}
_ABSORBING: _Constants = {
    mhlo.MulOp: (Kind.BITS, lambda _: 0),
    mhlo.AndOp: (Kind.BITS, lambda _: 0),
    mhlo.OrOp: (Kind.BITS, lambda _: -1),
    mhlo.MaxOp: (Kind.BITS, lambda element: value_range(element)[1]),
    mhlo.MinOp: (Kind.BITS, lambda element: value_range(element)[0]),
}


def _bytes_of(number: complex, element: Attribute) -> bytes | None:
    with np.errstate(all="ignore"):
        stored = np.array(number).astype(dtype_of(element))
    return stored.tobytes() if stored == stored else None  # f8E8M0FNU has no zero.


def has_sign(x: Tensor) -> bool:
    """One float has none, and negating it gives NaN."""
    return _bytes_of(-0.0, x.element) is not None


def _beside_special(op: mhlo.BinaryOp, table: _Constants) -> tuple[Tensor, Tensor] | None:
    kinds, special = table[type(op)]
    for x, c in [(op.lhs, op.rhs), (op.rhs, op.lhs)][: 1 + op.COMMUTES]:
        if (number := uniform_value(c)) is None or c.kind not in kinds:
            continue
        if number.tobytes() == _bytes_of(special(c.element), c.element):
            return x, c
    return None


@rule(*_NEUTRAL)
def drop_neutral_operand(op: mhlo.BinaryOp) -> Outcome:
    """x + -0 = x - 0 = x for all types; x * 1 = x / 1 = x ** 1 = max(x, least) = min(x, greatest)
    = x for all but complex; x & ~0 = x | 0 = x ^ 0 = x shifted by 0 = x for integers and booleans
    """
    found = _beside_special(op, _NEUTRAL)
    return found[0] if found else Declined("no operand is the op's neutral element")


@rule(*_ABSORBING, only_for=Kind.BITS)
def keep_absorbing_operand(op: mhlo.BinaryOp) -> Outcome:
    """x * 0 = x & 0 = 0, x | ~0 = ~0, max(x, greatest) = greatest and min(x, least) = least, for
    integers and booleans
    """
    found = _beside_special(op, _ABSORBING)
    return found[1] if found else Declined("no operand is an integer that decides the result")


@rule(lambda x: either(x & x, x | x, ops.maximum(x, x), ops.minimum(x, x)))
def drop_repeated_operand(x: Tensor) -> Outcome:
    return x


@laws(only_for=Kind.BITS)
def cancel_equal_operands(x: Tensor) -> Equations:
    yield x - x, 0
    yield x ^ x, 0


@laws(when=has_sign)
def cancel_involutions(x: Tensor) -> Equations:
    yield ops.negate(-x), x
    yield ~(~x), x


@rule(
    lambda x, y: either(abs(abs(x).named(y)), ops.make(ROUNDINGS, ops.make(ROUNDINGS, x).named(y))),
    equation="abs(abs(x)) = abs(x), and no rounding changes a rounded float",
)
def drop_repeated_op(y: Tensor) -> Outcome:
    return y


def merged(op: mhlo.BinaryOp, x: Tensor, c: complex, d: complex) -> Outcome:
    """`(x op c) op d`, in one step."""
    combine = np.add if isinstance(op, mhlo.AddOp) else np.multiply
    with np.errstate(all="ignore"):
        both = combine(np.array(c, x.dtype), np.array(d, x.dtype)).item()
    is_lost = not np.isfinite(both * 1.0) or (combine is np.multiply and both == 0 and c and d)
    if is_lost and x.kind in Kind.INEXACT:
        return Declined("the type cannot hold the merged constant")
    return ops.elementwise(type(op), x, both)


@rule(
    lambda x, c, d: either((x + c) + d, (x * c) * d),
    only_for=Kind.INTEGER,
    equation="(x + c) + d = x + (c + d) and (x * c) * d = x * (c * d), for integers",
)
def merge_integer_constants(op: mhlo.BinaryOp, x: Tensor, c: int, d: int) -> Outcome:
    return merged(op, x, c, d)


def is_power_of_two(number: float) -> bool:
    return abs(math.frexp(number)[0]) == 0.5


def reciprocal(c: float, like: Tensor) -> float | None:
    """Rounded to the value's type, if that can hold it."""
    with np.errstate(all="ignore"):
        rounded = float((1 / np.array(c, np.float64)).astype(like.dtype))
    return rounded if rounded != 0 and math.isfinite(rounded) else None


@rule(lambda x, c: x / c, when=lambda c: is_power_of_two(c), only_for=Kind.FLOAT)
def divide_by_power_of_two(x: Tensor, c: float) -> Outcome:
    if reciprocal(c, x) != 1 / c:
        return Declined("the type cannot hold the reciprocal")
    return x * (1 / c)


@rule(lambda x: x**2, only_for=Kind.REAL)
def square_by_multiplying(x: Tensor) -> Outcome:
    return x * x
