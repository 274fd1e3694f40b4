"""Loop nests as immutable trees, which are cheap to transform."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import methodcaller
from typing import TypeAlias

from xdsl.ir import Attribute, Operation, SSAValue

from ....analysis.nests import Place
from ....dialects import loop
from ....dialects.core.affine import Expr, Var, ceil_div
from ....dialects.core.tensors import Shape, shape_of


@dataclass(frozen=True)
class Temporary:
    """Allocates a buffer. Until the tree is written, `result` belongs to an op in no block."""

    result: SSAValue

    @staticmethod
    def of(shape: Shape, element: Attribute) -> Temporary:
        return Temporary(loop.AllocOp.of(shape, element).result)

    def at(self, *subscripts: Expr) -> Place:
        return Place(self.result, shape_of(self.result), subscripts)


# A scalar is named by the SSA value that it was lifted from, or by any new object.


@dataclass(frozen=True)
class Load:
    result: Hashable
    place: Place


@dataclass(frozen=True)
class Store:
    value: Hashable
    place: Place
    mask: Hashable = None


@dataclass(frozen=True)
class Index:
    result: Hashable
    expr: Expr


@dataclass(frozen=True)
class Compute:
    """A copy of `op`, on other operands."""

    result: Hashable
    op: Operation
    operands: tuple[Hashable, ...] = ()


@dataclass(frozen=True)
class Loop:
    var: Var
    kind: str = loop.PARALLEL
    lanes: int = 1
    unroll: int = 1

    @property
    def extent(self) -> int:
        return self.var.extent

    @property
    def is_parallel(self) -> bool:
        return self.kind == loop.PARALLEL

    @property
    def vectors(self) -> int:
        """How many it takes to hold its iterations."""
        return ceil_div(self.extent, self.lanes)

    def vectorized(self, lanes: int, unroll: int = 1) -> Loop:
        return replace(self, lanes=lanes, unroll=unroll)

    def unrolled(self, factor: int | None = None) -> Loop:
        return replace(self, unroll=factor or self.vectors)

    def plain(self) -> Loop:
        """Neither vectorised nor unrolled."""
        return Loop(self.var, self.kind)

    @property
    def axis(self) -> loop.Axis:
        unroll = min(self.unroll, self.vectors)
        return loop.Axis(self.extent, self.kind, self.lanes, max(unroll, 1))


@dataclass(frozen=True)
class Band:
    """Loops, outermost first, around a body: a `loop.nest`."""

    loops: Sequence[Loop]
    body: Sequence[Step]

    @property
    def is_perfect(self) -> bool:
        return not any(isinstance(step, Band | Temporary) for step in self.body)

    @property
    def parallel(self) -> list[Loop]:
        return [x for x in self.loops if x.is_parallel]

    @property
    def reduced(self) -> list[Loop]:
        return [x for x in self.loops if not x.is_parallel]


Step: TypeAlias = Load | Store | Index | Compute | Temporary | Band


def iterations(loops: Iterable[Loop]) -> int:
    return math.prod(x.extent for x in loops)


def walk(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        if isinstance(step, Band):
            yield from walk(step.body)


def accesses(steps: Sequence[Step]) -> list[Load | Store]:
    return [step for step in walk(steps) if isinstance(step, Load | Store)]


def map_places(
    steps: Sequence[Step],
    place: Callable[[Place], Place],
    index: Callable[[Expr], Expr] = lambda expr: expr,
) -> list[Step]:
    def rebuilt(step: Step) -> Step:
        match step:
            case Load() | Store():
                return replace(step, place=place(step.place))
            case Index():
                return Index(step.result, index(step.expr))
            case Band():
                return Band(step.loops, map_places(step.body, place, index))
        return step

    return list(map(rebuilt, steps))


def substitute(steps: Sequence[Step], replacements: Mapping[Var, Expr]) -> list[Step]:
    moved = methodcaller("substitute", replacements)
    return map_places(steps, moved, moved)
