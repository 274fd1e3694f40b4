"""Proves that a selection, such as an argmax, gives the same result when its steps are regrouped.

Many do not: `select(a > b, a, b)` forgets all that came before a NaN.
"""

import math
from collections.abc import Sequence

import numpy as np
from xdsl.ir import Region

from ....analysis.reducers import depends_only_on_order
from ....dialects import mhlo
from ....dialects.core.elements import Array, Kind, dtype_of, element_for, kind_of
from ....dialects.core.tensors import element_of
from ....dialects.core.values import constant_of, is_constant

_MOST_STATES = 200
_FLOATS = [-math.inf, -2, -1, -0.0, 0, 1, 2, math.inf, math.nan, -math.nan]


def _bits(x: Array) -> Array:
    return x.view(f"u{x.itemsize}")


def _samples(init: Array) -> Array:
    """Enough values for three to stand in every order around `init`, sorted by their bits."""
    nearby = np.arange(-3, 4).astype(init.dtype) + init
    is_float = kind_of(element_for(init.dtype)) is Kind.FLOAT
    others = np.array(_FLOATS if is_float else [0]).astype(init.dtype)
    return np.unique(_bits(np.concatenate([init[None], nearby, others]))).view(init.dtype)


def _table(body: Region, inits: Sequence[Array]) -> tuple[Array, int] | None:
    """The body as a table over numbered tuples of samples, and the number of the initial values."""
    from ....runtime.tensor.interpreter import Frame

    samples = list(map(_samples, inits))
    counts = list(map(len, samples))
    if math.prod(counts) > _MOST_STATES:
        return None

    def numbered(values: Sequence[Array]) -> Array:
        pairs = zip(samples, values, strict=True)
        places = [np.searchsorted(_bits(known), _bits(x)) for known, x in pairs]
        return np.ravel_multi_index(places, counts, mode="clip").astype(np.uint8)

    states = [x.ravel() for x in np.meshgrid(*samples, indexing="ij")]
    results = Frame().run_elementwise(body, *(x[:, None] for x in states), *states)
    return numbered(results), int(numbered(inits))


def selects_in_any_grouping(op: mhlo.ReductionOp) -> bool:
    """Whether runs of elements may be reduced first, each from the initial values."""
    if not depends_only_on_order(op.body) or not all(map(is_constant, op.init_values)):
        return False
    inits = list(map(constant_of, op.init_values))
    if [x.dtype for x in inits] != [dtype_of(element_of(x)) for x in op.results]:
        return False
    with np.errstate(all="ignore"):
        if (found := _table(op.body, inits)) is None:
            return False
    table, init = found
    totals = np.array([init])
    while len(more := np.union1d(totals, table[totals])) > len(totals):
        totals = more
    # By induction over a run: true of an empty one, and kept by each further element.
    after, within = table[table[totals][:, totals]], table[totals][:, table[totals]]
    return bool((table[totals, init] == totals).all() and (after == within).all())
