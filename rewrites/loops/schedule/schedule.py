"""Lifts nests to trees, splits their loops, and keeps track of the partial tiles that leaves."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue, Use

from ....analysis.nests import Place
from ....dialects import loop
from ....dialects.core.affine import Expr, Var, ceil_div
from ....dialects.core.ops import erase
from .tree import Band, Compute, Index, Load, Loop, Step, Store, iterations, substitute
from .writer import Twins, write_before

_FIRST_NEW_VARIABLE = 1 << 20
"""A position beyond those of the lifted variables."""
_MANY = 32
"""Iterations, for threads to share evenly."""


class Schedule:
    """The work on one nest, and on those that are fused into it."""

    def __init__(self) -> None:
        self.variables = loop.Variables()
        self._positions = itertools.count(_FIRST_NEW_VARIABLE)
        self._limits: list[tuple[Expr, int]] = []
        """An iteration runs only if each expression is below its limit. So tiles stay boxes."""

    def lift(self, op: loop.NestOp) -> Band:
        """Of a perfect nest."""
        loops, body = list[Loop](), list[Step]()
        for argument, axis in zip(op.body.block.args, op.axes, strict=True):
            loops.append(Loop(self.variables.of(argument), axis.kind, axis.lanes, axis.unroll))
            if not all(map(_is_subscript, argument.uses)):
                body.append(Index(argument, loops[-1].var.expr))
        return Band(loops, body + [self._lifted(inner) for inner in op.body.ops])

    def _lifted(self, op: Operation) -> Step:
        if isinstance(op, loop.IndexOp):
            return Index(op.result, op.subscripts(self.variables)[0])
        if not isinstance(op, loop.LoadOp | loop.StoreOp):
            return Compute(op.results[0], op, tuple(op.operands))
        place = Place.of(op, self.variables)
        if isinstance(op, loop.LoadOp):
            return Load(op.result, place)
        return Store(op.value, place, op.mask)

    def new_variable(self, extent: int) -> Var:
        return Var("d", next(self._positions), 0, extent - 1)

    def split(self, band: Band, whole: Loop, size: int) -> tuple[Band, Loop, Loop]:
        """Replace a loop by one over tiles of this size, and one inside a tile."""
        size = min(size, whole.extent)
        outer = Loop(self.new_variable(ceil_div(whole.extent, size)), whole.kind)
        inner = replace(whole, var=self.new_variable(size))
        replacements = {whole.var: outer.var.expr * size + inner.var.expr}
        if whole.extent % size:
            self._limits.append((whole.var.expr, whole.extent))
        self._limits = [(expr.substitute(replacements), limit) for expr, limit in self._limits]
        loops = [
            x for old in band.loops for x in ([outer, inner] if old.var == whole.var else [old])
        ]
        return Band(loops, substitute(band.body, replacements)), outer, inner

    def peel(self, steps: Sequence[Step], known: dict[Var, Expr] | None = None) -> list[Step]:
        """Give partial tiles code of their own, and drop the loops that run once."""
        peeled: list[Step] = []
        for step in steps:
            if isinstance(step, Band):
                peeled += self._peel_band([], step.loops, step.body, known or {})
            else:
                peeled += substitute([step], known or {})
        return peeled

    def _peel_band(
        self, done: list[Loop], rest: Sequence[Loop], body: Sequence[Step], known: dict[Var, Expr]
    ) -> list[Step]:
        if not rest:
            return _nested(done, self.peel(body, known))
        pieces, steps = list(self._pieces(rest[0].var, known)), list[Step]()
        is_merged = len(pieces) == 1 or _is_worth_distributing([*done, rest[0]])
        for start, count in pieces:
            piece = replace(rest[0], var=self.new_variable(count))
            kept, value = ([piece], piece.var.expr + start) if count > 1 else ([], Expr.of(start))
            outer = done + kept if is_merged else kept
            steps += self._peel_band(outer, rest[1:], body, known | {rest[0].var: value})
        return steps if is_merged else _nested(done, steps)

    def _pieces(self, variable: Var, known: dict[Var, Expr]) -> Iterator[tuple[int, int]]:
        """The start and length of the run of whole tiles, and then of each partial tile."""
        whole = reached = variable.extent
        for expr, limit in self._limits:
            if stride := expr.coefficient(variable):
                rest = expr.substitute(known | {variable: Expr()})
                whole = min(whole, max(0, ceil_div(limit - rest.high, stride)))
                reached = min(reached, max(0, ceil_div(limit - rest.low, stride)))
        yield from [(0, whole)] if whole else []
        yield from ((start, 1) for start in range(whole, reached))

    def replace(
        self,
        old: Sequence[Operation],
        steps: Sequence[Step],
        spare: Iterable[SSAValue] = (),
        twins: Twins | None = None,
    ) -> None:
        """Put peeled steps where the last of the old nests stands, and erase those.

        The spare buffers and their views go too, if nothing uses them now.
        """
        write_before(old[-1], steps, self.variables, twins or {})
        for op in old:
            erase(op)
        for view in (view for buffer in spare for view in reversed(loop.views_of(buffer))):
            if view.first_use is None and isinstance(view.owner, Operation):
                erase(view.owner)


class Plan(NamedTuple):
    """What to give `replace`."""

    schedule: Schedule
    old: Sequence[Operation]
    steps: Sequence[Step]
    spare: Sequence[SSAValue] = ()


def _is_subscript(use: Use) -> bool:
    is_stored = isinstance(use.operation, loop.StoreOp) and use.index == 0
    return isinstance(use.operation, loop.MapOp) and not is_stored


def _is_worth_distributing(loops: Sequence[Loop]) -> bool:
    """Whether each piece of the last loop should have its own copy of those outside it.

    Threads share only the loops of one band, but partial tiles lose the cache of their neighbours.
    """
    outside = iterations(loops[:-1])
    return all(x.is_parallel for x in loops) and outside < _MANY <= loops[-1].extent


def _nested(loops: Sequence[Loop], body: Sequence[Step]) -> list[Step]:
    """With no loops, a band is kept only to hold arithmetic, or a tile with its buffer."""
    bands = [step for step in body if isinstance(step, Band)]
    holds_tile = len(bands) < len(body) and all(band.is_perfect for band in bands)
    if loops or holds_tile:
        return [Band(loops, body)] if body else []
    return list(body)
