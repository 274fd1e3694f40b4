"""Where a nest keeps what it accumulates, and in what precision."""

import math
from typing import NamedTuple

from xdsl.ir import Attribute

from ....analysis.dependences import innermost_band
from ....analysis.nests import Accumulation, Nest
from ....dialects.core.tensors import size_of


class Total(NamedTuple):
    accumulation: Accumulation
    type: Attribute


class Totals(NamedTuple):
    outer: int
    """How many axes stand outside the innermost run of reduce axes."""
    carried: list[Total]
    """Those that stay on one element during that run, and so become its `iter_args`."""
    shadowed: list[Total]
    """Long sums that move between elements. They go into a wider copy of their buffer."""


def plan_totals(nest: Nest) -> Totals:
    outer = innermost_band(nest.op.axes)
    inner = [axis for axis in nest.axes[outer:] if axis.extent > 1]
    terms, inner_terms = (math.prod(x.extent for x in axes) for axes in (nest.reduced, inner))
    totals = Totals(outer, [], [])
    if not nest.is_perfect or terms <= 1:
        return totals
    for accumulation in nest.accumulations.values():
        stays = bool(inner) and _stays(nest, accumulation, outer)
        # Copying the buffer must not cost more than the nest does.
        can_shadow = size_of(accumulation.store.buffer) <= nest.iterations
        wide = accumulation.type_of_copy(terms)
        if wide and can_shadow and not (stays and inner_terms == terms):
            totals.shadowed.append(Total(accumulation, wide))
        elif stays:
            totals.carried.append(Total(accumulation, accumulation.total_type(terms)))
    return totals


def _stays(nest: Nest, accumulation: Accumulation, outer: int) -> bool:
    """Whether the element is known before the inner axes start, and is always written."""
    store = accumulation.store
    for variable in nest.accesses[store].variables:
        is_computed = nest.variables.value(variable).owner.parent is nest.op.body.block
        if is_computed or (variable in nest.axes[outer:] and variable.extent > 1):
            return False
    return not store.is_masked
