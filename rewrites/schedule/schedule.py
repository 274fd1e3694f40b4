"""Lifts nests to trees, keeps track of partial tiles, and writes trees back as nests."""

import itertools
import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from xdsl.ir import Block, Operation, SSAValue

from ...dialects import loop
from ...dialects.core.affine import Expr, Var
from ...dialects.core.tensors import Shape, element_of, shape_of
from ...dialects.core.values import erase
from .tree import Band, Compute, Index, Load, Loop, Place, Step, Store, Temporary, substitute

_FIRST_NEW_VARIABLE = 1 << 20
_MANY = 32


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
            users = ((use.operation, use.index) for use in argument.uses)
            if any(
                not isinstance(x, loop.MapOp) or (isinstance(x, loop.StoreOp) and i == 0)
                for x, i in users
            ):
                body.append(Index(argument, loops[-1].var.expr))
        return Band(loops, body + [self._lifted(inner) for inner in op.body.ops])

    def _lifted(self, op: Operation) -> Step:
        if isinstance(op, loop.IndexOp):
            return Index(op.result, op.subscripts(self.variables)[0])
        if not isinstance(op, loop.LoadOp | loop.StoreOp):
            return Compute(op.results[0], op, tuple(op.operands))
        place = Place(op.buffer, shape_of(op.buffer), op.subscripts(self.variables))
        return (
            Load(op.result, place)
            if isinstance(op, loop.LoadOp)
            else Store(op.value, place, op.mask)
        )

    def new_variable(self, extent: int) -> Var:
        return Var("d", next(self._positions), 0, extent - 1)

    def split(self, band: Band, whole: Loop, size: int) -> tuple[Band, Loop, Loop]:
        """Replace a loop by one over tiles of this size, and one inside a tile."""
        size = min(size, whole.extent)
        outer = Loop(self.new_variable(-(-whole.extent // size)), whole.kind)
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
                whole = min(whole, max(0, -((rest.high - limit) // stride)))
                reached = min(reached, max(0, -((rest.low - limit) // stride)))
        yield from [(0, whole)] if whole else []
        yield from ((start, 1) for start in range(whole, reached))

    def replace(self, old: Sequence[Operation], steps: Sequence[Step]) -> None:
        """Put peeled steps where the last of the old nests stands, and erase those."""
        writer, block = _Writer(self.variables, old[-1]), Block()
        writer.write(steps, block)
        for op in list(block.ops):
            op.detach()
            writer.put_before_anchor(op)
        for op in old:
            erase(op)


def is_private(buffer: SSAValue, nests: Sequence[Operation]) -> bool:
    """Whether these perfect nests, in the block that allocates the buffer, are its only users."""
    return all(
        is_private(op.result, nests) if isinstance(op, loop.ViewOp) else op.parent_op() in nests
        for op in (use.operation for use in buffer.uses)
    ) and (buffer.owner.parent is nests[0].parent)


def erase_if_unused(buffer: SSAValue) -> None:
    """With its views."""
    for view in [use.operation for use in buffer.uses if isinstance(use.operation, loop.ViewOp)]:
        erase_if_unused(view.results[0])
    if buffer.first_use is None and isinstance(op := buffer.owner, Operation):
        erase(op)


def _is_worth_distributing(loops: Sequence[Loop]) -> bool:
    """Whether each piece of the last loop should have its own copy of those outside it.

    Threads share only the loops of one band, but partial tiles lose the cache of their neighbours.
    """
    outside = math.prod(x.extent for x in loops[:-1])
    return all(x.is_parallel for x in loops) and outside < _MANY <= loops[-1].extent


def _nested(loops: Sequence[Loop], body: Sequence[Step]) -> list[Step]:
    """With no loops, a band is kept only to hold arithmetic, or a tile with its buffer."""
    bands = [step for step in body if isinstance(step, Band)]
    holds_tile = len(bands) < len(body) and all(band.is_perfect for band in bands)
    if loops or holds_tile:
        return [Band(loops, body)] if body else []
    return list(body)


class _Writer:
    def __init__(self, variables: loop.Variables, anchor: Operation) -> None:
        self.outside, self.anchor, self.variables = variables, anchor, loop.Variables()
        self.values: dict[Hashable, SSAValue] = {}
        self.views: dict[tuple[SSAValue, Shape], SSAValue] = {}
        self.axes: set[Var] = set()

    def put_before_anchor(self, op: Operation) -> None:
        assert self.anchor.parent is not None
        self.anchor.parent.insert_op_before(op, self.anchor)

    def write(self, steps: Sequence[Step], block: Block) -> None:
        for step in steps:
            op = self._op_for(step)
            op.location = step.op.location if isinstance(step, Compute) else self.anchor.location
            block.add_op(op)
            if not isinstance(step, Band | Store):
                self.values[step if isinstance(step, Temporary) else step.result] = op.results[0]

    def _op_for(self, step: Step) -> Operation:
        match step:
            case Band(loops, body):
                op = loop.NestOp.over([x.axis for x in loops])
                for x, argument in zip(loops, op.body.block.args, strict=True):
                    self.variables.bind(argument, x.var)
                    self.axes.add(x.var)
                self.write(body, op.body.block)
                return op
            case Temporary(shape, element):
                return loop.AllocOp.create(result_types=[loop.buffer_type(shape, element)])
            case Load(_, place):
                return loop.LoadOp.of(
                    self._buffer(place), place.subscripts, self._bound(*place.subscripts)
                )
            case Store(value, place, mask):
                variables, kept = (
                    self._bound(*place.subscripts),
                    None if mask is None else self._value(mask),
                )
                return loop.StoreOp.of(
                    self._value(value), self._buffer(place), place.subscripts, variables, kept
                )
            case Index(_, expr):
                return loop.IndexOp.of(expr, self._bound(expr))
            case Compute(_, op, operands):
                return type(op).create(
                    operands=list(map(self._value, operands)),
                    result_types=op.result_types,
                    properties=op.properties,
                    attributes=op.attributes,
                )

    def _value(self, name: Hashable) -> SSAValue:
        """What has not been written is from outside the nest."""
        value = self.values.get(name, name)
        assert isinstance(value, SSAValue)
        return value

    def _bound(self, *exprs: Expr) -> loop.Variables:
        for variable in (v for expr in exprs for v in expr.variables() if v not in self.axes):
            self.variables.bind(self._value(self.outside.value(variable)), variable)
        return self.variables

    def _buffer(self, place: Place) -> SSAValue:
        buffer = self._value(place.buffer)
        if shape_of(buffer) == place.shape:
            return buffer
        if (buffer, place.shape) not in self.views:
            type = loop.buffer_type(place.shape, element_of(buffer))
            view = loop.ViewOp.create(operands=[buffer], result_types=[type])
            view.location, self.views[buffer, place.shape] = self.anchor.location, view.result
            if isinstance(place.buffer, Temporary):
                assert isinstance(buffer.owner, Operation) and buffer.owner.parent is not None
                buffer.owner.parent.insert_op_after(view, buffer.owner)
            else:
                self.put_before_anchor(view)
        return self.views[buffer, place.shape]
