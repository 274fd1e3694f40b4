"""The edges of a graph, and what all its nodes share."""

from typing import ClassVar

from xdsl.ir import ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition, var_operand_def, var_result_def

from ..core.base import TensorOp, Types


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
