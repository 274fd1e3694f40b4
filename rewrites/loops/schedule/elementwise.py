"""Merges elementwise nests that depend on each other into one nest with several results.

A fusion has one result, so a value with several users is stored and loaded again. Here it stays in
a register, and the copy that ends a loop's body joins the nest that computes what is copied.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from xdsl.ir import Block, Operation, SSAValue

from ....analysis.dependences import is_injective
from ....analysis.invariants import written_by
from ....analysis.nests import Nest
from ....dialects import loop
from ....dialects.core.affine import Expr, linearize
from ....dialects.core.elements import index
from ....dialects.core.ops import captured_by
from ....runtime.loops.native.support import why_not_compiled
from .candidates import is_private, is_schedulable, is_scheduled
from .schedule import Schedule
from .transforms import simplified
from .tree import Band, Compute, Load, Step, Store, accesses, substitute

_FURTHEST = 8
"""The nests that one may move past. Its operands stay alive for that much longer."""
_MOST_STEPS = 256
_MOST_STREAMS = 10
"""Buffers that start alike in a page compete for one set of L1."""
_LONG_ROW = 64
"""A flat nest may be cut into rows of this length, and still fill its vectors."""


@dataclass(eq=False)
class _Group:
    """Nests that will run together, where the last of them stands."""

    schedule: Schedule
    ops: list[Operation]
    used: set[SSAValue]
    written: set[SSAValue]
    iterations: int
    """0 if it cannot merge."""
    passed_on: set[SSAValue] = field(default_factory=set)
    """From one of the nests to another."""
    age: int = 0

    @cached_property
    def band(self) -> Band:
        (op,) = self.ops
        assert isinstance(op, loop.NestOp)
        return simplified(self.schedule, self.schedule.lift(op), may_reorder=False)

    def commutes_with(self, other: "_Group") -> bool:
        return not (self.written & other.used or self.used & other.written)


def merge_elementwise(block: Block) -> None:
    schedule, done, movable = Schedule(), list[_Group](), list[_Group]()
    for op in block.ops:
        if isinstance(op, loop.AllocOp | loop.ViewOp | loop.ConstantOp):
            continue
        if not isinstance(op, loop.NestOp):
            done, movable = done + movable, []
            continue
        group = _group_of(schedule, op)
        for earlier in movable[::-1]:
            if merged := _merged(earlier, group):
                movable.remove(earlier)
                group = merged
        for earlier in movable[:]:
            earlier.age += 1
            if earlier.age > _FURTHEST or not earlier.commutes_with(group):
                movable.remove(earlier)
                done.append(earlier)
        movable += [group] if group.iterations else []
    for group in done + movable:
        if len(group.ops) > 1:
            local = [x for x in group.written if is_private(x, group.ops)]
            band = Band(group.band.loops, _without_dead_stores(group.band.body, local))
            schedule.replace(group.ops, schedule.peel([band]), spare=local)


def _group_of(schedule: Schedule, op: loop.NestOp) -> _Group:
    used = set(map(loop.storage_of, captured_by(op)))
    group = _Group(schedule, [op], used, set(written_by(op)), 0)
    if all(axis.kind == loop.PARALLEL for axis in op.axes) and is_schedulable(nest := Nest(op)):
        is_plain = not any(x.is_masked for x in nest.stores) and not is_scheduled(nest)
        if is_plain and nest.iterations > 1 and not why_not_compiled(op):
            group.iterations = nest.iterations
    return group


def _merged(first: _Group, second: _Group) -> _Group | None:
    if first.iterations != second.iterations or first.commutes_with(second):
        return None
    if (band := _in_one_band(first.band, second.band)) is None:
        return None
    written, addresses = first.written | second.written, defaultdict[SSAValue, set[Expr]](set)
    axes = [x.var for x in band.loops]
    for place in (x.place for x in accesses(band.body) if x.place.storage in written):
        addresses[place.storage].add(place.address)
        is_own = place.is_static and is_injective(place.address, axes)
        if not is_own or len(addresses[place.storage]) > 1 or place.element == index:
            return None
    body = _forwarded(band.body)
    moving = {x.place.storage for x in accesses(body) if x.place.stride(axes[-1])}
    passed_on = first.passed_on | second.passed_on | first.written & second.used
    if len(body) > _MOST_STEPS or len(moving - passed_on) > _MOST_STREAMS:
        return None
    used, ops = first.used | second.used, first.ops + second.ops
    group = _Group(first.schedule, ops, used, written, first.iterations, passed_on)
    group.band = Band(band.loops, body)
    return group


def _in_one_band(first: Band, second: Band) -> Band | None:
    loops = max(first.loops, second.loops, key=len)
    extents, steps = [x.extent for x in loops], list[Step]()
    for band in first, second:
        if [x.extent for x in band.loops] == extents:
            moved = {old.var: new.var.expr for old, new in zip(band.loops, loops, strict=True)}
        elif len(band.loops) == 1 and extents[-1] >= _LONG_ROW:
            moved = {band.loops[0].var: linearize([x.var.expr for x in loops], extents)}
        else:
            return None
        steps += band.body if band.loops is loops else substitute(band.body, moved)
    return Band(loops, steps)


def _forwarded(steps: Sequence[Step]) -> list[Step]:
    """Without the steps whose values are already known. Subscripts are never renamed."""
    known: dict[Hashable, Hashable] = {}
    names: dict[Hashable, Hashable] = {}
    kept: list[Step] = []
    for step in steps:
        form = None
        if isinstance(step, Store):
            step = replace(step, value=names.get(step.value, step.value))
            known[step.place.storage, step.place.address] = step.value
        elif isinstance(step, Load) and step.place.element != index:
            form = step.place.storage, step.place.address
        elif isinstance(step, Compute):
            step = replace(step, operands=tuple(names.get(x, x) for x in step.operands))
            op, (type,) = step.op, step.op.result_types
            form = type != index and (
                op.name,
                type,
                step.operands,
                *map(repr, op.properties.items()),
            )
        if form and isinstance(step, Load | Compute):
            names[step.result] = known.setdefault(form, step.result)
            if names[step.result] is not step.result:
                continue
        kept.append(step)
    return kept


def _without_dead_stores(steps: Sequence[Step], local: Sequence[SSAValue]) -> list[Step]:
    """Every load of a stored element has been forwarded, so only a last store may matter."""
    dead, kept = set(local), list[Step]()
    for step in reversed(steps):
        if not (isinstance(step, Store) and step.place.storage in dead):
            kept.append(step)
        if isinstance(step, Store):
            dead.add(step.place.storage)
    return kept[::-1]
