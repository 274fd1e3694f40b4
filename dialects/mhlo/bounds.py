"""The bounds that a tensor type may put on its unknown sizes."""

from typing import Any

from xdsl.ir import Attribute, Data
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..core.tensors import Dim, Dims, Typed, dims_of, require, type_of
from .attributes import bracketed


def _parse_bounds(parser: AttrParser, delimiter: AttrParser.Delimiter) -> Dims:
    def parse_bound() -> Dim:
        return None if parser.parse_optional_punctuation("?") else parser.parse_integer()

    return tuple(parser.parse_comma_separated_list(delimiter, parse_bound))


def _parse_extensions(parser: AttrParser) -> Dims:
    parser.parse_keyword("bounds")
    parser.parse_punctuation("=")
    return _parse_bounds(parser, parser.Delimiter.SQUARE)


def _spell(bounds: Dims) -> str:
    return ", ".join("?" if bound is None else str(bound) for bound in bounds)


class _Encoding:
    def verify_encoding(self: Any, type: Attribute) -> None:
        dims, bounds = dims_of(type), self.data
        fits = len(dims) == len(bounds) and all(None in x for x in zip(dims, bounds, strict=True))
        require(fits, "{} must have a bound or '?' for each axis, and '?' for a known size", type)


TypeExtensionsAttr: type[Data[Dims]] = bracketed(
    "type_extensions",
    _parse_extensions,
    lambda bounds: f"bounds = [{_spell(bounds)}]",
    in_stablehlo=lambda bounds: f"#stablehlo.bounds<{_spell(bounds)}>",
    bases=[_Encoding],
).definition
"""The encoding of a tensor type that bounds its unknown sizes."""


def bounds_of(x: Typed) -> Dims:
    """One for each axis, or none at all."""
    encoding = getattr(type_of(x), "encoding", None)
    return encoding.data if isinstance(encoding, TypeExtensionsAttr) else ()


@irdl_attr_definition
class BoundsAttr(Data[Dims]):
    """StableHLO's short form, which is read as the long one."""

    name = "mhlo.bounds"

    @classmethod
    def new(cls, params: Any) -> Any:
        return TypeExtensionsAttr(params)

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Dims:
        return _parse_bounds(parser, parser.Delimiter.ANGLE)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{_spell(self.data)}>")
