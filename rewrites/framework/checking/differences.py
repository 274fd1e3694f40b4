"""Finds the first element in which two sets of results differ by more than rounding explains."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ....dialects.core.elements import Array
from .noise import is_inexact, is_narrow, rounding_error, widened

_NOISE_MARGIN = 8
"""How many times the spread of the noisy runs a difference may be."""
_NARROW_NOISE_MARGIN = 3
_LEAST_LOSS_EXCUSED = 256
_FAST_MATH_TOLERANCE = 1e-3
_FAST_MATH_FLOOR = 1e-2
"""Near zero, the tolerance is relative to this."""


class Tolerance(NamedTuple):
    relative: float
    absolute: float


@dataclass(frozen=True)
class Mismatch:
    result: int
    index: tuple[int, ...] | None
    """`None` if the results differ in shape or type."""
    expected: Any
    actual: Any
    count: int = 0
    """How many elements of this result differ."""


class Doubt:
    """How far rounding may move each element of one result."""

    def __init__(self, result: Array) -> None:
        self.spread = np.zeros(result.shape)
        self.has_any_sign = np.zeros(result.shape, bool)
        self._result, self._original_spread = result, self.spread.copy()

    def add(self, exact: Array, noisy: Array, *, is_original: bool) -> None:
        if exact.shape != noisy.shape:
            return
        if not is_inexact(exact):  # A comparison or a conversion was close to its threshold.
            self.spread[exact != noisy] = np.inf
            return
        distance = np.abs(widened(exact) - widened(noisy))
        is_steady = _same_value(exact, noisy)
        distance = np.where(is_steady, 0, np.where(np.isnan(distance), np.inf, distance))
        if is_original:
            self._original_spread = np.maximum(self._original_spread, distance)
        else:
            distance = np.where(np.isinf(distance), np.inf, np.fmin(distance, self._most_excused()))
        self.spread = np.maximum(self.spread, distance)
        self.has_any_sign |= is_steady & ~_same_signs(exact, noisy)

    def _most_excused(self) -> Array:
        """A formula that loses half of the digits which the original keeps is at fault itself."""
        error, size = rounding_error(self._result.dtype), np.abs(widened(self._result))
        original = np.maximum(self._original_spread, error * np.where(size == 0, 1, size))
        return original * max(error**-0.5, _LEAST_LOSS_EXCUSED)


def _same_value(a: Array, b: Array) -> Array:
    """All NaNs are alike. So are complex numbers that are not finite, as no libraries agree."""
    if not is_inexact(a):
        return np.asarray(a == b)
    if a.dtype.kind == "c":
        return (a == b) | ~(np.isfinite(a) | np.isfinite(b))
    return (a == b) | (np.isnan(a) & np.isnan(b))


def _same_signs(a: Array, b: Array) -> Array:
    """False where both are zero, but of opposite signs."""
    if a.dtype.kind == "c":
        return (_same_signs(a.real, b.real) & _same_signs(a.imag, b.imag)) | ~np.isfinite(a)
    return np.asarray((a != 0) | (b != 0) | (np.signbit(a) == np.signbit(b)))


def first_mismatch(
    expected: Sequence[Any],
    actual: Sequence[Any],
    doubts: Sequence[Doubt | None] | None = None,
    *,
    fast_math: bool = False,
    tolerance: Tolerance | None = None,
) -> Mismatch | None:
    for i, (a, b) in enumerate(zip(expected, actual, strict=True)):
        if not (isinstance(a, np.ndarray) and isinstance(b, np.ndarray)):
            continue  # A token, which carries nothing.
        if (a.shape, a.dtype) != (b.shape, b.dtype):
            return Mismatch(i, None, a, b)
        if a.tobytes() == b.tobytes():
            continue
        differs = ~_agrees(a, b, doubts[i] if doubts else None, fast_math)
        if tolerance and is_inexact(a):
            differs = differs & ~np.isclose(widened(b), widened(a), *tolerance, equal_nan=True)
        if differs.any():
            index = tuple(map(int, np.unravel_index(differs.argmax(), a.shape)))
            return Mismatch(i, index, a[index], b[index], int(differs.sum()))
    return None


def _agrees(a: Array, b: Array, doubt: Doubt | None, fast_math: bool) -> Array:
    agrees = _same_value(a, b)
    if not is_inexact(a):
        return agrees | (doubt.spread > 0) if doubt else agrees
    distance = np.abs(widened(a) - widened(b))
    if fast_math:
        relative = max(_FAST_MATH_TOLERANCE, 4 * rounding_error(a.dtype))
        tolerance = relative * (np.abs(widened(a)) + _FAST_MATH_FLOOR)
        agrees = agrees | (distance <= tolerance) | ~np.isfinite(a)
    else:
        agrees = agrees & (_same_signs(a, b) | (doubt.has_any_sign if doubt else False))
    if doubt:
        margin = _NARROW_NOISE_MARGIN if is_narrow(a.dtype) else _NOISE_MARGIN
        is_near = (doubt.spread > 0) & (distance <= margin * doubt.spread)
        agrees = agrees | is_near | np.isinf(doubt.spread)
    return np.asarray(agrees)
