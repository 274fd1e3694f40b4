"""The base of the MHLO ops, constants, and what the ops with regions share."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.ir import Attribute, Region
from xdsl.irdl import traits_def, var_operand_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator

from ..core.base import ConstantLike, TensorOp, Types, define
from ..core.ops import returned_by
from ..core.properties import ELEMENTS
from ..core.tensors import meet, require
from .syntax import (
    OPERAND_TYPES,
    Keywords,
    finish_op,
    parse_operands,
    print_other_attributes,
)


class MhloOp(TensorOp):
    GENERIC_IN_MHLO: ClassVar[bool] = False
    """Whether upstream prints the op's custom syntax only when it is spelled in StableHLO."""
    MHLO_ONLY: ClassVar[bool] = False
    """Whether StableHLO has no such op."""


class _ConstantSyntax:
    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        if parser.parse_optional_punctuation("("):  # The type differs from the value's.
            parser.parse_punctuation(")")
            properties = parser.parse_optional_properties_dict()
            op = finish_op(parser, kind, [], {})
            op.properties |= properties
            return op
        attributes, start = parser.parse_optional_attr_dict(), parser.pos
        if (value := ELEMENTS.decode(parser.parse_attribute())) is None:
            parser.raise_error("expected a dense constant", start)
        properties = {"value": value}
        return kind.create(result_types=[value.type], properties=properties, attributes=attributes)

    def print(self, printer: Printer, op: "ConstantOp") -> None:
        if op.value.type != op.result.type:
            printer.print_op_with_default_format(op)
            return
        print_other_attributes(printer, op, ["value"])
        printer.print_string(" ")
        printer.print_attribute(op.value)


@define("mhlo.constant", syntax=_ConstantSyntax())
class ConstantOp(MhloOp, ConstantLike):
    pass


class _ReturnSyntax(Keywords):
    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        if operands := parse_operands(parser):
            return finish_op(parser, kind, operands, {}, self.signature)
        return kind.create(attributes=parser.parse_optional_attr_dict())

    def print(self, printer: Printer, op: TensorOp) -> None:
        if op.operands:
            super().print(printer, op)
        else:
            print_other_attributes(printer, op)


class TerminatorOp(TensorOp):
    values = var_operand_def()
    traits = traits_def(IsTerminator())

    def infer(self) -> Types:
        return []


@define("mhlo.return", syntax=_ReturnSyntax(OPERAND_TYPES), only_tensors=False)
class ReturnOp(MhloOp, TerminatorOp):
    pass


def require_signature(
    region: Region, inputs: Sequence[Attribute], outputs: Sequence[Attribute] | None, what: str
) -> None:
    """Check what a region takes and, unless `outputs` is `None`, what it returns."""
    require(region.blocks, "expects {} to have a block", what)
    checks = [("take", inputs, region.block.arg_types)]
    if outputs is not None:
        checks.append(("return", outputs, tuple(value.type for value in returned_by(region))))
    for verb, expected, actual in checks:
        fits = len(expected) == len(actual) and all(map(meet, expected, actual))
        require(fits, "expects {} to {} {}, but got {}", what, verb, expected, actual)
