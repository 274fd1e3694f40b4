"""Conversions that undo or subsume one another."""

from functools import cache

import numpy as np
from xdsl.ir import Attribute

from ....dialects import mhlo
from ....dialects.core.elements import (
    Array,
    Kind,
    bits_of,
    dtype_of,
    finfo,
    kind_of,
    real_type,
    value_range,
)
from ....runtime.numerics import convert
from ...framework import Declined, Outcome, defined_by, ops, rule


def _hardest_values(element: Attribute) -> Array:
    """A type that holds these holds every value of the element type."""
    dtype, kind = dtype_of(element), kind_of(element)
    if kind in Kind.BITS:
        low, high = value_range(element)
        return np.array([low, 0, high - 1, high], dtype)
    if bits_of(element) <= 16:
        return np.arange(2 ** bits_of(element), dtype=f"u{dtype.itemsize}").view(dtype)
    limits = finfo(dtype)
    values = np.array([limits.max, limits.smallest_subnormal, 1 + limits.eps], dtype)
    return values * 1j if kind is Kind.COMPLEX else values


@cache
def _holds(wide: Attribute, element: Attribute) -> bool:
    """Whether converting to `wide` changes no value of the element type."""
    values = _hardest_values(element)
    with np.errstate(all="ignore"):
        converted = convert(values, dtype_of(wide))
        if kind_of(element) in Kind.BITS:
            return converted.tolist() == values.tolist()  # Python compares numbers exactly.
        old, new = values.astype(np.complex128), converted.astype(np.complex128)
        same_sign = np.signbit(old.real) == np.signbit(new.real)
        return bool(np.where(np.isnan(old), np.isnan(new), (old == new) & same_sign).all())


@rule(mhlo.ConvertOp, mhlo.BitcastConvertOp)
def drop_identity_cast(op: mhlo.ConvertOp | mhlo.BitcastConvertOp) -> Outcome:
    """convert(x) = bitcast(x) = x, to the type that x has, whichever that is"""
    if op.operand.element != op.result.element:
        return Declined("the element type changes")
    return op.operand


@rule(mhlo.ConvertOp)
def merge_converts(op: mhlo.ConvertOp) -> Outcome:
    """convert(convert(x, T)) = convert(x), for any types, if T holds every value of x's type"""
    inner = defined_by(op.operand, mhlo.ConvertOp)
    if inner is None or inner.operand.kind not in Kind.ANY:
        return Declined("the operand is not a convert of numbers")
    first, middle, last = (x.element for x in (inner.operand, op.operand, op.result))
    if not _holds(middle, first):
        return Declined(f"{middle} does not hold every {first}")
    through_float = kind_of(first) in Kind.BITS and kind_of(middle) in Kind.INEXACT
    if through_float and kind_of(last) in Kind.INTEGER and not _holds(last, first):
        return Declined("a float saturates where an integer wraps")
    return ops.convert(inner.operand, last)


@rule(mhlo.ConvertOp, fast_math=True)
def skip_rounding(op: mhlo.ConvertOp) -> Outcome:
    """convert(convert(x, T)) = convert(x), if all three types are floats"""
    inner = defined_by(op.operand, mhlo.ConvertOp)
    if inner is None:
        return Declined("the operand is not a convert")
    if any(x.kind is not Kind.FLOAT for x in (inner.operand, op.operand, op.result)):
        return Declined("a type is not a float")
    return ops.convert(inner.operand, op.result.element)


@rule(mhlo.BitcastConvertOp)
def merge_bitcasts(op: mhlo.BitcastConvertOp) -> Outcome:
    """bitcast(bitcast(x)) = bitcast(x), for any types, if two of the three are equally wide"""
    inner = defined_by(op.operand, mhlo.BitcastConvertOp)
    if inner is None:
        return Declined("the operand is not a bitcast")
    if len({bits_of(x.element) for x in (inner.operand, op.operand, op.result)}) == 3:
        return Declined("the width changes twice")
    return ops.bitcast(inner.operand, op.result.element)


@rule(mhlo.RealOp, mhlo.ImagOp)
def take_known_part(op: mhlo.RealValuedOp) -> Outcome:
    """real(complex(x, y)) = x and imag(complex(x, y)) = y, where a float x is complex(x, 0)"""
    is_real = isinstance(op, mhlo.RealOp)
    if real_type(op.operand.element) == op.operand.element:
        return op.operand if is_real else ops.full_like(op.operand, 0)
    if (inner := defined_by(op.operand, mhlo.ComplexOp)) is None:
        return Declined("the operand is not made from parts")
    return inner.lhs if is_real else inner.rhs


@rule(mhlo.ComplexOp)
def rejoin_parts(op: mhlo.BinaryOp) -> Outcome:
    """complex(real(z), imag(z)) = z, for a complex z"""
    real, imag = defined_by(op.lhs, mhlo.RealOp), defined_by(op.rhs, mhlo.ImagOp)
    if real is None or imag is None or real.operand is not imag.operand:
        return Declined("the operands are not the parts of one value")
    if real.operand.kind is not Kind.COMPLEX:
        return Declined("that value is not complex")
    return real.operand
