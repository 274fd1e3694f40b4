"""Matrix products."""

from dataclasses import dataclass
from typing import Any

from xdsl.dialects.builtin import StringAttr
from xdsl.irdl import operand_def, result_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from ..base import TensorOp, Types, define
from ..elements import Kind
from ..opaque import OpaqueAttr
from ..properties import ANY, INT_LIST, list_of, optional, prop
from ..tensors import (
    common_element,
    dims_agree,
    dims_of,
    merge_dims,
    other_axes,
    rank_of,
    require,
    require_axes,
    tensor_type,
)
from .attributes import enum, struct
from .base import MhloOp
from .syntax import (
    Keywords,
    finish_op,
    parse_operands,
    print_operands,
    print_other_attributes,
)


@dataclass(frozen=True)
class DotDimensions:
    lhs_batching_dimensions: tuple[int, ...] = ()
    rhs_batching_dimensions: tuple[int, ...] = ()
    lhs_contracting_dimensions: tuple[int, ...] = ()
    rhs_contracting_dimensions: tuple[int, ...] = ()


@dataclass(frozen=True)
class DotAxes:
    """The roles of one operand's axes. The result has the batch, lhs free and rhs free axes."""

    batch: tuple[int, ...]
    contracting: tuple[int, ...]
    free: tuple[int, ...]


DOT_DIMENSIONS = struct("dot", DotDimensions)
PRECISION = enum("precision", "DEFAULT", "HIGH", "HIGHEST")
PRECISIONS = list_of(PRECISION)


class DotLike(MhloOp):
    lhs = operand_def()
    rhs = operand_def()
    result = result_def()
    precision_config = optional(PRECISIONS)

    @property
    def dimensions(self) -> DotDimensions:
        raise NotImplementedError

    @property
    def axes(self) -> tuple[DotAxes, DotAxes]:
        def roles(rank: int, batch: tuple[int, ...], contracting: tuple[int, ...]) -> DotAxes:
            require_axes(batch + contracting, rank, "batching and contracting dimensions")
            return DotAxes(batch, contracting, other_axes(rank, batch + contracting))

        d = self.dimensions
        return (
            roles(rank_of(self.lhs), d.lhs_batching_dimensions, d.lhs_contracting_dimensions),
            roles(rank_of(self.rhs), d.rhs_batching_dimensions, d.rhs_contracting_dimensions),
        )

    def infer(self) -> Types:
        element = common_element(self.lhs, accepts=Kind.ANY)
        common_element(self.rhs, accepts=Kind.ANY)
        precisions = self.precision_config or ()
        require(len(precisions) <= 2, "expects at most two precisions, but has {}", precisions)
        (left, right), lhs, rhs = self.axes, dims_of(self.lhs), dims_of(self.rhs)
        for role in "contracting", "batch":
            a = [lhs[axis] for axis in getattr(left, role)]
            b = [rhs[axis] for axis in getattr(right, role)]
            template = "{} sizes differ: {} in {}, but {} in {}"
            require(dims_agree(a, b), template, role, a, self.lhs, b, self.rhs)
        batch = merge_dims([lhs[axis] for axis in left.batch], [rhs[axis] for axis in right.batch])
        free = [*(lhs[axis] for axis in left.free), *(rhs[axis] for axis in right.free)]
        type = tensor_type([*batch, *free], self.declared_element(element))
        common_element(type, accepts=Kind.ANY)
        return type


@define("mhlo.dot", syntax=Keywords(precision="precision_config"), generic_in_mhlo=True)
class DotOp(DotLike):
    @property
    def dimensions(self) -> DotDimensions:
        for operand in self.lhs, self.rhs:
            require(rank_of(operand) in (1, 2), "expects a vector or matrix, but got {}", operand)
        return DotDimensions((), (), (rank_of(self.lhs) - 1,), (0,))


class _DotGeneralSyntax(Keywords):
    """`%a, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [...]`"""

    ALGORITHM = "#stablehlo.dot_algorithm"

    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        assert INT_LIST.parse is not None
        operands, axes = parse_operands(parser), dict[str, Any]()
        for role in "batching", "contracting":
            if parser.parse_optional_keyword(f"{role}_dims"):
                parser.parse_punctuation("=")
                axes[f"lhs_{role}_dimensions"] = INT_LIST.parse(parser)
                parser.parse_keyword("x")
                axes[f"rhs_{role}_dimensions"] = INT_LIST.parse(parser)
                parser.parse_optional_punctuation(",")
        values = self.parse_pairs(parser, kind) | {"dot_dimension_numbers": DotDimensions(**axes)}
        if parser.parse_optional_keyword("algorithm"):
            parser.parse_punctuation("=")
            body = parser._parse_dialect_symbol_body()
            values["algorithm"] = OpaqueAttr(StringAttr(f"{self.ALGORITHM}<{body}>"))
        return finish_op(parser, kind, operands, values)

    def print(self, printer: Printer, op: Any) -> None:
        print_operands(printer, op)
        for role in "batching", "contracting":
            lhs = getattr(op.dimensions, f"lhs_{role}_dimensions")
            rhs = getattr(op.dimensions, f"rhs_{role}_dimensions")
            if lhs or role == "contracting":
                printer.print_string(f", {role}_dims = {list(lhs)} x {list(rhs)}")
        self.print_pairs(printer, op)
        if op.algorithm is not None:
            printer.print_string(f", algorithm = <{str(op.algorithm).partition('<')[2]}")
        print_other_attributes(printer, op, list(op.PROPS))
        self.signature.print(printer, op)


@define(
    "mhlo.dot_general", syntax=_DotGeneralSyntax(precision="precision_config"), generic_in_mhlo=True
)
class DotGeneralOp(DotLike):
    dot_dimension_numbers = prop(DOT_DIMENSIONS)
    algorithm = optional(ANY)

    @property
    def dimensions(self) -> DotDimensions:
        return self.dot_dimension_numbers
