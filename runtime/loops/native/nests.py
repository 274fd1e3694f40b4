"""One nest as LLVM loops.

An axis with `vector` or `unroll` has several copies in each trip of its loop. They are carried
down to the body, which is written once for each combination of copies. Since `Code` emits a pure
instruction only once, what the copies have in common is shared, and what an outer loop has
computed is not computed again.
"""

import itertools
import math
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from ....analysis.dependences import innermost_band, stays_put, why_not_jammed
from ....analysis.nests import Nest
from ....dialects import loop
from ....dialects.core.limits import MAX_ELEMENTS
from .accesses import Location, prefetch
from .arithmetic import constant, instruction_for
from .assembly import Value
from .frame import Frame, Position
from .lookahead import places_ahead
from .pairs import multiply_pairs, paired_words
from .support import LONG_WORK, trips_of, work_of
from .totals import Totals

_ENOUGH_TASKS = 32
_WASTE_TOLERATED = 4
"""One iteration in this many may be run twice."""


def write_op(code: Frame, op: Operation, variables: loop.Variables) -> None:
    match op:
        case arith.ConstantOp():
            code.values[op.result] = constant(code, op)
        case loop.LoadOp():
            code.values[op.result] = Location(code, op, variables).load()
        case loop.StoreOp():
            location = Location(code, op, variables)
            location.store(code.operand(op.value), op.mask and code.operand(op.mask))
        case loop.IndexOp():
            (expr,) = op.subscripts(variables)
            code.values[op.result] = code.value_at(code.position(expr, variables))
        case loop.NestOp():
            NestWriter(code, op).write()
        case loop.ConditionOp():
            code.return_if(code.operand(op.condition).compare("eq", 0))
        case loop.CaseOp():
            chosen = code.intrinsic("umin", code.operand(op.selector), len(op.branches) - 1)
            for i, branch in enumerate(op.branches):
                with code.when(chosen.compare("eq", i)):
                    for inner in branch.ops:
                        write_op(code, inner, loop.Variables())
        case loop.LibraryOp():
            code.guard(op)
        case loop.AllocOp():
            code.values[op.result] = code.allocate(op.result)
        case loop.ViewOp():
            code.values[op.result] = code.values[op.source]
        case arith.AddiOp() if words := paired_words(op):
            code.values[op.result] = multiply_pairs(*map(code.operand, words))
        case _:
            instruction = instruction_for(op)
            assert instruction is not None
            code.values[op.results[0]] = instruction(*map(code.operand, op.operands))


class NestWriter:
    def __init__(self, code: Frame, op: loop.NestOp) -> None:
        self.code, self.nest = code, Nest(op)
        self.arguments, self.is_perfect = op.body.block.args, self.nest.is_perfect
        self.locations: dict[Operation, Location] = {}
        for access, place in self.nest.accesses.items():
            location = self.locations[access] = Location(code, access, self.nest.variables)
            location.is_fixed = self.is_perfect and place.storage not in self.nest.written
        self.axes = op.axes
        self.band = innermost_band(self.axes)
        for i, axis in reversed(list(enumerate(self.axes))):
            if axis.step > 1 and not self._may_jam(i):
                self.axes[i] = axis._replace(lanes=1, unroll=1)
        self.body_work = sum(map(work_of, op.body.ops))
        storages = self.nest.access_counts
        self.is_repeatable = self.is_perfect and not self.nest.reduced
        self.is_repeatable &= all(storages[x] == 1 for x in self.nest.written)
        self.is_repeatable &= not any(x in code.on_stack for x in storages)  # They are registers.
        self.ahead = places_ahead(self.nest)
        self.totals = self._totals()
        self.dependences = self._dependences()
        self.copies: list[Sequence[Position]] = []
        """Of each axis that has been entered."""

    def _may_jam(self, position: int) -> bool:
        """Factors are only advice, so those that could change the result are ignored."""
        axis = self.nest.axes[position]
        addresses = (self.nest.accesses[store].address for store in self.nest.stores)
        is_ignored = any(x.is_static and axis not in x.variables() for x in addresses)
        is_race = is_ignored and axis in self.nest.parallel
        return not is_race and why_not_jammed(self.nest, self.axes, position) is None

    def _totals(self) -> dict[SSAValue, Totals]:
        """By storage: what stays in registers across the innermost reduce axes."""
        nest, band = self.nest, self.axes[self.band :]
        if not (band and self.is_perfect):
            return {}
        partials = math.prod(axis.step for axis in band if axis.lanes > 1)
        terms = math.prod(axis.extent for axis in band) // partials
        kept = (store for store in nest.stores if stays_put(nest, store, nest.axes[self.band :]))
        return {
            nest.accesses[x].storage: Totals(self.locations[x], nest.accumulations.get(x), terms)
            for x in kept
        }

    def _dependences(self) -> dict[Operation, tuple[int, ...] | None]:
        """The axes that each op to be written depends on; `None` if it must stay where it is."""
        axes: dict[SSAValue, set[int] | None] = {x: {i} for i, x in enumerate(self.arguments)}
        found: dict[Operation, tuple[int, ...] | None] = {}
        for op in self.nest.op.body.ops:
            parts = [axes.get(x, set()) for x in op.operands]
            is_pinned = op in self.locations and not self.locations[op].is_fixed
            is_free = self.is_perfect and not is_pinned and None not in parts
            own = set[int]().union(*filter(None, parts)) if is_free else None
            axes.update(dict.fromkeys(op.results, own))
            found[op] = None if own is None else tuple(sorted(own))
        for totals in self.totals.values():
            if (a := totals.accumulation) is not None:
                for op in filter(None, (a.load, a.combine, totals.product)):
                    del found[op]
        return found

    def write(self) -> None:
        if self.nest.iterations:
            with self.code.scope():
                self._enter()

    def write_tasks(self, begin: Value, end: Value) -> int:
        """Write the nest so that it runs a range of independent tasks, and count those."""
        if not self.nest.iterations:
            return 1
        extents = self._shared_extents()
        if (tasks := math.prod(extents)) > 1:
            with self._loop(begin, end) as task:
                for i, extent in enumerate(extents):
                    rest = self.code.binary("udiv", task, math.prod(extents[i + 1 :]))
                    position = self.code.binary("urem", rest, extent) if i else rest
                    self.copies.append([Position(position)])
                self._enter()
            return tasks
        # The next axis is shared instead, by its trips. The last task takes what they leave.
        self.copies += [[Position(None)]] * len(extents)
        axis = self.axes[len(extents)] if len(extents) < len(self.axes) else loop.Axis(1)
        if axis.kind == loop.REDUCE or (tasks := axis.extent // axis.step) < 2:
            self._enter()
            return 1
        if self._may_overlap(axis):
            self._overlapped(axis, begin * axis.step, end * axis.step)
            return tasks + 1
        with self._loop(begin * axis.step, end * axis.step, axis.step) as base:
            self._descend(_copies(axis, base, 0, axis.step))
        if rest := axis.extent % axis.step:
            with self.code.when(end.compare("eq", tasks)):
                self._descend(_copies(axis, None, axis.extent - rest, rest))
        return tasks

    def _shared_extents(self) -> list[int]:
        """Of the leading axes, whose iterations become the tasks. The innermost stays a loop."""
        extents: list[int] = []
        for axis in self.axes[: max(1, len(self.axes) - self.is_perfect)]:
            tasks, is_plain = math.prod(extents), axis.kind == loop.PARALLEL and axis.step == 1
            if not is_plain or tasks >= _ENOUGH_TASKS or tasks * axis.extent > MAX_ELEMENTS:
                break
            extents.append(axis.extent)
        return extents

    @contextmanager
    def _loop(self, start: Value | int, stop: Value | int, step: int = 1) -> Iterator[Value]:
        """Over the next axis. What does not depend on it is written first, outside."""
        depth = len(self.copies)
        self._write_ops(depth)
        with self.code.loop(start, stop, step) as counter:
            if trips_of(self.axes[depth:]) * self.body_work > LONG_WORK:
                self.code.heed_stop()
            yield counter

    def _descend(self, copies: Sequence[Position]) -> None:
        self.copies.append(copies)
        self._enter()
        self.copies.pop()

    def _enter(self) -> None:
        """Write the loops of the axes that have not been entered, and the body inside them."""
        depth = len(self.copies)
        if depth == len(self.axes):
            return self._write_ops(depth)
        if depth == self.band:
            for element in self._points():
                for totals in self.totals.values():
                    totals.open(element, self._parts())
        axis, done = self.axes[depth], 0
        if self._may_overlap(axis):
            done = axis.extent
            self._overlapped(axis, 0, axis.extent + -axis.extent % axis.step)
        elif axis.extent >= 2 * axis.step:
            done = axis.extent - axis.extent % axis.step
            with self._loop(0, done, axis.step) as base:
                self._descend(_copies(axis, base, 0, axis.step))
        for start in range(done, axis.extent, axis.step):
            self._descend(_copies(axis, None, start, min(axis.step, axis.extent - start)))
        if depth == self.band:
            for element in self._points():
                for totals in self.totals.values():
                    totals.close(element)

    def _may_overlap(self, axis: loop.Axis) -> bool:
        """Whether the last trip should repeat some iterations, and so need no code of its own."""
        repeated = -axis.extent % axis.step
        if axis.kind == loop.REDUCE or not repeated or axis.extent < axis.step:
            return False
        is_cheap = repeated < axis.lanes or repeated * _WASTE_TOLERATED <= axis.extent
        return is_cheap and self.is_repeatable

    def _overlapped(self, axis: loop.Axis, start: Value | int, stop: Value | int) -> None:
        with self._loop(start, stop, axis.step) as counter:
            base = self.code.intrinsic("smin", counter, axis.extent - axis.step)
            self._descend(_copies(axis, base, 0, axis.step))

    def _parts(self) -> list[tuple[int, int]]:
        """A partial total for each vector that a reduce axis adds at once."""
        for axis in self.axes[self.band :]:
            if axis.lanes > 1:
                counts = min(axis.step, axis.extent), axis.extent % axis.step
                copies = (copy for count in counts for copy in _copies(axis, None, 0, count))
                return list(dict.fromkeys(_part(axis, copy) for copy in copies))
        return []

    def _points(self) -> Iterator[Hashable]:
        """Make each combination of copies the current one, and name its totals."""
        outer, inner = self.copies[: self.band], self.copies[self.band :]
        for reduced in itertools.product(*inner):  # Slowest, so that neighbours are independent.
            for kept in itertools.product(*outer):
                self.code.copies.update(zip(self.arguments, kept + reduced, strict=False))
                yield kept

    def _write_ops(self, depth: int) -> None:
        """Those that can run once this many axes are entered."""
        ops = [
            (op, None if axes is None else [self.arguments[i] for i in axes])
            for op, axes in self.dependences.items()
            if depth == len(self.axes) or (axes is not None and all(i < depth for i in axes))
        ]
        values, copies, written = self.code.values, self.code.copies, dict[Hashable, Value]()
        self.code.tiles.clear()
        for element in self._points() if ops else ():
            for place in self.ahead if depth == len(self.axes) else ():
                prefetch(self.code, place, self.nest.variables)
            for op, axes in ops:
                if axes is None:
                    self._write_op(op, element)
                elif (key := (op, *[copies[axis] for axis in axes])) in written:
                    values[op.results[0]] = written[key]
                else:
                    self._write_op(op, element)
                    written[key] = values[op.results[0]]

    def _write_op(self, op: Operation, element: Hashable) -> None:
        if isinstance(op, loop.LoadOp):
            self.code.values[op.result] = self._load(op, element)
        elif isinstance(op, loop.StoreOp):
            self._store(op, element)
        else:
            write_op(self.code, op, self.nest.variables)

    def _load(self, op: loop.LoadOp, element: Hashable) -> Value:
        location, place = self.locations[op], self.nest.accesses[op]
        if totals := self.totals.get(place.storage):
            return totals.read(element)
        for i, copies in enumerate(self.copies):
            is_tile = 1 < len(copies) <= loop.MAX_LANES and self.axes[i].lanes == 1
            is_row = is_tile and place.is_static and place.address.stride(self.nest.axes[i]) == 1
            if is_row and location.is_fixed:
                return location.load((self.arguments[i], copies))
        return location.load()

    def _store(self, op: loop.StoreOp, element: Hashable) -> None:
        location, operand = self.locations[op], self.code.operand
        totals = self.totals.get(location.place.storage)
        if totals is None:
            location.store(operand(op.value), op.mask and operand(op.mask))
        elif totals.accumulation is None:
            totals.write(element, operand(op.value))
        else:
            band = zip(self.axes[self.band :], self.arguments[self.band :], strict=True)
            parts = (_part(axis, self.code.copies[x]) for axis, x in band if axis.lanes > 1)
            factors = totals.product.operands if totals.product else [totals.accumulation.term]
            totals.add(element, next(parts, None), *map(operand, factors))


def _copies(axis: loop.Axis, base: Value | None, start: int, count: int) -> list[Position]:
    offsets = range(0, count, axis.lanes)
    return [
        Position(base, start + offset, 1, min(axis.lanes, count - offset)) for offset in offsets
    ]


def _part(axis: loop.Axis, copy: Position) -> tuple[int, int]:
    return copy.offset % axis.step, copy.lanes
