"""Custom syntax, declared once for both reading and printing.

A `Form` lists what follows an op's name. Its text is printed as it stands and read token by token,
and `$name` in it is a property. So `Form(OPERANDS, "[$index]", ATTRIBUTES, FUNCTIONAL)` is
`%t[1] {...} : (...) -> ...`. xDSL's `assembly_format` cannot spell a property through its codec.
"""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from xdsl.ir import Attribute, Region, SSAValue
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer

from ..core.base import TensorOp
from .writer import Writer

TypeList: TypeAlias = Sequence[Attribute]


class Draft:
    """What has been read of an op so far."""

    def __init__(self, kind: type[TensorOp]) -> None:
        self.kind = kind
        self.names: list[UnresolvedOperand] = []
        self.operands: Sequence[SSAValue] = ()
        self.result_types: TypeList = ()
        self.properties: dict[str, Any] = {}
        self.attributes: dict[str, Attribute] = {}
        self.regions: list[Region] = []
        self.arguments: Sequence[Parser.Argument] | None = None
        """Those of its regions, if they are written ahead of them."""

    def set(self, name: str, value: object) -> None:
        field = self.kind.PROPS[name]
        self.properties[field.key] = field.codec.encode(value)


class Piece:
    """A stretch of custom syntax."""

    shows: Sequence[str] = ()
    """The properties that it spells, which the attribute dictionary leaves out."""

    def read(self, parser: Parser, draft: Draft) -> None:
        raise NotImplementedError

    def print(self, printer: Printer, op: Any) -> None:
        pass


class Form(Piece):
    """Pieces in a row. An op that it cannot spell, by `fits`, is printed generically."""

    def __init__(self, *parts: Piece | str, fits: Callable[[Any], bool] | None = None) -> None:
        self.pieces: list[Piece] = []
        for part in parts:
            if isinstance(part, Piece):
                self.pieces.append(part)
                continue
            for i, text in enumerate(re.split(r"\$(\w+)", part)):
                if text:
                    self.pieces.append(_Property(text) if i % 2 else _Text(text, opens=i == 0))
        self.shows, self.fits = [key for piece in self.pieces for key in piece.shows], fits

    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        self.read(parser, draft := Draft(kind))
        return kind.create(
            operands=draft.operands,
            result_types=draft.result_types,
            properties=draft.properties,
            attributes=draft.attributes,
            regions=draft.regions,
        )

    def read(self, parser: Parser, draft: Draft) -> None:
        for piece in self.pieces:
            piece.read(parser, draft)

    def print(self, printer: Printer, op: Any) -> None:
        for piece in self.pieces:
            piece.print(printer, op)


class _Text(Piece):
    """A comma that opens a string may be missing, since operands and pairs take theirs along."""

    def __init__(self, text: str, *, opens: bool) -> None:
        self.text, self.has_loose_comma = text, opens and text.startswith(",")
        self.tokens = re.findall(r"\w+|->|\S", text)[self.has_loose_comma :]

    def read(self, parser: Parser, draft: Draft) -> None:
        if self.has_loose_comma:
            parser.parse_optional_punctuation(",")
        for token in self.tokens:
            (parser.parse_keyword if token.isidentifier() else parser.parse_punctuation)(token)

    def print(self, printer: Printer, op: Any) -> None:
        printer.print_string(self.text)


class _Property(Piece):
    """In its codec's short form, or else as the attribute that holds it."""

    def __init__(self, name: str) -> None:
        self.name, self.shows = name, [name.removesuffix("_")]

    def read(self, parser: Parser, draft: Draft) -> None:
        start, codec = parser.pos, draft.kind.PROPS[self.name].codec
        value = codec.parse(parser) if codec.parse else codec.decode(parser.parse_attribute())
        if value is None:
            parser.raise_error(f"expected {codec.description}", start)
        draft.set(self.name, value)

    def print(self, printer: Printer, op: Any) -> None:
        if (codec := op.PROPS[self.name].codec).parse:
            printer.print_string(codec.spell(getattr(op, self.name)))
        else:
            printer.print_attribute(op.properties[self.name])


class Pairs(Piece):
    """`, keyword = value` for each property that the op has, in any order."""

    def __init__(self, names: Mapping[str, str], *, shows_defaults: bool = True) -> None:
        self.names, self.shows, self.shows_defaults = names, list(names.values()), shows_defaults
        self.values = {keyword: Form(f"= ${name}") for keyword, name in names.items()}

    def read(self, parser: Parser, draft: Draft) -> None:
        while keyword := parser.parse_optional_keyword_in(self.names):
            self.values[keyword].read(parser, draft)
            parser.parse_optional_punctuation(",")

    def print(self, printer: Printer, op: Any) -> None:
        separator = ", " if op.operands else " "
        for keyword, name in self.names.items():
            field, value = op.PROPS[name], getattr(op, name)
            if name in op.properties and (self.shows_defaults or value != field.default):
                printer.print_string(f"{separator}{keyword} = {field.codec.spell(value)}")
                separator = ", "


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


@dataclass
class Operands(Piece):
    lead: str = ""
    group: str = "operands"

    def read(self, parser: Parser, draft: Draft) -> None:
        draft.names += parse_operands(parser)

    def print(self, printer: Printer, op: Any) -> None:
        if values := getattr(op, self.group):
            printer.print_string(self.lead)
            printer.print_list(values, printer.print_ssa_value)


@dataclass
class Attributes(Piece):
    """The attribute dictionary, with the properties that the form has no place for."""

    has_keyword: bool = False

    def read(self, parser: Parser, draft: Draft) -> None:
        if self.has_keyword and not parser.parse_optional_keyword("attributes"):
            return
        if attributes := parser.parse_optional_attr_dict():
            keys = (field.key for field in draft.kind.PROPS.values())
            draft.properties |= {key: attributes.pop(key) for key in keys if key in attributes}
            draft.attributes |= attributes

    def print(self, printer: Printer, op: Any) -> None:
        own = printer.spelled_properties(op) if isinstance(printer, Writer) else op.properties
        printer.print_op_attributes(
            own | op.attributes, reserved_attr_names=op.SYNTAX.shows, print_keyword=self.has_keyword
        )


@dataclass
class Signature(Piece):
    """`: (operand types) -> result types`, or a short list of types where that implies them."""

    expand: Callable[[TypeList, int], TypeList | None]
    """From the short list, the types of `count` operands and then of the results."""
    shorten: Callable[[Any], TypeList] = lambda op: op.result_types

    def read(self, parser: Parser, draft: Draft) -> None:
        parser.parse_punctuation(":")
        start, count = parser.pos, len(draft.names)
        if parser.lexer.input.at(start) == "(":
            type = parser.parse_function_type()
            inputs, draft.result_types = type.inputs.data, type.outputs.data
        else:
            short = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
            if (types := self.expand(short, count)) is None:
                parser.raise_error("expected '(operand types) -> result types'", start)
            inputs, draft.result_types = types[:count], types[count:]
        draft.operands = parser.resolve_operands(draft.names, inputs, start)

    def print(self, printer: Printer, op: Any) -> None:
        printer.print_string(" : ")
        short, types = self.shorten(op), [*op.operand_types, *op.result_types]
        if short and list(self.expand(short, len(op.operands)) or ()) == types:
            printer.print_list(short, printer.print_attribute)
        else:
            printer.print_function_type(op.operand_types, op.result_types)


@dataclass
class _Types(Piece):
    """A list that may be empty only before a closing bracket."""

    of_results: bool

    def read(self, parser: Parser, draft: Draft) -> None:
        start, types = parser.pos, []
        if parser.lexer.input.at(start) != ")":
            types = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        if self.of_results:
            draft.result_types = types
        else:
            draft.operands = parser.resolve_operands(draft.names, types, start)

    def print(self, printer: Printer, op: Any) -> None:
        types = op.result_types if self.of_results else op.operand_types
        printer.print_list(types, printer.print_attribute)


@dataclass
class Implied(Piece):
    """The types that are not written, from what has been read."""

    operands: Callable[[Draft], TypeList] | None = None
    results: Callable[[Draft], TypeList] | None = None

    def read(self, parser: Parser, draft: Draft) -> None:
        if self.operands:
            draft.operands = parser.resolve_operands(draft.names, self.operands(draft), parser.pos)
        if self.results:
            draft.result_types = self.results(draft)


@dataclass
class Body(Piece):
    name: str = "body"
    is_plain: bool = False
    """Whether the block declares its own arguments."""

    def read(self, parser: Parser, draft: Draft) -> None:
        draft.regions.append(parser.parse_region(draft.arguments))

    def print(self, printer: Printer, op: Any) -> None:
        printer.print_region(getattr(op, self.name), print_entry_block_args=self.is_plain)


class Choice(Piece):
    """`then`, if the next token is among `openers` or the op `has` it, and else `otherwise`."""

    def __init__(
        self,
        openers: Container[str],
        has: Callable[[Any], object],
        then: Form,
        otherwise: Form | None = None,
    ) -> None:
        self.openers, self.has, self.then, self.otherwise = openers, has, then, otherwise or Form()
        self.shows = then.shows

    def read(self, parser: Parser, draft: Draft) -> None:
        is_open = parser._current_token.text in self.openers
        (self.then if is_open else self.otherwise).read(parser, draft)

    def print(self, printer: Printer, op: Any) -> None:
        (self.then if self.has(op) else self.otherwise).print(printer, op)


class IfOperands(Form):
    """Written only for an op that has operands."""

    def read(self, parser: Parser, draft: Draft) -> None:
        if draft.names:
            super().read(parser, draft)

    def print(self, printer: Printer, op: Any) -> None:
        if op.operands:
            super().print(printer, op)


class Tolerated(Piece):
    """Read where other tools may write it, but never printed."""

    def __init__(self, *parts: Piece | str) -> None:
        self.read = Form(*parts).read


OPERANDS = Operands(lead=" ")
CALL_OPERANDS = Form("(", Operands(), ")")
ATTRIBUTES = Attributes()
INPUT_TYPES, OUTPUT_TYPES = _Types(of_results=False), _Types(of_results=True)
FUNCTIONAL = Signature(lambda short, count: None)
ONE_TYPE = Signature(lambda short, count: [*short] * (count + 1) if len(short) == 1 else None)
"""The type that the operands and the result all have."""
OPERAND_TYPES = Signature(lambda short, count: short, lambda op: op.operand_types)
"""For an op without results."""


class Keywords(Form):
    """The usual form. `Keywords(dims="permutation")` is `%x, dims = [1, 0] : (...) -> ...`."""

    def __init__(self, types: Piece = FUNCTIONAL, /, **names: str) -> None:
        super().__init__(OPERANDS, *([Pairs(names)] if names else []), ATTRIBUTES, types)


def keeps_types(op: TensorOp) -> bool:
    return op.operand_types == op.result_types
