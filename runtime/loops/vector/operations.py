"""Scalar ops on whole blocks, in the forms that NumPy runs fastest."""

import operator
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeAlias

import numpy as np

from ....dialects.core.elements import Array
from ... import numerics
from ...formulas import special
from .tiling import BLOCK_ITERATIONS

InPlace: TypeAlias = Callable[..., Any]
"""Takes operands and `out=`, which may be one of them. Without `out`, the result is new."""

_WORTH_A_DETOUR = 4096
_CACHE_LINE = 64
_CONFLICTING_STRIDE = 512

_UFUNCS = {
    operator.add: np.add,
    operator.sub: np.subtract,
    operator.mul: np.multiply,
    operator.truediv: np.divide,
    operator.neg: np.negative,
    operator.and_: np.bitwise_and,
    operator.or_: np.bitwise_or,
    operator.xor: np.bitwise_xor,
}


def _into(out: Array | None, result: Any) -> Any:
    if out is None:
        return result
    out[...] = result
    return out


@lru_cache(maxsize=16)
def _filled(dtype: np.dtype[Any], bits: bytes) -> Array:
    return np.frombuffer(bits * BLOCK_ITERATIONS, dtype)


def _holds_negative_zero(x: Array) -> bool:
    """As a signed integer, -0.0 is the least there is."""
    return x.view(f"i{x.itemsize}").min() == -(1 << 8 * x.itemsize - 1)


def _extremum(
    plain: np.ufunc, exact: Callable[..., Any], a: Array, b: Array, out: Array | None = None
) -> Any:
    """NumPy's own is right unless it meets -0.0, and is slow with a scalar."""
    large, small = (a, b) if a.size >= b.size else (b, a)
    if large.size < _WORTH_A_DETOUR or large.dtype.kind != "f":
        return _into(out, exact(a, b))
    can_tie_at_zero = small.size > 1 or not small.any()
    if can_tie_at_zero and (_holds_negative_zero(large) or _holds_negative_zero(small)):
        return _into(out, exact(a, b))
    if small.size == 1 and large.size <= BLOCK_ITERATIONS:
        small = _filled(small.dtype, small.tobytes())[: large.size].reshape(large.shape)
    return plain(large, small, out=out)


def _select(condition: Array, a: Array, b: Array, out: Array | None = None) -> Any:
    """`np.where` branches on each element; this blends the bits."""
    if condition.size < _WORTH_A_DETOUR or a.itemsize > 8:
        return _into(out, np.where(condition, a, b))
    bits = np.dtype(f"u{a.itemsize}")
    difference = np.multiply(a.view(bits) ^ b.view(bits), condition)
    difference ^= b.view(bits)
    return _into(out, difference.view(a.dtype))


def _erf(x: Array, out: Array | None = None) -> Any:
    if x.size < _WORTH_A_DETOUR or x.dtype != np.float32:
        return _into(out, special.erf(x))
    stretched = special.atanh_of_erf(x)
    return np.tanh(stretched, out=stretched if out is None else out)


_IN_PLACE: dict[Any, InPlace] = {
    **_UFUNCS,
    numerics.maximum: partial(_extremum, np.maximum, numerics.maximum),
    numerics.minimum: partial(_extremum, np.minimum, numerics.minimum),
    np.where: _select,
    special.erf: _erf,
}


def in_place(function: Callable[..., Any]) -> InPlace | None:
    return function if isinstance(function, np.ufunc) else _IN_PLACE.get(function)


def restrided(x: Array, order: list[int], out: Array | None = None) -> Array:
    """A copy of `x` whose axes lie in `order`, outermost first."""
    if out is None:
        out = np.empty([x.shape[axis] for axis in order], x.dtype).transpose(np.argsort(order))
    if abs(x.strides[order[-1]]) >= _CONFLICTING_STRIDE:
        x = _padded(x)  # Otherwise a column would span many pages, or few sets of the cache.
    out[...] = x
    return out


def _padded(x: Array) -> Array:
    """A copy in the same axis order, with an odd number of cache lines to a row."""
    strides, size = [0] * x.ndim, x.itemsize
    for axis in sorted(range(x.ndim), key=lambda axis: abs(x.strides[axis])):
        strides[axis] = size
        size *= x.shape[axis]
        size += _CACHE_LINE if size % _CONFLICTING_STRIDE == 0 else 0
    copy = np.ndarray(x.shape, x.dtype, np.empty(size, np.uint8), 0, strides)
    copy[...] = x
    return copy
