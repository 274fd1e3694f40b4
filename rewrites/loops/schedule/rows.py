"""Fuses neighbouring nests that work row by row, as those of a softmax do, over blocks of rows.

What one nest writes is then still in the cache when the next reads it, and a buffer that only they
use shrinks to one block.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xdsl.ir import Block, Operation, SSAValue

from ....analysis.machine import Machine
from ....analysis.nests import Nest, Place
from ....dialects import loop
from ....dialects.core.affine import Expr
from ....dialects.core.tensors import element_of, size_of
from ....runtime.loops.native.support import why_not_compiled
from ....runtime.memory import bytes_of
from .candidates import is_private, is_schedulable, is_scheduled
from .schedule import Schedule
from .transforms import fitted, simplified
from .tree import Band, Loop, Step, Temporary, accesses, map_places, substitute

_FEWEST_ROWS = 8
_ROWS_IN_CACHE = 4
_MOST_NESTS = 32


class _Member(NamedTuple):
    op: loop.NestOp
    band: Band
    """Its first loop runs over rows."""
    written: set[SSAValue]
    is_by_row: dict[SSAValue, bool]
    """For each buffer, whether each iteration of that loop keeps to its own share of it."""


def fuse_rows(block: Block, machine: Machine) -> None:
    schedule = Schedule()
    for group in list(_groups(schedule, block)):
        storages = {x: None for member in group for x in member.is_by_row}
        rows = _common_rows(group)
        row_bytes = sum(map(bytes_of, storages)) // rows + 1
        is_worthwhile = _ROWS_IN_CACHE * row_bytes <= machine.l2_bytes < rows * row_bytes
        if len(group) > 1 and is_worthwhile:
            _fuse(schedule, group, rows, fitted(rows, max(1, machine.l1_bytes // row_bytes)))


def _groups(schedule: Schedule, block: Block) -> Iterator[list[_Member]]:
    group: list[_Member] = []
    for op in block.ops:
        if isinstance(op, loop.AllocOp | loop.ViewOp | loop.ConstantOp):
            continue
        member = _member(schedule, op)
        if group and not (member and _fit_together([*group, member])):
            yield group
            group = []
        if member and (group or _fit_together([member])):
            group.append(member)
    if group:
        yield group


def _member(schedule: Schedule, op: Operation) -> _Member | None:
    if not isinstance(op, loop.NestOp) or not is_schedulable(nest := Nest(op)):
        return None
    if is_scheduled(nest) or why_not_compiled(op) or nest.axes[0] in nest.reduced:
        return None
    band = simplified(schedule, schedule.lift(op), may_reorder=False)
    if not band.loops or not band.loops[0].is_parallel:
        return None
    row, is_by_row = band.loops[0], defaultdict[SSAValue, bool](lambda: True)
    for place in (access.place for access in accesses(band.body)):
        share, rest = place.stride(row.var) or 0, place.address.substitute({row.var: Expr()})
        if share == 1 and rest.terms:  # A transposed read needs tiles that span many rows.
            return None
        is_own = share * row.extent == math.prod(place.shape) and 0 <= rest.low <= rest.high < share
        is_by_row[place.storage] &= is_own and place.is_static
    return _Member(op, band, nest.written, dict(is_by_row))


def _common_rows(group: Sequence[_Member]) -> int:
    return math.gcd(*(member.band.loops[0].extent for member in group))


def _fit_together(group: Sequence[_Member]) -> bool:
    written = [storage for member in group for storage in member.written]
    return (
        len(group) <= _MOST_NESTS
        and _common_rows(group) >= _FEWEST_ROWS
        and all(member.is_by_row.get(x, True) for member in group for x in written)
    )


def _fuse(schedule: Schedule, group: Sequence[_Member], rows: int, height: int) -> None:
    ops, row = [member.op for member in group], Loop(schedule.new_variable(rows))
    bands: list[Step] = []
    for member in group:
        first, *rest = member.band.loops
        part = Loop(schedule.new_variable(first.extent // rows))
        position = row.var.expr * part.extent + part.var.expr
        bands.append(Band([part, *rest], substitute(member.band.body, {first.var: position})))
    whole, blocks, inside = schedule.split(Band([row], bands), row, height)
    written = [x for member in group for x in member.is_by_row if x in member.written]
    local = {
        x: Temporary.of((size_of(x) // rows * inside.extent,), element_of(x))
        for x in written
        if is_private(x, ops)
    }

    def shrunk(place: Place) -> Place:
        if (buffer := local.get(place.storage)) is None:
            return place
        return buffer.at(place.address.substitute({blocks.var: Expr()}))

    bands = [
        Band([inside, *x.loops], map_places(x.body, shrunk))
        for x in whole.body
        if isinstance(x, Band)
    ]
    schedule.replace(ops, schedule.peel([Band([blocks], [*local.values(), *bands])]), spare=local)
