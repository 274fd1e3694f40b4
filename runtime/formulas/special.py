"""The special functions, on f32 and f64.

Legalization leaves these formulas in programs, which may then be differentiated. So a branch that
is not chosen stays finite: zero times an infinite slope would be NaN.
"""

import math
from collections.abc import Callable, Sequence
from functools import wraps

import numpy as np

from ...dialects.core.elements import Array
from . import coefficients
from .coefficients import BERNOULLI

_SHIFT = 10
"""A recurrence moves the argument this far, to where the asymptotic series are exact enough."""


def _polynomial(x: Array, terms: Sequence[float]) -> Array:
    total = x * terms[-1]
    for term in terms[-2:0:-1]:
        total += term
        total *= x
    total += terms[0]
    return total


def _in_double(function: Callable[..., Array]) -> Callable[..., Array]:
    @wraps(function)
    def widened(*operands: Array) -> Array:
        return function(*(x.astype(np.float64) for x in operands)).astype(operands[0].dtype)

    return widened


def atanh_of_erf(x: Array) -> Array:
    """For f32. Past 4 the polynomial keeps growing, so its tanh is 1 with no need to clamp."""
    stretched = _polynomial(x * x, coefficients.ERF_SINGLE)
    stretched *= x
    stretched += x
    return stretched


def erf(x: Array) -> Array:
    if x.dtype == np.float32:
        return np.tanh(atanh_of_erf(x))
    tail = 1 - _erfc_of_positive(np.abs(x))
    return np.where(np.abs(x) < 1, _erf_near_zero(x), np.where(x < 0, -tail, tail))


def _erf_near_zero(x: Array) -> Array:
    return x + x * _polynomial(x * x, coefficients.ERF_DOUBLE)


def _erfc_of_positive(x: Array) -> Array:
    if x.dtype == np.float32:
        underflow, centre, grid, terms = 10.25, 2, 2.0**8, coefficients.ERFC_SINGLE
    else:
        underflow, centre, grid, terms = 27.5, 4, 2.0**20, coefficients.ERFC_DOUBLE
    x = np.minimum(x, underflow)
    scaled = (1 + _polynomial((x - centre) / (x + centre), terms)) / (1 + 2 * x)
    # exp would magnify the rounding of x^2, so it gets a part whose square is exact.
    head = np.rint(x * grid) * (1 / grid)
    return (scaled + scaled * np.expm1((head - x) * (head + x))) * np.exp(-head * head)


def erfc(x: Array) -> Array:
    tail = _erfc_of_positive(np.where(x < 0, -x, x))  # abs has no slope at 0.
    return np.where(x < 0, 2 - tail, tail)


def erf_inv(x: Array) -> Array:
    p = x.astype(np.float64)
    size = np.abs(p)
    y = p * _polynomial(np.log(6 - np.log((1 - p) * (1 + p))) - 3, coefficients.ERF_INV)
    if x.dtype == np.float64:  # A step of Halley's method supplies the other digits.
        tail = (1 - size) - _erfc_of_positive(np.abs(y))
        excess = np.where(size < 0.7, _erf_near_zero(y) - p, np.where(p < 0, -tail, tail))
        step = excess * np.exp(y * y) * (math.sqrt(math.pi) / 2)
        y = y - step / (1 + y * step)
    return np.where(np.equal(p, 1), math.inf, np.where(np.equal(p, -1), -math.inf, y)).astype(
        x.dtype
    )


def _angle_from_integer(x: Array) -> Array:
    """pi x modulo pi for a negative x, without the rounding that multiplying first would bring."""
    return np.where(x < 0, x - np.rint(x), 0.25) * math.pi


@_in_double
def lgamma(x: Array) -> Array:
    z = np.abs(x)
    log_z, is_small = np.log(z), z < 1
    low, high = np.minimum(z, 8), np.maximum(z, 8)
    zeros = (low - 1) * np.where(is_small, low, low - 2)
    near = zeros * _polynomial(np.where(is_small, np.log1p(z), log_z) - 1, coefficients.LGAMMA)
    near = np.where(is_small, near - log_z, near + 0.0)
    terms = [b / (2 * k * (2 * k - 1)) for k, b in enumerate(BERNOULLI, 1)]
    stirling = _polynomial(1 / (high * high), terms) / high + (math.log(2 * math.pi) - 1) / 2
    positive = np.where(z < 8, near, (z - 0.5) * (log_z - 1) + stirling)
    reflected = math.log(math.pi) - np.log(np.abs(np.sin(_angle_from_integer(x)))) - log_z
    return np.where(
        np.equal(z, math.inf) | np.equal(positive, math.inf),
        math.inf,
        np.where(x < 0, reflected - positive, positive),
    )


@_in_double
def digamma(x: Array) -> Array:
    """NaN at the poles, as in XLA."""
    z = np.where(x < 0, 1 - x, x)
    far = z + _SHIFT
    square = 1 / (far * far)
    terms = [b / (2 * k) for k, b in enumerate(BERNOULLI[:8], 1)]
    total = 0.5 / far + square * _polynomial(square, terms)
    for step in reversed(range(_SHIFT)):
        total = total + 1 / (z + step)
    positive = np.log(far) - total
    result = np.where(x < 0, positive - math.pi / np.tan(_angle_from_integer(x)), positive)
    return np.where((x <= 0) & np.equal(x, np.floor(x)), math.nan, result)


@_in_double
def zeta(s: Array, q: Array) -> Array:
    """Hurwitz's, by Euler-Maclaurin summation."""
    far = q + _SHIFT
    square, series = 1 / (far * far), 0.0
    for k in range(len(BERNOULLI), 0, -1):
        rising = (s + (2 * k - 1)) * (s + 2 * k) * square
        series = BERNOULLI[k - 1] / math.factorial(2 * k) + rising * series
    last = far**-s
    total = np.where(np.equal(last, 0), last, last * (far / (s - 1) + 0.5 + s / far * series))
    for step in reversed(range(_SHIFT)):
        total = total + (q + step) ** -s
    total = np.where((s < 1) | ((q <= 0) & np.not_equal(s, np.floor(s))), math.nan, total)
    at_pole = (q <= 0) & np.equal(q, np.floor(q))
    pole = np.where(np.equal(np.fmod(s, 2), 0), math.inf, np.full_like(s, math.nan))
    total = np.where(at_pole, pole, total)
    return np.where(np.equal(s, 1), math.inf, total)


@_in_double
def polygamma(n: Array, x: Array) -> Array:
    sign = 2 * np.fmod(n, 2) - 1
    s = np.maximum(n, 1) + 1
    result = np.where(np.equal(n, 0), digamma(x), sign * np.exp(lgamma(s)) * zeta(s, x))
    return np.where((n < 0) | np.not_equal(n, np.floor(n)), math.nan, result)


@_in_double
def bessel_i1e(x: Array) -> Array:
    size = np.abs(x)
    scaled = _polynomial(1 - 16 / (size + 8), coefficients.BESSEL_I1E)
    return (
        np.where(np.equal(size, math.inf), np.sign(x), x / (size + 1)) * scaled / np.sqrt(size + 1)
    )
