"""Buffers: dense, row-major and of known shape."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Self

from xdsl.dialects.builtin import IntegerType, MemRefType, NoneAttr
from xdsl.ir import Attribute, Operation, OpResult, SSAValue
from xdsl.irdl import irdl_op_definition, operand_def, prop_def, result_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..core.base import BufferOp
from ..core.dense import Dense
from ..core.elements import Kind, integer_type
from ..core.errors import op_error
from ..core.opaque import OpaqueElements
from ..core.tensors import (
    Shape,
    Typed,
    element_kind,
    element_of,
    is_static,
    require,
    shape_of,
    size_of,
    type_of,
)


def buffer_type(shape: Iterable[int], element: Attribute) -> Attribute:
    return _buffer_type(tuple(shape), element)


@lru_cache(maxsize=4096)
def _buffer_type(shape: Shape, element: Attribute) -> Attribute:
    return MemRefType(element, shape)


def buffer_type_for(tensor: Typed) -> Attribute:
    return buffer_type(shape_of(tensor), element_of(tensor))


@lru_cache(maxsize=64)
def register_type(element: Attribute) -> Attribute:
    """What a load gives. Buffers remember whether they are unsigned; `arith` values do not."""
    return integer_type(element.bitwidth) if isinstance(element, IntegerType) else element


def is_buffer(x: Typed) -> bool:
    return isinstance(type_of(x), MemRefType)


def require_buffer(x: Typed) -> None:
    type = type_of(x)
    is_plain = isinstance(type, MemRefType) and isinstance(type.layout, NoneAttr)
    fits = is_plain and is_static(type) and element_kind(type) in Kind.ANY
    require(fits, "expects a row-major memref of numbers with a known shape, but got {}", type)


def storage_of(buffer: SSAValue) -> SSAValue:
    """The argument, constant or allocation whose memory a buffer is."""
    while isinstance(buffer, OpResult) and isinstance(buffer.op, ViewOp):
        buffer = buffer.op.source
    return buffer


def views_of(buffer: SSAValue) -> list[SSAValue]:
    """The buffer and all its views, each after its source."""
    found = [buffer]
    for source in found:
        found += [use.operation.result for use in source.uses if isinstance(use.operation, ViewOp)]
    return found


def users_of(buffer: SSAValue) -> list[Operation]:
    """The ops that use the buffer's memory, directly or through views."""
    users = (use.operation for view in views_of(buffer) for use in view.uses)
    return [op for op in users if not isinstance(op, ViewOp)]


def require_writable(buffer: SSAValue) -> None:
    is_allocated = isinstance(storage_of(buffer).owner, AllocOp)
    require(is_allocated, "writes to an argument or a constant; only allocations are writable")


@irdl_op_definition
class AllocOp(BufferOp):
    """A buffer that holds nothing until it is written, and lives until its last use."""

    name = "loop.alloc"
    result = result_def()
    assembly_format = "attr-dict `:` type($result)"

    @classmethod
    def of(cls, shape: Iterable[int], element: Attribute) -> Self:
        return cls.create(result_types=[buffer_type(shape, element)])

    def verify_(self) -> None:
        require_buffer(self.result)


@irdl_op_definition
class ConstantOp(BufferOp):
    name = "loop.constant"
    result = result_def()
    value = prop_def(Dense | OpaqueElements)

    @property
    def numbers(self) -> Dense:
        if not isinstance(self.value, Dense):
            raise op_error(self, "holds elided or opaque data, not numbers")
        return self.value

    @classmethod
    def of(cls, value: Dense | OpaqueElements) -> Self:
        return cls.create(result_types=[buffer_type_for(value.type)], properties={"value": value})

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes = parser.parse_optional_attr_dict()
        start, value = parser.pos, parser.parse_attribute()
        if not isinstance(value, Dense | OpaqueElements):
            parser.raise_error("expected a dense constant", start)
        op = cls.of(value)
        op.attributes |= attributes
        return op

    def print(self, printer: Printer) -> None:
        printer.print_op_attributes(self.attributes)
        printer.print_string(" ")
        printer.print_attribute(self.value)

    def verify_(self) -> None:
        expected = buffer_type_for(self.value.type)
        require(self.result.type == expected, "expects {}, but has {}", expected, self.result)


@irdl_op_definition
class ViewOp(BufferOp):
    """The same memory under another shape."""

    name = "loop.view"
    source = operand_def()
    result = result_def()
    assembly_format = "$source attr-dict `:` type($source) `to` type($result)"

    @classmethod
    def of(cls, source: SSAValue, shape: Iterable[int]) -> Self:
        return cls.create(operands=[source], result_types=[buffer_type(shape, element_of(source))])

    def verify_(self) -> None:
        source, result = self.source, self.result
        require_buffer(source)
        require_buffer(result)
        fits = size_of(source) == size_of(result) and element_of(source) == element_of(result)
        require(fits, "cannot view {} as {}", source, result)
