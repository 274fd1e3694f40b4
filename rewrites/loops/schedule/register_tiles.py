"""Chooses the tile of a contraction's result that is kept in registers."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial

from ....analysis.machine import Machine
from ....analysis.nests import Place
from ....dialects.core.affine import ceil_div
from ....dialects.core.elements import bits_of
from .epilogues import Reduction
from .tree import Load, Loop, accesses, iterations
from .vectors import access_cost, lanes_for

_MOST_ROWS = 14
_MOST_VECTORS = 8
_FEWEST_REGISTERS = 16
_SPARE_WAYS = 2
"""Of each set of L1, for the other operand and the result."""
_PARTIAL_TILE_PENALTY = 1.02
"""Partial tiles take as long to compile as whole ones."""

_LOADS_PER_CYCLE = 2
# In cycles.
_PER_LOAD = 1 / 8
"""Even a load that runs beside the multiply-adds delays them a little."""
_PER_TRIP = 0.5
_PER_TILE = 10
_PER_DOT_PRODUCT = 8
_PER_VECTOR_PACKED = 6


@dataclass(frozen=True)
class RegisterTile:
    column: Loop
    """The vector loop."""
    width: int
    row: Loop | None
    height: int
    cycles: float
    """An estimate for the whole contraction."""

    @property
    def columns(self) -> int:
        """Those of its width that the result has."""
        return min(self.width, self.column.extent)


def best_tile(
    reduction: Reduction, machine: Machine, height: int | None, width: int | None
) -> RegisterTile | None:
    """The fastest tile with the given sizes, or any. `None` if dot products would be faster."""
    model = _Model(reduction, machine)
    best = min(model.tiles(height, width), key=lambda tile: tile.cycles, default=None)
    is_free = height is None and width is None
    return None if best is None or (is_free and model.dot_products() < best.cycles) else best


class _Model:
    """Counts the cycles of multiply-adds and loads, whichever take longer."""

    def __init__(self, reduction: Reduction, machine: Machine) -> None:
        self.machine, self.lanes = machine, lanes_for(reduction.update, machine)
        loads = (x for x in reduction.update if isinstance(x, Load))
        self.reduction = reduction
        self.operands = [x.place for x in loads if not reduction.is_total(x)]
        self.parallel, self.reduced = reduction.band.parallel, reduction.band.reduced
        self.depth, self.elements = iterations(self.reduced), iterations(self.parallel)
        finish = [x.place for x in accesses(reduction.epilogue) if not reduction.is_total(x)]
        self.finish = [*finish, reduction.place] if reduction.is_kept else finish

    def dot_products(self) -> float:
        """With vectors along a summed loop."""
        costs = (
            sum(access_cost(place.stride(x.var), self.lanes) for place in self.operands)
            * ceil_div(x.extent, self.lanes)
            / x.extent
            for x in self.reduced
        )
        per_term = min(costs, default=math.inf) / _LOADS_PER_CYCLE
        return self.elements * (self.depth * per_term + _PER_DOT_PRODUCT)

    def tiles(self, height: int | None, width: int | None) -> Iterator[RegisterTile]:
        for column in reversed(self.parallel):
            spread = [place for place in self.operands if column.var in place.variables]
            rows = [
                x
                for x in reversed(self.parallel)
                if x != column and any(x.var not in place.variables for place in spread)
            ]
            for row in rows or [None]:
                yield from self._tiles_over(column, row, spread, height, width)

    def _rows_without_conflict(self, row: Loop) -> int:
        """Rows that are a multiple of a cache way apart all compete for one set of lines."""
        way = self.machine.l1_bytes // self.machine.l1_ways
        strides = ((x.stride(row.var) or 0) * bits_of(x.element) // 8 for x in self.operands)
        sets = min((way // math.gcd(stride, way) for stride in strides if stride), default=way)
        return min(_MOST_ROWS, sets * max(1, self.machine.l1_ways - _SPARE_WAYS))

    def _tiles_over(
        self,
        column: Loop,
        row: Loop | None,
        spread: list[Place],
        height: int | None,
        width: int | None,
    ) -> Iterator[RegisterTile]:
        """`spread` are the operands that are loaded as vectors."""
        lanes, rows = self.lanes, row.extent if row else 1
        vectors = ceil_div(column.extent, lanes)
        others = self.elements // (rows * column.extent)
        finish = sum(access_cost(place.stride(column.var), lanes) for place in self.finish)
        fixed = finish * others * rows * vectors + self._packing_cycles(column, spread)
        tile_cycles = cache(partial(self._tile_cycles, column, row, spread))

        registers = self.machine.registers or _FEWEST_REGISTERS
        registers //= 2 if self._is_shared(spread) else 1
        most_rows = min(rows, _MOST_ROWS if row is None else self._rows_without_conflict(row))
        widths = [ceil_div(width, lanes)] if width else range(1, min(vectors, _MOST_VECTORS) + 1)
        for v in widths:
            # Beside the totals, there is one row of one operand and one element of the other.
            tallest = min(most_rows, (registers - v - 1) // v)
            for r in [min(height, rows)] if height else range(1, max(tallest, 1) + 1):
                pieces = itertools.product(_cut(rows, r), _cut(vectors, v))
                cycles = sum(m * n * tile_cycles(a, b) for (a, m), (b, n) in pieces)
                ragged = bool(rows % r) + bool(column.extent % min(v * lanes, column.extent))
                cycles = (cycles * others + fixed) * _PARTIAL_TILE_PENALTY**ragged
                yield RegisterTile(column, width or v * lanes, row, r, cycles)

    def _is_shared(self, spread: list[Place]) -> bool:
        """Whether both operands have the columns. They are then read in place, not packed."""
        return len(spread) == len(self.operands)

    def _packing_cycles(self, column: Loop, spread: list[Place]) -> float:
        """A constant is packed only once, and a contiguous operand cheaply."""
        place = spread[0]
        is_cheap = place.stride(column.var) == 1 or self.reduction.is_constant(place)
        if is_cheap or self._is_shared(spread):
            return 0
        packed = math.prod(x.extent for x in self.parallel if x.var in place.variables)
        return packed * self.depth * _PER_VECTOR_PACKED / self.lanes

    def _tile_cycles(
        self, column: Loop, row: Loop | None, spread: list[Place], rows: int, vectors: int
    ) -> float:
        is_shared = self._is_shared(spread)
        loads = 0.0 if is_shared else rows
        for place in spread:
            cost = access_cost(place.stride(column.var), self.lanes) if is_shared else 1
            loads += cost * vectors * (rows if row and row.var in place.variables else 1)
        multiplying = max(rows * vectors / self.machine.fma_throughput, self.machine.fma_latency)
        trip = max(multiplying, loads / _LOADS_PER_CYCLE) + loads * _PER_LOAD + _PER_TRIP
        return self.depth * trip + _PER_TILE


def _cut(extent: int, size: int) -> list[tuple[int, int]]:
    """Each size of tile, and how many there are."""
    return [(size, extent // size), (extent % size, int(extent % size > 0))]
