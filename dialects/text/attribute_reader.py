"""Reads types, attributes and locations, parsing each distinct spelling once."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any, TypeVar

from xdsl.context import Context
from xdsl.dialects.builtin import (
    AnyFloat,
    ArrayAttr,
    DenseArrayBase,
    DictionaryAttr,
    FileLineColLoc,
    FunctionType,
    FusedLoc,
    IntAttr,
    IntegerAttr,
    IntegerType,
    LocationAttr,
    NameLoc,
    NoneAttr,
    Signedness,
    StringAttr,
    TensorType,
)
from xdsl.ir import Attribute, Data, ParametrizedAttribute, TypeAttribute
from xdsl.ir.affine import AffineMap, AffineSet
from xdsl.parser import Parser, ParserState
from xdsl.utils.hints import isa
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRTokenKind

from ..core.elements import Kind, index, kind_of
from ..core.limits import MAX_ALIAS_PARTS, MAX_INTEGER_BITS, MAX_NESTING, TOO_DEEP, excess_of
from ..core.opaque import OpaqueAttr, OpaqueElements, OpaqueType
from ..core.tensors import element_kind, is_static
from ..registry import find_attribute, in_memory_name
from .affine_reader import AffineReader
from .lexer import STRING, Lexer
from .literals import BadLiteral, read_decimal, read_hex
from .resources import UP_TO_SECTION, parse_section

T = TypeVar("T")

# Each pattern only guesses where a spelling ends. The parser confirms it the first time.
_TENSOR = r"(?:tensor|memref)<[^<>\n]*+(?:<[^<>\n]*+>)?>"
_TYPE = re.compile(_TENSOR)
_SIGNATURE = re.compile(rf"\([^()\n]*+\) -> (?:{_TENSOR}|\([^()\n]*+\))")
_DICTIONARY = re.compile(r"\{[^{}\n]{0,500}+\}")
_PROPERTIES = re.compile(r"<\{[^{}\n]{0,500}+\}>")

_LITERAL_BODY = re.compile(rf'(?:[^>"/]++|//[^\n]*+|{STRING})*+>')
_ELEMENTS = "dense", "dense_resource", "sparse"
_TENSOR_PROTO = re.compile(r"#tf_type<\s*tensor_proto\b")
_HEX_START = re.compile(r'\s*"0x')
_ALIAS_DEFINITION = re.compile(r"\n[ \t]*(?=#[\w$.-]+\s*=\s*loc\b)")
_MNEMONIC = re.compile(r"<\s*([\w$.]*)")

_INDICES = range(-(2**63), 2**63)


def _parts_of(attr: Attribute) -> Iterator[Attribute]:
    if isinstance(attr, ArrayAttr):
        yield from attr.data
    elif isinstance(attr, DictionaryAttr):
        yield from attr.data.values()
    elif isinstance(attr, ParametrizedAttribute):
        for part in attr.parameters:  # A list of parameters is no level of its own.
            yield from part.data if isinstance(part, ArrayAttr) else [part]


class AttributeReader(Parser):
    def __init__(self, text: str, name: str) -> None:
        super().__init__(Context(), "", name)
        self._parser_state = ParserState(Lexer(Input(text, name)))
        self.text = text
        self._spellings: dict[tuple[re.Pattern[str], str], Any] = {}
        self._alias_ends: dict[int, int] = {}
        self._measures: dict[int, tuple[tuple[int, int], Attribute]] = {}
        self._has_read_ahead = False
        self._depth = 0
        self._dialects_of_attributes: set[str] = set()

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self._depth >= MAX_NESTING:
            self.raise_error(TOO_DEEP)
        self._depth += 1
        yield
        self._depth -= 1

    def _cached(self, extent: re.Pattern[str], parse: Callable[[], T]) -> T:
        match = extent.match(self.text, self.pos)
        if match is None:
            return parse()
        key = extent, match[0]
        if key in self._spellings:
            self._resume_from(match.end())
            return self._spellings[key]
        parsed = parse()
        if self.pos >= match.end() and not self.text[match.end() : self.pos].strip():
            self._spellings[key] = parsed
        return parsed

    def parse_optional_type(self) -> TypeAttribute | None:
        return self._cached(_TYPE, self._parse_new_type)

    def _parse_new_type(self) -> TypeAttribute | None:
        start = self.pos
        with self.nested():
            type = super().parse_optional_type()
        if verify_encoding := getattr(getattr(type, "encoding", None), "verify_encoding", None):
            verify_encoding(type)
        if isinstance(type, IntegerType) and type.signedness.data is Signedness.SIGNED:
            return IntegerType(type.width)  # StableHLO's si32 and i32 mean the same.
        if excess := excess_of(type):
            self.raise_error(excess, start)
        return type

    def _parse_optional_integer_or_float_type(self) -> TypeAttribute | None:
        start, type = self.pos, super()._parse_optional_integer_or_float_type()
        if isinstance(type, IntegerType) and type.bitwidth > MAX_INTEGER_BITS:
            self.raise_error(f"{type} is wider than the limit of {MAX_INTEGER_BITS} bits", start)
        return type

    def parse_ranked_shape(self) -> tuple[list[int], Attribute]:
        """xDSL's loses its place at a space before the element type, as in `2 x f32`."""
        dims: list[int] = []
        while self._current_token.kind in (MLIRTokenKind.INTEGER_LIT, MLIRTokenKind.QUESTION):
            dims.append(self.parse_shape_dimension())
            self.parse_shape_delimiter()
        return dims, self.expect(self.parse_optional_type, "expected an element type")

    def parse_affine_map(self) -> AffineMap:
        return AffineReader(self._parser_state).parse_affine_map()

    def parse_affine_set(self) -> AffineSet:
        return AffineReader(self._parser_state).parse_affine_set()

    def parse_function_type(self) -> FunctionType:
        return self._cached(_SIGNATURE, super().parse_function_type)

    def parse_optional_dictionary_attr_dict(self) -> dict[str, Attribute]:
        return dict(self._cached(_DICTIONARY, super().parse_optional_dictionary_attr_dict))

    def parse_optional_properties_dict(self) -> dict[str, Attribute]:
        return dict(self._cached(_PROPERTIES, super().parse_optional_properties_dict))

    def parse_optional_attribute(self) -> Attribute | None:
        token = self._current_token
        if token.kind is MLIRTokenKind.BARE_IDENT and token.text in _ELEMENTS:
            return self._parse_elements()
        if token.kind is MLIRTokenKind.HASH_IDENT and _TENSOR_PROTO.match(self.text, self.pos):
            return self._parse_elements()
        with self.nested():
            attr = super().parse_optional_attribute()
        if isinstance(attr, IntegerAttr) and attr.type == index and attr.value.data not in _INDICES:
            self.raise_error(f"{attr.value.data} is not a value of type index", token.span)
        return attr

    def _parse_attribute_type(self) -> Attribute:
        self._depth -= 1  # A number's type is no further level, since it may be left out.
        start, type = self.pos, super()._parse_attribute_type()
        self._depth += 1
        if isinstance(type, AnyFloat) and kind_of(type) is Kind.OTHER:
            self.raise_error(f"constants of type {type} are not supported", start)
        return type

    def _parse_builtin_densearray_attr(self) -> DenseArrayBase:
        with self.in_angle_brackets():
            start, type = self.pos, self.parse_type()
            if not isa(type, IntegerType | AnyFloat) or kind_of(type) is Kind.OTHER:
                self.raise_error(f"arrays of {type} are not supported", start)
            if isinstance(type, IntegerType):
                integer = partial(self._parse_typed_integer, type, allow_boolean=True)
                return DenseArrayBase.from_list(type, self._parse_array_items(integer))
            real = partial(self._parse_float_or_bits, type)
            return DenseArrayBase.from_list(type, self._parse_array_items(real))

    def _parse_array_items(self, parse_item: Callable[[], T]) -> list[T]:
        if not self.parse_optional_punctuation(":"):
            return []
        return self.parse_comma_separated_list(self.Delimiter.NONE, parse_item)

    def _parse_float_or_bits(self, type: AnyFloat) -> float:
        token = self._current_token
        if not token.text.startswith("0x"):
            return self.parse_float()
        if (bits := self.parse_integer()).bit_length() > type.bitwidth:
            self.raise_error(f"{token.text} is not a value of type {type}", token.span)
        return next(type.iter_unpack(bits.to_bytes(type.compile_time_size, "little")))

    def _parse_elements(self) -> Attribute:
        start, keyword = self.pos, self._consume_token().text
        if self._current_token.kind is not MLIRTokenKind.LESS:
            self.raise_error(f"expected '<' after '{keyword}'")
        first = self.pos + 1
        digits = self._hex_digits_at(first)
        rest = _LITERAL_BODY.match(self.text, digits.stop + 1 if digits else first)
        if rest is None:
            self.raise_error("the constant has no closing '>'", start)
        self._resume_from(rest.end())
        self.parse_punctuation(":", " after a constant")
        type = self.parse_type()
        if not (isinstance(type, TensorType) and is_static(type)):
            self.raise_error(f"a constant needs a tensor type of known shape, not {type}", start)
        if not keyword.startswith("dense"):
            return OpaqueElements(StringAttr(self.text[start : rest.end()]), type)
        body = slice(first, rest.end() - 1)
        if is_resource := keyword == "dense_resource":
            digits = self._blobs.get(self.text[body].strip().strip('"'))
        elif rest[0].strip() != ">":
            digits = None
        if element_kind(type) is Kind.OTHER and digits:
            return OpaqueElements(StringAttr(f'dense<"0x{self.text[digits]}">'), type)
        if element_kind(type) is Kind.OTHER or (is_resource and not digits):
            return OpaqueElements(StringAttr(self.text[start : rest.end()]), type)
        try:
            if digits:
                return read_hex(self.text[digits], type)
            return read_decimal(self.text[body], type)
        except BadLiteral as failure:
            self.raise_error(str(failure), start)

    @cached_property
    def _blobs(self) -> dict[str, slice]:
        """MLIR prints them after the module that uses them."""
        blobs, resume, at = dict[str, slice](), self.pos, 0
        while skipped := UP_TO_SECTION.match(self.text, at):
            self._resume_from(skipped.end())
            blobs |= parse_section(self)
            at = self.pos
        self._resume_from(resume)
        return blobs

    def _hex_digits_at(self, offset: int) -> slice | None:
        """The inside of `"0x..."`. A model's weights are far too long for a pattern."""
        if opening := _HEX_START.match(self.text, offset):
            end = self.text.find('"', opening.end())
            if end >= 0 and self.text[end - 1] != "\\":
                return slice(opening.end(), end)
        return None

    def _parse_extended_type_or_attribute(self, attr_or_dialect_name: str, is_type: bool) -> Any:
        name, sigil = attr_or_dialect_name, "!" if is_type else "#"
        has_body = self._current_token.kind is MLIRTokenKind.LESS
        if "." not in name and not has_body:
            return self._alias_within_limits(sigil + name)
        if is_wrapped := "." not in name:  # As in #mhlo<precision DEFAULT>.
            mnemonic = _MNEMONIC.match(self.text, self.pos)
            name += f".{mnemonic[1] if mnemonic else ''}"
        kind = find_attribute(name)
        if kind is None and is_type and in_memory_name(name).startswith("mhlo."):
            self.raise_error(f"unknown type '!{name}'")
        if kind is None or issubclass(kind, TypeAttribute) != is_type:
            body = f"<{self._parse_dialect_symbol_body()}>" if has_body else ""
            spelling = StringAttr(sigil + attr_or_dialect_name + body)
            return OpaqueType(spelling) if is_type else OpaqueAttr(spelling)
        self._dialects_of_attributes.add(name.partition(".")[0])
        if is_wrapped:
            self._consume_token()
            self._consume_token()
        if issubclass(kind, ParametrizedAttribute):
            attr = kind.new(kind.parse_parameters(self))
        else:
            assert issubclass(kind, Data)
            attr = kind.new(kind.parse_parameter(self))
        if is_wrapped:
            self.parse_punctuation(">")
        return attr

    def _alias(self, name: str) -> Attribute:
        if name not in self.attribute_aliases and not self._has_read_ahead:
            self._read_location_aliases()
        if name not in self.attribute_aliases:
            self.raise_error(f"undefined alias '{name}'")
        return self.attribute_aliases[name]

    def _alias_within_limits(self, name: str) -> Attribute:
        depth, parts = self._measure(aliased := self._alias(name))
        if self._depth - 1 + depth > MAX_NESTING:  # The alias itself is among the open levels.
            self.raise_error(TOO_DEEP)
        if parts > MAX_ALIAS_PARTS:
            limit = f"the limit of {MAX_ALIAS_PARTS:,} parts"
            self.raise_error(f"alias '{name}' expands to more than {limit}")
        return aliased

    def _measure(self, attr: Attribute) -> tuple[int, int]:
        """Its depth and its number of parts when printed. Aliases of aliases multiply both."""
        if id(attr) not in self._measures:
            with self.nested():
                inner = [self._measure(part) for part in _parts_of(attr)]
            depth = 1 + max((depth for depth, _ in inner), default=0)
            self._measures[id(attr)] = (depth, 1 + sum(parts for _, parts in inner)), attr
        return self._measures[id(attr)][0]

    def _read_location_aliases(self) -> None:
        """MLIR prints most location aliases after the module that uses them."""
        self._has_read_ahead, resume = True, self.pos
        for definition in _ALIAS_DEFINITION.finditer(self.text, resume - 1):
            self._resume_from(definition.end())
            self._parse_alias_def()
        self._resume_from(resume)

    def _parse_alias_def(self) -> None:
        start = self.pos
        if start in self._alias_ends:
            self._resume_from(self._alias_ends[start])
        else:
            super()._parse_alias_def()
            self._alias_ends[start] = self.pos

    def _parse_location(self) -> LocationAttr:
        with self.nested():
            return self._parse_location_body()

    def _parse_location_body(self) -> LocationAttr:
        if alias := self._parse_optional_token(MLIRTokenKind.HASH_IDENT):
            if not isinstance(location := self._alias(alias.text), LocationAttr):
                self.raise_error(f"'{alias.text}' is not a location", alias.span)
            return location
        if (name := self.parse_optional_str_literal()) is not None:
            return self._parse_named_location(StringAttr(name))
        if not self.parse_optional_keyword("fused"):
            return super()._parse_location()
        metadata: Attribute = NoneAttr()
        if self.parse_optional_punctuation("<"):
            metadata = self.parse_attribute()
            self.parse_punctuation(">")
        parts = self.parse_comma_separated_list(self.Delimiter.SQUARE, self._parse_location)
        return FusedLoc(tuple(parts), metadata)

    def _parse_named_location(self, name: StringAttr) -> LocationAttr:
        if self.parse_optional_punctuation("("):
            inner = self._parse_location()
            self.parse_punctuation(")")
            return NameLoc(name, inner)
        if not self.parse_optional_punctuation(":"):
            return NameLoc(name, NoneAttr())
        line = self.parse_integer()
        column = self.parse_integer() if self.parse_optional_punctuation(":") else 0
        if self.parse_optional_keyword("to"):  # Of a range, we keep the start.
            self.parse_optional_integer()
            self.parse_punctuation(":")
            self.parse_integer()
        return FileLineColLoc(name, IntAttr(line), IntAttr(column))
