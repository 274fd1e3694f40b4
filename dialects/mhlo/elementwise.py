"""The elementwise ops."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import ComplexType, f32, f64, i1
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import operand_def, result_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..base import Elementwise, Syntax, TensorOp, Types, define, member
from ..elements import Kind, real_type
from ..properties import optional, prop
from ..tensors import (
    common_dims,
    common_element,
    dims_if_ranked,
    element_kind,
    element_of,
    is_tensor,
    require,
    tensor_type,
    with_element,
)
from .attributes import enum
from .base import MhloOp
from .syntax import (
    FUNCTIONAL,
    ONE_TYPE,
    Keywords,
    OneType,
    Signature,
    finish_op,
    parse_operands,
    print_operands,
    print_other_attributes,
)


class ElementwiseOp(MhloOp, Elementwise):
    SYNTAX: ClassVar[Syntax | None] = Keywords(ONE_TYPE)
    ACCEPTS: ClassVar[Kind] = Kind.ANY

    result = result_def()

    def result_element(self, element: Attribute) -> Attribute:
        return element

    def infer(self) -> Types:
        element = common_element(*self.operands, accepts=self.ACCEPTS)
        return tensor_type(common_dims(*self.operands), self.result_element(element))


class UnaryOp(ElementwiseOp):
    operand = operand_def()


class BinaryOp(ElementwiseOp):
    lhs = operand_def()
    rhs = operand_def()


class RealValuedOp(UnaryOp):
    def result_element(self, element: Attribute) -> Attribute:
        return real_type(element)


AbsOp = member(RealValuedOp, "mhlo.abs", accepts=Kind.SIGNED | Kind.INEXACT)
ImagOp = member(RealValuedOp, "mhlo.imag", accepts=Kind.INEXACT)
RealOp = member(RealValuedOp, "mhlo.real", accepts=Kind.INEXACT)

CeilOp = member(UnaryOp, "mhlo.ceil", accepts=Kind.FLOAT)
ExpOp = member(UnaryOp, "mhlo.exponential", accepts=Kind.INEXACT)
LogOp = member(UnaryOp, "mhlo.log", accepts=Kind.INEXACT)
NegOp = member(UnaryOp, "mhlo.negate", accepts=Kind.NUMBER)
NotOp = member(UnaryOp, "mhlo.not", accepts=Kind.BITS)
RsqrtOp = member(UnaryOp, "mhlo.rsqrt", accepts=Kind.INEXACT)
SineOp = member(UnaryOp, "mhlo.sine", accepts=Kind.INEXACT)
SqrtOp = member(UnaryOp, "mhlo.sqrt", accepts=Kind.INEXACT)

AddOp = member(BinaryOp, "mhlo.add")
AndOp = member(BinaryOp, "mhlo.and", accepts=Kind.BITS)
DivOp = member(BinaryOp, "mhlo.divide", accepts=Kind.NUMBER)
MaxOp = member(BinaryOp, "mhlo.maximum")
MinOp = member(BinaryOp, "mhlo.minimum")
MulOp = member(BinaryOp, "mhlo.multiply")
OrOp = member(BinaryOp, "mhlo.or", accepts=Kind.BITS)
SubtractOp = member(BinaryOp, "mhlo.subtract", accepts=Kind.NUMBER)
XorOp = member(BinaryOp, "mhlo.xor", accepts=Kind.BITS)


@define("mhlo.convert")
class ConvertOp(UnaryOp):
    def result_element(self, element: Attribute) -> Attribute:
        require(element_kind(self.result) in Kind.ANY, "cannot convert to {}", self.result)
        return element_of(self.result)


class _ComplexSignature(OneType):
    def expand(self, short: Sequence[Attribute], count: int) -> Sequence[Attribute] | None:
        if len(short) != 1 or not is_tensor(short[0]):
            return None
        return [with_element(short[0], real_type(element_of(short[0])))] * count + [short[0]]


@define("mhlo.complex", syntax=Keywords(_ComplexSignature()), accepts=Kind.FLOAT)
class ComplexOp(BinaryOp):
    def result_element(self, element: Attribute) -> Attribute:
        require(element in (f32, f64), "expects f32 or f64 parts, but got {}", self.lhs)
        return ComplexType(element)  # pyright: ignore[reportArgumentType]


DIRECTION = enum("comparison_direction", "EQ", "NE", "GE", "GT", "LE", "LT")
_COMPARED_KINDS = {
    "NOTYPE": Kind.ANY,
    "FLOAT": Kind.INEXACT,
    "TOTALORDER": Kind.FLOAT,
    "SIGNED": Kind.SIGNED,
    "UNSIGNED": Kind.UNSIGNED | Kind.BOOL,
}
COMPARISON_TYPE = enum("comparison_type", *_COMPARED_KINDS)


class _CompareSyntax:
    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        assert DIRECTION.parse is not None
        direction = DIRECTION.parse(parser)
        parser.parse_punctuation(",")
        operands = parse_operands(parser)
        compare_type = parser.parse_optional_keyword_in(_COMPARED_KINDS)
        values = {"comparison_direction": direction, "compare_type": compare_type}
        return finish_op(parser, kind, operands, values)

    def print(self, printer: Printer, op: "CompareOp") -> None:
        printer.print_string(f" {op.comparison_direction},")
        print_operands(printer, op)
        if op.compare_type:
            printer.print_string(f", {op.compare_type}")
        print_other_attributes(printer, op, list(op.PROPS))
        FUNCTIONAL.print(printer, op)


@define("mhlo.compare", syntax=_CompareSyntax())
class CompareOp(BinaryOp):
    comparison_direction = prop(DIRECTION)
    compare_type = optional(COMPARISON_TYPE)

    def result_element(self, element: Attribute) -> Attribute:
        fits = element_kind(self.lhs) in _COMPARED_KINDS[self.compare_type or "NOTYPE"]
        require(fits, "cannot compare {} as {}", self.lhs, self.compare_type)
        return i1


def _unless_scalar(*values: SSAValue) -> list[SSAValue]:
    return [value for value in values if dims_if_ranked(value) != ()]


class _SelectSignature(Signature):
    def shorten(self, op: Operation) -> Sequence[Attribute] | None:
        return op.operand_types[:2]

    def expand(self, short: Sequence[Attribute], count: int) -> Sequence[Attribute] | None:
        return [short[0], *[short[1]] * count] if len(short) == 2 else None


@define("mhlo.select", syntax=Keywords(_SelectSignature()))
class SelectOp(ElementwiseOp):
    pred = operand_def()
    on_true = operand_def()
    on_false = operand_def()

    def infer(self) -> Types:
        common_element(self.pred, accepts=Kind.BOOL)
        dims = common_dims(*_unless_scalar(self.pred), self.on_true, self.on_false)
        return tensor_type(dims, common_element(self.on_true, self.on_false))
