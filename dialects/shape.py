"""The part of MLIR's `shape` dialect that TensorFlow's own legalization leaves in its output."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.ir import Attribute, Dialect, ParametrizedAttribute, SSAValue, TypeAttribute
from xdsl.irdl import (
    irdl_attr_definition,
    operand_def,
    region_def,
    result_def,
    traits_def,
    var_operand_def,
    var_result_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator

from .core.base import Syntax, TensorOp, Types, define, member, ops_in
from .core.dense import Dense, dense, to_array
from .core.elements import index
from .core.limits import MAX_RANK
from .core.ops import returned_by
from .core.properties import BOOL, INT_LIST, attribute, prop
from .core.tensors import dims_if_ranked, is_tensor, meet, require, require_compatible, tensor_type
from .mhlo.syntax import parse_operands, print_operands, print_other_attributes


@irdl_attr_definition
class ShapeType(ParametrizedAttribute, TypeAttribute):
    name = "shape.shape"


@irdl_attr_definition
class WitnessType(ParametrizedAttribute, TypeAttribute):
    name = "shape.witness"


SHAPE, WITNESS = ShapeType(), WitnessType()
_EXTENTS = tensor_type([None], index)


def _require_shapes(*values: SSAValue) -> None:
    for value in values:
        is_shape = value.type == SHAPE or meet(value.type, _EXTENTS) is not None
        require(is_shape, "expects a shape, but got {}", value)


def _require_sizes(*values: SSAValue) -> None:
    for value in values:
        require(value.type == index, "expects an index, but got {}", value)


class _Plain:
    """`%a, %b : type, type -> type`, less the types that are always the same."""

    def __init__(
        self, takes: Attribute | None = None, gives: Sequence[Attribute] | None = None
    ) -> None:
        self.takes, self.gives = takes, gives

    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        operands, start = parse_operands(parser), parser.pos
        attributes = parser.parse_optional_attr_dict()
        inputs, outputs = [self.takes] * len(operands) if self.takes else [], self.gives
        if operands and self.takes is None:
            parser.parse_punctuation(":")
            inputs = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        if outputs is None:
            parser.parse_punctuation("->")
            outputs = [parser.parse_type()]
        return kind.create(
            operands=parser.resolve_operands(operands, inputs, start),
            result_types=outputs,
            attributes=attributes | parser.parse_optional_attr_dict(),
        )

    def print(self, printer: Printer, op: TensorOp) -> None:
        print_operands(printer, op)
        print_other_attributes(printer, op)
        if op.operands and self.takes is None:
            printer.print_string(" : ")
            printer.print_list(op.operand_types, printer.print_attribute)
        if self.gives is None:
            printer.print_string(" -> ")
            printer.print_list(op.result_types, printer.print_attribute)


class ShapeOp(TensorOp):
    ONLY_TENSORS: ClassVar[bool] = False
    SYNTAX: ClassVar[Syntax | None] = _Plain()

    def _of_rank(self, rank: int | None) -> Attribute:
        _require_shapes(result := self.results[0])
        return tensor_type([rank], index) if is_tensor(result) else SHAPE


def _rank_given_by(shape: SSAValue) -> int | None:
    return (dims_if_ranked(shape) or [None])[0]


@define("shape.shape_of")
class ShapeOfOp(ShapeOp):
    arg = operand_def()
    result = result_def()

    def infer(self) -> Types:
        require(is_tensor(self.arg), "expects a tensor, but got {}", self.arg)
        dims = dims_if_ranked(self.arg)
        return self._of_rank(None if dims is None else len(dims))


@define("shape.to_extent_tensor")
class ToExtentTensorOp(ShapeOp):
    input = operand_def()
    result = result_def()

    def infer(self) -> Types:
        _require_shapes(self.input)
        return tensor_type([_rank_given_by(self.input)], index)


@define("shape.from_extent_tensor", syntax=_Plain(gives=[SHAPE]))
class FromExtentTensorOp(ShapeOp):
    input = operand_def()
    result = result_def()

    def infer(self) -> Types:
        _require_shapes(self.input)
        return SHAPE


@define("shape.broadcast")
class BroadcastOp(ShapeOp):
    shapes = var_operand_def()
    result = result_def()

    def infer(self) -> Types:
        _require_shapes(*self.shapes)
        require(self.shapes, "expects at least one shape")
        ranks = [rank for x in self.shapes if (rank := _rank_given_by(x)) is not None]
        return self._of_rank(max(ranks) if len(ranks) == len(self.shapes) else None)


@define("shape.concat")
class ConcatOp(ShapeOp):
    lhs = operand_def()
    rhs = operand_def()
    result = result_def()

    def infer(self) -> Types:
        _require_shapes(self.lhs, self.rhs)
        left, right = _rank_given_by(self.lhs), _rank_given_by(self.rhs)
        return self._of_rank(None if left is None or right is None else left + right)


@define("shape.split_at", syntax=None)
class SplitAtOp(ShapeOp):
    operand = operand_def()
    position = operand_def()
    head = result_def()
    tail = result_def()

    def infer(self) -> Types:
        _require_shapes(self.operand, self.head, self.tail)
        _require_sizes(self.position)
        return self.result_types

    def result_names(self) -> list[tuple[str, int]]:
        return [("head", 1), ("tail", 1)]


class MeasureOp(ShapeOp):
    """Gives one number about a shape."""

    shape = operand_def()
    result = result_def()

    def infer(self) -> Types:
        _require_shapes(self.shape)
        _require_sizes(self.result)
        return self.result_types


NumElementsOp = member(MeasureOp, "shape.num_elements")
RankOp = member(MeasureOp, "shape.rank")


@define("shape.get_extent")
class GetExtentOp(ShapeOp):
    shape = operand_def()
    dim = operand_def()
    result = result_def()

    def infer(self) -> Types:
        _require_shapes(self.shape)
        _require_sizes(self.dim, self.result)
        return self.result_types


class _ConstShapeSyntax:
    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        attributes, start = parser.parse_optional_attr_dict(), parser.pos
        sizes = INT_LIST.decode(parser.parse_attribute())
        if sizes is None:
            parser.raise_error("expected a list of sizes", start)
        parser.parse_punctuation(":")
        op = kind.make(shape=dense(sizes, index), type=parser.parse_type())
        op.attributes = attributes
        return op

    def print(self, printer: Printer, op: "ConstShapeOp") -> None:
        printer.print_op_attributes(op.attributes)
        printer.print_string(f" {to_array(op.shape).tolist()} : ")
        printer.print_attribute(op.result.type)


@define("shape.const_shape", syntax=_ConstShapeSyntax())
class ConstShapeOp(ShapeOp):
    result = result_def()
    shape = prop(attribute(Dense, "a dense constant"))

    def infer(self) -> Types:
        require_compatible([_EXTENTS], [self.shape.type], "sizes of type")
        (rank,) = self.shape.get_shape()
        require(rank <= MAX_RANK, "has {} sizes, over the limit of {}", rank, MAX_RANK)
        return self._of_rank(rank)


class _ConstWitnessSyntax:
    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        op = kind.make(passing=parser.parse_boolean())
        op.attributes = parser.parse_optional_attr_dict()
        return op

    def print(self, printer: Printer, op: "ConstWitnessOp") -> None:
        printer.print_string(f" {BOOL.spell(op.passing)}")
        printer.print_op_attributes(op.attributes)


@define("shape.const_witness", syntax=_ConstWitnessSyntax())
class ConstWitnessOp(ShapeOp):
    result = result_def()
    passing = prop(BOOL)

    def infer(self) -> Types:
        return WITNESS


class ConstraintOp(ShapeOp):
    """Gives a witness that shapes agree, or fails."""

    SYNTAX: ClassVar[Syntax | None] = _Plain(gives=[WITNESS])

    shapes = var_operand_def()
    result = result_def()

    def infer(self) -> Types:
        _require_shapes(*self.shapes)
        return WITNESS


CstrBroadcastableOp = member(ConstraintOp, "shape.cstr_broadcastable")
CstrEqOp = member(ConstraintOp, "shape.cstr_eq")


@define("shape.assuming_all", syntax=_Plain(WITNESS, [WITNESS]))
class AssumingAllOp(ShapeOp):
    inputs = var_operand_def(WitnessType)
    result = result_def()

    def infer(self) -> Types:
        return WITNESS


@define("shape.assuming_yield", syntax=_Plain(gives=[]))
class AssumingYieldOp(ShapeOp):
    values = var_operand_def()
    traits = traits_def(IsTerminator())

    def infer(self) -> Types:
        return []


class _AssumingSyntax:
    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        witness, types = parser.resolve_operand(parser.parse_unresolved_operand(), WITNESS), []
        if parser.parse_optional_punctuation("->"):
            types = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parser.parse_type)
        body = parser.parse_region()
        if len(body.blocks) == 1 and not isinstance(body.block.last_op, AssumingYieldOp):
            body.block.add_op(AssumingYieldOp.create())
        attributes = parser.parse_optional_attr_dict()
        return kind.create(
            operands=[witness], result_types=types, regions=[body], attributes=attributes
        )

    def print(self, printer: Printer, op: "AssumingOp") -> None:
        print_operands(printer, op)
        printer.print_string(" -> ")
        with printer.in_parens():
            printer.print_list(op.result_types, printer.print_attribute)
        printer.print_string(" ")
        printer.print_region(op.body)
        printer.print_op_attributes(op.attributes)


@define("shape.assuming", syntax=_AssumingSyntax())
class AssumingOp(ShapeOp):
    witness = operand_def(WitnessType)
    output = var_result_def()
    body = region_def()

    def infer(self) -> Types:
        block = self.body.blocks.first
        is_plain = block and not block.args and isinstance(block.last_op, AssumingYieldOp)
        require(is_plain, "expects a block without arguments that ends in shape.assuming_yield")
        require_compatible(self.results, returned_by(self.body), "its body to yield")
        return self.result_types


DIALECT = Dialect("shape", ops_in(globals(), "shape"), [ShapeType, WitnessType])
