"""TensorFlow's optionals, in which a conditional hands what a branch computed to its gradient."""

from xdsl.irdl import operand_def, result_def, var_operand_def, var_result_def

from ..core.base import Types, define
from ..core.tensors import dims_agree, dims_if_ranked, require
from ..tf_type import is_variant
from .base import TfOp


class OptionalOp(TfOp):
    def infer(self) -> Types:
        holder = (self.operands if isinstance(self, OptionalGetValueOp) else self.results)[0]
        is_optional = is_variant(holder) and dims_agree(dims_if_ranked(holder), ())
        require(is_optional, "expects an optional, but got {}", holder)
        return self.result_types


@define("tf.OptionalNone", folds=False)
class OptionalNoneOp(OptionalOp):
    optional = result_def()


@define("tf.OptionalFromValue", folds=False)
class OptionalFromValueOp(OptionalOp):
    components = var_operand_def()
    optional = result_def()


@define("tf.OptionalGetValue")
class OptionalGetValueOp(OptionalOp):
    optional = operand_def()
    components = var_result_def()
