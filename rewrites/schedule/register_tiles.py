"""Chooses the tile of a contraction's result that is kept in registers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from ...analysis.machine import Machine
from ...dialects.core.elements import bits_of
from .epilogues import Reduction
from .tree import Load, Loop, Place, accesses
from .vectors import access_cost, lanes_for

_MOST_ROWS = 14
_MOST_VECTORS = 8
_PARTIAL_TILE_PENALTY = 1.02
"""Partial tiles take as long to compile as whole ones."""


@dataclass(frozen=True)
class RegisterTile:
    column: Loop
    """The vector loop."""
    width: int
    row: Loop | None
    height: int
    cycles: float
    """An estimate for the whole contraction."""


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
        self.reduction, self.operands = (
            reduction,
            [x.place for x in loads if not reduction.is_total(x)],
        )
        self.parallel = [x for x in reduction.band.loops if x.is_parallel]
        self.reduced = [x for x in reduction.band.loops if not x.is_parallel]
        self.depth = math.prod(x.extent for x in self.reduced)
        self.elements = math.prod(x.extent for x in self.parallel)
        finish = [x.place for x in accesses(reduction.epilogue) if not reduction.is_total(x)]
        self.finish = [*finish, reduction.place] if reduction.is_kept else finish

    def dot_products(self) -> float:
        """With vectors along a summed loop."""
        costs = (
            sum(access_cost(place.stride(x.var), self.lanes) for place in self.operands)
            * math.ceil(x.extent / self.lanes)
            / x.extent
            for x in self.reduced
        )
        return self.elements * (self.depth * min(costs, default=math.inf) / 2 + 8)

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
        return min(_MOST_ROWS, sets * max(1, self.machine.l1_ways - 2))

    def _tiles_over(
        self,
        column: Loop,
        row: Loop | None,
        spread: list[Place],
        height: int | None,
        width: int | None,
    ) -> Iterator[RegisterTile]:
        """`spread` are the operands that are loaded as vectors."""
        lanes, rows, columns = self.lanes, row.extent if row else 1, -(-column.extent // self.lanes)
        others = self.elements // (rows * column.extent)
        finish = sum(access_cost(place.stride(column.var), lanes) for place in self.finish)
        fixed = finish * others * rows * columns
        # An operand that both have is read in place. Any other is packed, unless it is constant.
        is_shared = len(spread) == len(self.operands)
        vector_cost = [
            access_cost(place.stride(column.var), lanes) if is_shared else 1 for place in spread
        ]
        if (
            not is_shared
            and spread[0].stride(column.var) != 1
            and not self.reduction.is_constant(spread[0])
        ):
            packed = math.prod(x.extent for x in self.parallel if x.var in spread[0].variables)
            fixed += packed * self.depth * 6 / lanes
        per_row = [row is not None and row.var in place.variables for place in spread]

        @cache
        def step(r: int, v: int) -> float:
            loads = sum(
                cost * v * (r if moves else 1)
                for cost, moves in zip(vector_cost, per_row, strict=True)
            )
            loads += 0 if is_shared else r
            busy = max(r * v / self.machine.fma_throughput, loads / 2, self.machine.fma_latency)
            return self.depth * (busy + loads / 8 + 0.5) + 10

        registers = (self.machine.registers or 16) // (2 if is_shared else 1)
        most_rows = min(rows, _MOST_ROWS if row is None else self._rows_without_conflict(row))
        widths = [-(-width // lanes)] if width else range(1, min(columns, _MOST_VECTORS) + 1)
        for v in widths:
            tallest = min(most_rows, (registers - v - 1) // v)
            for r in [min(height, rows)] if height else range(1, max(tallest, 1) + 1):
                cycles = sum(
                    m * n * step(a, b) for a, m in _cut(rows, r) for b, n in _cut(columns, v)
                )
                partial = bool(rows % r) + bool(column.extent % min(v * lanes, column.extent))
                cycles = (cycles * others + fixed) * _PARTIAL_TILE_PENALTY**partial
                yield RegisterTile(column, width or v * lanes, row, r, cycles)


def _cut(extent: int, size: int) -> list[tuple[int, int]]:
    """Each size of tile, and how many there are."""
    return [(size, extent // size), (extent % size, int(extent % size > 0))]
