"""Combining into computed positions, which may repeat. The engines share it."""

import numpy as np

from ..dialects.core.elements import Array, Kind
from .numerics import kind_for, ufunc_for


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
