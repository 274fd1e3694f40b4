"""Reads a perfect nest of `affine.for` and `scf.for` as a `loop.nest`, to be analysed.

The copy stands alone, on stand-ins for the values around it. It is not for running: a bound or a
size that is not constant is given an arbitrary one.
"""

from collections.abc import Sequence

from xdsl.dialects import affine, arith, memref, scf
from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineMap

from ..dialects import loop
from ..dialects.core.affine import Expr, ceil_div, from_xdsl
from ..dialects.core.elements import index
from ..dialects.core.ops import captured_by, is_terminator
from ..dialects.core.tensors import element_of
from ..dialects.core.values import is_pure
from .nests import Nest

ForOp = affine.ForOp | scf.ForOp

_SOME_SIZE = 16
_NOT_AFFINE = "a subscript or a bound is not affine"
_ACCESSES = affine.LoadOp | affine.StoreOp | memref.LoadOp | memref.StoreOp


class _Unreadable(Exception):
    """Its message is the reason."""


def perfectly_nested(op: ForOp) -> list[ForOp]:
    """The loop, and each that is alone in the one before it but for arithmetic."""
    loops = [op]
    while len(inner := [x for x in loops[-1].body.ops if not _is_movable(x)]) == 1:
        if not isinstance(inner[0], ForOp):
            break
        loops.append(inner[0])
    return loops


def _is_movable(op: Operation) -> bool:
    is_arithmetic = isinstance(op, affine.ApplyOp) or is_pure(op)
    return is_terminator(op) or (is_arithmetic and not op.regions and not isinstance(op, _ACCESSES))


def read_nest(loops: Sequence[ForOp]) -> Nest | str:
    """The nest, or the reason why there is none."""
    try:
        return _Reader(loops).read()
    except _Unreadable as failure:
        return str(failure)


def _constant(value: SSAValue) -> int | None:
    attr = value.owner.value if isinstance(value.owner, arith.ConstantOp) else None
    return attr.value.data if isinstance(attr, IntegerAttr) else None


def _root(buffer: SSAValue) -> SSAValue:
    """Through casts and views."""
    while isinstance(op := buffer.owner, Operation) and op.operands:
        if not loop.is_buffer(op.operands[0]):
            break
        buffer = op.operands[0]
    return buffer


class _Reader:
    def __init__(self, loops: Sequence[ForOp]) -> None:
        self.loops, self.variables = loops, loop.Variables()
        self.ops = [
            op for x in loops for op in x.body.ops if not is_terminator(op) and op not in loops
        ]
        self.exprs: dict[SSAValue, Expr] = {}
        captured = captured_by(loops[0])
        symbols = [x for x in captured if x.type == index and _constant(x) is None]
        self.around = loop.NestOp.over([loop.Axis(_SOME_SIZE)] * len(symbols)).body.block
        for symbol, axis in zip(symbols, self.around.args, strict=True):
            self.exprs[symbol] = self.variables.of(axis).expr
        self.values: dict[SSAValue, SSAValue] = dict(
            zip(captured, Block(arg_types=[x.type for x in captured]).args, strict=True)
        )

    def read(self) -> Nest:
        if any(x.results for x in self.loops):
            raise _Unreadable("it carries values from one iteration to the next")
        if any(op.regions for op in self.ops):
            raise _Unreadable("the nest is not perfect")
        bounds = list(map(self._bounds, self.loops))
        nest = loop.NestOp.over([loop.Axis(trips, loop.REDUCE) for _, _, trips in bounds])
        self.around.add_op(nest)
        for x, (start, step, _), axis in zip(self.loops, bounds, nest.body.block.args, strict=True):
            counter = x.body.block.args[0]
            axis.name_hint, self.values[counter] = counter.name_hint, axis
            self.exprs[counter] = self.variables.of(axis).expr * step + start
        subscripts = {op: self._subscripts(op) for op in self.ops if isinstance(op, _ACCESSES)}
        self._stand_in_for_buffers(subscripts)
        for op in self.ops:
            copies = self._copy(op, subscripts[op] if isinstance(op, _ACCESSES) else ())
            nest.body.block.add_ops(copies)
            self.values.update(zip(op.results, copies[-1].results, strict=True))
        return Nest(nest)

    def _bounds(self, op: ForOp) -> tuple[Expr, int, int]:
        """The start, the step and the number of iterations."""
        if isinstance(op, scf.ForOp):
            step, starts, stops = _constant(op.step), [self._expr(op.lb)], [self._expr(op.ub)]
        else:
            step = op.step.value.data
            starts = self._apply(op.lowerBoundMap.data, op.lowerBoundOperands)
            stops = self._apply(op.upperBoundMap.data, op.upperBoundOperands)
        if step is None or step <= 0 or not (starts and stops):
            raise _Unreadable("a loop's step is not a positive constant")
        span = stops[0] - starts[0]
        return starts[0], step, _SOME_SIZE if span.terms else max(0, ceil_div(span.constant, step))

    def _expr(self, value: SSAValue) -> Expr:
        pending = [value]
        while pending:  # Operands first, without recursion.
            x, op = pending[-1], pending[-1].owner
            if x in self.exprs:
                pending.pop()
            elif (constant := _constant(x)) is not None:
                self.exprs[x] = Expr.of(constant)
            elif isinstance(op, Block) and op.parent_op() in self.loops:
                raise _Unreadable("a loop's bounds depend on another loop")
            elif not isinstance(op, arith.AddiOp | arith.SubiOp | arith.MuliOp | affine.ApplyOp):
                raise _Unreadable(_NOT_AFFINE)
            elif unknown := [operand for operand in op.operands if operand not in self.exprs]:
                pending += unknown
            else:
                self.exprs[x] = self._combine(op)
        return self.exprs[value]

    def _combine(self, op: Operation) -> Expr:
        if isinstance(op, affine.ApplyOp):
            return self._apply(op.map.data, op.operands)[0]
        a, b = (self.exprs[x] for x in op.operands)
        if not isinstance(op, arith.MuliOp):
            return a + b if isinstance(op, arith.AddiOp) else a - b
        if a.terms and b.terms:
            raise _Unreadable(_NOT_AFFINE)
        return a * b.constant if a.terms else b * a.constant

    def _apply(self, map: AffineMap, operands: Sequence[SSAValue]) -> list[Expr]:
        dimensions = AffineMap.identity(map.num_dims + map.num_symbols).results
        renamed = dimensions[: map.num_dims], dimensions[map.num_dims :]
        exprs = [self._expr(x) for x in operands]
        try:
            return [from_xdsl(x.replace_dims_and_symbols(*renamed), exprs) for x in map.results]
        except ValueError:
            raise _Unreadable(_NOT_AFFINE) from None

    def _subscripts(self, op: _ACCESSES) -> list[Expr]:
        if isinstance(op, affine.LoadOp | affine.StoreOp) and op.map is not None:
            return self._apply(op.map.data, op.indices)
        return [self._expr(x) for x in op.indices]

    def _stand_in_for_buffers(self, subscripts: dict[_ACCESSES, list[Expr]]) -> None:
        """Each is just large enough for its subscripts, which are shifted to start at 0."""
        stored = {op.memref for op in subscripts if isinstance(op, affine.StoreOp | memref.StoreOp)}
        for buffer in dict.fromkeys(op.memref for op in subscripts):
            if buffer not in self.values:
                raise _Unreadable("a buffer is made inside the nest")
            if any(x is not buffer and _root(x) is _root(buffer) for x in stored):
                raise _Unreadable("an operand is in the same buffer as the result")
            own = [exprs for op, exprs in subscripts.items() if op.memref is buffer]
            lows = [min(x.low for x in axis) for axis in zip(*own, strict=True)]
            for exprs in own:
                exprs[:] = [x - low for x, low in zip(exprs, lows, strict=True)]
            shape = [max(x.high for x in axis) + 1 for axis in zip(*own, strict=True)]
            type = loop.buffer_type([max(size, 1) for size in shape], element_of(buffer))
            self.values[buffer] = Block(arg_types=[type]).args[0]

    def _copy(self, op: Operation, subscripts: Sequence[Expr]) -> list[Operation]:
        operands = [self.values[x] for x in op.operands]
        if isinstance(op, affine.LoadOp | memref.LoadOp):
            return [loop.LoadOp.of(operands[0], subscripts, self.variables)]
        if isinstance(op, affine.StoreOp | memref.StoreOp):
            return [loop.StoreOp.of(operands[0], operands[1], subscripts, self.variables)]
        if not _is_movable(op):
            raise _Unreadable(f"its body has {op.name}, which may have effects")
        if op.name == "math.fma":
            product = arith.MulfOp(operands[0], operands[1])
            return [product, arith.AddfOp(product, operands[2])]
        return [op.clone(dict(zip(op.operands, operands, strict=True)))]
