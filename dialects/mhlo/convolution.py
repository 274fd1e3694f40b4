"""Convolutions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from xdsl.parser import AttrParser, Parser
from xdsl.printer import Printer

from ..core.base import Types, define
from ..core.elements import Kind, bits_of
from ..core.operators import operand_def
from ..core.permutation import Permutation
from ..core.properties import INT, optional, prop
from ..core.spelling import is_stablehlo
from ..core.tensors import (
    Dim,
    Dims,
    common_element,
    dims_agree,
    dims_of,
    element_of,
    require,
    tensor_type,
)
from ..core.values import ints_of, is_constant
from ..text.syntax import ATTRIBUTES, CALL_OPERANDS, FUNCTIONAL, Draft, Form, Pairs
from .attributes import BOOLS, INTS, PADDING, bracketed, parse_fields, spell_fields
from .contractions import ProductOp
from .windows import WindowAxis, window_axes, window_counts

_LETTERS = "bf", "io", "bf"
"""The labels of the two axes that are not spatial, in the input, the kernel and the output."""


@dataclass(frozen=True)
class ConvDimensions:
    input_batch_dimension: int = 0
    input_feature_dimension: int = 0
    input_spatial_dimensions: tuple[int, ...] = ()
    kernel_input_feature_dimension: int = 0
    kernel_output_feature_dimension: int = 0
    kernel_spatial_dimensions: tuple[int, ...] = ()
    output_batch_dimension: int = 0
    output_feature_dimension: int = 0
    output_spatial_dimensions: tuple[int, ...] = ()

    @staticmethod
    def of(input: Sequence[Any], kernel: Sequence[Any], output: Sequence[Any]) -> "ConvDimensions":
        """From a label for each axis, as in `of("b01f", "01io", "b01f")`."""
        fields: list[Any] = []
        for layout, letters in zip((input, kernel, output), _LETTERS, strict=True):
            labels = list(map(str, layout))
            expected = [*letters, *map(str, range(len(labels) - 2))]
            template = "expects the labels {} in some order, but got {}"
            require(sorted(labels) == sorted(expected), template, expected, labels)
            first, second, *spatial = map(labels.index, expected)
            fields += [first, second, tuple(spatial)]
        return ConvDimensions(*fields)

    @staticmethod
    def of_orders(*orders: Sequence[int]) -> "ConvDimensions":
        """The inverse of `orders`."""
        fields: list[Any] = [x for order in orders for x in (*order[:2], tuple(order[2:]))]
        return ConvDimensions(*fields)

    @property
    def orders(self) -> tuple[Permutation, Permutation, Permutation]:
        """The transposes to `[b, f, 0, 1, ...]`, `[i, o, 0, 1, ...]` and `[b, f, 0, 1, ...]`."""
        x = list(vars(self).values())
        lhs, rhs, result = (Permutation([x[i], x[i + 1], *x[i + 2]]) for i in (0, 3, 6))
        return lhs, rhs, result


def _parse_dimensions(parser: AttrParser) -> ConvDimensions:
    def parse_label() -> str | int:
        return parser.parse_optional_identifier() or parser.parse_integer()

    def parse_layout() -> list[str | int]:
        return parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parse_label)

    if parser.parse_optional_keyword("raw"):
        return parse_fields(parser, ConvDimensions)
    input = parse_layout()
    parser.parse_keyword("x")
    kernel = parse_layout()
    parser.parse_punctuation("->")
    return ConvDimensions.of(input, kernel, parse_layout())


def _spell_dimensions(dimensions: ConvDimensions) -> str:
    if not all(order.is_valid for order in dimensions.orders):
        return f"raw {spell_fields(dimensions)}"
    input, kernel, output = (
        ", ".join(order.inverse.apply([*letters, *map(str, range(len(order) - 2))]))
        for order, letters in zip(dimensions.orders, _LETTERS, strict=True)
    )
    return f"[{input}]x[{kernel}]->[{output}]"


CONV_DIMENSIONS = replace(
    bracketed("conv", _parse_dimensions, _spell_dimensions),
    parse=_parse_dimensions,
    spell=_spell_dimensions,
)


class ConvolutionLike(ProductOp):
    dimension_numbers = prop(CONV_DIMENSIONS)
    window_strides = optional(INTS)
    padding = optional(PADDING)
    lhs_dilation = optional(INTS)
    rhs_dilation = optional(INTS)
    window_reversal = optional(BOOLS)
    feature_group_count = prop(INT)
    batch_group_count = prop(INT)

    def window_with(self, padding: Sequence[Sequence[int]] | None) -> tuple[WindowAxis, ...]:
        return window_axes(
            len(self.dimension_numbers.input_spatial_dimensions),
            padding,
            window_strides=self.window_strides,
            lhs_dilation=self.lhs_dilation,
            rhs_dilation=self.rhs_dilation,
        )

    @property
    def window(self) -> tuple[WindowAxis, ...]:
        """An entry for each spatial axis."""
        return self.window_with(self.padding)

    @property
    def reversals(self) -> tuple[bool, ...]:
        rank = len(self.dimension_numbers.input_spatial_dimensions)
        return self.window_reversal or (False,) * rank

    def _output_counts(self, sizes: Sequence[Dim], window: Sequence[Dim]) -> Dims:
        return window_counts(self.window, sizes, window)

    def infer(self) -> Types:
        element, orders = self.product_element(), self.dimension_numbers.orders
        lhs, rhs = map(element_of, (self.lhs, self.rhs))
        if lhs != rhs and is_stablehlo(self):  # MHLO mixes any types, and JAX kinds of f8.
            fits = bits_of(lhs) == bits_of(rhs) == 8
            require(fits, "expects one element type, but got {}", self.operands[:2])
        rank = len(orders[0])
        fits = all(order.is_valid and len(order) == rank for order in orders)
        require(fits, "dimension numbers {} must each name all of {} axes", orders, rank)
        reversed_rank = len(self.window_reversal or ())
        template = "expects window_reversal for {} axes, but has {}"
        require(reversed_rank in (0, rank - 2), template, rank - 2, reversed_rank)
        batch, features, *sizes = orders[0].apply(dims_of(self.lhs, rank))
        inputs, outputs, *window = orders[1].apply(dims_of(self.rhs, rank))
        groups = feature_groups, batch_groups = self.feature_group_count, self.batch_group_count
        require(min(groups) == 1, "of the group counts {}, the smaller must be 1", groups)
        for size, count, what in (
            (features, feature_groups, "input features"),
            (batch, batch_groups, "batch entries"),
            (outputs, max(groups), "output features"),
        ):
            divides = (size or 0) % count == 0
            require(divides, "cannot split {} {} into {} groups", size, what, count)
        template = "has {} input features in {} groups, but the kernel {} takes {} in each"
        fits = dims_agree([features and features // feature_groups], [inputs])
        require(fits, template, features, feature_groups, self.rhs, inputs)
        dims = [batch and batch // batch_groups, outputs, *self._output_counts(sizes, window)]
        return tensor_type(orders[2].inverse.apply(dims), element)


class _Window(Pairs):
    """`stride = [2], pad = [[0, 1]]`. MHLO writes the flags of `reverse` as numbers."""

    def read(self, parser: Parser, draft: Draft) -> None:
        unread = dict(self.values)
        parser.parse_comma_separated_list(
            parser.Delimiter.BRACES,
            lambda: unread.pop(parser.parse_keyword_in(unread)).read(parser, draft),
        )

    def print(self, printer: Printer, op: "ConvolutionOp") -> None:
        def spell(name: str) -> str:
            if name == "window_reversal" and not getattr(printer, "stablehlo", False):
                return str([int(flag) for flag in op.window_reversal or ()])
            return op.PROPS[name].codec.spell(getattr(op, name))

        pairs = (f"{k} = {spell(x)}" for k, x in self.names.items() if x in op.properties)
        printer.print_string(f"{{{', '.join(pairs)}}}")


_WINDOW = {
    "stride": "window_strides",
    "pad": "padding",
    "lhs_dilate": "lhs_dilation",
    "rhs_dilate": "rhs_dilation",
    "reverse": "window_reversal",
}
_SETTINGS = Form(" dim_numbers = $dimension_numbers, window = ", _Window(_WINDOW))


@define("mhlo.convolution", syntax=Form(CALL_OPERANDS, _SETTINGS, ATTRIBUTES, FUNCTIONAL))
class ConvolutionOp(ConvolutionLike):
    pass


@define("mhlo.dynamic_conv")
class DynamicConvOp(ConvolutionLike):
    """A convolution whose padding is an operand, as pairs or flat."""

    lhs = operand_def()  # Again, because xDSL would put inherited operands last.
    rhs = operand_def()
    d_padding = operand_def()

    @property
    def window(self) -> tuple[WindowAxis, ...]:
        flat = ints_of(self.d_padding)
        return self.window_with(list(zip(flat[::2], flat[1::2], strict=True)))

    def _output_counts(self, sizes: Sequence[Dim], window: Sequence[Dim]) -> Dims:
        common_element(self.d_padding, accepts=Kind.INTEGER)
        rank, dims = len(self.window_with(None)), dims_of(self.d_padding)
        fits = dims_agree(dims, [rank, 2]) or dims_agree(dims, [2 * rank])
        require(fits, "expects padding of shape [{}, 2], but got {}", rank, self.d_padding)
        if not is_constant(self.d_padding):
            return (None,) * rank
        return super()._output_counts(sizes, window)
