"""Emits scalar arithmetic, remembering the signedness that `arith` forgets.

While an emitter is open, the operators of scalars build into it, with the meaning of MHLO's ops.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from xdsl.dialects import arith
from xdsl.dialects.builtin import ComplexType, FloatAttr, IntegerAttr, LocationAttr, i1, i64
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ....dialects import loop
from ....dialects.core.elements import (
    Kind,
    bits_of,
    compute_type,
    dtype_of,
    index,
    kind_of,
    real_type,
    value_range,
)
from ....dialects.core.operators import OPEN_BUILDER, Operators
from ....dialects.registry import find_op

OpT = TypeVar("OpT", bound=Operation)
_Operators: Any = Operators  # Its annotations speak of tensors.


@dataclass(eq=False)
class Scalar(_Operators):
    value: SSAValue
    element: Attribute

    @property
    def kind(self) -> Kind:
        return kind_of(self.element)


Operand: TypeAlias = Scalar | complex
"""A number takes the type of the scalar beside it."""
Recipe: TypeAlias = Callable[..., Scalar]
"""A function of an emitter and the operands."""


def by_kind(**recipes: str | Recipe) -> Recipe:
    """Computes on decoded operands, in one way for each `Kind` of them.

    A string names an upstream op, which is in `arith` unless it says otherwise.
    """
    table = {kind: recipe for name, recipe in recipes.items() for kind in Kind[name]}

    def compute(emitter: "Emitter", *operands: Operand) -> Scalar:
        scalars = list(map(emitter.decode, emitter.alike(*operands)))
        if isinstance(recipe := table[scalars[0].kind], str):
            return emitter.emit(recipe if "." in recipe else f"arith.{recipe}", *scalars)
        return recipe(emitter, *scalars)

    return compute


def dividing(name: str, by_zero: Callable[[Scalar], Operand]) -> Recipe:
    """For integers. `arith` leaves both x / 0 and the least value / -1 undefined."""

    def divide(emitter: "Emitter", a: Scalar, b: Scalar) -> Scalar:
        upstream = f"arith.{name}{'s' if a.kind is Kind.SIGNED else 'u'}i"
        if emitter.known_value(b) not in (None, 0, -1):
            return emitter.emit(upstream, a, b)
        is_unsafe = is_zero = emitter.equal(b, 0)
        if a.kind is Kind.SIGNED:
            is_unsafe |= emitter.equal(a, value_range(a.element)[0]) & emitter.equal(b, -1)
        result = emitter.emit(upstream, a, emitter.select(is_unsafe, 1, b))
        return emitter.select(is_zero, by_zero(a), result)

    return divide


def _extreme(name: str, of_bools: str, direction: str) -> Recipe:
    return by_kind(
        BOOL=of_bools,
        SIGNED=f"{name}si",
        UNSIGNED=f"{name}ui",
        FLOAT=f"{name}imumf",
        COMPLEX=lambda emitter, a, b: emitter.select(emitter.compare(direction, a, b), a, b),
    )


class Emitter:
    add = by_kind(BOOL="ori", INTEGER="addi", FLOAT="addf", COMPLEX="complex.add")
    subtract = by_kind(INTEGER="subi", FLOAT="subf", COMPLEX="complex.sub")
    multiply = by_kind(BOOL="andi", INTEGER="muli", FLOAT="mulf", COMPLEX="complex.mul")
    divide = by_kind(INTEGER=dividing("div", lambda _: -1), FLOAT="divf", COMPLEX="complex.div")
    negate = by_kind(INTEGER=lambda _, x: 0 - x, FLOAT="negf", COMPLEX="complex.neg")
    and_, or_, xor = by_kind(BITS="andi"), by_kind(BITS="ori"), by_kind(BITS="xori")
    not_ = by_kind(BITS=lambda _, x: x ^ -1)
    maximum, minimum = _extreme("max", "ori", "GT"), _extreme("min", "andi", "LT")

    def __init__(self, block: Block, location: LocationAttr) -> None:
        self.block, self.location = block, location
        self._constants: dict[tuple[bytes, Attribute], Scalar] = {}

    @contextmanager
    def opened(self) -> Iterator[Self]:
        token = OPEN_BUILDER.set(self)
        try:
            yield self
        finally:
            OPEN_BUILDER.reset(token)

    def insert(self, op: OpT) -> OpT:
        op.location = self.location
        self.block.add_op(op)
        return op

    def emit(
        self, name: str, *operands: Scalar, element: Attribute | None = None, **properties: Any
    ) -> Scalar:
        """An upstream op, whose result is like its last operand unless `element` is given."""
        kind: Any = find_op(name)
        element = element or operands[-1].element
        values, types = [x.value for x in operands], [loop.register_type(element)]
        op = kind.create(operands=values, result_types=types, properties=properties)
        return Scalar(self.insert(op).results[0], element)

    def constant(self, value: Any, element: Attribute) -> Scalar:
        array = np.asarray(value).astype(dtype_of(element))
        key = array.tobytes(), element
        if key not in self._constants:
            self._constants[key] = self._new_constant(array, element)
        return self._constants[key]

    def _new_constant(self, array: Any, element: Attribute) -> Scalar:
        type: Any = loop.register_type(element)
        if kind_of(element) is Kind.COMPLEX:
            parts = (self.constant(part, real_type(element)) for part in (array.real, array.imag))
            return self.make_complex(*parts)
        if kind_of(element) is Kind.FLOAT:
            return self.emit("arith.constant", element=element, value=FloatAttr(float(array), type))
        value = IntegerAttr(int(array.astype(dtype_of(type))), type)
        return self.emit("arith.constant", element=element, value=value)

    def alike(self, *operands: Operand) -> list[Scalar]:
        element = next(x.element for x in operands if isinstance(x, Scalar))
        return [x if isinstance(x, Scalar) else self.constant(x, element) for x in operands]

    def known_value(self, x: Scalar) -> float | None:
        """The number, if `x` is a real constant. An integer reads as signed."""
        op = x.value.owner
        return op.value.value.data if isinstance(op, arith.ConstantOp) else None  # pyright: ignore[reportAttributeAccessIssue]

    def select(self, condition: Scalar, on_true: Operand, on_false: Operand) -> Scalar:
        return self.emit("arith.select", condition, *self.alike(on_true, on_false))

    def equal(self, a: Scalar, b: Operand) -> Scalar:
        return self.compare("EQ", a, b)

    def compare(self, direction: str, a: Scalar, b: Operand) -> Scalar:
        """`direction` is EQ, NE, LT, LE, GT or GE. Complex numbers are ordered by their parts."""
        (a, b), order = self.alike(a, b), direction.lower()
        if a.kind is Kind.COMPLEX:
            return self._compare_complex(direction, a, b)
        if a.kind is Kind.FLOAT:
            op = arith.CmpfOp(a.value, b.value, "une" if order == "ne" else f"o{order}")
        else:
            sign = "" if order in ("eq", "ne") else "s" if a.kind is Kind.SIGNED else "u"
            op = arith.CmpiOp(a.value, b.value, sign + order)
        return Scalar(self.insert(op).result, i1)

    def _compare_complex(self, direction: str, a: Scalar, b: Scalar) -> Scalar:
        if direction in ("EQ", "NE"):
            return self.emit("complex.eq" if direction == "EQ" else "complex.neq", a, b, element=i1)
        reals, imags = (self.real(a), self.real(b)), (self.imag(a), self.imag(b))
        by_imag, by_real = self.compare(direction, *imags), self.compare(direction, *reals)
        return self.select(self.equal(*reals), by_imag, by_real)

    def make_complex(self, real: Scalar, imag: Scalar) -> Scalar:
        part: Any = real.element
        return self.emit("complex.create", real, imag, element=ComplexType(part))

    def real(self, z: Scalar) -> Scalar:
        if z.kind is not Kind.COMPLEX:
            return z
        return self.emit("complex.re", z, element=real_type(z.element))

    def imag(self, z: Scalar) -> Scalar:
        if z.kind is not Kind.COMPLEX:
            return self.constant(0, z.element)
        return self.emit("complex.im", z, element=real_type(z.element))

    def bitcast(self, x: Scalar, element: Attribute) -> Scalar:
        if x.value.type == loop.register_type(element):
            return Scalar(x.value, element)
        if x.element == index:  # `arith.bitcast` takes only types of a fixed width.
            return self.bitcast(self.convert(x, i64), element)
        if element == index:
            return self.convert(self.bitcast(x, i64), index)
        return self.emit("arith.bitcast", x, element=element)

    def decode(self, x: Scalar) -> Scalar:
        """Widen a storage type to the type that arithmetic runs in."""
        return self.convert(x, compute_type(x.element))

    def convert(self, x: Scalar, element: Attribute) -> Scalar:
        """As `mhlo.convert` does. `index` converts like `i64`."""
        source, target = x.kind, kind_of(element)
        if x.element == element:
            return x
        if index in (x.element, element):
            return self._convert_index(x, element)
        if target is Kind.COMPLEX:
            parts = [self.convert(y, real_type(element)) for y in (self.real(x), self.imag(x))]
            return self.make_complex(*parts)
        if source is Kind.COMPLEX:
            return self.convert(self.real(x), element)
        if target is Kind.BOOL:
            return self.compare("NE", self.decode(x), 0)
        if source is Kind.FLOAT:
            return self._convert_float(x, element)
        signed = "s" if source is Kind.SIGNED else "u"
        if target is Kind.FLOAT:
            wide = self.emit(f"arith.{signed}itofp", x, element=compute_type(element))
            return self.convert(wide, element)
        if bits_of(element) == bits_of(x.element):
            return Scalar(x.value, element)
        is_wider = bits_of(element) > bits_of(x.element)
        return self.emit(f"arith.ext{signed}i" if is_wider else "arith.trunci", x, element=element)

    def _convert_index(self, x: Scalar, element: Attribute) -> Scalar:
        if element == index:
            return self.emit("arith.index_cast", self.convert(x, i64), element=index)
        return self.convert(self.emit("arith.index_cast", x, element=i64), element)

    def _convert_float(self, x: Scalar, element: Attribute) -> Scalar:
        wide = compute_type(x.element)
        if x.element != wide:
            return self.convert(self.emit("arith.extf", x, element=wide), element)
        if kind_of(element) is Kind.FLOAT:
            is_wider = bits_of(element) > bits_of(wide)
            return self.emit("arith.extf" if is_wider else "arith.truncf", x, element=element)
        name = "arith.fptosi" if kind_of(element) is Kind.SIGNED else "arith.fptoui"
        result, (low, high) = self.emit(name, x, element=element), value_range(element)
        result = self.select(x <= float(low), low, result)
        result = self.select(x >= float(high), high, result)
        return self.select(self.compare("NE", x, x), 0, result)
