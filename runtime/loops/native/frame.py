"""What the nests of one kernel share: its values, its private memory, and its ways to fail."""

from collections.abc import Hashable
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ....dialects import loop
from ....dialects.core.affine import Division, Expr
from ...memory import bytes_of
from .assembly import I64, POINTER, Code, Type, Value
from .buffers import aligned

_SUBSCRIPT_BYTES = 8
_LARGEST_ON_THE_STACK = 4096
_MOST_ON_THE_STACK = 1 << 16


class Position(NamedTuple):
    """An integer in each lane: `base + offset + lane * stride`. `base` may be a vector too."""

    base: Value | None
    offset: int = 0
    stride: int = 1
    lanes: int = 1


class Frame(Code):
    def __init__(self) -> None:
        super().__init__()
        self.values: dict[SSAValue, Value] = {}
        """As they are in the copy of a body that is being written."""
        self.copies: dict[SSAValue, Position] = {}
        """The iterations of each axis that this copy runs."""
        self.tiles: dict[Hashable, list[Value]] = {}
        """The columns of the tiles that the current body has transposed."""
        self.checks: dict[tuple[Operation, int], int] = {}
        self.on_stack: dict[SSAValue, int] = {}
        """The bytes that each buffer takes there."""
        self.scratch = Value(self, "%scratch", POINTER)
        self.scratch_bytes = aligned(_SUBSCRIPT_BYTES)

    def operand(self, value: SSAValue) -> Value:
        return self.value_at(self.copies[value]) if value in self.copies else self.values[value]

    def value_at(self, at: Position) -> Value:
        value = self.constant(at.offset, "i64")
        if at.base is not None:
            value = at.base + value if at.offset else at.base
        if at.lanes == 1:
            return value
        return value + self.literal("i64", [lane * at.stride for lane in range(at.lanes)])

    def position(self, expr: Expr, variables: loop.Variables) -> Position:
        """Constants are kept apart, so that the copies of a body share all but a displacement."""
        base, offset, stride, lanes = None, expr.constant, 0, 1
        for atom, k in expr.terms:
            if isinstance(atom, Division):
                term = self._divide(self.value_at(self.position(atom.operand, variables)), atom)
            elif (copy := self.copies.get(variables.value(atom))) is None:
                term = self.values[variables.value(atom)]
            else:
                term, offset = copy.base, offset + k * copy.offset
                stride, lanes = (k, copy.lanes) if copy.lanes > 1 else (stride, lanes)
            if term is not None:
                term = term if k == 1 else term * k
                base = term if base is None else base + term
        return Position(base, offset, stride, lanes)

    def _divide(self, x: Value, atom: Division) -> Value:
        if atom.operand.low >= 0 and atom.operand.is_static:
            is_small = max(atom.operand.high, atom.divisor) < 2**31
            narrow = x.cast("trunc", "i32" if is_small else "i64")
            result = self.binary("urem" if atom.is_mod else "udiv", narrow, atom.divisor)
            return result.cast("zext", "i64")
        rest = self.binary("srem", x, atom.divisor)
        borrow = rest >> 63  # It is -1 where LLVM has rounded up, toward zero.
        if atom.is_mod:
            return rest + (borrow & atom.divisor)
        return self.binary("sdiv", x, atom.divisor) + borrow

    def allocate(self, buffer: SSAValue) -> Value:
        size, used = bytes_of(buffer), sum(self.on_stack.values())
        if size <= min(_LARGEST_ON_THE_STACK, _MOST_ON_THE_STACK - used):
            self.on_stack[buffer] = self.on_stack.get(buffer, 0) + aligned(size)
            return self.variable(f"[{size} x i8]")
        return self.private(size)

    def private(self, size: int) -> Value:
        return self.offset(self.scratch, "i8", self._reserve(size))

    def _reserve(self, size: int) -> int:
        start, self.scratch_bytes = self.scratch_bytes, self.scratch_bytes + aligned(size)
        return start

    def return_if(self, condition: Value) -> None:
        with self.when(condition, leaves=True):
            self.emit("ret i64 0")

    def heed_stop(self) -> None:
        self.return_if(self.define("load volatile i64, ptr %stop, align 8", I64).compare("ne", 0))

    def guard(self, op: loop.LibraryOp) -> None:
        """One that fails leaves its inputs in `scratch`, side by side, for its routine to quote."""
        holds = self.load(self.values[op.inputs[0]], Type("i8"))
        at = start = self._reserve(sum(map(bytes_of, op.inputs)))
        with self.when(holds.compare("eq", 0), leaves=True):
            for buffer in op.inputs:
                contents = self.load(self.values[buffer], Type("i8", bytes_of(buffer)))
                self.store(contents, self.offset(self.scratch, "i8", at))
                at += bytes_of(buffer)
            self._fail(op, start)

    def check(self, op: loop.AccessOp, subscript: Value, size: int, mask: Value | None) -> None:
        """Leave the kernel unless the subscript is in range, in each lane that the mask keeps."""
        outside = subscript.compare("uge", size)
        outside = outside if mask is None else outside & mask
        with self.when(outside.any_lane(), leaves=True):
            culprit = subscript.lane(outside.lanes - 1)
            for lane in reversed(range(outside.lanes - 1)):
                culprit = outside.lane(lane).select(subscript.lane(lane), culprit)
            self.store(culprit, self.scratch)
            self._fail(op, size)

    def _fail(self, op: Operation, detail: int) -> None:
        self.emit(f"ret i64 {self.checks.setdefault((op, detail), len(self.checks) + 1)}")
