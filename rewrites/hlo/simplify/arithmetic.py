"""Identities of the elementwise ops. They keep NaN, infinities, signed zeros and wrap-around."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from xdsl.ir import Attribute

from ....dialects import mhlo
from ....dialects.core.elements import Array, Kind, dtype_of, kind_of, value_range
from ....dialects.core.values import splat_of
from ...framework import Declined, Outcome, Tensor, defined_by, ops, rule

_COMMUTATIVE = mhlo.AddOp, mhlo.MulOp, mhlo.MaxOp, mhlo.MinOp, mhlo.AndOp, mhlo.OrOp, mhlo.XorOp
_SHIFTS = mhlo.ShiftLeftOp, mhlo.ShiftRightArithmeticOp, mhlo.ShiftRightLogicalOp
_ROUNDINGS = mhlo.CeilOp, mhlo.FloorOp, mhlo.RoundOp, mhlo.RoundNearestEvenOp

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


def uniform_value(x: Tensor) -> Array | None:
    """The number that every element equals, even if the shape is known only as the program runs."""
    broadcast = defined_by(x, mhlo.DynamicBroadcastInDimOp)
    return splat_of(broadcast.operand if broadcast else x)


def beside_constants(op: mhlo.BinaryOp) -> Iterator[tuple[Tensor, Tensor, Array]]:
    """Each way to read the op as `x op c` with a uniform constant: `x`, `c` and its number."""
    swapped = [(op.rhs, op.lhs)] if isinstance(op, _COMMUTATIVE) else []
    for x, c in (op.lhs, op.rhs), *swapped:
        if (number := uniform_value(c)) is not None:
            yield x, c, number


def _beside_special(op: mhlo.BinaryOp, table: _Constants) -> tuple[Tensor, Tensor] | None:
    kinds, special = table[type(op)]
    for x, c, number in beside_constants(op):
        element = c.element
        if kind_of(element) in kinds and number.tobytes() == _bytes_of(special(element), element):
            return x, c
    return None


def _bytes_of(number: complex, element: Attribute) -> bytes | None:
    with np.errstate(all="ignore"):
        stored = np.array(number).astype(dtype_of(element))
    return stored.tobytes() if stored == stored else None  # f8E8M0FNU has no zero.


@rule(*_NEUTRAL)
def drop_neutral_operand(op: mhlo.BinaryOp) -> Outcome:
    """x + -0 = x - 0 = x for all types; x * 1 = x / 1 = x ^ 1 = max(x, least) = min(x, greatest)
    = x for all but complex; x & ~0 = x | 0 = x xor 0 = x shifted by 0 = x for integers and booleans
    """
    found = _beside_special(op, _NEUTRAL)
    return found[0] if found else Declined("no operand is the op's neutral element")


@rule(*_ABSORBING)
def keep_absorbing_operand(op: mhlo.BinaryOp) -> Outcome:
    """x * 0 = x & 0 = 0, x | ~0 = ~0, max(x, greatest) = greatest and min(x, least) = least, for
    integers and booleans
    """
    found = _beside_special(op, _ABSORBING)
    return found[1] if found else Declined("no operand is an integer that decides the result")


@rule(mhlo.AndOp, mhlo.OrOp, mhlo.MaxOp, mhlo.MinOp)
def drop_repeated_operand(op: mhlo.BinaryOp) -> Outcome:
    """x & x = x | x = max(x, x) = min(x, x) = x, for all types"""
    return op.lhs if op.lhs is op.rhs else Declined("the operands differ")


@rule(mhlo.SubtractOp, mhlo.XorOp)
def cancel_equal_operands(op: mhlo.BinaryOp) -> Outcome:
    """x - x = x xor x = 0, for integers and booleans"""
    if op.lhs is not op.rhs:
        return Declined("the operands differ")
    if op.result.kind not in Kind.BITS:
        return Declined("inf - inf is NaN")
    return ops.full_like(op.lhs, 0)


def _has_sign(element: Attribute) -> bool:
    return _bytes_of(-0.0, element) is not None


@rule(mhlo.NegOp, mhlo.NotOp)
def cancel_involutions(op: mhlo.UnaryOp) -> Outcome:
    """-(-x) = ~(~x) = x, for all types but the float that has no sign"""
    inner = defined_by(op.operand, type(op))
    if inner is None:
        return Declined("the operand is not the same op")
    return inner.operand if _has_sign(op.result.element) else Declined("-x is NaN")


@rule(mhlo.AbsOp, *_ROUNDINGS)
def drop_repeated_op(op: mhlo.UnaryOp) -> Outcome:
    """abs(abs(x)) = abs(x) for all types, and no rounding changes a rounded float"""
    repeats = _ROUNDINGS if isinstance(op, _ROUNDINGS) else mhlo.AbsOp
    return op.operand if isinstance(op.operand.owner, repeats) else Declined("it is not a repeat")


def merge_constants(op: mhlo.BinaryOp, kinds: Kind) -> Outcome:
    if op.result.kind not in kinds:
        return Declined(f"the elements are not {kinds}")
    for value, _, outer in beside_constants(op):
        inner = defined_by(value, type(op))
        for x, _, number in beside_constants(inner) if inner else ():
            combine: Any = np.add if isinstance(op, mhlo.AddOp) else np.multiply
            with np.errstate(all="ignore"):
                return ops.elementwise(type(op), x, combine(number, outer).item())
    return Declined("no operand is the same op on a constant")


@rule(mhlo.AddOp, mhlo.MulOp)
def merge_integer_constants(op: mhlo.BinaryOp) -> Outcome:
    """(x + c) + d = x + (c + d) and (x * c) * d = x * (c * d), for integers"""
    return merge_constants(op, Kind.INTEGER)


def multiply_by_reciprocal(op: mhlo.BinaryOp, *, only_exact: bool) -> Outcome:
    number = uniform_value(op.rhs)
    if number is None or op.result.kind is not Kind.FLOAT:
        return Declined("the divisor is not a uniform float")
    with np.errstate(all="ignore"):
        exact = 1 / number.astype(np.float64)
        reciprocal = float(exact.astype(number.dtype))
    if reciprocal == 0 or not math.isfinite(reciprocal):
        return Declined("the type cannot hold the reciprocal")
    is_power_of_two = abs(math.frexp(float(number))[0]) == 0.5
    if only_exact and not (is_power_of_two and reciprocal == exact):
        return Declined("the reciprocal is not exact")
    return op.lhs * reciprocal


@rule(mhlo.DivOp)
def divide_by_power_of_two(op: mhlo.BinaryOp) -> Outcome:
    """x / 2^n = x * 2^-n, for floats"""
    return multiply_by_reciprocal(op, only_exact=True)


@rule(mhlo.PowOp)
def square_by_multiplying(op: mhlo.BinaryOp) -> Outcome:
    """x ^ 2 = x * x, for integers and floats"""
    number = uniform_value(op.rhs)
    if number is None or op.result.kind not in Kind.REAL or number.item() != 2:
        return Declined("the exponent is not a real 2")
    return op.lhs * op.lhs
