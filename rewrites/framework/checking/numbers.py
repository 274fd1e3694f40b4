"""Lists the numbers of one type that are most likely to tell two programs apart."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from ....dialects.core.elements import Array, Kind, finfo, iinfo
from ....runtime.numerics import decode, kind_for

Dtype: TypeAlias = np.dtype[Any]

SPECIAL_FLOATS = -0.0, 0.0, np.nan, np.inf, -np.inf, 1.0, -1.5
NEGATIVE_ZERO, GREATEST, LEAST = 0, 3, 4
"""Places among the special values."""
_MODERATE = 2**12


def is_integer(dtype: Dtype) -> bool:
    return kind_for(dtype) in Kind.INTEGER


def specials(dtype: Dtype) -> Array:
    if not is_integer(dtype):
        return np.array(SPECIAL_FLOATS)
    info = iinfo(dtype)
    low, high = int(info.min), int(info.max)
    return as_array([0, 1, -1 if low else high // 2 + 1, high, low, high - 1, info.bits], dtype)


def is_moderate(number: float) -> bool:
    """Whether ordinary arithmetic on it stays far from overflow and underflow."""
    return number == 0 or 1 / _MODERATE <= abs(number) <= _MODERATE


def as_array(numbers: Iterable[float], dtype: Dtype) -> Array:
    """In the widest type of the kind. Integers wrap around."""
    if not is_integer(dtype):
        return np.array(list(numbers), float)
    unsigned = np.array([int(x) % 2**64 for x in numbers], np.uint64)
    return unsigned.view(np.int64) if iinfo(dtype).min else unsigned


def held(numbers: Iterable[float], dtype: Dtype) -> list[float]:
    """What the type makes of them, each once. Those that are out of its range are left out."""
    if is_integer(dtype):
        low, high = int(iinfo(dtype).min), int(iinfo(dtype).max)
        return list(dict.fromkeys(int(x) for x in numbers if low <= x <= high))
    with np.errstate(all="ignore"):
        rounded = decode(as_array(numbers, dtype).astype(dtype))
    return list(dict.fromkeys(rounded[np.isfinite(rounded)].tolist()))


def neighbours(numbers: list[float], dtype: Dtype) -> list[float]:
    """The next value on each side, and then the opposite."""
    if is_integer(dtype):
        beside = [x + step for x in numbers for step in (-1, 1)]
    else:
        with np.errstate(all="ignore"):
            exact, ends = np.array(numbers).astype(dtype), np.array([-1e308, 1e308]).astype(dtype)
            beside = decode(np.nextafter(exact[:, None], ends)).reshape(-1).tolist()
    return held([*beside, *(-x for x in numbers)], dtype)


@cache
def extremes(dtype: Dtype, others: frozenset[Dtype]) -> tuple[float, ...]:
    """The values that overflow, underflow or round in this type or one of the others."""
    types = [dtype, *sorted(others - {dtype}, key=lambda x: x.name)]
    found = [x for other in types for x in _limits(other, is_integer(dtype))]
    return tuple(held([sign * x for x in found for sign in (1, -1)], dtype))


def _limits(dtype: Dtype, only_integers: bool) -> Iterator[float]:
    if is_integer(dtype):
        high, bits = int(iinfo(dtype).max), iinfo(dtype).bits
        yield from (high, high + 1, high + 2, high // 2 + 1, math.isqrt(high) + 1)
        yield from (bits - 1, bits) if only_integers else (high + 0.5,)
        return
    info = finfo(dtype)
    most, least, eps = float(info.max), float(info.smallest_subnormal), float(info.eps)
    gapless = 2 << info.nmant  # Past this, not every integer is a float.
    yield from (gapless + 1, gapless + 3, most * 2)
    if only_integers:  # Rounding this twice gives another float than rounding it once.
        yield (gapless << 36) + (1 << 36) + 1
        return
    yield most * 0.75  # A sum of two overflows by more than rounding could explain.
    yield from (most, 2 * math.sqrt(most), math.log(most) + 1, math.log(most) / 2 + 1)
    yield from (least, least / 2, float(info.tiny), math.sqrt(least) / 2, math.log(least) - 1)
    yield from (eps / 4, 0.5 - eps / 4, gapless / 4 + 0.5, gapless // 2 + 1)
    yield from (1 + eps / 2, 1 + eps * 1.5, 1 + eps / 2 + 2**-23, 1 + eps / 2 + 2**-52)
