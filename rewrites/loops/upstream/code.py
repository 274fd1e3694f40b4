"""Emits the structured loops and the index arithmetic of one function."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from xdsl.dialects import arith, memref, scf
from xdsl.dialects.builtin import IntegerAttr, LocationAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ....dialects.core.affine import Division, Expr, Var
from ....dialects.core.elements import index
from ..lowering.emitter import Emitter, Scalar

Values = Sequence[SSAValue]


class Code(Emitter):
    def __init__(self, entry: Block, location: LocationAttr) -> None:
        super().__init__(entry, location)
        self._entry, self._numbers = entry, dict[int, arith.ConstantOp]()
        self._known: ChainMap[tuple[type, SSAValue, SSAValue], SSAValue] = ChainMap()

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        outer = self.block, self._known
        self.block, self._known = block, self._known.new_child()
        yield
        self.block, self._known = outer

    def region(self, fill: Callable[[], object]) -> Region:
        """A region that takes and yields nothing."""
        with self.inside(block := Block()):
            fill()
            self.insert(scf.YieldOp())
        return Region(block)

    def loops(
        self, extents: Sequence[int], body: Callable[[Values, Values], Values], carried: Values = ()
    ) -> Values:
        """`body` takes the indices and the carried values, and gives their next values."""

        def descend(indices: Values, carried: Values) -> Values:
            if len(indices) == len(extents):
                return body(indices, carried)
            if (extent := extents[len(indices)]) == 1:
                return descend([*indices, self.number(0)], carried)
            start, stop, step = map(self.number, (0, extent, 1))
            with self.inside(block := Block(arg_types=[index, *(x.type for x in carried)])):
                self.insert(scf.YieldOp(*descend([*indices, block.args[0]], block.args[1:])))
            return self.insert(scf.ForOp(start, stop, step, carried, block)).results

        return descend([], carried)

    def allocate(self, type: Attribute) -> SSAValue:
        return self.insert(memref.AllocOp([], [], type)).memref

    def free(self, buffer: SSAValue) -> None:
        self.insert(memref.DeallocOp.get(buffer))

    def load(self, buffer: SSAValue, at: Values) -> SSAValue:
        return self.insert(memref.LoadOp.get(buffer, at)).res

    def store(self, value: SSAValue, buffer: SSAValue, at: Values) -> None:
        self.insert(memref.StoreOp.get(value, buffer, at))

    def rounded(self, value: SSAValue, element: Attribute) -> SSAValue:
        """A real or complex float in another precision. Any value in its own type is itself."""
        return self.convert(Scalar(value, value.type), element).value

    def number(self, value: int) -> SSAValue:
        """An index constant. They all stand at the top of the function."""
        if value not in self._numbers:
            wrapped = (value + 2**63) % 2**64 - 2**63
            op = arith.ConstantOp(IntegerAttr(wrapped, index))
            op.location = self.location
            last = next(reversed(self._numbers.values()), None)
            point = InsertPoint.after(last) if last else InsertPoint.at_start(self._entry)
            Rewriter.insert_op(op, point)
            self._numbers[value] = op
        return self._numbers[value].result

    def subscript(self, expr: Expr, value_of: Callable[[Var], SSAValue]) -> SSAValue:
        total = None
        for atom, k in expr.terms:
            if atom.low == atom.high == 0:
                continue
            term = value_of(atom) if isinstance(atom, Var) else self._divide(atom, value_of)
            term = term if k == 1 else self._apply(arith.MuliOp, term, self.number(k))
            total = term if total is None else self._apply(arith.AddiOp, total, term)
        if total is None:
            return self.number(expr.constant)
        if expr.constant:
            return self._apply(arith.AddiOp, total, self.number(expr.constant))
        return total

    def _divide(self, division: Division, value_of: Callable[[Var], SSAValue]) -> SSAValue:
        """`floordiv` rounds down and `mod` is never negative, unlike `divsi` and `remsi`."""
        x, n = self.subscript(division.operand, value_of), self.number(division.divisor)
        if division.operand.low >= 0:
            return self._apply(arith.RemUIOp if division.is_mod else arith.DivUIOp, x, n)
        # `floordivsi` needs --arith-expand, which loses the sign of zero in `maximumf`.
        rest = self._apply(arith.RemSIOp, x, n)
        is_negative = self.insert(arith.CmpiOp(rest, self.number(0), "slt"))
        truncated = rest if division.is_mod else self._apply(arith.DivSIOp, x, n)
        floored = self._apply(arith.AddiOp, truncated, n if division.is_mod else self.number(-1))
        return self.insert(arith.SelectOp(is_negative, floored, truncated)).result

    def _apply(self, kind: type[Operation], a: SSAValue, b: SSAValue) -> SSAValue:
        if (kind, a, b) not in self._known:
            op = self.insert(kind.create(operands=[a, b], result_types=[index]))
            self._known[kind, a, b] = op.results[0]
        return self._known[kind, a, b]
