"""The kinds of attribute that MHLO ops hold, each with its StableHLO spelling."""

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

from xdsl.dialects.builtin import DenseArrayBase, IntegerType, i64
from xdsl.ir import Attribute, Data, SpacedOpaqueSyntaxAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..dense import Dense, dense, to_array
from ..permutation import Permutation
from ..properties import INT, INT_LIST, Codec

T = TypeVar("T")

_MAX_LISTED = 1 << 16


@dataclasses.dataclass(frozen=True)
class DefiningCodec(Codec[T]):
    """A codec that brings its own attribute into the dialect."""

    definition: type[Attribute] = Attribute


def attributes_in(namespace: Mapping[str, object]) -> list[type[Attribute]]:
    """The attributes and types of the dialect that a module defines or imports."""
    found = (x.definition if isinstance(x, DefiningCodec) else x for x in namespace.values())
    classes = (x for x in found if isinstance(x, type) and issubclass(x, Attribute))
    return list(dict.fromkeys(x for x in classes if vars(x).get("name", "").startswith("mhlo.")))


def _decode_ints(attr: Attribute) -> tuple[int, ...] | None:
    if isinstance(attr, Dense) and attr.type.element_type == i64:
        array = to_array(attr)
        if array.ndim <= 1 and array.size <= _MAX_LISTED:
            return tuple(array.reshape(-1).tolist())
    return None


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


def _codec_for(definition: Any, description: str, **syntax: Any) -> Any:
    def decode(attr: Any) -> object:
        return attr.data if isinstance(attr, definition) else None

    return DefiningCodec(description, decode, definition, definition=definition, **syntax)


def enum(mnemonic: str, *cases: str) -> Codec[str]:
    """`#mhlo<MNEMONIC CASE>`, which custom syntax shortens to `CASE`."""

    def parse(parser: AttrParser) -> str:
        if (case := parser.parse_optional_keyword_in(cases)) is None:
            parser.raise_error(f"expected one of {', '.join(cases)}")
        return case

    @irdl_attr_definition
    class EnumAttr(Data[str], SpacedOpaqueSyntaxAttribute):
        name = f"mhlo.{mnemonic}"

        @classmethod
        def parse_parameter(cls, parser: AttrParser) -> str:
            return parse(parser)

        def print_parameter(self, printer: Printer) -> None:
            printer.print_string(self.data)

    return _codec_for(EnumAttr, f"#mhlo<{mnemonic} ...>", parse=parse)


def struct(mnemonic: str, record: type[T]) -> Codec[T]:
    """`#mhlo.MNEMONIC<key = value, ...>`, held in a frozen dataclass of ints and int tuples.

    A field that has its default is not printed.
    """
    fields = {field.name: field for field in dataclasses.fields(record)}  # pyright: ignore[reportArgumentType]
    codecs: dict[str, Any] = {key: INT if f.type is int else INT_LIST for key, f in fields.items()}

    @irdl_attr_definition
    class StructAttr(Data[Any]):
        name = f"mhlo.{mnemonic}"

        @classmethod
        def parse_parameter(cls, parser: AttrParser) -> T:
            values: dict[str, object] = {}
            parser.parse_punctuation("<")
            while not parser.parse_optional_punctuation(">"):
                key = parser.parse_keyword_in(fields)
                parser.parse_punctuation("=")
                values[key] = codecs[key].parse(parser)
                parser.parse_optional_punctuation(",")
            for key, field in fields.items():
                if key not in values and field.default is dataclasses.MISSING:
                    parser.raise_error(f"#mhlo.{mnemonic} needs '{key}'")
            return record(**values)

        def print_parameter(self, printer: Printer) -> None:
            entries = [
                f"{key} = {codecs[key].spell(value)}"
                for key, field in fields.items()
                if (value := getattr(self.data, key)) != field.default
            ]
            printer.print_string(f"<{', '.join(entries)}>")

    return _codec_for(StructAttr, f"#mhlo.{mnemonic}<...>")
