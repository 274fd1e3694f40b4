"""The `quant` dialect, of which StableHLO uses one type: `!quant.uniform`."""

import math
import re
from dataclasses import dataclass

from xdsl.ir import Attribute, Data, Dialect
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from .core.elements import (
    Kind,
    QuantizedType,
    bits_of,
    dtype_of,
    finfo,
    integer_type,
    kind_of,
    value_range,
)
from .core.tensors import dims_agree, dims_if_ranked, require
from .text.literals import parse_f64, spell_f64


@dataclass(frozen=True)
class Quantization:
    """The integer `q`, in `limits`, stands for `(q - zero_point) * scale`."""

    storage: Attribute
    limits: tuple[float, float]
    expressed: Attribute
    axis: int | None
    """The axis along which each slice has its own scale and zero point, if any does."""
    scales: tuple[float, ...]
    zero_points: tuple[int, ...]


@irdl_attr_definition
class UniformType(Data[Quantization], QuantizedType):
    """`!quant.uniform<i8:f32, 0.5:3>`, or `!quant.uniform<i8<-127:127>:f32:1, {0.5:3, 0.25}>`."""

    name = "quant.uniform"

    @property
    def storage(self) -> Attribute:
        return self.data.storage

    def require_fits(self, tensor: Attribute) -> None:
        axis, count, dims = self.data.axis, len(self.data.scales), dims_if_ranked(tensor)
        fits = axis is None or dims is None or dims_agree(dims[axis : axis + 1], [count])
        require(fits, "expects axis {} of {} to have size {}", axis, tensor, count)

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Quantization:
        with parser.in_angle_brackets():
            storage, limits = _parse_storage(parser)
            parser.parse_punctuation(":")
            start, expressed = parser.pos, parser.parse_type()
            if kind_of(expressed) is not Kind.FLOAT:
                parser.raise_error(f"expected a float type, but got {expressed}", start)
            is_per_axis = parser.parse_optional_punctuation(":")
            axis = parser.parse_integer(False, allow_negative=False) if is_per_axis else None
            parser.parse_punctuation(",")
            start, delimiter = parser.pos, parser.Delimiter.BRACES
            pairs = (
                parser.parse_comma_separated_list(delimiter, lambda: _parse_pair(parser, limits))
                if is_per_axis
                else [_parse_pair(parser, limits)]
            )
            if not pairs:
                parser.raise_error("expected at least one scale", start)
            held = finfo(dtype_of(expressed))
            for scale, _ in pairs:
                if not float(held.smallest_subnormal) <= scale <= float(held.max):
                    parser.raise_error(f"{expressed} cannot hold the scale {scale}", start)
        scales, zero_points = zip(*pairs, strict=True)
        return Quantization(storage, limits, expressed, axis, scales, zero_points)

    def print_parameter(self, printer: Printer) -> None:
        q = self.data
        storage = f"{'i' if kind_of(q.storage) is Kind.SIGNED else 'u'}{bits_of(q.storage)}"
        limits = "" if q.limits == value_range(q.storage) else "<{}:{}>".format(*q.limits)
        pairs = ",".join(
            spell_f64(scale) + (f":{zero_point}" if zero_point else "")
            for scale, zero_point in zip(q.scales, q.zero_points, strict=True)
        )
        parameters = f", {pairs}" if q.axis is None else f":{q.axis}, {{{pairs}}}"
        printer.print_string(f"<{storage}{limits}:{q.expressed}{parameters}>")


def _parse_storage(parser: AttrParser) -> tuple[Attribute, tuple[float, float]]:
    start, word = parser.pos, parser.parse_identifier()
    if not (match := re.fullmatch("(s?i|ui?)(2|4|8|16|32)", word)):
        parser.raise_error(f"expected i or u with 2, 4, 8, 16 or 32 bits, but got '{word}'", start)
    storage = integer_type(int(match[2]), unsigned=word[0] == "u")
    least, greatest = low, high = value_range(storage)
    if parser.parse_optional_punctuation("<"):
        low = parser.parse_integer(allow_boolean=False)
        parser.parse_punctuation(":")
        high = parser.parse_integer(allow_boolean=False)
        parser.parse_punctuation(">")
        if not least <= low < high <= greatest:
            parser.raise_error(f"<{low}:{high}> is not a range of {word}", start)
    return storage, (low, high)


def _parse_pair(parser: AttrParser, limits: tuple[float, float]) -> tuple[float, int]:
    start, scale = parser.pos, parse_f64(parser)
    has_zero_point = parser.parse_optional_punctuation(":")
    zero_point = parser.parse_integer(allow_boolean=False) if has_zero_point else 0
    if not 0 < scale < math.inf:
        parser.raise_error(f"the scale {scale} must be positive and finite", start)
    if not limits[0] <= zero_point <= limits[1]:
        parser.raise_error(f"the zero point {zero_point} is outside {list(limits)}", start)
    return scale, zero_point


DIALECT = Dialect("quant", [], [UniformType])
