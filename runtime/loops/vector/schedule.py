"""Decides how the iterations of one perfect nest may be grouped."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from ....analysis.dependences import is_injective
from ....analysis.nests import Nest
from ....dialects import loop
from ....dialects.core.elements import dtype_of
from ....dialects.core.tensors import size_of
from . import tiling
from .accumulator import Accumulator
from .blocks import Addressing, Tiling
from .running import running_total

_SHORT_REDUCTION, _LONG_SLICE = 32, 1024
"""NumPy is slow to reduce so few terms, so they are combined a whole slice at a time."""


class Schedule:
    def __init__(self, nest: Nest, initial: Any) -> None:
        self.nest = nest
        self.extents = [max(axis.extent, 1) for axis in nest.axes]
        self.reduced = [axis.position for axis in nest.reduced]
        self.addressing: dict[Operation, Addressing] = {
            op: Addressing(nest, op) for op in nest.accesses
        }
        running = (running_total(nest, store, self.addressing[store]) for store in nest.stores)
        self.running = {x.update.store: x for x in running if x}
        self.is_order_free = all(map(self._is_order_free, nest.stores))
        if not self.is_order_free:
            self.running = {}
        found = nest.accumulations if self.is_order_free and self.reduced else {}
        self.accumulators = {
            op: Accumulator(x, self.addressing, initial) for op, x in found.items()
        }
        self._only_accumulates = len(self.accumulators) == len(nest.stores)
        products = [x for x in self.accumulators.values() if x.is_matrix_product]
        self.is_blas = 0 < len(products) == len(nest.stores)

        # A block of totals is finished while it is in the cache. Other stores need their order.
        in_order = range(len(self.extents))
        totals_first = [axis.position for axis in (*nest.parallel, *nest.reduced)]
        order = totals_first if self._only_accumulates else in_order
        self.tiling = Tiling(self.extents, self._block_steps(), order)
        self.is_one_block = self.tiling.count(order) == 1
        self.widened = dict(self._widened())

    def _is_order_free(self, store: loop.StoreOp) -> bool:
        """Whether the store allows all iterations of the reduce axes to run together."""
        where = self.addressing[store]
        if store in self.running:
            return True
        if store in self.nest.accumulations:
            return where.is_scattered or not any(where.strides[axis] for axis in self.reduced)
        is_alone = self.nest.access_counts[where.place.storage] == 1
        return is_alone and (not where.is_plain or not self.may_repeat(store))

    def may_repeat(self, store: loop.StoreOp) -> bool:
        """Whether it may store to one element in several iterations of the reduce axes."""
        where = self.addressing[store]
        is_spread = where.is_plain and is_injective(where.place.address, self.nest.axes)
        return bool(self.reduced) and not is_spread

    def _widened(self) -> Iterator[tuple[SSAValue, np.dtype[Any]]]:
        """The buffers in which so many partial sums meet that they need a wider type."""
        for store, x in self.accumulators.items():
            scattered = self.nest.iterations // max(size_of(store.buffer), 1)
            partial_sums = scattered if x.is_scatter else self.tiling.count(self.reduced)
            if wide := x.accumulation.type_of_copy(partial_sums):
                yield store.buffer, dtype_of(wide)

    @cached_property
    def _accesses(self) -> list[Addressing]:
        """The one whose axis order the temporaries take comes first: the largest, or the store."""

        def rank(where: Addressing) -> tuple[int, bool]:
            axes = set(where.axes) - set(self.single_axes)
            is_store = isinstance(where.op, loop.StoreOp)
            return math.prod(self.extents[axis] for axis in axes), is_store

        return sorted(self.addressing.values(), key=rank, reverse=True)

    @cached_property
    def layout(self) -> list[int]:
        """The axes as the temporaries have them, outermost first."""
        moving = [a for where in self._accesses[:1] for a in where.axes if self.tiling.steps[a] > 1]
        return [axis for axis in range(len(self.extents)) if axis not in moving] + moving[::-1]

    @cached_property
    def single_axes(self) -> list[int]:
        """The axes that a block does not span."""
        terms = math.prod(self.extents[axis] for axis in self.reduced)
        is_short = terms <= _SHORT_REDUCTION and self.nest.iterations >= terms * _LONG_SLICE
        return self.reduced if not self.is_order_free or (is_short and not self.is_blas) else []

    def _block_steps(self) -> list[int]:
        if self.is_blas:
            factors = [where for x in self.accumulators.values() for where in x.factors]
            return tiling.for_blas(self.extents, factors, self.reduced)
        if self.reduced and not self._only_accumulates:
            return tiling.in_order(self.extents, self.single_axes)  # The last store must win.
        return tiling.for_locality(self.extents, self._accesses, self.single_axes)
