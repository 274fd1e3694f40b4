"""Loads and stores: addresses, bounds checks, and the ways to fill a vector."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ....analysis.nests import Place
from ....dialects import loop
from ....dialects.core.tensors import element_of
from .arithmetic import SCALARS
from .assembly import Type, Value, bytes_in
from .frame import Frame, Position

_AVX2_BYTES = 32


class Location:
    """Where one load or store goes."""

    def __init__(self, code: Frame, op: loop.AccessOp, variables: loop.Variables) -> None:
        self.code, self.op, self.variables = code, op, variables
        self.place = Place.of(op, variables)
        self.register = SCALARS[loop.register_type(element_of(op.target))]
        self.scalar = "i8" if self.register == "i1" else self.register
        self.is_fixed = False
        """Whether the nest is known not to write the buffer."""

    def _address(self, mask: Value | None = None) -> Position:
        if self.place.is_static:
            return self.code.position(self.place.address, self.variables)
        base, offset, stride, lanes = None, 0, 0, 1
        for expr, size in zip(self.place.subscripts, self.place.shape, strict=True):
            at = self.code.position(expr, self.variables)
            # Whatever comes from data is checked, since its bounds assume that nothing wraps.
            if not expr.is_static:
                at = at._replace(base=at.base and at.base.frozen())
            if not (expr.is_static and expr.is_within(size)):
                self.code.check(self.op, self.code.value_at(at), size, mask)
            base = base and base * size
            base = base + at.base if base and at.base else base or at.base
            offset, stride = offset * size + at.offset, stride * size + at.stride
            lanes = max(lanes, at.lanes)
        return Position(base, offset, stride, lanes)

    def _pointer(self, at: Position) -> Value:
        """To the first lane, or to every lane if `at.base` is a vector."""
        pointer = self.code.values[self.place.buffer]
        if at.base is not None and at.base.lanes > 1:
            return self._shifted(pointer, self.code.value_at(at))
        return self._shifted(self._shifted(pointer, at.base or 0), at.offset)

    def _shifted(self, pointer: Value, elements: Value | int) -> Value:
        return self.code.offset(pointer, self.scalar, elements)

    def _read(self, pointer: Value, lanes: int) -> Value:
        if not self._is_masked(lanes):
            return self.code.load(pointer, Type(self.scalar, lanes), is_fixed=self.is_fixed)
        mask = self._first_lanes(lanes)
        type = Type(self.scalar, mask.lanes)
        call = f"call {type} @llvm.masked.load({self._aligned(pointer)}, {mask}, {type} poison)"
        return (self.code.pure if self.is_fixed else self.code.define)(call, type).resized(lanes)

    def _is_masked(self, lanes: int) -> bool:
        """Whether to move a partial vector under a mask. LLVM would cut it into whole pieces.

        Only machines with cheap masks have vectors this long. A mask would keep a buffer on the
        stack out of registers.
        """
        is_long = bytes_in(self.scalar) >= 4 and lanes * bytes_in(self.scalar) > _AVX2_BYTES
        return is_long and lanes.bit_count() > 1 and self.place.storage not in self.code.on_stack

    def _first_lanes(self, count: int) -> Value:
        """A mask that keeps this many, as wide as the next power of 2."""
        return self.code.literal("i1", [int(i < count) for i in range(1 << count.bit_length())])

    def _aligned(self, pointer: Value) -> str:
        return f"ptr align {bytes_in(self.scalar)} {pointer.name}"

    def load(self, across: tuple[SSAValue, Sequence[Position]] | None = None) -> Value:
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
            span = self._read(self._shifted(pointer, min(picks)), abs(picks[-1]) + 1)
            value = span.shuffle([pick - min(picks) for pick in picks])
        else:
            starts = (self._shifted(pointer, i * at.stride) for i in range(at.lanes))
            value = self.code.vector([self._read(start, 1) for start in starts])
        return value.compare("ne", 0) if self.register == "i1" else value

    def _load_transposed(self, at: Position, axis: SSAValue, copies: Sequence[Position]) -> Value:
        """One column of a tile that is read by rows, and transposed in registers."""
        column = self.code.copies[axis].offset - copies[0].offset
        corner = at._replace(offset=at.offset - column)
        key = self._pointer(corner).name, at.stride, at.lanes, len(copies)
        if key not in self.code.tiles:
            starts = (at._replace(offset=corner.offset + i * at.stride) for i in range(at.lanes))
            rows = [self._read(self._pointer(start), len(copies)) for start in starts]
            self.code.tiles[key] = transposed(rows)
        return self.code.tiles[key][column]

    def store(self, value: Value, mask: Value | None = None) -> None:
        at, value = self._address(mask), value.cast("zext", self.scalar)
        pointer = self._pointer(at)
        lanes = max(pointer.lanes, at.lanes if at.stride else 1, value.lanes, (mask or value).lanes)
        if pointer.lanes == 1 and (lanes == 1 or at.stride == 1):
            self._write(value.spread(lanes), pointer, mask)
            return
        for lane in range(lanes):
            shift = lane * at.stride if pointer.lanes == 1 else 0
            target = self._shifted(pointer.lane(lane), shift)
            self._write(value.lane(lane), target, mask and mask.lane(lane))

    def _write(self, value: Value, pointer: Value, mask: Value | None) -> None:
        if mask is None and self._is_masked(value.lanes):
            mask = self._first_lanes(value.lanes)
            value = value.resized(mask.lanes)
        if mask is None:
            self.code.store(value, pointer)
        elif mask.lanes == 1:
            with self.code.when(mask):
                self.code.store(value, pointer)
        else:
            operands = f"{value}, {self._aligned(pointer)}, {mask}"
            self.code.emit(f"call void @llvm.masked.store({operands})")


def prefetch(code: Frame, place: Place, variables: loop.Variables) -> None:
    """Into L2. The place may be outside its buffer."""
    at, scalar = code.position(place.address, variables), SCALARS[loop.register_type(place.element)]
    pointer = code.offset(code.values[place.buffer], scalar, code.value_at(at._replace(lanes=1)))
    code.emit(f"call void @llvm.prefetch({pointer}, i32 0, i32 2, i32 1)")


def transposed(rows: list[Value]) -> list[Value]:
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
