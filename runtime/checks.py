"""The comparisons behind the `check` dialect and the `@check.*` custom calls."""

from collections.abc import Callable

import numpy as np
from xdsl.ir import Operation

from ..dialects.core.elements import Array, Kind, element_for, finfo, kind_of
from ..dialects.core.errors import Error

_FAR = np.iinfo(np.uint64).max


def expect_eq(op: Operation, actual: Array, expected: Array) -> None:
    """As in IEEE 754, the two zeros are equal and NaN equals nothing."""
    _expect(op, actual, expected, np.equal, "differ")


def expect_almost_eq(op: Operation, actual: Array, expected: Array, tolerance: float) -> None:
    def is_near(x: Array, y: Array) -> Array:
        x, y = x.astype(np.float64), y.astype(np.float64)
        is_within = (np.abs(x - y) <= tolerance) & (np.signbit(x) == np.signbit(y))
        return (x == y) | (np.isnan(x) & np.isnan(y)) | is_within

    _expect(op, actual, expected, is_near, f"differ by more than {tolerance:g} or in sign")


def expect_close(op: Operation, actual: Array, expected: Array, most: int, least: int = 0) -> None:
    def is_close(x: Array, y: Array) -> Array:
        distance = _ulps_between(x, y)
        return (least <= distance) & (distance <= most)

    fault = f"are not {least} to {most} ulp apart" if least else f"differ by more than {most} ulp"
    _expect(op, actual, expected, is_close, fault)


def _ulps_between(x: Array, y: Array) -> Array:
    """How many floats lie from one to the other. An infinity or NaN is near only to itself."""
    info = finfo(x.dtype)
    sign = np.uint64(1 << (info.nexp + info.nmant))
    a, b = (v.view(f"u{v.itemsize}").astype(np.uint64) for v in (x, y))
    m, n = a % sign, b % sign
    distance = np.where((a ^ b) & sign, m + n, np.maximum(m, n) - np.minimum(m, n))
    distance = np.where(np.isfinite(x) & np.isfinite(y), distance, np.uint64(_FAR))
    return np.where((a == b) | (np.isnan(x) & np.isnan(y)), np.uint64(0), distance)


def _expect(
    op: Operation, actual: Array, expected: Array, test: Callable[..., Array], fault: str
) -> None:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        got, wanted = (f"{x.dtype}{list(x.shape)}" for x in (actual, expected))
        raise Error(f"check failed: got an array of {got}, but expected {wanted}", op)
    if kind_of(element_for(actual.dtype)) not in Kind.INEXACT:
        test, fault = np.equal, "differ"
    parts = (np.real, np.imag) if actual.dtype.kind == "c" else (np.asarray,)
    passed = np.all([test(part(actual), part(expected)) for part in parts], axis=0)
    if len(failures := np.argwhere(~passed)):
        at = tuple(failures[0].tolist())
        raise Error(
            f"check failed: {len(failures)} of {actual.size} elements {fault}; "
            f"at {list(at)}, got {actual[at]!s} but expected {expected[at]!s}",
            op,
        )
