"""Conversions that undo or subsume one another."""

from functools import cache

import numpy as np
from xdsl.ir import Attribute

from ....analysis.ranges import range_of
from ....dialects import mhlo
from ....dialects.core.elements import (
    Array,
    Kind,
    bits_of,
    dtype_of,
    finfo,
    kind_of,
    value_range,
)
from ....runtime.numerics import convert
from ...framework import Declined, Equations, Outcome, Tensor, laws, ops, rule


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
def holds(wide: Attribute, element: Attribute) -> bool:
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


def _is_kept(x: Tensor, t: Attribute, u: Attribute) -> bool:
    """Whether converting to `t` and then to `u` gives what converting at once does."""
    if x.kind in Kind.INTEGER and kind_of(t) in Kind.INTEGER:
        is_cut_anyway = kind_of(u) in Kind.INTEGER and bits_of(u) <= bits_of(t)
        return is_cut_anyway or range_of(x).is_within(*value_range(t))
    if x.kind in Kind.BITS and kind_of(t) in Kind.INEXACT and kind_of(u) in Kind.INTEGER:
        return holds(t, x.element) and holds(u, x.element)  # A float would saturate.
    return x.kind in Kind.ANY and holds(t, x.element)


@rule(lambda x, t, u: ops.convert(ops.convert(x, t), u), when=_is_kept)
def merge_converts(x: Tensor, u: Attribute) -> Outcome:
    """The first conversion loses nothing that the second keeps."""
    return ops.convert(x, u)


@rule(
    lambda x, t, u: ops.convert(ops.convert(x, t), u),
    when=lambda x, t: x.kind is kind_of(t) is Kind.FLOAT,
    only_for=Kind.FLOAT,
    fast_math=True,
)
def skip_rounding(x: Tensor, u: Attribute) -> Outcome:
    return ops.convert(x, u)


@rule(lambda x, t, u: ops.bitcast(ops.bitcast(x, t), u))
def merge_bitcasts(x: Tensor, t: Attribute, u: Attribute) -> Outcome:
    if len({bits_of(x.element), bits_of(t), bits_of(u)}) == 3:
        return Declined("the width changes twice")
    return ops.bitcast(x, u)


@laws()
def take_known_part(x: Tensor, y: Tensor) -> Equations:
    yield ops.real(ops.make_complex(x, y)), x
    yield ops.imag(ops.make_complex(x, y)), y
    yield ops.real(x).where(lambda x: x.kind is Kind.FLOAT), x
    yield ops.imag(x).where(lambda x: x.kind is Kind.FLOAT), 0


@rule(lambda z: ops.make_complex(ops.real(z), ops.imag(z)), when=lambda z: z.kind is Kind.COMPLEX)
def rejoin_parts(z: Tensor) -> Outcome:
    return z
