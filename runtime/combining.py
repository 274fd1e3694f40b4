"""Combining many elements into one: along axes, or at computed positions. The engines share it."""

from collections.abc import Callable

import numpy as np

from ..dialects.core.elements import Array, Kind
from .numerics import compute_dtype, kind_for, maximum, minimum, total_dtype

COMBINE: dict[str, Callable[[Array, Array], Array]] = {
    "add": np.add,
    "multiply": np.multiply,
    "maximum": maximum,
    "minimum": minimum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "logaddexp": np.logaddexp,
}


def ufunc_for(combiner: str) -> np.ufunc:
    return getattr(np, combiner, None) or getattr(np, f"bitwise_{combiner}")


def reduce(combiner: str, x: Array, axes: tuple[int, ...]) -> Array:
    """Combine along axes that are not empty, leaving each with size 1."""
    kind = kind_for(x.dtype)
    if combiner == "add" and kind in Kind.INEXACT:
        return _sum(x, axes)
    result = np.asarray(ufunc_for(combiner).reduce(x, axes, x.dtype.type, keepdims=True))
    if kind is Kind.FLOAT and combiner in ("maximum", "minimum") and not result.all():
        loser = np.array(-0.0 if combiner == "maximum" else 0.0, x.dtype)
        has_winner = ((x == 0) & (np.signbit(x) != np.signbit(loser))).any(axes, keepdims=True)
        return np.where(result == 0, np.where(has_winner, -loser, loser), result)
    return result


def sum_from_zero(x: Array, axes: tuple[int, ...]) -> Array:
    """What a `reduce` that starts from 0 gives, so never -0.0. The axes may be empty, and go."""
    return (reduce("add", x, axes) + x.dtype.type(0)).squeeze(axes)


def _sum(x: Array, axes: tuple[int, ...]) -> Array:
    dtype, terms = compute_dtype(x.dtype), 1
    for axis in axes:  # NumPy sums the innermost axis pairwise, which is accurate enough.
        terms *= 1 if x.strides[axis] == x.itemsize and x.dtype == dtype else x.shape[axis]
    wide = total_dtype(dtype, terms)
    negative_zero = -np.zeros((), wide)  # The identity: 0.0 would lose the sign of -0.0.
    total = np.add.reduce(x, axes, wide, keepdims=True, initial=negative_zero)
    return np.asarray(total, x.dtype)


def accumulate_at(combiner: str, total: Array, addresses: Array, terms: Array) -> None:
    """`total[addresses[i]] = combine(total[addresses[i]], terms[i])` for each `i`, in order."""
    if combiner not in ("maximum", "minimum") or kind_for(total.dtype) is not Kind.FLOAT:
        ufunc_for(combiner).at(total, addresses, terms)
        return
    # NumPy takes either of two zeros, but -0.0 is the lesser.
    is_zero, sign = terms == 0, combiner == "minimum"
    tied, old = addresses[is_zero], total[addresses[is_zero]]
    winners = tied[(np.signbit(terms[is_zero]) == sign) | ((old == 0) & (np.signbit(old) == sign))]
    ufunc_for(combiner).at(total, addresses, terms)
    total[winners[total[winners] == 0]] = -0.0 if sign else 0.0
