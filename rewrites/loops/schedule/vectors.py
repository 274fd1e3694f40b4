"""Chooses the vector axis of a perfect nest, and the order and unrolling that suit it."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from xdsl.ir import SSAValue

from ....analysis.dependences import only_accumulates, why_not_reordered
from ....analysis.machine import Machine
from ....analysis.nests import Nest, Place
from ....analysis.sums import LONG_SUM
from ....dialects import loop as loop_dialect
from ....dialects.core.affine import ceil_div
from ....dialects.core.elements import bits_of, index
from ....runtime.loops.native.arithmetic import cost_of
from .schedule import Plan, Schedule
from .transforms import simplified
from .tree import Band, Compute, Index, Load, Loop, Step, Store, accesses, iterations

SWEEP, SWEPT_ROWS = 2048, 8
"""A tall buffer is read a few long rows at a time."""

_WIDE_ROW = 512
_COST_BY_STRIDE = {0: 0.25, 1: 1, -1: 2, 2: 4}
"""Of the accesses that are whole vectors and shuffles. Any other moves a lane at a time."""
_STRIDED_LANE_COST, _GATHERED_LANE_COST = 1.5, 3
_TRANSPOSE_COST = 5
_HORIZONTAL_COST = 16
"""Of combining the lanes of a vector."""
_LONGEST_UNROLLED = 120
"""In instructions."""
_LONG_CHAIN, _LONGEST_WIDENED = 20, 200
_WORTH_WIDENING = 1 << 16
"""In iterations."""
_SHORTEST_TRANSPOSED = 3
_TRANSPOSED_BLOCK = 64


def lanes_for(steps: Sequence[Step], machine: Machine) -> int:
    """As many as the widest type has in one register.

    A passing 64-bit value, such as an index, takes two registers instead of halving the rest.
    """
    held = (access.place.element for access in accesses(steps))
    passing = (step.op.results[0].type for step in steps if isinstance(step, Compute))
    widths = [bits_of(type) for type in held if type != index]
    bits = max(widths + [min(bits_of(x), 32) for x in passing if x != index], default=64)
    return min(machine.lanes(max(bits // 8, 2)), loop_dialect.MAX_LANES)


def arithmetic_cost(steps: Sequence[Step]) -> int:
    return sum(cost_of(step.op) for step in steps if isinstance(step, Compute))


def access_cost(stride: int | None, lanes: int) -> float:
    """Of loading or storing one vector. Without a stride, each lane has an address to compute."""
    if stride is None:
        return _GATHERED_LANE_COST * lanes
    return _COST_BY_STRIDE.get(stride, _STRIDED_LANE_COST * lanes)


@dataclass(frozen=True)
class _Choice:
    cost: float
    """Of one iteration."""
    loop: Loop | None = None
    across: Loop | None = None
    """The loop along which tiles are read, to be transposed."""


def vectorize_nest(nest: Nest, machine: Machine) -> Plan:
    schedule = Schedule()
    band = schedule.lift(nest.op)
    if why_not_reordered(nest, [*nest.parallel, *nest.reduced]) is None:
        band = Band(band.parallel + band.reduced, band.body)
        is_sum = only_accumulates(nest, nest.reduced)
        band = _vectorize(schedule, band, machine, may_split_sums=is_sum)
    elif band.loops[-1].is_parallel:
        last = band.loops[-1].vectorized(lanes_for(band.body, machine))
        band = Band([*band.loops[:-1], last], band.body)
    return Plan(schedule, [nest.op], schedule.peel([band]))


def _vectorize(
    schedule: Schedule, band: Band, machine: Machine, *, may_split_sums: bool = False
) -> Band:
    """The band's parallel loops must be outside its reduce loops."""
    may_reorder = may_split_sums or not band.reduced
    band = simplified(schedule, band, may_reorder=may_reorder)
    lanes, places = lanes_for(band.body, machine), [x.place for x in accesses(band.body)]
    size = arithmetic_cost(band.body) + len(places)
    parallel, reduced = _by_stride(band.parallel, band), band.reduced
    candidates = parallel + (reduced if may_split_sums else [])
    choices = (_choice(schedule, band, x, lanes) for x in reversed(candidates))
    best = min([*choices, _Choice(size)], key=lambda choice: choice.cost)
    if best.loop is None:
        return Band(parallel + reduced, band.body)
    lanes = min(lanes, 1 << (best.loop.extent - 1).bit_length())
    parallel = [x for x in parallel if x not in (best.loop, best.across)]
    if may_split_sums:
        reduced = _by_stride([x for x in reduced if x != best.loop], band)
    most = 4 if band.reduced else 2  # Totals need more to overlap.
    copies = max(n for n in (1, 2, most) if n == 1 or n * size <= _LONGEST_UNROLLED)
    is_long = iterations(band.loops) >= _WORTH_WIDENING and best.loop.extent >= 16 * lanes
    if is_long and not band.reduced and not best.across and _LONG_CHAIN <= size <= _LONGEST_WIDENED:
        # Unlike copies of the body, the halves of a vector take turns, and hide each other's waits.
        lanes, copies = min(2 * lanes, loop_dialect.MAX_LANES), 1
    if not best.loop.is_parallel:
        return Band([*parallel, *reduced, best.loop.vectorized(lanes, copies)], band.body)
    along = best.loop.vectorized(lanes, copies)
    if best.across is None and len(reduced) == 1 and is_tall(places, along, reduced[0]):
        band, blocks, along = schedule.split(Band([along, *reduced], band.body), along, SWEEP)
        height = max(SWEPT_ROWS, ceil_div(reduced[0].extent, LONG_SUM))
        band, sweeps, rows = schedule.split(band, reduced[0], height)
        return Band([*parallel, blocks, sweeps, along, rows], band.body)
    if best.across is None:
        return Band([*parallel, along, *reduced], band.body)
    band, blocks, across, along = _transposed_blocks(schedule, band, best.across, best.loop)
    across = across.unrolled(lanes if size <= _LONGEST_UNROLLED else 2)
    return Band([*parallel, *blocks, across, along.vectorized(lanes), *reduced], band.body)


def is_tall(places: Iterable[Place], columns: Loop, rows: Loop) -> bool:
    """Whether going down all the rows of a few columns would defeat the prefetcher."""
    is_far = any(abs(place.stride(rows.var) or 0) >= _WIDE_ROW for place in places)
    return is_far and columns.extent >= _WIDE_ROW and rows.extent > 4 * SWEPT_ROWS


def _transposed_blocks(
    schedule: Schedule, band: Band, across: Loop, along: Loop
) -> tuple[Band, list[Loop], Loop, Loop]:
    """Square tiles go through registers, and blocks of tiles keep to few pages."""
    blocks, inside = list[Loop](), [across, along]
    for i, loop in enumerate(inside):
        if loop.extent > 2 * _TRANSPOSED_BLOCK:
            band, block, inside[i] = schedule.split(band, loop, _TRANSPOSED_BLOCK)
            blocks.append(block)
    return band, blocks, inside[0], inside[1]


def _by_stride(loops: list[Loop], band: Band) -> list[Loop]:
    """Those that move furthest through the buffers first."""
    places = [access.place for access in accesses(band.body)]
    largest = max((math.prod(place.shape) for place in places), default=0)
    stored = [x.place for x in accesses(band.body) if isinstance(x, Store)]
    guide = next((p for p in stored + places if math.prod(p.shape) == largest), None)
    strides = {x: guide and guide.stride(x.var) for x in loops}
    return sorted(loops, key=lambda x: -abs(strides[x] or 0)) if all(strides.values()) else loops


def _choice(schedule: Schedule, band: Band, loop: Loop, lanes: int) -> _Choice:
    lanes = min(lanes, loop.extent)
    varying = _varying(schedule, band.body, loop)
    long_enough = [x for x in band.parallel if x.extent >= _SHORTEST_TRANSPOSED]
    cost, across = float(arithmetic_cost(band.body)), None
    for access in accesses(band.body):
        place = access.place
        is_gathered = any(
            v.kind != "d" and schedule.variables.value(v) in varying for v in place.variables
        )
        stride = None if is_gathered else place.stride(loop.var)
        rows = [x for x in long_enough if place.stride(x.var) == 1]
        is_tile = isinstance(access, Load) and loop.is_parallel and place.is_static
        if is_tile and stride and abs(stride) > 2 and rows and across in (None, rows[0]):
            cost, across = cost + _TRANSPOSE_COST, rows[0]
        elif isinstance(access, Store) and stride not in (None, 0, 1):  # Only loads shuffle.
            cost += _STRIDED_LANE_COST * lanes
        else:
            cost += access_cost(stride, lanes)
    cost *= ceil_div(loop.extent, lanes) / loop.extent
    if not loop.is_parallel:
        cost += _HORIZONTAL_COST / iterations(band.reduced)
    return _Choice(cost, loop, across)


def _varying(schedule: Schedule, steps: Sequence[Step], loop: Loop) -> set[Hashable]:
    """The values that differ between the iterations of a loop."""
    varying: set[Hashable] = set()
    for step in steps:
        if isinstance(step, Load | Index):
            used = step.place.variables if isinstance(step, Load) else step.expr.variables()
            computed: list[SSAValue] = [schedule.variables.value(v) for v in used if v.kind != "d"]
            if loop.var in used or varying.intersection(computed):
                varying.add(step.result)
        elif isinstance(step, Compute) and varying.intersection(step.operands):
            varying.add(step.result)
    return varying


def vectorize_rest(schedule: Schedule, steps: Sequence[Step], machine: Machine) -> list[Step]:
    """Vectorise the parallel innermost bands of peeled steps that have no vector loop yet."""
    done: list[Step] = []
    for step in steps:
        if isinstance(step, Band) and not step.is_perfect:
            done.append(Band(step.loops, vectorize_rest(schedule, step.body, machine)))
        elif isinstance(step, Band) and all(x.is_parallel and x.axis.step == 1 for x in step.loops):
            done += schedule.peel([_vectorize(schedule, step, machine)])
        else:
            done.append(step)
    return done
