"""A reduction together with the nest that starts it and the elementwise nest that follows it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ....analysis.dependences import is_injective, stays_put
from ....analysis.invariants import fixed_during, written_by
from ....analysis.nests import Nest, Place, filled_before
from ....dialects import loop
from ....dialects.core.affine import Expr
from ....dialects.core.ops import captured_by
from ....dialects.core.tensors import size_of
from .candidates import is_private, is_schedulable
from .schedule import Plan, Schedule
from .transforms import temporary_over
from .tree import Band, Compute, Load, Loop, Step, Store, accesses, substitute

_FURTHEST = 16
"""The ops that are searched for an epilogue, which keeps the search linear."""


def find_epilogue(nest: Nest) -> Nest | str:
    """The nest that reads each total once, if the reduction can be moved into it; or why not."""
    if len(nest.stores) != 1 or not nest.reduced or not nest.is_perfect:
        return "it is not a perfect nest that reduces into one buffer"
    (store,) = nest.stores
    total = nest.accesses[store].storage
    if not (nest.covers(store) and stays_put(nest, store, nest.reduced)):
        return "it does not finish each element of its result in one iteration"
    inputs, op = {access.storage for access in nest.accesses.values()}, nest.op
    for _ in range(_FURTHEST):
        if (op := op.next_op) is None or isinstance(op, loop.ConditionOp):
            break
        if inputs.intersection(written_by(op)):
            return "a buffer that it uses is overwritten before its result is read"
        if not isinstance(op, loop.ViewOp) and total in map(loop.storage_of, captured_by(op)):
            return _as_epilogue(op, total)
    return "nothing nearby reads its result"


def _as_epilogue(op: Operation, total: SSAValue) -> Nest | str:
    if not isinstance(op, loop.NestOp) or not is_schedulable(nest := Nest(op)) or nest.reduced:
        return "what reads its result is not an elementwise nest"
    reads = [access for access in nest.accesses.values() if access.storage is total]
    address = reads[0].address
    is_whole = nest.iterations == size_of(total) and is_injective(address, nest.axes)
    is_plain = all(k > 0 and (x in nest.axes) for x, k in address.terms)
    if not (is_whole and is_plain and all(x.is_static and x.address == address for x in reads)):
        return "the next nest does not read each element of its result once"
    return nest


@dataclass(frozen=True)
class Reduction:
    """Transformations of `band` reach the epilogue too, as a band that ends its body."""

    schedule: Schedule
    band: Band
    total: SSAValue
    """The storage that is accumulated into."""
    start: Compute | None
    """The constant that the totals start from, if not from memory."""
    nests: list[Operation]
    is_kept: bool = True
    """Whether anything but the epilogue reads the totals."""

    @staticmethod
    def of(nest: Nest) -> "Reduction":
        schedule, (store,), fill = Schedule(), nest.stores, filled_before(nest)
        band = schedule.lift(nest.op)
        band = Band(list(map(Loop.plain, band.loops)), [*band.body, Band([], [])])
        start = fill and Compute(fill[1].result, fill[1])
        nests = [fill[0], nest.op] if fill else [nest.op]
        return Reduction(schedule, band, nest.accesses[store].storage, start, [*nests])

    @property
    def update(self) -> Sequence[Step]:
        return self.band.body[:-1]

    @property
    def epilogue(self) -> Sequence[Step]:
        assert isinstance(last := self.band.body[-1], Band)
        return last.body

    @property
    def place(self) -> Place:
        """Of the total."""
        return next(step.place for step in self.update if isinstance(step, Store))

    def is_total(self, step: Step) -> bool:
        return isinstance(step, Load | Store) and step.place.storage is self.total

    def is_constant(self, place: Place) -> bool:
        """Whether a copy of the buffer, made just before the nest, need only be made once."""
        owner = place.storage.owner
        return isinstance(owner, loop.ConstantOp) and isinstance(self.nests[0].parent_op(), FuncOp)

    def is_fixed_in_loop(self, place: Place) -> bool:
        """Whether such a copy can be hoisted out of a `loop.while`."""
        parent = self.nests[0].parent_op()
        return isinstance(parent, loop.WhileOp) and fixed_during(parent)(place.storage)

    def split(self, whole: Loop, size: int) -> "tuple[Reduction, Loop, Loop]":
        band, outer, inner = self.schedule.split(self.band, whole, size)
        return replace(self, band=band), outer, inner

    def fused(self, epilogue: Nest) -> "Reduction | None":
        """`None` if the two nests cut the result into axes that do not fit each other."""
        follower = self.schedule.lift(epilogue.op)
        read = next(x.place.address for x in accesses(follower.body) if self.is_total(x))
        fused = self
        for stride in sorted(k for _, k in read.terms):
            for x in fused.band.loops:
                own = fused.place.address.coefficient(x.var)
                if 0 < own < stride < own * x.extent:
                    if stride % own or own * x.extent % stride:
                        return None
                    fused = fused.split(x, stride // own)[0]
        once = {x.var: Expr() for x in fused.band.loops if x.extent == 1}
        address = fused.place.address.substitute(once)
        strides = {x: read.coefficient(x.var) or 1 for x in follower.loops}
        positions = {x.var: address // stride % x.extent for x, stride in strides.items()}
        steps = substitute(follower.body, positions)
        band = Band(fused.band.loops, [*fused.update, Band([], steps)])
        nests = [*self.nests, epilogue.op]
        return replace(fused, band=band, nests=nests, is_kept=not is_private(self.total, nests))

    def begin(self, place: Place) -> list[Step]:
        """Steps that give `place` the value that the total starts from."""
        first = self.start or Load(object(), self.place)
        return [first, Store(first.result, place)]

    def finish(self, place: Place) -> list[Step]:
        """Steps that take the total from `place`, through the epilogue."""
        steps = [
            Load(x.result, place) if self.is_total(x) and isinstance(x, Load) else x
            for x in self.epilogue
        ]
        is_stored = place != self.place and (self.is_kept or self.start is None)
        value = object()
        return [Load(value, place), Store(value, self.place), *steps] if is_stored else steps

    def redirected(self, update: Sequence[Step], place: Place) -> list[Step]:
        return [
            replace(x, place=place) if isinstance(x, Load | Store) and self.is_total(x) else x
            for x in update
        ]

    def per_element(self) -> Band:
        """Each total goes through the epilogue as soon as it is complete."""
        buffer, place = temporary_over([], self.place.element)
        inner = Band(self.band.reduced, self.redirected(self.update, place))
        body = [buffer, *self.begin(place), inner, *self.finish(place)]
        return Band(self.band.parallel, body)

    def plan(self, peeled: Sequence[Step]) -> Plan:
        return Plan(self.schedule, self.nests, peeled, [self.total])


def surroundings(nest: Nest) -> tuple[list[Operation], Hashable]:
    """The nests that a `Reduction` of this one may take in, and what it would ask about others."""
    fill, epilogue, parent = filled_before(nest), find_epilogue(nest), nest.op.parent_op()
    nests: list[Operation] = [fill[0], nest.op] if fill else [nest.op]
    nests += [] if isinstance(epilogue, str) else [epilogue.op]
    storages = [access.storage for access in nest.accesses.values()]
    constant = [isinstance(x.owner, loop.ConstantOp) for x in storages]
    fixed = map(fixed_during(parent), storages) if isinstance(parent, loop.WhileOp) else ()
    private = (is_private(x, nests) for x in nest.written)
    return nests, (type(parent), bool(fill), *constant, *fixed, *private)
