"""The special functions, against the C library and against identities that fix them."""

import cmath
import math
import re

import numpy as np
import pytest
from programs import check_op
from special_values import all_pairs

import xhlo
from xhlo.runtime.formulas import special

GRID = np.concatenate(
    [np.linspace(-9, 9, 3001), np.geomspace(1e-30, 26, 2000), np.linspace(-1, 1, 2001)]
)


def ulps(actual, expected):
    return np.abs(actual - expected) / np.spacing(np.abs(expected).astype(actual.dtype))


def exactly(function, x):
    return np.array([function(value) for value in x.tolist()])


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("name, bound", [("erf", 3), ("erfc", 6)])
def test_error_functions(name, bound, dtype):
    x = GRID.astype(dtype)
    assert ulps(getattr(special, name)(x), exactly(getattr(math, name), x)).max() <= bound


def test_erf_inv():
    p = np.concatenate([np.linspace(-0.999, 0.999, 999), 1 - np.geomspace(1e-16, 1e-3, 200)])
    y = special.erf_inv(p)
    excess = np.where(p > 0.5, (1 - p) - exactly(math.erfc, y), exactly(math.erf, y) - p)
    assert ulps(y, y - excess * np.exp(y * y) * math.sqrt(math.pi) / 2).max() <= 4
    single = p[:999].astype("f4")
    assert ulps(special.erf_inv(single), special.erf_inv(single.astype("f8"))).max() <= 1


def test_lgamma():
    x = GRID[(GRID > 0) | (np.floor(GRID) != GRID)]
    np.testing.assert_allclose(special.lgamma(x), exactly(math.lgamma, x), rtol=4e-15, atol=4e-15)
    check_op("chlo.lgamma", [np.float32([1, 2, 0, -3])], np.float32([0, 0, np.inf, np.inf]))


def test_known_values():
    euler, apery = np.euler_gamma, 1.2020569031595942
    x, halves = np.array([1, 0.5, -0.5]), -euler - 2 * math.log(2)
    check_op("chlo.digamma", [x], np.array([-euler, halves, halves + 2]), tolerance=1e-15)
    zetas = np.array([apery, math.pi**2 / 2, math.pi**2 / 2 + 4])
    check_op("chlo.zeta", [np.array([3.0, 2, 2]), x], zetas, tolerance=1e-15)
    check_op("chlo.polygamma", [np.array([2.0, 1, 1]), x], zetas * [-2, 1, 1], tolerance=2e-15)


def test_bessel_i1e():
    """The trapezium rule is exact for the periodic integral that defines it."""
    x, angles = np.linspace(0.5, 300, 600), np.linspace(0, 2 * np.pi, 512, endpoint=False)
    integrand = np.exp(-2 * x[:, None] * np.sin(angles / 2) ** 2) * np.cos(angles)
    np.testing.assert_allclose(special.bessel_i1e(-x), -integrand.mean(1), rtol=1e-14)


@pytest.mark.parametrize("name", ["acos", "acosh", "asin", "asinh", "atan", "atanh"])
def test_branch_cuts(name):
    """The sign of a zero picks the side."""
    z = np.empty((9, 9), "c16")
    z.real, z.imag = all_pairs(np.array([-1e200, -2, -0.5, -0.0, 0.0, 1e-9, 3, np.inf, np.nan]))
    z = z.reshape(-1)
    check_op(f"chlo.{name}", [z], exactly(getattr(cmath, name), z), tolerance=1e-15)


@pytest.mark.parametrize("name", ["sinh", "cosh"])
def test_hyperbolic_functions(name):
    x, z = np.array([30.0, -200, 710]), np.array([1e-3 - 1e-3j, -2 + 30j])
    check_op(f"chlo.{name}", [x], exactly(getattr(math, name), x), tolerance=1e-15)
    check_op(f"chlo.{name}", [z], exactly(getattr(cmath, name), z), tolerance=1e-15)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", ["acos", "acosh", "asin", "asinh", "atanh", "cosh", "sinh"])
def test_the_formulas_for_stablehlo(name, dtype):
    sizes = [0, 1e-30, 1e-5, 0.3, 0.999, 1, 1.001, 7, 89, 1e9, np.finfo(dtype).max, np.inf, np.nan]
    x = np.array([*sizes, *np.negative(sizes)], dtype)
    type = f"tensor<{x.size}xf{8 * x.itemsize}>"
    text = f"""func.func @main(%x: {type}) -> {type} {{
      %y = chlo.{name} %x : {type} -> {type}
      return %y : {type}
    }}"""
    module = xhlo.apply(xhlo.parse(text), "chlo-legalize-to-stablehlo")
    with np.errstate(all="ignore"):
        expected = getattr(np, re.sub("^a", "arc", name))(x.astype(np.float64)).astype(dtype)
    actual = xhlo.compile(module, engine="tensor")(x)
    np.testing.assert_allclose(actual, expected, rtol=8 * np.finfo(dtype).eps)
    assert (np.signbit(actual) == np.signbit(expected))[expected == 0].all()
