"""The kinds of attribute that MHLO ops hold, each with its StableHLO spelling."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from xdsl.dialects.builtin import DenseArrayBase, IntegerType, i1, i64
from xdsl.ir import Attribute, Data, SpacedOpaqueSyntaxAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..core.dense import Dense, dense, to_array
from ..core.elements import Array
from ..core.permutation import Permutation
from ..core.properties import ANY, BOOL, INT, INT_LIST, Codec, list_of

T = TypeVar("T")

_MAX_LISTED = 1 << 16
_INT_LISTS: Codec[Any] = list_of(INT_LIST)


def _short_array(attr: Attribute, element: Attribute) -> Array | None:
    if isinstance(attr, Dense) and attr.type.element_type == element:
        return array if (array := to_array(attr)).size <= _MAX_LISTED else None
    return None


def _decode_ints(attr: Attribute, element: Attribute = i64) -> tuple[Any, ...] | None:
    array = _short_array(attr, element)
    return None if array is None or array.ndim > 1 else tuple(array.reshape(-1).tolist())


def _decode_pairs(attr: Attribute) -> tuple[tuple[int, int], ...] | None:
    array = _short_array(attr, i64)
    if array is None or (array.size and array.shape[1:] != (2,)):
        return None
    return tuple(map(tuple, array.reshape(-1, 2).tolist()))


def _encode_pairs(pairs: Sequence[Sequence[int]]) -> Attribute:
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError(f"expected [low, high] pairs, but got {_INT_LISTS.spell(pairs)}")
    return dense(np.array(pairs, np.int64).reshape(-1, 2))


def _dense_from_array(attr: Attribute) -> Attribute:
    if isinstance(attr, DenseArrayBase) and isinstance(attr.elt_type, IntegerType):
        return dense(attr.get_values(), attr.elt_type)
    return attr


def _array_from_dense(attr: Any) -> Attribute:
    values = [int(x) for x in to_array(attr).reshape(-1)]
    return DenseArrayBase.from_list(attr.type.element_type, values)


INTS = Codec[tuple[int, ...]](
    "a list of i64",
    _decode_ints,
    lambda values: dense(tuple(values), i64),
    INT_LIST.parse,
    INT_LIST.spell,
    from_stablehlo=_dense_from_array,
    to_stablehlo=_array_from_dense,
)
"""`dense<[1, 0]> : tensor<2xi64>` in MHLO, and `array<i64: 1, 0>` in StableHLO."""

PERMUTATION: Codec[Permutation] = dataclasses.replace(  # pyright: ignore[reportAssignmentType]
    INTS, decode=lambda attr: None if (axes := _decode_ints(attr)) is None else Permutation(axes)
)

BOOLS = Codec[tuple[bool, ...]](
    "a list of i1",
    lambda attr: _decode_ints(attr, i1),
    lambda values: dense(tuple(map(bool, values)), i1),
    list_of(dataclasses.replace(INT, parse=lambda parser: parser.parse_integer())).parse,  # pyright: ignore[reportArgumentType]
    list_of(BOOL).spell,
    from_stablehlo=_dense_from_array,
    to_stablehlo=_array_from_dense,
)

PADDING = Codec[tuple[tuple[int, int], ...]](
    "an Nx2 tensor of i64", _decode_pairs, _encode_pairs, _INT_LISTS.parse, _INT_LISTS.spell
)
"""What goes before and after each axis."""


def _defined(
    full_name: str,
    description: str,
    parse: Callable[[AttrParser], T],
    spell: Callable[[T], str],
    *bases: type,
    in_stablehlo: Callable[[T], str] | None = None,
) -> Codec[T]:
    """An attribute that holds one value. Custom syntax shortens it to what follows its name."""

    @irdl_attr_definition
    class Defined(Data[Any], *bases):
        name = full_name
        IN_STABLEHLO = in_stablehlo and staticmethod(in_stablehlo)

        @classmethod
        def parse_parameter(cls, parser: AttrParser) -> T:
            return parse(parser)

        def print_parameter(self, printer: Printer) -> None:
            printer.print_string(spell(self.data))

    def decode(attr: Any) -> T | None:
        return attr.data if isinstance(attr, Defined) else None

    return Codec(description, decode, Defined, parse, spell, definition=Defined)


def enum(mnemonic: str, *cases: str, dialect: str = "mhlo") -> Codec[str]:
    """`#mhlo<MNEMONIC CASE>`."""

    def parse(parser: AttrParser) -> str:
        if (case := parser.parse_optional_keyword_in(cases)) is None:
            parser.raise_error(f"expected one of {', '.join(cases)}")
        return case

    description = f"#{dialect}<{mnemonic} ...>"
    codec = _defined(f"{dialect}.{mnemonic}", description, parse, str, SpacedOpaqueSyntaxAttribute)
    return dataclasses.replace(codec, cases=cases)


def bracketed(
    mnemonic: str,
    parse_body: Callable[[AttrParser], T],
    spell_body: Callable[[T], str] = str,
    *,
    dialect: str = "mhlo",
    in_stablehlo: Callable[[T], str] | None = None,
    bases: Sequence[type] = (),
) -> Codec[T]:
    """`#mhlo.MNEMONIC<BODY>`. `in_stablehlo` gives the whole text, where its shape differs."""

    def parse(parser: AttrParser) -> T:
        with parser.in_angle_brackets():
            return parse_body(parser)

    def spell(value: T) -> str:
        return f"<{spell_body(value)}>"

    name = f"{dialect}.{mnemonic}"
    return _defined(name, f"#{name}<...>", parse, spell, *bases, in_stablehlo=in_stablehlo)


def bracketed_enum(mnemonic: str, *cases: str) -> Codec[str]:
    """`#mhlo.MNEMONIC<CASE>`, which in StableHLO is `#stablehlo<MNEMONIC CASE>`."""

    def parse(parser: AttrParser) -> str:
        if (case := parser.parse_optional_keyword_in(cases)) is not None:
            return case
        with parser.in_angle_brackets():
            return parser.parse_keyword_in(cases)

    name, spaced = f"mhlo.{mnemonic}", f"#stablehlo<{mnemonic} {{}}>"
    codec = _defined(name, f"#{name}<...>", parse, "<{}>".format, in_stablehlo=spaced.format)
    return dataclasses.replace(codec, spell=str)


_FIELD_CODECS: dict[object, Codec[Any]] = {
    int: INT,
    bool: BOOL,
    tuple[int, ...]: INT_LIST,
    Attribute: dataclasses.replace(ANY, parse=lambda parser: parser.parse_type()),
}


def _codec_of(field: dataclasses.Field[Any]) -> Codec[Any]:
    return field.metadata.get("codec") or _FIELD_CODECS[field.type]


def parse_fields(parser: AttrParser, record: type[T]) -> T:
    """`key = value, ...`, into a dataclass."""
    fields = {field.name: field for field in dataclasses.fields(record)}  # pyright: ignore[reportArgumentType]
    values: dict[str, object] = {}
    while key := parser.parse_optional_keyword_in(fields):
        if key in values:
            parser.raise_error(f"the field '{key}' is given twice")
        if fields[key].metadata.get("is_flag"):
            values[key] = True
        else:
            parser.parse_punctuation("=")
            parse: Any = _codec_of(fields[key]).parse
            values[key] = parse(parser)
        if not parser.parse_optional_punctuation(",") and parser.lexer.input.at(parser.pos) != ">":
            parser.raise_error("expected ',' or '>'")
    if (unknown := parser.parse_optional_identifier()) is not None:
        parser.raise_error(f"unknown field '{unknown}'; expected one of {', '.join(fields)}")
    for key, field in fields.items():
        if key not in values and field.default is dataclasses.MISSING:
            parser.raise_error(f"expected the field '{key}'")
    return record(**values)


def spell_fields(record: Any) -> str:
    """A field that has its default is left out."""
    return ", ".join(
        field.name
        + ("" if field.metadata.get("is_flag") else f" = {_codec_of(field).spell(value)}")
        for field in dataclasses.fields(record)
        if (value := getattr(record, field.name)) != field.default
    )


def struct(mnemonic: str, record: type[T], **settings: Any) -> Codec[T]:
    """`#mhlo.MNEMONIC<key = value, ...>`, held in a frozen dataclass."""
    return bracketed(
        mnemonic, lambda parser: parse_fields(parser, record), spell_fields, **settings
    )
