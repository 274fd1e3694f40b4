"""Complex functions in terms of real ones, to be traced.

The inverse functions follow Kahan's "Branch Cuts for Complex Elementary Functions", so the sign of
a zero picks the side of a cut.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ...framework.ops import make_complex

_Parts: TypeAlias = tuple[Any, Any]

_HUGE = 1e300


def _on_parts(function: Callable[[Any, Any], _Parts]) -> Callable[[Any], Any]:
    def formula(z: Any) -> Any:
        x, y = z.real, z.imag
        parts = function(x.astype(np.float64), y.astype(np.float64))
        return make_complex(*(part.astype(x.dtype) for part in parts))

    return formula


def _rotated(function: Callable[[Any, Any], _Parts]) -> Callable[[Any, Any], _Parts]:
    """-i f(iz), for an odd function: it turns sin into sinh, and so on."""
    return lambda x, y: function(y, x)[::-1]


def _finite(x: Any, y: Any) -> tuple[Any, Any, Any]:
    """A huge number at the angle of an infinite one, and the factor that undoes that."""
    is_infinite = np.equal(np.abs(x), math.inf) | np.equal(np.abs(y), math.inf)

    def shrunk(part: Any) -> Any:
        far = np.where(np.equal(np.abs(part), math.inf), np.sign(part) * _HUGE, part * 0)
        far = np.where(np.isnan(part), 0, far)
        return np.where(is_infinite, far, part)

    return shrunk(x), shrunk(y), np.where(is_infinite, math.inf, np.full_like(x, 1))


def _applied(function: Callable[[Any], Any], x: Any, y: Any) -> _Parts:
    z = function(make_complex(x, y))
    return z.real, z.imag


_root, _sin = partial(_applied, np.sqrt), partial(_applied, np.sin)


def _unless_nan(angle: Any, x: Any, y: Any) -> Any:
    """With a NaN part, an infinite number still has a size, but it has no angle."""
    return np.where(np.isnan(x) | np.isnan(y), math.nan, angle)


def _asin(*parts: Any) -> _Parts:
    x, y, factor = _finite(*parts)
    (a, b), (c, d) = _root(1 - x, -y), _root(1 + x, y)
    return _unless_nan(np.arctan2(x, a * c - b * d), *parts), np.arcsinh(a * d - b * c) * factor


def _acos(*parts: Any) -> _Parts:
    x, y, factor = _finite(*parts)
    (a, b), (c, d) = _root(1 - x, -y), _root(1 + x, y)
    return _unless_nan(2 * np.arctan2(a, c), *parts), np.arcsinh(b * c - a * d) * factor


def _acosh(*parts: Any) -> _Parts:
    x, y, factor = _finite(*parts)
    (a, b), (c, d) = _root(x - 1, y), _root(x + 1, y)
    return np.arcsinh(a * c + b * d) * factor, _unless_nan(2 * np.arctan2(b, c), *parts)


def _atanh(*parts: Any) -> _Parts:
    x, y, _ = _finite(*parts)
    size = np.abs(x)
    distance = np.abs(make_complex(1 - size, y))
    real = np.sign(x) * np.log1p(size / distance * 4 / distance) / 4
    scale = np.maximum(distance, 1)  # So that no square overflows.
    angle = np.arctan2(y / scale * 2, (1 - size) / scale * (1 + size) - y / scale * y)
    return real, np.where(np.isnan(parts[1]), math.nan, angle / 2)


acos, acosh, asin, atanh = map(_on_parts, (_acos, _acosh, _asin, _atanh))
asinh, atan, sinh = (_on_parts(_rotated(function)) for function in (_asin, _atanh, _sin))


def cosh(z: Any) -> Any:
    return np.cos(make_complex(-z.imag, z.real))
