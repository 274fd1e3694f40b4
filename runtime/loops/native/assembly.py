"""Writes one LLVM function as text. Every name is generated, so none comes from the program."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

_FLOATS = ("float", "double")
_USUAL_TRIPS = 8
_HOTTEST = 1024


class Type(NamedTuple):
    scalar: str
    lanes: int = 1

    @property
    def least(self) -> int:
        """Of a signed integer."""
        return -(2 ** (int(self.scalar.removeprefix("i")) - 1))

    def __str__(self) -> str:
        return self.scalar if self.lanes == 1 else f"<{self.lanes} x {self.scalar}>"


I64, POINTER = Type("i64"), Type("ptr")


def _operator(on_integers: str, on_floats: str = "") -> Callable[[Value, Operand], Value]:
    return lambda a, b: a.code.binary(on_floats if a.is_float else on_integers, a, b)


class Value:
    """A register or a literal. Its operators emit code, and spread scalars over vectors."""

    __slots__ = ("code", "name", "type")

    def __init__(self, code: Code, name: str, type: Type) -> None:
        self.code, self.name, self.type = code, name, type

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    @property
    def lanes(self) -> int:
        return self.type.lanes

    @property
    def is_float(self) -> bool:
        return self.type.scalar in _FLOATS

    __add__ = _operator("add", "fadd")
    __sub__ = _operator("sub", "fsub")
    __mul__ = _operator("mul", "fmul")
    __truediv__ = _operator("sdiv", "fdiv")
    __and__ = _operator("and")
    __or__ = _operator("or")
    __lshift__ = _operator("shl")
    __rshift__ = _operator("ashr")

    def compare(self, predicate: str, other: Operand) -> Value:
        a, b = self.code.alike(self, other)
        instruction = f"{'fcmp' if self.is_float else 'icmp'} {predicate} {a}, {b.name}"
        return self.code.pure(instruction, Type("i1", a.lanes))

    def select(self, on_true: Operand, on_false: Operand) -> Value:
        a, b = (x.spread(self.lanes) for x in self.code.alike(on_true, on_false))
        return self.code.pure(f"select {self}, {a}, {b}", a.type)

    def cast(self, instruction: str, scalar: str) -> Value:
        if (type := Type(scalar, self.lanes)) == self.type:
            return self
        return self.code.pure(f"{instruction} {self} to {type}", type)

    def as_bits(self) -> Value:
        return self.cast("bitcast", "i32" if self.type.scalar == "float" else "i64")

    def as_float(self) -> Value:
        return self.cast("bitcast", "float" if self.type.scalar == "i32" else "double")

    def frozen(self) -> Value:
        """Some definite value where LLVM leaves the result undefined."""
        return self.code.pure(f"freeze {self}", self.type)

    def spread(self, lanes: int) -> Value:
        if lanes == 1 or self.lanes > 1:
            return self
        type = Type(self.type.scalar, lanes)
        if not self.name.startswith("%"):
            return Value(self.code, f"splat ({self})", type)
        first = self.code.pure(f"insertelement {type} poison, {self}, i64 0", type)
        return first.shuffle([0] * lanes)

    def lane(self, position: int) -> Value:
        if self.lanes == 1:
            return self
        return self.code.pure(f"extractelement {self}, i64 {position}", Type(self.type.scalar))

    def any_lane(self) -> Value:
        if self.lanes == 1:
            return self
        return self.code.pure(f"call i1 @llvm.vector.reduce.or({self})", Type("i1"))

    def shuffle(self, picks: Sequence[int], other: Value | None = None) -> Value:
        """Lanes of this vector and then of `other`. A negative pick is left undefined."""
        if len(picks) == 1 and other is None:
            return self.lane(picks[0])
        mask = ", ".join(f"i32 {pick}" if pick >= 0 else "i32 poison" for pick in picks)
        second = other or f"{self.type} poison"
        instruction = f"shufflevector {self}, {second}, <{len(picks)} x i32> <{mask}>"
        return self.code.pure(instruction, Type(self.type.scalar, len(picks)))

    def resized(self, lanes: int) -> Value:
        """The first lanes, with undefined ones after them if there are too few."""
        if lanes == self.lanes or self.lanes == 1:
            return self.spread(lanes)
        return self.shuffle([i if i < self.lanes else -1 for i in range(lanes)])


Operand: TypeAlias = Value | float
"""A Python number takes the type of the value beside it."""


class Code:
    """The body of a function. A pure instruction is emitted once for each scope that needs it."""

    def __init__(self) -> None:
        self._entry: list[str] = []
        self._lines: list[str] = []
        self._tables: list[str] = []
        self._known: dict[str, Value] = {}
        self._count, self._block = 0, "entry"
        self.externals: dict[str, str] = {}
        """The declaration of each library function that is called, by name."""

    def text(self, signature: str) -> str:
        head = [
            *self._tables,
            *self.externals.values(),
            f"define {signature} nounwind {{",
            "entry:",
        ]
        return "\n".join([*head, *self._entry, *self._lines, "}", ""])

    def _fresh(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def emit(self, instruction: str) -> None:
        self._lines.append(f"  {instruction}")

    def define(self, instruction: str, type: Type) -> Value:
        value = Value(self, self._fresh("%v"), type)
        self._lines.append(f"  {value.name} = {instruction}")
        return value

    def pure(self, instruction: str, type: Type) -> Value:
        if (value := self._known.get(instruction)) is None:
            value = self._known[instruction] = self.define(instruction, type)
        return value

    def constant(self, number: float, scalar: str) -> Value:
        if scalar not in _FLOATS:
            return Value(self, str(int(number)), Type(scalar))
        if scalar == "float":  # LLVM spells it as the double with the same value.
            (number,) = struct.unpack("f", struct.pack("f", number))
        return Value(self, f"0x{struct.pack('>d', number).hex()}", Type(scalar))

    def literal(self, scalar: str, integers: Sequence[int]) -> Value:
        items = ", ".join(f"{scalar} {integer}" for integer in integers)
        return Value(self, f"<{items}>", Type(scalar, len(integers)))

    def vector(self, items: Sequence[Value]) -> Value:
        if len(items) == 1:
            return items[0]
        result = Value(self, "poison", Type(items[0].type.scalar, len(items)))
        for lane, item in enumerate(items):
            result = self.pure(f"insertelement {result}, {item}, i64 {lane}", result.type)
        return result

    def alike(self, *operands: Operand) -> list[Value]:
        """The operands as values of one type."""
        values = [x for x in operands if isinstance(x, Value)]
        scalar, lanes = values[0].type.scalar, max(x.lanes for x in values)
        typed = (x if isinstance(x, Value) else self.constant(x, scalar) for x in operands)
        return [x.spread(lanes) for x in typed]

    def binary(self, instruction: str, a: Operand, b: Operand) -> Value:
        a, b = self.alike(a, b)
        return self.pure(f"{instruction} {a}, {b.name}", a.type)

    def intrinsic(self, name: str, *operands: Operand, flag: str = "") -> Value:
        values = self.alike(*operands)
        arguments = ", ".join(map(str, values)) + (f", {flag}" if flag else "")
        return self.pure(f"call {values[0].type} @llvm.{name}({arguments})", values[0].type)

    def variable(self, type: Type | str) -> Value:
        """A slot on the stack, which LLVM turns into registers where it can."""
        slot = Value(self, self._fresh("%s"), POINTER)
        self._entry.append(f"  {slot.name} = alloca {type}, align 64")
        return slot

    def table(self, data: bytes) -> Value:
        """Constant memory."""
        name, spelled = self._fresh("@t"), "\\" + data.hex("\\")
        self._tables.append(f'{name} = private constant [{len(data)} x i8] c"{spelled}", align 64')
        return Value(self, name, POINTER)

    def offset(self, pointer: Value, scalar: str, count: Value | int) -> Value:
        if not isinstance(count, Value):
            if count == 0:
                return pointer
            count = self.constant(count, "i64")
        return self.pure(f"getelementptr {scalar}, {pointer}, {count}", Type("ptr", count.lanes))

    def load(self, pointer: Value, type: Type, *, is_fixed: bool = False) -> Value:
        """`is_fixed` says that nothing in the current scope writes there."""
        instruction = f"load {type}, {pointer}, align {bytes_in(type.scalar)}"
        return self.pure(instruction, type) if is_fixed else self.define(instruction, type)

    def store(self, value: Value, pointer: Value) -> None:
        self.emit(f"store {value}, {pointer}, align {bytes_in(value.type.scalar)}")

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Forgets, at its end, the pure instructions emitted inside it."""
        known = len(self._known)
        yield
        while len(self._known) > known:
            self._known.popitem()

    def _enter(self, label: str) -> None:
        self._lines.append(f"{label}:")
        self._block = label

    @contextmanager
    def when(self, condition: Value, *, leaves: bool = False) -> Iterator[None]:
        """`leaves` says that the code inside ends in a return or a branch of its own."""
        inside, after = self._fresh("b"), self._fresh("b")
        self.emit(f"br {condition}, label %{inside}, label %{after}")
        self._enter(inside)
        with self.scope():
            yield
        if not leaves:
            self.emit(f"br label %{after}")
        self._enter(after)

    @contextmanager
    def loop(self, start: Value | int, stop: Value | int, step: int = 1) -> Iterator[Value]:
        """Counts from `start` to just below `stop`, which it must hit after one step or more."""
        first = start.name if isinstance(start, Value) else start
        before, head, after = self._block, self._fresh("b"), self._fresh("b")
        self.emit(f"br label %{head}")
        self._enter(head)
        counter, phi = self.define("phi", I64), len(self._lines) - 1
        with self.scope():
            yield counter
            following = self.define(f"add nsw {counter}, {step}", I64)
            self._lines[phi] += f" i64 [{first}, %{before}], [{following.name}, %{self._block}]"
            is_more = following.compare("ne", stop)
            self.emit(f"br {is_more}, label %{head}, label %{after}, {_weights(start, stop, step)}")
        self._enter(after)


def _weights(start: Value | int, stop: Value | int, step: int) -> str:
    """Unless it knows which loops are hot, LLVM may spill a micro-kernel's registers."""
    trips = _USUAL_TRIPS
    if isinstance(start, int) and isinstance(stop, int):
        trips = (stop - start) // step
    return f'!prof !{{!"branch_weights", i32 {min(trips - 1, _HOTTEST)}, i32 1}}'


def bytes_in(scalar: str) -> int:
    return {"i1": 1, "i8": 1, "i16": 2, "i32": 4, "float": 4}.get(scalar, 8)
