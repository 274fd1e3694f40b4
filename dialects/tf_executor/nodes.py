"""The edges and nodes of a graph. Those of TensorFlow 1's control flow are read, but not run."""

from collections.abc import Sequence
from typing import Any, ClassVar

from xdsl.dialects.builtin import IntegerAttr, StringAttr, i1, i32, i64
from xdsl.ir import Attribute, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import Parser

from ..core.base import TensorOp, Types, define, member
from ..core.operators import var_operand_def, var_result_def
from ..core.tensors import tensor_type
from ..text.syntax import parse_operands


@irdl_attr_definition
class ControlType(ParametrizedAttribute, TypeAttribute):
    name = "tf_executor.control"


@irdl_attr_definition
class TokenType(ParametrizedAttribute, TypeAttribute):
    name = "tf_executor.token"


CONTROL = ControlType()


class ExecutorOp(TensorOp):
    HAS_EFFECTS: ClassVar[bool] = True
    ONLY_TENSORS: ClassVar[bool] = False

    inputs = var_operand_def()
    outputs = var_result_def()

    def infer(self) -> Types:
        return self.result_types


def _parse_node(parser: Parser, kind: Any) -> TensorOp:
    start, operands, attributes = parser.pos, [], dict[str, Attribute]()
    if kind is NextIterationSinkOp:
        with parser.in_square_brackets():
            operands.append(parser.parse_unresolved_operand())
    operands += parse_operands(parser)
    if parser.parse_optional_keyword("frame"):
        attributes["frame_name"] = StringAttr(parser.parse_str_literal())
        if parser.parse_optional_keyword("parallel_iterations"):
            attributes["parallel_iterations"] = IntegerAttr(parser.parse_integer(), i64)
        is_constant = parser.parse_optional_keyword("constant") is not None
        attributes["is_constant"] = IntegerAttr.from_bool(is_constant)
    if parser.parse_optional_keyword("of"):
        attributes["num_outs"] = IntegerAttr(parser.parse_integer(), i64)
        if parser.parse_optional_punctuation("("):
            operands += parse_operands(parser)
            parser.parse_punctuation(")")
    inputs, outputs = _parse_signature(parser, kind, len(operands), attributes)
    inputs = [*inputs, *[CONTROL] * (len(operands) - len(inputs))]
    if kind is SwitchNOp and len(operands) > 1:  # The text does not say if the index is ranked.
        known = parser.ssa_values.get(operands[1].operand_name, ())[operands[1].index :]
        inputs[1] = known[0].type if known else inputs[1]
    return kind.create(
        operands=parser.resolve_operands(operands, inputs, start),
        result_types=outputs,
        attributes=attributes | parser.parse_optional_attr_dict(),
    )


def _parse_signature(
    parser: Parser, kind: Any, count: int, attributes: dict[str, Any]
) -> tuple[Sequence[Attribute], Sequence[Attribute]]:
    """The short form gives only the type of the data. Control edges may be left out."""
    if kind is ControlTriggerOp:
        return [], [CONTROL]
    parser.parse_punctuation(":")
    if parser.lexer.input.at(parser.pos) == "(":
        type = parser.parse_function_type()
        return type.inputs.data, type.outputs.data
    data, number = parser.parse_type(), tensor_type((), i32)
    branches = attributes["num_outs"].value.data if "num_outs" in attributes else 0
    if not 0 <= branches <= len(parser.lexer.input.content):
        parser.raise_error(f"cannot have {branches} results")
    return {
        NextIterationSourceOp: ([], [data, TokenType(), CONTROL]),
        NextIterationSinkOp: ([TokenType(), data], []),
        MergeOp: ([data] * min(count, 2), [data, number, CONTROL]),
        SwitchOp: ([data, tensor_type((), i1)], [data, data, CONTROL]),
        SwitchNOp: ([data, number], [*[data] * branches, CONTROL]),
    }.get(kind, ([data], [data, CONTROL]))


class _NodeOp(ExecutorOp):
    @classmethod
    def parse(cls, parser: Parser) -> Any:
        return _parse_node(parser, cls)


ControlTriggerOp = member(_NodeOp, "tf_executor.ControlTrigger")
EnterOp = member(_NodeOp, "tf_executor.Enter")
ExitOp = member(_NodeOp, "tf_executor.Exit")
LoopCondOp = member(_NodeOp, "tf_executor.LoopCond")
MergeOp = member(_NodeOp, "tf_executor.Merge")
SwitchOp = member(_NodeOp, "tf_executor.Switch")


@define("tf_executor._SwitchN")
class SwitchNOp(_NodeOp):
    pass


@define("tf_executor.NextIteration.Source")
class NextIterationSourceOp(_NodeOp):
    pass


@define("tf_executor.NextIteration.Sink")
class NextIterationSinkOp(_NodeOp):
    pass
