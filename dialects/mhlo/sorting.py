"""Ops that put elements in order."""

from xdsl.dialects.builtin import i1, i32
from xdsl.irdl import operand_def, region_def, result_def, var_operand_def, var_result_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..core.base import TensorOp, Types, define
from ..core.elements import Kind
from ..core.properties import BOOL, INT, prop
from ..core.tensors import (
    common_dims,
    common_element,
    dims_of,
    element_of,
    rank_of,
    require,
    tensor_type,
)
from .base import MhloOp, require_signature
from .syntax import parse_operands, print_other_attributes


@define("mhlo.sort")
class SortOp(MhloOp):
    """The comparator takes two elements of the first input, then two of the second, and so on."""

    inputs = var_operand_def()
    outputs = var_result_def()
    comparator = region_def("single_block")
    dimension = prop(INT, -1)
    is_stable = prop(BOOL, False)

    @property
    def axis(self) -> int:
        return self.dimension % rank_of(self.inputs[0])

    def infer(self) -> Types:
        require(self.inputs, "expects at least one input")
        pairs = [tensor_type((), element_of(x)) for x in self.inputs for _ in range(2)]
        require_signature(self.comparator, pairs, [tensor_type((), i1)], "the comparator")
        if (dims := common_dims(*self.inputs)) is not None:
            fits = -len(dims) <= self.dimension < len(dims)
            require(fits, "cannot sort {} along dimension {}", self.inputs[0], self.dimension)
        return [tensor_type(dims, element_of(x)) for x in self.inputs]


class TopKSyntax:
    """`(%x, k = 2, largest = false) : tensor<5xf32> -> (tensor<2xf32>, tensor<2xi32>)`"""

    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        properties = {}
        with parser.in_parens():
            operands = parse_operands(parser)
            while key := parser.parse_optional_keyword_in(kind.PROPS):
                parser.parse_punctuation("=")
                codec = kind.PROPS[key].codec
                assert codec.parse is not None
                properties[key] = codec.encode(codec.parse(parser))
                parser.parse_optional_punctuation(",")
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        start, type = parser.pos, parser.parse_type()
        parser.parse_punctuation("->")
        return kind.create(
            operands=parser.resolve_operands(operands, [type], start),
            result_types=parser.parse_comma_separated_list(
                parser.Delimiter.PAREN, parser.parse_type
            ),
            properties=properties,
            attributes=attributes,
        )

    def print(self, printer: Printer, op: TensorOp) -> None:
        with printer.in_parens():
            printer.print_ssa_value(op.operands[0])
            for key, field in op.PROPS.items():
                if (value := getattr(op, key)) != field.default:
                    printer.print_string(f", {key} = {field.codec.spell(value)}")
        print_other_attributes(printer, op, list(op.PROPS))
        printer.print_string(" : ")
        printer.print_attribute(op.operands[0].type)
        with printer.delimited(" -> (", ")"):
            printer.print_list(op.result_types, printer.print_attribute)


@define("mhlo.topk", syntax=TopKSyntax(), mhlo_only=True)
class TopKOp(MhloOp):
    """The first `k` of the last axis in total order. Of equal elements, the earlier goes first."""

    operand = operand_def()
    values = result_def()
    indices = result_def()
    k = prop(INT)
    largest = prop(BOOL, True)

    def result_names(self) -> list[tuple[str, int]]:
        return [("values", 1), ("indices", 1)]

    def infer(self) -> Types:
        element = common_element(self.operand, accepts=Kind.BOOL | Kind.REAL)
        dims = dims_of(self.operand)
        fits = dims and self.k >= 0 and (dims[-1] is None or self.k <= dims[-1])
        require(fits, "cannot take {} elements from the last axis of {}", self.k, self.operand)
        return [tensor_type([*dims[:-1], self.k], x) for x in (element, i32)]
