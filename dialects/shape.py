"""The part of MLIR's `shape` dialect that TensorFlow's own legalization leaves in its output."""

from dataclasses import replace
from typing import ClassVar

from xdsl.ir import Attribute, ParametrizedAttribute, SSAValue, TypeAttribute
from xdsl.irdl import irdl_attr_definition, region_def, traits_def
from xdsl.parser import Parser
from xdsl.traits import IsTerminator

from .core.base import Syntax, TensorOp, Types, define, dialect_in, member
from .core.dense import Dense, dense, to_array
from .core.elements import index
from .core.limits import MAX_RANK
from .core.operators import operand_def, result_def, var_operand_def, var_result_def
from .core.ops import returned_by
from .core.properties import BOOL, INT_LIST, attribute, prop
from .core.tensors import dims_if_ranked, is_tensor, meet, require, require_compatible, tensor_type
from .text.syntax import (
    ATTRIBUTES,
    INPUT_TYPES,
    OPERANDS,
    OUTPUT_TYPES,
    Body,
    Choice,
    Draft,
    Form,
    IfOperands,
    Implied,
    Piece,
    Tolerated,
)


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


def _gives(type: Attribute) -> Piece:
    return Implied(results=lambda draft: [type])


def _plain(*results: Piece | str) -> Form:
    """`%a, %b : type, type`, and then how the result's type is known."""
    inputs = IfOperands(" : ", INPUT_TYPES)
    return Form(OPERANDS, ATTRIBUTES, inputs, *results, Tolerated(ATTRIBUTES))


_WITNESSES = Form(OPERANDS, Implied(operands=lambda draft: [WITNESS] * len(draft.names)))


class ShapeOp(TensorOp):
    ONLY_TENSORS: ClassVar[bool] = False
    SYNTAX: ClassVar[Syntax | None] = _plain(" -> ", OUTPUT_TYPES)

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


@define("shape.from_extent_tensor", syntax=_plain(_gives(SHAPE)))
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


@define("shape.split_at", syntax=None, names_results=True)
class SplitAtOp(ShapeOp):
    operand = operand_def()
    position = operand_def()
    head = result_def()
    tail = result_def()

    def infer(self) -> Types:
        _require_shapes(self.operand, self.head, self.tail)
        _require_sizes(self.position)
        return self.result_types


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


def _parse_sizes(parser: Parser) -> Dense:
    start, sizes = parser.pos, INT_LIST.decode(parser.parse_attribute())
    if sizes is None:
        parser.raise_error("expected a list of sizes", start)
    return dense(sizes, index)


_DENSE = attribute(Dense, "a dense constant")
_SIZES = replace(_DENSE, parse=_parse_sizes, spell=lambda sizes: str(to_array(sizes).tolist()))


@define("shape.const_shape", syntax=Form(ATTRIBUTES, " $shape : ", OUTPUT_TYPES))
class ConstShapeOp(ShapeOp):
    result = result_def()
    shape = prop(_SIZES)

    def infer(self) -> Types:
        require_compatible([_EXTENTS], [self.shape.type], "sizes of type")
        (rank,) = self.shape.get_shape()
        require(rank <= MAX_RANK, "has {} sizes, over the limit of {}", rank, MAX_RANK)
        return self._of_rank(rank)


@define("shape.const_witness", syntax=Form(" $passing", ATTRIBUTES, _gives(WITNESS)))
class ConstWitnessOp(ShapeOp):
    result = result_def()
    passing = prop(BOOL)

    def infer(self) -> Types:
        return WITNESS


class ConstraintOp(ShapeOp):
    """Gives a witness that shapes agree, or fails."""

    SYNTAX: ClassVar[Syntax | None] = _plain(_gives(WITNESS))

    shapes = var_operand_def()
    result = result_def()

    def infer(self) -> Types:
        _require_shapes(*self.shapes)
        return WITNESS


CstrBroadcastableOp = member(ConstraintOp, "shape.cstr_broadcastable")
CstrEqOp = member(ConstraintOp, "shape.cstr_eq")


@define("shape.assuming_all", syntax=Form(_WITNESSES, ATTRIBUTES, _gives(WITNESS)))
class AssumingAllOp(ShapeOp):
    inputs = var_operand_def(WitnessType)
    result = result_def()

    def infer(self) -> Types:
        return WITNESS


@define("shape.assuming_yield", syntax=_plain())
class AssumingYieldOp(ShapeOp):
    values = var_operand_def()
    traits = traits_def(IsTerminator())


class _Assumed(Body):
    """A terminator without operands may be left out."""

    def read(self, parser: Parser, draft: Draft) -> None:
        draft.regions.append(body := parser.parse_region())
        if len(body.blocks) == 1 and not isinstance(body.block.last_op, AssumingYieldOp):
            body.block.add_op(AssumingYieldOp.create())


_YIELDED = Choice({"->"}, lambda op: True, Form(" -> (", OUTPUT_TYPES, ") "))


@define("shape.assuming", syntax=Form(_WITNESSES, _YIELDED, _Assumed(), ATTRIBUTES))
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


DIALECT = dialect_in(globals(), "shape")
