"""Runs a total whose every step is used, as in a cumulative sum, for a block of iterations."""

from typing import NamedTuple

import numpy as np

from ....analysis.dependences import stays_put
from ....analysis.nests import Accumulation, Nest
from ....dialects import loop
from ....dialects.core.elements import Array, compute_type
from ... import combining
from ..executable import Values
from ..scalar_ops import as_unsigned
from .blocks import Addressing, Block


class RunningTotal(NamedTuple):
    update: Accumulation
    where: Addressing
    axis: int

    def __call__(self, block: Block, values: Values) -> Array:
        """The total after each iteration. The last is left in its buffer."""
        total, combiner = self.where.view(block, values), self.update.combiner
        assert total is not None
        steps = np.broadcast_to(values[self.update.term], block.sizes).copy()
        total, along = total.swapaxes(0, self.axis), steps.swapaxes(0, self.axis)
        if self.update.is_unsigned:
            total, along = as_unsigned(total), as_unsigned(along)
        along[:1] = combining.COMBINE[combiner](total, along[:1])
        _accumulate(combiner, along)
        total[:] = along[-1:]
        return steps


def _accumulate(combiner: str, x: Array) -> None:
    """In place, along the first axis."""
    has_zeros = x.dtype.kind == "f" and combiner in ("maximum", "minimum") and not x.all()
    winner = 0.0 if combiner == "maximum" else -0.0  # NumPy takes either of two zeros.
    is_winner = has_zeros and (x == 0) & (np.signbit(x) == np.signbit(winner))
    combining.ufunc_for(combiner).accumulate(x, 0, x.dtype, out=x)
    if has_zeros:
        x[(x == 0) & np.logical_or.accumulate(is_winner)] = winner


def running_total(nest: Nest, store: loop.StoreOp, where: Addressing) -> RunningTotal | None:
    """If the store keeps one, along the nest's only reduce axis."""
    update = nest.update_by(store)
    if update is None or store.value.has_one_use() or len(nest.reduced) != 1:
        return None
    is_own = nest.covers(store) and stays_put(nest, store, nest.reduced)
    is_plain = where.is_plain and compute_type(update.term.type) == update.term.type
    return RunningTotal(update, where, nest.reduced[0].position) if is_own and is_plain else None
