"""TensorFlow's own types and attributes. The rest, such as `!tf_type.string`, stay as written."""

import re
from collections.abc import Sequence

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, SymbolRefAttr
from xdsl.ir import Attribute, Data, Dialect, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from .core.ops import HoldsSymbols
from .core.tensors import Dims, Typed, element_of, is_tensor, meet

_DIMS = re.compile(r"\*|((\?|\d{1,18})(x(\?|\d{1,18}))*)?", re.ASCII)


def read_dims(text: str) -> Dims | None:
    """`2x?x3`, or `*` for an unknown rank. Raises `ValueError` for anything else."""
    if not _DIMS.fullmatch(text):
        raise ValueError(f"expected a shape such as 2x?x3 or *, but got '{text[:60]}'")
    if text == "*":
        return None
    return tuple(None if size == "?" else int(size) for size in text.split("x") if size)


@irdl_attr_definition
class ShapeAttr(Data[Dims | None]):
    name = "tf_type.shape"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Dims | None:
        start = parser.pos
        if parser.lexer.input.at(start) != "<":
            parser.raise_error("expected '<'")
        try:
            return read_dims("".join(parser._parse_dialect_symbol_body().split()))
        except ValueError as failure:
            parser.raise_error(str(failure), start)

    def print_parameter(self, printer: Printer) -> None:
        sizes = ["*"] if self.data is None else ["?" if n is None else str(n) for n in self.data]
        printer.print_string(f"<{'x'.join(sizes)}>")


@irdl_attr_definition
class FuncAttr(HoldsSymbols):
    """`#tf_type.func<@name, {attributes}>`."""

    name = "tf_type.func"
    symbol: SymbolRefAttr
    attributes: DictionaryAttr


class Handle(ParametrizedAttribute, TypeAttribute):
    """An element that stands for other tensors, whose types it may give."""

    subtypes: ArrayAttr[Attribute]

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> Sequence[Attribute]:
        types = parser.parse_optional_comma_separated_list(
            parser.Delimiter.ANGLE, parser.parse_type
        )
        if not all(map(is_tensor, types or ())):
            parser.raise_error(f"the subtypes of !{cls.name} must be tensors")
        return [ArrayAttr(types or ())]

    def print_parameters(self, printer: Printer) -> None:
        if self.subtypes.data:
            with printer.in_angle_brackets():
                printer.print_list(self.subtypes.data, printer.print_attribute)

    def meet(self, other: Attribute) -> Attribute | None:
        """Subtypes are hints, so two handles of one kind always meet."""
        if not isinstance(other, type(self)):
            return None
        if len(self.subtypes) != len(other.subtypes):
            return self if self.subtypes.data else other
        pairs = zip(self.subtypes, other.subtypes, strict=True)
        return self.new([ArrayAttr(meet(ours, theirs) or ours for ours, theirs in pairs)])


@irdl_attr_definition
class ResourceType(Handle):
    """A variable."""

    name = "tf_type.resource"
    subtypes: ArrayAttr[Attribute]


@irdl_attr_definition
class VariantType(Handle):
    """A list of tensors, as far as xhlo is concerned."""

    name = "tf_type.variant"
    subtypes: ArrayAttr[Attribute]


def is_resource(x: Typed) -> bool:
    return is_tensor(x) and isinstance(element_of(x), ResourceType)


def is_variant(x: Typed) -> bool:
    return is_tensor(x) and isinstance(element_of(x), VariantType)


def subtype_of(x: Typed) -> Attribute | None:
    """The type of what a tensor of handles stands for, if it says."""
    element = element_of(x)
    return next(iter(element.subtypes), None) if isinstance(element, Handle) else None


DIALECT = Dialect("tf_type", [], [ShapeAttr, FuncAttr, ResourceType, VariantType])
