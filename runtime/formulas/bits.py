"""Functions on the bits of a stored type. Their operands are not decoded."""

import math

import numpy as np

from ...dialects.core.elements import Array, bits_of, element_for, finfo, value_range
from ..numerics import bits_in, decode


def reduce_precision(x: Array, exponent_bits: int, mantissa_bits: int) -> Array:
    """Round to even, then overflow to infinity or flush to zero."""
    format = finfo(x.dtype)
    if format.bits <= 8:  # Most of these lack IEEE's infinity or -0.0. XLA widens them too.
        wide = x.astype(np.float16 if format.nexp <= 5 else np.float32)
        return reduce_precision(wide, exponent_bits, mantissa_bits).astype(x.dtype)
    bits, all_ones = bits_in(x), 2**format.bits - 1
    if (dropped := format.nmant - mantissa_bits) > 0:
        bias = ((bits >> dropped) & 1) + (2 ** (dropped - 1) - 1)
        bits = (bits + bias) & (all_ones >> dropped << dropped)
    if exponent_bits < format.nexp:
        sign = bits_in(x) & 2 ** (format.bits - 1)
        exponent_mask = (2**format.nexp - 1) << format.nmant
        exponent, one, reach = bits & exponent_mask, 1 - format.minexp, 2 ** (exponent_bits - 1) - 1
        bits = np.where(exponent > (one + reach) << format.nmant, sign | exponent_mask, bits)
        bits = np.where(exponent <= (one - reach) << format.nmant, sign, bits)
    # With no mantissa there is no NaN. XLA:CPU keeps it anyway, but StableHLO's reference does not.
    if_nan = x if mantissa_bits else np.full_like(x, math.inf)
    return np.where(np.isnan(x), if_nan, bits.view(x.dtype))


def next_after(x: Array, toward: Array) -> Array:
    if bits_of(element_for(x.dtype)) < 8:  # No integer is as wide, but the values are few.
        values = np.arange(2 ** finfo(x.dtype).bits, dtype=np.uint8).view(x.dtype)
        ladder, result = sorted(set(values.tolist())), toward
        for low, high in zip(ladder, ladder[1:], strict=False):
            result = np.where(
                np.equal(x, low) & (toward > x), np.full_like(x, high or -0.0), result
            )
            result = np.where(np.equal(x, high) & (toward < x), np.full_like(x, low + 0.0), result)
        return result
    a, b = decode(x), decode(toward)
    stepped = np.where(np.equal(a < b, a > 0), bits_in(x) + 1, bits_in(x) - 1)
    from_zero = (bits_in(toward) & 2 ** (8 * x.dtype.itemsize - 1)) | 1
    moved = np.where(np.equal(a, 0), from_zero, stepped).view(x.dtype)
    if x.dtype.name.endswith("fnuz"):  # The bits of -0.0 spell NaN.
        moved = np.where(np.isnan(moved), np.full_like(x, 0), moved)
    return np.where(np.isnan(a), x, np.where(np.equal(a, b) | np.isnan(b), toward, moved))


def multiply_high(a: Array, b: Array) -> Array:
    """The upper half of the product."""
    element = element_for(a.dtype)
    width, is_signed = bits_of(element), value_range(element)[0] < 0
    if width < 64:
        wide = np.dtype(f"{'i' if is_signed else 'u'}{max(width // 4, 1)}")
        return ((a.astype(wide) * b.astype(wide)) >> width).astype(a.dtype)
    low_half = 2**32 - 1
    a_low, b_low, a_high, b_high = a & low_half, b & low_half, a >> 32, b >> 32
    middle = a_high * b_low + (((a_low * b_low) >> 32) & low_half)
    carry = (a_low * b_high + (middle & low_half)) >> 32
    return a_high * b_high + (middle >> 32) + carry


def _two_sum(x: Array, y: Array) -> tuple[Array, Array]:
    """The rounded sum, and what rounding left out."""
    total = x + y
    from_y = total - x
    return total, (x - (total - from_y)) + (y - from_y)


def _sum_to_odd(x: Array, y: Array) -> Array:
    """An inexact sum gets a last bit of 1, so that rounding it again does no harm."""
    total, error = _two_sum(x, y)
    towards_zero = np.where(np.equal(error > 0, total > 0), bits_in(total), bits_in(total) - 1)
    return np.where(np.abs(error) > 0, (towards_zero | 1).view(total.dtype), total)


def _halves(x: Array) -> tuple[Array, Array]:
    """Two doubles of 26 bits each, whose products are therefore exact."""
    high = ((bits_in(x) + 2**26) & (2**64 - 2**27)).view(x.dtype)
    return high, x - high


def fused_multiply_add(a: Array, b: Array, c: Array) -> Array:
    """On f32 or f64, with one rounding."""
    if a.dtype == np.float32:
        product = a.astype(np.float64) * b.astype(np.float64)
        return _sum_to_odd(product, c.astype(np.float64)).astype(a.dtype)
    # Each factor is scaled, so that no part of the product overflows or is lost.
    size, is_small = (
        np.abs(a * b),
        (np.abs(c) < 2.0**-700) & np.not_equal(a, 0) & np.not_equal(b, 0),
    )
    is_huge, is_tiny = size > 2.0**900, (size < 2.0**-900) & is_small
    scale = np.where(is_huge, 2.0**-32, np.where(is_tiny, 2.0**600, np.full_like(a, 1)))
    term = np.where(is_huge & (np.abs(c) < 1), c, c * scale * scale)  # It can only break a tie.
    shift = np.where(np.abs(a) > 2.0**1000, 2.0**-8, np.full_like(a, 1))  # For `_halves`.
    shift = np.where(np.abs(b) > 2.0**1000, 2.0**8, shift)
    total, error = _rounded_once(a * scale * shift, b * scale / shift, term)
    result = total / scale / scale
    # A subnormal result was rounded again, and `error` decides what then looked like a tie.
    lost = total - result * scale * scale
    is_off = is_tiny & np.equal(np.abs(lost), 2.0**125) & np.equal(np.sign(lost), np.sign(error))
    result = np.where(is_off, (total + lost) / scale / scale, result)
    is_finite = (np.abs(a) < math.inf) & (np.abs(b) < math.inf)
    return np.where(is_finite & np.equal(np.abs(c), math.inf), c, result)


def _rounded_once(a: Array, b: Array, c: Array) -> tuple[Array, Array]:
    """`a * b + c` for a product in the normal range, and about what rounding left out."""
    product, (a_high, a_low), (b_high, b_low) = a * b, _halves(a), _halves(b)
    lost = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    total, error = _two_sum(product, c)
    rest = _sum_to_odd(error, lost)
    rounded, error = _two_sum(total, rest)
    return np.where((np.abs(rest) > 0) & (np.abs(rest) < math.inf), rounded, total), error
