"""Op properties that read as Python values: `op.transpose_a` is a bool, not an attribute."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Generic, TypeVar

from xdsl.dialects.builtin import (
    ArrayAttr,
    BoolAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    SymbolRefAttr,
    f32,
    i1,
    i32,
    i64,
)
from xdsl.ir import Attribute, Operation
from xdsl.parser import Parser

from .dense import Dense
from .elements import by_identity
from .opaque import OpaqueElements
from .plain import to_attribute
from .tensors import reject

T = TypeVar("T")
A = TypeVar("A", bound=Attribute)


def _unchanged(attr: Attribute) -> Attribute:
    return attr


@dataclass(frozen=True)
class Codec(Generic[T]):
    """How one kind of value is held in an attribute, and how custom syntax abbreviates it."""

    description: str
    decode: Callable[[Any], T | None]
    """Gives `None` for an attribute of the wrong kind."""
    encode: Callable[[T], Attribute]
    parse: Callable[[Parser], T] | None = None
    spell: Callable[[T], str] = str
    from_stablehlo: Callable[[Attribute], Attribute] = _unchanged
    to_stablehlo: Callable[[Attribute], Attribute] = _unchanged
    definition: Any = None
    """The attribute that it brings into a dialect, if it is bound to a public name there."""
    is_the_attribute: bool = False
    cases: tuple[T, ...] = ()
    """All its values, if they are few."""


def _is_exact(value: object) -> bool:
    """Whether all that equals it is encoded alike, as is not so of 0.0."""
    return all(map(_is_exact, value)) if isinstance(value, tuple) else type(value) in (int, str)


class Prop(property):
    """The descriptor behind `prop` and `optional`."""

    def __init__(self, codec: Codec[Any], default: object, *, required: bool) -> None:
        super().__init__(self._read)
        self.codec, self.default, self.required, self.key = codec, default, required, ""
        # Constants are left out, since a cache would keep a model's weights alive.
        self._decoded = codec.decode if codec.is_the_attribute else by_identity(codec.decode)
        self._encoded = lru_cache(1024, typed=True)(codec.encode)

    def encode(self, value: Any) -> Attribute:
        """Ops share the attributes for their axes and sizes, which so are made and read once."""
        key = tuple(value) if isinstance(value, list) else value
        return self._encoded(key) if _is_exact(key) else self.codec.encode(value)

    def __set_name__(self, owner: type, name: str) -> None:
        self.key = name.removesuffix("_")  # `name_` stands for a key that Operation has taken.

    def _read(self, op: Operation) -> object:
        attr = op.properties.get(self.key)
        if attr is None:
            if self.required:
                reject("requires attribute '{}'", self.key)
            return self.default
        value = self._decoded(attr)
        if value is None:
            reject("attribute '{}' must be {}, but got {}", self.key, self.codec.description, attr)
        return value


def prop(codec: Codec[T], default: T | None = None) -> T:
    """A property, which is required unless it has a default."""
    return Prop(codec, default, required=default is None)  # pyright: ignore[reportReturnType]


def optional(codec: Codec[T]) -> T | None:
    return Prop(codec, None, required=False)  # pyright: ignore[reportReturnType]


def attribute(kind: type[A], description: str) -> Codec[A]:
    """An attribute that is read as it is. It may be built from a plain value, such as a dict."""
    return Codec(
        description,
        lambda attr: attr if isinstance(attr, kind) else None,
        to_attribute,
        is_the_attribute=True,
    )


def list_of(item: Codec[T]) -> Codec[tuple[T, ...]]:
    """`[a, b, ...]`."""

    def decode(attr: Attribute) -> tuple[Any, ...] | None:
        if not isinstance(attr, ArrayAttr):
            return None
        values = tuple(map(item.decode, attr.data))
        return None if None in values else values

    def parse(parser: Parser) -> tuple[T, ...]:
        parse_item = item.parse or (lambda parser: parser.raise_error("expected ']'"))
        delimiter = parser.Delimiter.SQUARE
        return tuple(parser.parse_comma_separated_list(delimiter, lambda: parse_item(parser)))

    def spell(values: Sequence[T]) -> str:
        return f"[{', '.join(map(item.spell, values))}]"

    return Codec(
        f"a list, each item {item.description}",
        decode,
        lambda values: ArrayAttr(map(item.encode, values)),
        parse,
        spell,
    )


def one_of(*choices: str) -> Codec[str]:
    """A string from a fixed set."""
    return Codec(
        "one of " + ", ".join(f'"{choice}"' for choice in choices),
        lambda attr: attr.data if isinstance(attr, StringAttr) and attr.data in choices else None,
        StringAttr,
        cases=choices,
    )


def integer(type: IntegerType, description: str) -> Codec[int]:
    """It may be written with any type, as long as this one holds its value."""
    least, limit = type.value_range()

    def decode(attr: Attribute) -> int | None:
        if isinstance(attr, IntegerAttr) and least <= attr.value.data < limit:
            return attr.value.data
        return None

    return Codec(
        description,
        decode,
        lambda value: IntegerAttr(int(value), type),
        lambda parser: parser.parse_integer(allow_boolean=False),
    )


INT = integer(i64, "an integer")
INT32 = integer(i32, "a 32-bit integer")
BOOL = Codec[bool](
    "true or false",
    lambda attr: (
        attr.value.data != 0 if isinstance(attr, IntegerAttr) and attr.type == i1 else None
    ),
    lambda value: BoolAttr.from_bool(bool(value)),
    Parser.parse_boolean,
    lambda value: str(value).lower(),
    cases=(False, True),
)
FLOAT = Codec[float](
    "a float",
    lambda attr: attr.value.data if isinstance(attr, FloatAttr) else None,
    lambda value: FloatAttr(float(value), f32),
)
STRING = Codec[str](
    "a string", lambda attr: attr.data if isinstance(attr, StringAttr) else None, StringAttr
)
QUOTED = replace(
    STRING, parse=lambda parser: parser.parse_str_literal(), spell=lambda x: str(StringAttr(x))
)
SYMBOL_NAME = replace(
    STRING, parse=lambda p: p.parse_symbol_name().data, spell=lambda x: str(SymbolRefAttr(x))
)
"""A string that custom syntax writes as `@name`."""
SYMBOL = Codec[str](
    "a symbol",
    lambda attr: attr.string_value() if isinstance(attr, SymbolRefAttr) else None,
    SymbolRefAttr,
)
INT_LIST = list_of(INT)
ANY = attribute(Attribute, "an attribute")
ELEMENTS = Codec[Dense | OpaqueElements](
    "a dense constant",
    lambda attr: attr if isinstance(attr, Dense | OpaqueElements) else None,
    lambda attr: attr,
    is_the_attribute=True,
)
