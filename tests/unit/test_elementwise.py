"""Elementwise ops at the edges of their types and values, on every engine."""

import operator
from fractions import Fraction

import numpy as np
import pytest
from programs import (
    FAST_ENGINES,
    check,
    check_body,
    check_op,
    function,
)
from special_values import all_pairs


def test_large_integer_powers_wrap():
    a, b = all_pairs(np.uint8([0, 2, 3, 63, 64, 128, 131, 255]))
    wrapped = [pow(int(x), int(y), 256) for x, y in zip(a.flat, b.flat, strict=True)]
    check_op("mhlo.power", [a, b], np.uint8(wrapped).reshape(a.shape))


def test_power_of_one_half_is_not_sqrt():
    x = np.float32([-np.inf, -0.0, -1, 4])
    expected = np.float32([np.inf, 0, np.nan, 2])
    check_op("mhlo.power", [x, np.full_like(x, 0.5)], expected, constants=[1])


def test_bitcasts_of_booleans_and_complex_numbers():
    flags, z = np.arange(16) % 3 == 0, np.array([1.5 - 2j, 1e-3 + 7j])
    packed = np.packbits(flags, bitorder="little").view("u2").reshape(())
    for whole, parts in (packed, flags), (z, z.view("c8").reshape(2, 2)):
        check_op("mhlo.bitcast_convert", [whole], parts)
        check_op("mhlo.bitcast_convert", [parts], whole)


def test_complex_numbers_are_ordered_by_their_parts():
    a, b = np.complex64([1 + 1j, 2 - 5j]), np.complex64([1 + 2j, 1 + 9j])
    check_op("mhlo.maximum", [a, b], np.complex64([1 + 2j, 2 - 5j]))


def test_implicit_broadcast_on_given_axes():
    x, y = np.float32([1, 2, 3]), np.arange(9, dtype="f4").reshape(3, 3)
    check_op(
        "chlo.broadcast_subtract", [x, y], x[:, None] - y, "broadcast_dimensions=array<i64: 0>"
    )


def _nearest(exact, dtype):
    """Python rounds a fraction to f64 correctly, and the best f32 is then one of three."""
    guess = dtype(float(exact))
    choices = [guess, *np.nextafter(guess, np.array([-np.inf, np.inf], dtype))]
    return min(choices, key=lambda x: (abs(Fraction(float(x)) - exact), x.tobytes()[0] % 2))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_fma_rounds_once(dtype):
    a, b, c = np.random.default_rng(0).normal(size=(3, 90)).astype(dtype)
    c[:30] = -a[:30] * b[:30]
    # These fall just short of a tie, which rounding the product or a wider sum would make exact.
    eps = np.finfo(dtype).eps
    a[30:32], b[30:32], c[30:32] = 1 + eps, [(1 - eps) * eps / 2, (eps - 1) * eps / 2], 1 + eps
    rows = ([Fraction(float(x)) for x in row] for row in zip(a, b, c, strict=True))
    expected = np.array([_nearest(x * y + z, dtype) for x, y, z in rows])
    check_op("mhlo.fma", [a, b, c], expected)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_fma_of_special_values(dtype):
    values = np.array([0.0, -0.0, 1.5, -2, np.inf, -np.inf, np.nan], dtype)
    a, b, c = (x.ravel() for x in np.meshgrid(values, values, values))
    with np.errstate(invalid="ignore"):
        check_op("mhlo.fma", [a, b, c], a * b + c)


@pytest.mark.parametrize("direction", ["EQ", "NE", "LT", "LE", "GT", "GE"])
def test_weak_order_has_one_zero_and_one_nan(direction):
    values = np.float32([-np.inf, -1, -0.0, 0.0, np.inf, np.nan, -np.nan])
    places = np.array([0, 1, 2, 2, 3, 4, 4])
    expected = getattr(operator, direction.lower())(*np.meshgrid(places, places))
    properties = (
        f"comparison_direction = #mhlo<comparison_direction {direction}>, "
        "compare_type = #mhlo<comparison_type WEAKORDER>"
    )
    check_op("mhlo.compare", np.meshgrid(values, values), expected, properties)


def test_remf_has_the_sign_of_the_dividend():
    a, b = np.float32([5.5, -5.5, 1]), np.float32([-2, 2, 3])
    text = function("%r = arith.remf %a, %b : tensor<3xf32>", [a, b], [a])
    check(text, [a, b], [np.fmod(a, b)], engines=["tensor"])


def test_index_cast_extends_the_sign_of_a_boolean():
    body = """
    %0 = arith.index_cast %a : tensor<2xi1> to tensor<2xindex>
    %r = arith.index_cast %0 : tensor<2xindex> to tensor<2xi64>"""
    arguments, results = [np.array([True, False])], [np.int64([-1, 0])]
    check_body(body, arguments, results)


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("mhlo.logistic", [[-100 + 1j, complex(-np.inf, -2), 0]], [0, 0, 0.5]),
        ("mhlo.exponential_minus_one", [[100, np.inf, -100]], [np.inf, np.inf, -1]),
        ("mhlo.rsqrt", [[complex(1, np.inf), 4]], [0, 0.5]),
        ("mhlo.divide", [[1j, 2], [complex(np.inf, np.inf), 2j]], [0, -1j]),
        ("mhlo.power", [[1e30 + 1e30j, np.inf, 1, 2j], [-3, 2, np.inf, 2]], [0, np.inf, 1, -4]),
    ],
)
def test_complex_functions_that_overflow(name, operands, expected):
    check_op(name, list(np.complex64(operands)), np.complex64(expected))


def test_fma_rounds_once_at_the_ends_of_the_range():
    rng, most = np.random.default_rng(0), np.finfo(np.float64).max
    exponents = rng.choice([-1130, -1077, -1074, -1060, -1023, -1000, -950, 950, 1022, 1023], 4000)
    left = rng.integers(np.maximum(exponents - 1023, -1070), np.minimum(exponents + 1070, 1023) + 1)
    near = np.clip(exponents + rng.choice([0, 0, 2, -53, 53, -2000], 4000), -1074, 1023)
    bits = rng.choice([2, 27, 52], (3, 4000))
    digits = rng.choice([-1, 1], bits.shape) * (1 + rng.integers(2**bits) / 2.0**bits)
    a, b, c = np.ldexp(digits, [left, exponents - left, near])
    a[:3], b[:3], c[:3] = [most, most, 0.5 + 2**-53], [0.3, 2, 2.0**-1074], [1, -most, 0]
    exact = [Fraction(x) * Fraction(y) + Fraction(z) for x, y, z in zip(a, b, c, strict=True)]
    expected = [float(x) if abs(x) <= most else np.inf * ((x > 0) - (x < 0)) for x in exact]
    check_op("mhlo.fma", [a, b, c], np.array(expected), engines=FAST_ENGINES)
