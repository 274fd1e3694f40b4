"""The accuracy that a program asks of a transcendental function."""

from typing import NamedTuple

from xdsl.ir import Data
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from ..core.floats import parse_f64, spell_f64
from ..core.properties import attribute

_MODES = ("DEFAULT", "HIGHEST", "TOLERANCE")


@irdl_attr_definition
class ResultAccuracyModeAttr(Data[str]):
    name = "mhlo.result_accuracy_mode"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        with parser.in_angle_brackets():
            return parser.parse_keyword_in(_MODES)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")


class Accuracy(NamedTuple):
    atol: float = 0.0
    rtol: float = 0.0
    ulps: int = 0
    mode: str = "DEFAULT"


@irdl_attr_definition
class ResultAccuracyAttr(Data[Accuracy]):
    name = "mhlo.result_accuracy"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Accuracy:
        def parse_mode() -> str:
            if parser.parse_optional_punctuation("<"):
                mode = parser.parse_keyword_in(_MODES)
                parser.parse_punctuation(">")
                return mode
            start, attr = parser.pos, parser.parse_attribute()
            if not isinstance(attr, ResultAccuracyModeAttr):
                parser.raise_error(f"expected a result_accuracy_mode, but got {attr}", start)
            return attr.data

        def parse_field() -> tuple[str, object]:
            key = parser.parse_keyword_in(Accuracy._fields)
            parser.parse_punctuation("=")
            if key == "mode":
                return key, parse_mode()
            return key, parser.parse_integer() if key == "ulps" else parse_f64(parser)

        start = parser.pos
        fields = parser.parse_comma_separated_list(parser.Delimiter.ANGLE, parse_field)
        accuracy = Accuracy(**dict(fields))  # pyright: ignore[reportArgumentType]
        if min(accuracy[:3]) < 0 or any(accuracy[:3]) != (accuracy.mode == "TOLERANCE"):
            parser.raise_error(
                f"mode {accuracy.mode} does not go with atol, rtol and ulps of {accuracy[:3]}",
                start,
            )
        return accuracy

    def print_parameter(self, printer: Printer) -> None:
        atol, rtol, ulps, mode = self.data
        printer.print_string("<")
        for key, tolerance in ("atol", atol), ("rtol", rtol):
            if tolerance:
                printer.print_string(f"{key} = {spell_f64(tolerance)}, ")
        printer.print_string(f"ulps = {ulps}, mode = " if ulps else "mode = ")
        printer.print_attribute(ResultAccuracyModeAttr(mode))
        printer.print_string(">")


RESULT_ACCURACY = attribute(ResultAccuracyAttr, "#mhlo.result_accuracy<...>")
