"""Loads and stores: addresses, bounds checks, and the ways to fill a vector."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from xdsl.ir import SSAValue

from ....analysis.nests import Access
from ....dialects import loop
from ....dialects.core.affine import Division, Expr, Var
from ....dialects.core.tensors import element_of
from .arithmetic import SCALARS
from .assembly import Type, Value, bytes_in

if TYPE_CHECKING:
    from .kernels import KernelWriter

_AVX2_BYTES = 32


class Copy(NamedTuple):
    """The iterations of an axis that one copy of a body runs: `lanes` from `base + offset`."""

    base: Value | None
    offset: int = 0
    lanes: int = 1


class Position(NamedTuple):
    """An integer in each lane: `base + offset + lane * stride`. `base` may be a vector too."""

    base: Value | None
    offset: int = 0
    stride: int = 0
    lanes: int = 1


class Subscripts:
    """Evaluates the subscripts of one nest for the current copy of its body."""

    def __init__(self, writer: KernelWriter, variables: loop.Variables) -> None:
        self.writer, self.code, self.variables = writer, writer.code, variables

    def position(self, expr: Expr) -> Position:
        """Constants are kept apart, so that the copies of a body share all but a displacement."""
        base, offset, stride, lanes = None, expr.constant, 0, 1
        for atom, k in expr.terms:
            if isinstance(atom, Division):
                term = self._divide(self.value(atom.operand), atom)
            elif (copy := self.writer.copies.get(self.variables.value(atom))) is None:
                term = self.writer.values[self.variables.value(atom)]
            else:
                term, offset = copy.base, offset + k * copy.offset
                stride, lanes = (k, copy.lanes) if copy.lanes > 1 else (stride, lanes)
            if term is not None:
                term = term if k == 1 else term * k
                base = term if base is None else base + term
        return Position(base, offset, stride, lanes)

    def value(self, expr: Expr) -> Value:
        return self.writer.value_at(self.position(expr))

    def _divide(self, x: Value, atom: Division) -> Value:
        if atom.operand.low >= 0 and atom.operand.is_static:
            is_small = max(atom.operand.high, atom.divisor) < 2**31
            narrow = x.cast("trunc", "i32" if is_small else "i64")
            result = self.code.binary("urem" if atom.is_mod else "udiv", narrow, atom.divisor)
            return result.cast("zext", "i64")
        rest = self.code.binary("srem", x, atom.divisor)
        borrow = rest >> 63  # It is -1 where LLVM has rounded up, toward zero.
        if atom.is_mod:
            return rest + (borrow & atom.divisor)
        return self.code.binary("sdiv", x, atom.divisor) + borrow


class Location:
    """Where one load or store goes."""

    def __init__(self, subscripts: Subscripts, access: Access, *, is_fixed: bool = False) -> None:
        """`is_fixed` says that the nest does not write the buffer."""
        self.subscripts, self.access, self.is_fixed = subscripts, access, is_fixed
        self.writer, self.code = subscripts.writer, subscripts.code
        self.buffer, self.storage = access.op.target, access.storage
        self.register = SCALARS[loop.register_type(element_of(access.op.target))]
        self.scalar = "i8" if self.register == "i1" else self.register

    def _address(self, mask: Value | None = None) -> Position:
        if self.access.is_static:
            return self.subscripts.position(self.access.address)
        base, offset, stride, lanes = None, 0, 0, 1
        for expr, size in zip(self.access.subscripts, self.access.shape, strict=True):
            at = self.subscripts.position(expr)
            # Whatever comes from data is checked, since its bounds assume that nothing wraps.
            if not expr.is_static:
                at = at._replace(base=at.base and at.base.frozen())
            if not (expr.is_static and expr.is_within(size)):
                self.writer.check(self.access.op, self.writer.value_at(at), size, mask)
            base = base and base * size
            base = base + at.base if base and at.base else base or at.base
            offset, stride = offset * size + at.offset, stride * size + at.stride
            lanes = max(lanes, at.lanes)
        return Position(base, offset, stride, lanes)

    def _pointer(self, at: Position) -> Value:
        """To the first lane, or to every lane if `at.base` is a vector."""
        pointer = self.writer.values[self.buffer]
        if at.base is not None and at.base.lanes > 1:
            return self.code.offset(pointer, self.scalar, self.writer.value_at(at))
        pointer = self.code.offset(pointer, self.scalar, at.base or 0)
        return self.code.offset(pointer, self.scalar, at.offset)

    def _read(self, pointer: Value, lanes: int) -> Value:
        if not self._is_masked(lanes):
            return self.code.load(pointer, Type(self.scalar, lanes), is_fixed=self.is_fixed)
        mask = self.code.first_lanes(lanes)
        type = Type(self.scalar, mask.lanes)
        call = f"call {type} @llvm.masked.load({self._aligned(pointer)}, {mask}, {type} poison)"
        return (self.code.pure if self.is_fixed else self.code.define)(call, type).resized(lanes)

    def _is_masked(self, lanes: int) -> bool:
        """Whether to move a partial vector under a mask. LLVM would cut it into whole pieces.

        Only machines with cheap masks have vectors this long. A mask would keep a buffer on the
        stack out of registers.
        """
        is_long = bytes_in(self.scalar) >= 4 and lanes * bytes_in(self.scalar) > _AVX2_BYTES
        return is_long and lanes.bit_count() > 1 and self.storage not in self.writer.on_stack

    def _aligned(self, pointer: Value) -> str:
        return f"ptr align {bytes_in(self.scalar)} {pointer.name}"

    def load(self, across: tuple[SSAValue, Sequence[Copy]] | None = None) -> Value:
        """`across` is an unrolled axis along which the buffer is contiguous, with its copies."""
        at = self._address()
        pointer = self._pointer(at)
        if pointer.lanes > 1:
            lanes = [self._read(pointer.lane(i), 1) for i in range(pointer.lanes)]
            value = self.code.vector(lanes)
        elif at.stride in (0, 1):
            value = self._read(pointer, at.lanes if at.stride else 1)
        elif across is not None:
            value = self._load_transposed(at, *across)
        elif abs(at.stride) <= 2:
            picks = [lane * at.stride for lane in range(at.lanes)]
            first = self.code.offset(pointer, self.scalar, min(picks))
            span = self._read(first, abs(picks[-1]) + 1)
            value = span.shuffle([pick - min(picks) for pick in picks])
        else:
            starts = (
                self.code.offset(pointer, self.scalar, i * at.stride) for i in range(at.lanes)
            )
            value = self.code.vector([self._read(start, 1) for start in starts])
        return value.compare("ne", 0) if self.register == "i1" else value

    def _load_transposed(self, at: Position, axis: SSAValue, copies: Sequence[Copy]) -> Value:
        """One column of a tile that is read by rows, and transposed in registers."""
        column = self.writer.copies[axis].offset - copies[0].offset
        corner = at._replace(offset=at.offset - column)
        key = self._pointer(corner).name, at.stride, at.lanes, len(copies)
        if key not in self.writer.tiles:
            starts = (
                corner._replace(offset=corner.offset + i * at.stride) for i in range(at.lanes)
            )
            rows = [self._read(self._pointer(start), len(copies)) for start in starts]
            self.writer.tiles[key] = _transpose(rows)
        return self.writer.tiles[key][column]

    def store(self, value: Value, mask: Value | None = None) -> None:
        at, value = self._address(mask), value.cast("zext", self.scalar)
        pointer = self._pointer(at)
        lanes = max(pointer.lanes, at.lanes if at.stride else 1, value.lanes, (mask or value).lanes)
        if pointer.lanes == 1 and (lanes == 1 or at.stride == 1):
            self._write(value.spread(lanes), pointer, mask)
            return
        for lane in range(lanes):
            shift = lane * at.stride if pointer.lanes == 1 else 0
            target = self.code.offset(pointer.lane(lane), self.scalar, shift)
            self._write(value.lane(lane), target, mask and mask.lane(lane))

    def _write(self, value: Value, pointer: Value, mask: Value | None) -> None:
        if mask is None and self._is_masked(value.lanes):
            mask = self.code.first_lanes(value.lanes)
            value = value.resized(mask.lanes)
        if mask is None:
            self.code.store(value, pointer)
        elif mask.lanes == 1:
            with self.code.when(mask):
                self.code.store(value, pointer)
        else:
            operands = f"{value}, {self._aligned(pointer)}, {mask}"
            self.code.emit(f"call void @llvm.masked.store({operands})")

    def is_contiguous_along(self, axis: Var) -> bool:
        return self.access.is_static and self.access.address.stride(axis) == 1


def _transpose(rows: list[Value]) -> list[Value]:
    """Swap the off-diagonal blocks of a square, at each size of block."""
    height, width = len(rows), rows[0].lanes
    size = 1 << (max(height, width) - 1).bit_length()
    rows = [row.resized(size) for row in rows]
    rows += [Value(rows[0].code, "poison", rows[0].type)] * (size - height)
    for block in (size >> shift for shift in range(1, size.bit_length())):
        upper = [size + i - block if i & block else i for i in range(size)]
        lower = [size + i if i & block else i + block for i in range(size)]
        for i in (i for i in range(size) if not i & block):
            a, b = rows[i], rows[i + block]
            rows[i], rows[i + block] = a.shuffle(upper, b), a.shuffle(lower, b)
    return [row.resized(height) for row in rows[:width]]
