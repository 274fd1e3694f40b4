"""Arithmetic where NumPy's choices are not XLA's. The engines share it."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from ..analysis.sums import total_type
from ..dialects.core.elements import (
    Array,
    Kind,
    bits_of,
    compute_type,
    dtype_of,
    element_for,
    kind_of,
    value_range,
)


@cache
def kind_for(dtype: np.dtype[Any]) -> Kind:
    return kind_of(element_for(dtype))


@cache
def compute_dtype(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype_of(compute_type(element_for(dtype)))


def total_dtype(dtype: np.dtype[Any], terms: int) -> np.dtype[Any]:
    return dtype_of(total_type(element_for(dtype), terms))


def decode(x: Array) -> Array:
    """Widen a storage type to the type that arithmetic runs in."""
    return x.astype(compute_dtype(x.dtype), copy=False)


def convert(x: Array, dtype: np.dtype[Any]) -> Array:
    """Float to integer saturates, with NaN giving 0; complex to real drops the imaginary part."""
    source, target = kind_for(x.dtype), kind_for(dtype)
    if x.dtype == dtype:
        return x
    if source is Kind.COMPLEX and target is not Kind.COMPLEX:
        x, source = x.real, Kind.FLOAT
    x = decode(x)
    if source is Kind.FLOAT and target in Kind.INTEGER:
        low, high = (np.array(bound, dtype) for bound in value_range(element_for(dtype)))
        inside = np.where(np.isnan(x), 0, x).astype(dtype)
        return np.where(x >= float(high), high, np.where(x <= float(low), low, inside))
    return x.astype(dtype)


def make_complex(real: Array, imag: Array) -> Array:
    """`real + 1j * imag` would turn an infinite part into NaN."""
    shape = np.broadcast_shapes(real.shape, imag.shape)
    z = np.empty(shape, np.promote_types(real.dtype, np.complex64))
    z.real, z.imag = real, imag
    return z


def divide(a: Array, b: Array) -> Array:
    """Integers round toward zero, and dividing by zero gives all ones."""
    kind = kind_for(a.dtype)
    if kind in Kind.INEXACT:
        return _complex_divide(a, b) if kind is Kind.COMPLEX else a / b
    return np.where(b == 0, ~a.dtype.type(0), (a - np.fmod(a, b)) // b)


def _complex_divide(a: Array, b: Array) -> Array:
    """As in C, a number is infinite if either part is. NumPy's quotient is then often NaN."""
    quotient = a / b
    if (is_flipped := (b == 0) & np.signbit(b.real)).any():  # NumPy ignores a zero's sign.
        quotient = np.where(is_flipped, -quotient, quotient)
    if not (is_lost := np.isnan(np.real(quotient)) & np.isnan(np.imag(quotient))).any():
        return quotient
    huge: Any = _direction(a) * np.conj(b)
    tiny: Any = a * np.conj(_direction(b))
    infinity = make_complex(huge.real * np.inf, huge.imag * np.inf)
    quotient = np.where(is_lost & np.isinf(a) & np.isfinite(b), infinity, quotient)
    zero = make_complex(np.sign(tiny.real) * 0, np.sign(tiny.imag) * 0)
    return np.where(is_lost & np.isfinite(a) & np.isinf(b), zero, quotient)


def _direction(z: Array) -> Array:
    """Each infinite part as ±1, and each other as ±0."""
    return make_complex(*(np.copysign(np.isinf(part), part) for part in (z.real, z.imag)))


def remainder(a: Array, b: Array) -> Array:
    """It has the sign of `a`, and an integer modulo zero is itself."""
    if kind_for(a.dtype) is Kind.FLOAT:
        return np.fmod(a, b)
    return np.where(b == 0, a, np.fmod(a, b))


def power(a: Array, b: Array) -> Array:
    """An integer to a negative power rounds toward zero, so only 1 and -1 give anything else."""
    kind = kind_for(a.dtype)
    if kind is Kind.FLOAT and (b.size == 1 or 0 in b.strides) and (is_root := b == 0.5).any():
        # NumPy takes a square root for such an exponent, which differs at -0.0 and -inf.
        a = np.where(is_root & ((a == 0) | (a == -np.inf)), np.abs(a), a)
    if kind is not Kind.SIGNED:
        return _complex_power(a, b) if kind is Kind.COMPLEX else np.power(a, b)
    raised = np.power(a, np.where(b < 0, b & 1, b))
    return np.where((b < 0) & (np.abs(a) != 1), 0, raised)


def _complex_power(a: Array, b: Array) -> Array:
    """NumPy's products turn an overflow into NaN, which the polar form does not."""
    result = np.where(a == 1, 1, np.power(a, b))
    if not (is_lost := np.isnan(result) & (a != 0)).any():
        return result
    z, c, d = a.astype(np.complex128), b.real, b.imag
    radius, phase = np.abs(z), np.angle(z)
    size = radius**c * np.exp(-d * phase)
    angle = np.where(phase == 0, 0, c * phase) + np.where(d == 0, 0, d * np.log(radius))
    polar = make_complex(size * np.cos(angle), np.where(angle == 0, 0, size * np.sin(angle)))
    return np.where(is_lost, polar.astype(result.dtype), result)


def reciprocal(x: Array) -> Array:
    return divide(np.ones((), x.dtype), x)


def rsqrt(x: Array) -> Array:
    return reciprocal(np.sqrt(x))


def logistic(x: Array) -> Array:
    return reciprocal(1 + np.exp(-x))


def expm1(x: Array) -> Array:
    """On the real axis, NumPy's imaginary part is 0 times a size that may have overflowed."""
    y: Any = np.expm1(x)
    return make_complex(y.real, np.where(x.imag == 0, x.imag, y.imag)) if x.dtype.kind == "c" else y


def round_half_away(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def bits_in(x: Array) -> Array:
    """The bits of each element, as an unsigned integer of a byte or more."""
    bits, width = x.view(f"u{x.dtype.itemsize}"), bits_of(element_for(x.dtype))
    return bits & (2**width - 1) if width < 8 else bits


def count_leading_zeros(x: Array) -> Array:
    bits, width = bits_in(x), bits_of(element_for(x.dtype))
    for shift in range(width.bit_length() - 1):
        bits = bits | (bits >> (1 << shift))
    return (width - np.bitwise_count(bits)).astype(x.dtype)


def count_ones(x: Array) -> Array:
    return np.bitwise_count(bits_in(x)).astype(x.dtype)


def complex_log1p(z: Array) -> Array:
    """NumPy's adds 1 first, which loses a small `z`."""
    x, y = z.real.astype(np.float64), z.imag.astype(np.float64)
    near_zero = np.maximum(np.abs(x), np.abs(y)) < 0.5
    real = np.where(near_zero, np.log1p(x * (2 + x) + y * y) / 2, np.log(np.hypot(1 + x, y)))
    return make_complex(real, np.arctan2(y, 1 + x)).astype(z.dtype)


def complex_atan2(y: Array, x: Array, divide: Callable[..., Array] = np.divide) -> Array:
    """In double precision, where the squares of single ones cannot overflow."""
    b, a = y.astype(np.complex128), x.astype(np.complex128)
    return (-1j * np.log(divide(a + 1j * b, np.sqrt(a * a + b * b)))).astype(x.dtype)


def _extremum(pick: np.ufunc, settle: np.ufunc) -> Callable[[Array, Array], Array]:
    """NumPy picks either of two zeros, so `settle` merges the bits of equal operands."""

    def extremum(a: Array, b: Array) -> Array:
        if a.dtype.kind == "c":
            real, imag = pick(a.real, b.real), pick(a.imag, b.imag)
            return np.where(np.where(a.real == b.real, imag == a.imag, real == a.real), a, b)
        result = pick(a, b)
        if kind_for(a.dtype) is not Kind.FLOAT or any(x.size == 1 and x.any() for x in (a, b)):
            return result
        if pick is np.maximum and any(x.size == 1 and not np.signbit(x).any() for x in (a, b)):
            return result + a.dtype.type(0)  # As in Relu: -0.0 + 0.0 is 0.0.
        if (tie := a == b).any():
            return np.where(tie, settle(bits_in(a), bits_in(b)).view(a.dtype), result)
        return result

    return extremum


maximum = _extremum(np.maximum, np.bitwise_and)
"""NaN wins, -0.0 is less than 0.0, and complex numbers are ordered by their parts."""
minimum = _extremum(np.minimum, np.bitwise_or)
