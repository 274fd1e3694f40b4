"""The custom syntax that most ops share: operands, `keyword = value` pairs, then types."""

from collections.abc import Mapping, Sequence
from typing import Any

from xdsl.ir import Attribute, Operation, Region
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer

from ..core.base import TensorOp
from ..text.writer import Writer


class Signature:
    """`(operand types) -> result types`. A subclass adds a short form for the usual case."""

    def shorten(self, op: Operation) -> Sequence[Attribute] | None:
        return None

    def expand(self, short: Sequence[Attribute], count: int) -> Sequence[Attribute] | None:
        """The types of `count` operands and then of the results."""
        return None

    def parse(self, parser: Parser, count: int) -> tuple[Sequence[Attribute], Sequence[Attribute]]:
        parser.parse_punctuation(":")
        start = parser.pos
        if parser.lexer.input.at(start) == "(":
            type = parser.parse_function_type()
            return type.inputs.data, type.outputs.data
        short = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        if (types := self.expand(short, count)) is None:
            parser.raise_error("expected '(operand types) -> result types'", start)
        return types[:count], types[count:]

    def print(self, printer: Printer, op: Operation) -> None:
        printer.print_string(" : ")
        short = self.shorten(op)
        types = [*op.operand_types, *op.result_types]
        if short and list(self.expand(short, len(op.operands)) or ()) == types:
            printer.print_list(short, printer.print_attribute)
        else:
            printer.print_function_type(op.operand_types, op.result_types)


class OneType(Signature):
    """The type that the operands and the result all have."""

    def shorten(self, op: Operation) -> Sequence[Attribute] | None:
        return op.result_types

    def expand(self, short: Sequence[Attribute], count: int) -> Sequence[Attribute] | None:
        return [*short] * (count + 1) if len(short) == 1 else None


class _OperandTypes(Signature):
    """For an op without results."""

    def shorten(self, op: Operation) -> Sequence[Attribute] | None:
        return op.operand_types

    def expand(self, short: Sequence[Attribute], count: int) -> Sequence[Attribute] | None:
        return short


OPERAND_TYPES = _OperandTypes()
FUNCTIONAL = Signature()
ONE_TYPE = OneType()


def prints_stablehlo(printer: Printer) -> bool:
    return isinstance(printer, Writer) and printer.stablehlo


def parse_operands(parser: Parser) -> list[UnresolvedOperand]:
    """`%a, %b`, and a comma after them if there is one."""
    operands: list[UnresolvedOperand] = []
    while operand := parser.parse_optional_unresolved_operand():
        operands.append(operand)
        if not parser.parse_optional_punctuation(","):
            break
    return operands


def parse_argument(parser: Parser) -> Parser.Argument:
    """`%a: type`, and its location if it has one."""
    argument = parser.parse_argument()
    parser.parse_optional_location()
    return argument


def print_operands(printer: Printer, op: Operation) -> None:
    if op.operands:
        printer.print_string(" ")
        printer.print_list(op.operands, printer.print_ssa_value)


def print_other_attributes(printer: Printer, op: Operation, printed: Sequence[str] = ()) -> None:
    """The attribute dictionary, with the properties that the syntax has no place for."""
    properties = printer.spelled_properties(op) if isinstance(printer, Writer) else op.properties
    printer.print_op_attributes(properties | op.attributes, reserved_attr_names=printed)


def finish_op(
    parser: Parser,
    kind: type[TensorOp],
    operands: Sequence[UnresolvedOperand],
    values: Mapping[str, Any],
    signature: Signature = FUNCTIONAL,
    regions: Sequence[Region] = (),
) -> TensorOp:
    """Parse `{attributes} : types`, and create the op with the property `values` read so far."""
    attributes = parser.parse_optional_attr_dict()
    start = parser.pos
    inputs, outputs = signature.parse(parser, len(operands))
    given = ((kind.PROPS[name], x) for name, x in values.items() if x is not None)
    properties = {field.key: field.codec.encode(x) for field, x in given}
    keys = (field.key for field in kind.PROPS.values())
    properties |= {key: attributes.pop(key) for key in keys if key in attributes}
    return kind.create(
        operands=parser.resolve_operands(operands, inputs, start),
        result_types=outputs,
        properties=properties,
        attributes=attributes,
        regions=regions,
    )


class Keywords:
    """`Keywords(dims="permutation")` reads `%x, dims = [1, 0] : (...) -> ...`."""

    def __init__(self, signature: Signature = FUNCTIONAL, /, **properties: str) -> None:
        self.signature, self.properties = signature, properties

    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        operands = parse_operands(parser)
        return finish_op(parser, kind, operands, self.parse_pairs(parser, kind), self.signature)

    def parse_pairs(self, parser: Parser, kind: type[TensorOp]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        while keyword := parser.parse_optional_keyword_in(self.properties):
            parser.parse_punctuation("=")
            name = self.properties[keyword]
            parse = kind.PROPS[name].codec.parse or Parser.parse_attribute
            values[name] = parse(parser)
            parser.parse_optional_punctuation(",")
        return values

    def print(self, printer: Printer, op: TensorOp) -> None:
        print_operands(printer, op)
        self.print_pairs(printer, op)
        print_other_attributes(printer, op, list(self.properties.values()))
        self.signature.print(printer, op)

    def print_pairs(self, printer: Printer, op: TensorOp) -> None:
        separator = ", " if op.operands else " "
        for keyword, name in self.properties.items():
            if name in op.properties:
                value = op.PROPS[name].codec.spell(getattr(op, name))
                printer.print_string(f"{separator}{keyword} = {value}")
                separator = ", "
