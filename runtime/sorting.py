"""Stable sorting by keys. The engines share it."""

from collections.abc import Sequence

import numpy as np

from ..dialects.core.elements import Array, Kind
from .numerics import decode, kind_for


def _total_order_key(x: Array) -> Array:
    """Integers that order as the floats do, with -NaN < -inf < -0.0 < 0.0 < inf < NaN."""
    bits = x.view(f"i{x.itemsize}")
    return bits ^ ((bits >> (8 * x.itemsize - 1)) & np.iinfo(bits.dtype).max)


def ascending_key(x: Array, *, descending: bool, total_order: bool) -> Array:
    """Integers that NumPy sorts into the order wanted for `x`."""
    if kind_for(x.dtype) is not Kind.FLOAT:
        x = x if x.dtype.kind in "biu" else x.astype(np.int8)
        return ~x if descending else x
    x = decode(x)
    if not total_order:  # The zeros are then equal, and so are the NaNs.
        x = np.where(x == x, x + x.dtype.type(0), x.dtype.type(np.nan))
    key = _total_order_key(x)
    return ~key if descending else key


def sorting_order(keys: Sequence[Array], axis: int) -> Array:
    """The stable order of ascending keys, of which the first is the most significant."""
    key, length = keys[0], keys[0].shape[axis]
    if len(keys) > 1:
        return np.lexsort(keys[::-1], axis)
    if key.dtype == np.int32 and length < 2**32:
        # With its position in the low bits each key is unique, so the fast unstable sort will do.
        positions = np.arange(length).reshape(-1, *[1] * (key.ndim - 1 - axis))
        packed = (key.astype(np.int64) << 32) | positions
        packed.sort(axis)
        return packed & 0xFFFFFFFF
    return np.argsort(key, axis, kind="stable")


def reordered(arrays: Sequence[Array], order: Array, axis: int) -> list[Array]:
    return [np.take_along_axis(x, order, axis) for x in arrays]
