"""Short spellings of types, constants, attributes and maps. No weights get through."""

import re
from collections.abc import Iterable, Iterator

from xdsl.dialects.builtin import (
    ArrayAttr,
    BytesAttr,
    DenseArrayBase,
    DictionaryAttr,
    FloatAttr,
    IntegerAttr,
    MemRefType,
    StringAttr,
    UnitAttr,
    i1,
)
from xdsl.ir import Attribute, Operation, SSAValue

from ...analysis.indexing.maps import IndexingMap, bounds_of
from ...dialects.core.dense import Dense, is_splat, stored_elements, to_array
from ...dialects.core.elements import Array
from ...dialects.core.opaque import OpaqueElements
from ...dialects.core.tensors import Typed, dims_if_ranked, element_of, is_tensor, size_of, type_of
from ...dialects.text.writer import Writer

_MOST_ELEMENTS = 8
_MOST_ITEMS = 16
_MOST_LINES = 16
_LONGEST_WORD = 60
_LONGEST_LINE = 200
_BOOKKEEPING = re.compile(r"_(?!tfl_).*|T|Tin|Tout|output_shapes|op_name__|operandSegmentSizes")
_SAYS_NOTHING = re.compile(r'.* = (""|\{\}|\[(DEFAULT(, )?)*\])|\w+_group_count = 1')
_ENUM = re.compile(r"#\w+<\w+ (\w+)>")
_STRUCT = re.compile(r"#(?:mhlo|stablehlo)\.\w+<(.*)>")


def clipped(text: str, length: int = _LONGEST_LINE) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def shortened(lines: Iterable[str]) -> list[str]:
    lines = list(lines)
    if len(lines) > _MOST_LINES + 1:
        lines[_MOST_LINES:] = [f"… and {len(lines) - _MOST_LINES:,} more"]
    return lines


def spell_map(map: IndexingMap | None, unstated: Iterable[int]) -> str:
    """In XLA's notation, without the bounds of dimensions that span the sizes in `unstated`."""
    if map is None or map.is_known_empty:
        return str(map or "UNDEFINED")
    whole = [d for d, n in zip(map.dimensions, unstated, strict=False) if d.extent == n]
    bounds = [bounds_of(variable) for variable in map.variables if variable not in whole]
    arrow = str(map).partition(", domain: ")[0].replace("->", "→")
    return ", ".join([arrow, *(str(c) for c in (*bounds, *sorted(map.constraints, key=str)))])


def _spell_array(array: Array) -> str:
    if array.ndim:
        return f"[{', '.join(_spell_array(array[i, ...]) for i in range(len(array)))}]"
    value = array.item()
    return f"{value:.6g}" if isinstance(value, float | complex) else str(value).lower()


class Labels:
    """Values have the names, and ops the spelling, that `xhlo-opt` prints."""

    def __init__(self, function: Operation) -> None:
        self._writer = Writer(function, generic=False, elide_larger_than=_MOST_ELEMENTS)

    def name(self, value: SSAValue) -> str:
        return self._writer.name_of_value(value)

    def stem(self, value: SSAValue) -> str:
        """The name that all the results of its op share: `%3` for `%3#1`."""
        return self.name(value).partition("#")[0]

    def op_name(self, op: Operation) -> str:
        return self._writer.op_name(op)

    def type(self, x: Typed) -> str:
        """As in `f32[2,?]`."""
        type = type_of(x)
        if not (is_tensor(type) or isinstance(type, MemRefType)):
            return clipped(self._writer.spelling_of(type), _LONGEST_WORD)
        dims = dims_if_ranked(type)
        sizes = "*" if dims is None else ",".join("?" if n is None else str(n) for n in dims)
        return f"{self.type(element_of(type))}[{sizes}]"

    def value(self, value: SSAValue) -> str:
        return f"{self.name(value)}: {self.type(value)}"

    def constant(self, attr: Attribute) -> str:
        """Its type, and its values if they are few or all equal."""
        if not isinstance(attr, Dense | OpaqueElements):
            return self._attribute(attr)
        type = self.type(attr.type)
        if isinstance(attr, OpaqueElements) or (values := self._elements(attr)) is None:
            return f"constant {type}"
        return f"{type} {values}"

    def attributes(self, op: Operation) -> Iterator[str]:
        """A line for each that says something. A record has a line for each field."""
        fields = {field.key: name for name, field in getattr(op, "PROPS", {}).items()}
        for key, attr in sorted((op.properties | op.attributes).items()):
            name = fields.get(key)
            is_default = name and getattr(op, name) == getattr(type(op), name).default
            text = "" if is_default or _BOOKKEEPING.fullmatch(key) else self._attribute(attr)
            if not text or _SAYS_NOTHING.fullmatch(f"{key} = {text}"):
                continue
            if isinstance(attr, UnitAttr):
                yield key
            elif record := _STRUCT.fullmatch(text):
                is_keyed = re.match(r"\w+ = ", record[1])
                yield from re.split(r", (?=\w+ = )", record[1]) if is_keyed else [record[1]]
            else:
                yield f"{key} = {text}"

    def _elements(self, attr: Dense) -> str | None:
        if size_of(attr.type) <= _MOST_ELEMENTS:
            return _spell_array(to_array(attr)) if size_of(attr.type) else "[]"
        return f"all {_spell_array(stored_elements(attr)[0, ...])}" if is_splat(attr) else None

    def _attribute(self, attr: Attribute) -> str:
        match attr:
            case Dense():
                return self._elements(attr) or self.constant(attr)
            case OpaqueElements():
                return self.constant(attr)
            case IntegerAttr() if attr.type != i1:
                return str(attr.value.data)
            case FloatAttr():
                return f"{attr.value.data:.6g}"
            case StringAttr(data=text):
                return f'"{clipped(text, _LONGEST_WORD)}"'
            case BytesAttr(data=data):
                return f"{len(data):,} bytes"
            case ArrayAttr() | DenseArrayBase() if len(attr) > _MOST_ITEMS:
                return f"[{len(attr):,} items]"
            case DenseArrayBase():
                return str(list(attr.get_values()))  # pyright: ignore[reportAttributeAccessIssue]
            case ArrayAttr(data=items):
                return f"[{', '.join(map(self._attribute, items))}]"
            case DictionaryAttr(data=entries):
                listed = (f"{key} = {self._attribute(x)}" for key, x in sorted(entries.items()))
                return f"{{{', '.join(listed)}}}"
        text = self._writer.spelling_of(attr)
        return enum[1] if (enum := _ENUM.fullmatch(text)) else text
