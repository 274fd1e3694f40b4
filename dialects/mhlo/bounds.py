"""The bounds that a tensor type may put on its unknown sizes."""

from typing import Any

from xdsl.ir import BuiltinAttribute, Data
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..core.tensors import Dim, Dims
from .syntax import prints_stablehlo


def _parse_bounds(parser: AttrParser, delimiter: AttrParser.Delimiter) -> Dims:
    def parse_bound() -> Dim:
        return None if parser.parse_optional_punctuation("?") else parser.parse_integer()

    return tuple(parser.parse_comma_separated_list(delimiter, parse_bound))


@irdl_attr_definition
class TypeExtensionsAttr(Data[Dims], BuiltinAttribute):
    """The encoding of a tensor type that bounds its unknown sizes."""

    name = "mhlo.type_extensions"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Dims:
        with parser.in_angle_brackets():
            parser.parse_keyword("bounds")
            parser.parse_punctuation("=")
            return _parse_bounds(parser, parser.Delimiter.SQUARE)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_list(self.data, lambda n: printer.print_string("?" if n is None else str(n)))

    def print_builtin(self, printer: Printer) -> None:
        is_short = prints_stablehlo(printer)
        around = ("#mhlo.bounds<", ">") if is_short else (f"#{self.name}<bounds = [", "]>")
        with printer.delimited(*around):
            self.print_parameter(printer)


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
        TypeExtensionsAttr(self.data).print_parameter(printer)
