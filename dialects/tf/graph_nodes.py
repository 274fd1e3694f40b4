"""TensorFlow ops that feed, order or check a graph, and compute nothing."""

from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Operation

from ..core.base import ConstantLike, IdentityLike, Types, define, member
from ..core.operators import result_def, var_operand_def, var_result_def
from ..core.properties import INT, STRING, attribute, optional, prop
from ..core.tensors import dims_agree, dims_if_ranked, meet, require, require_compatible, with_dims
from ..tf_type import ShapeAttr
from .base import TfOp
from .control_flow import PREDICATE
from .roles import operand


@define("tf.Const", result_name="cst")
class ConstOp(TfOp, ConstantLike):
    pass


class _Forwarding(TfOp, IdentityLike):
    input = operand()
    result = result_def()


@define("tf.Identity")
class IdentityOp(_Forwarding):
    pass


@define("tf.StopGradient")
class StopGradientOp(_Forwarding):
    pass


class PassThroughOp(_Forwarding):
    pass


class _WithMessage(PassThroughOp):
    message = optional(STRING)


CheckNumericsOp = member(_WithMessage, "tf.CheckNumerics")
CheckNumericsV2Op = member(_WithMessage, "tf.CheckNumericsV2")
DeepCopyOp = member(PassThroughOp, "tf.DeepCopy")
GuaranteeConstOp = member(PassThroughOp, "tf.GuaranteeConst")
PlaceholderWithDefaultOp = member(PassThroughOp, "tf.PlaceholderWithDefault")
PreventGradientOp = member(_WithMessage, "tf.PreventGradient")
SnapshotOp = member(PassThroughOp, "tf.Snapshot")


@define("tf.EnsureShape")
class EnsureShapeOp(PassThroughOp):
    shape = prop(attribute(ShapeAttr, "a #tf_type.shape"))

    def infer(self) -> Types:
        wanted = with_dims(self.input, self.shape.data)
        fits = dims_agree(dims_if_ranked(self.input), self.shape.data)
        require(fits, "expects an operand of type {}, but got {}", wanted, self.input)
        return meet(self.input.type, wanted) or wanted


@define("tf.IdentityN")
class IdentityNOp(TfOp, IdentityLike):
    input = var_operand_def()
    output = var_result_def()


@define("tf.Placeholder")
class PlaceholderOp(TfOp):
    result = result_def()

    def infer(self) -> Types:
        shape = self.get_attr_or_prop("shape")
        # Old graphs write the empty shape for an unknown one.
        known = shape.data if isinstance(shape, ShapeAttr) else None
        return with_dims(self.result, known or None)


@define("tf.NoOp")
class NoOp(TfOp):
    def infer(self) -> Types:
        return []


@define("tf.Assert", has_effects=True)
class AssertOp(TfOp):
    condition = operand()
    data = var_operand_def()
    summarize = optional(INT)

    def infer(self) -> Types:
        require_compatible([PREDICATE], [self.condition], "a condition of type")
        return []


OVERRIDE = "_gradient_op_type"
"""Marks a node that has another gradient than its op's, as `tf.custom_gradient` makes them.

It is the name under which the Python process that traced the node holds that gradient.
"""


def is_overridden(op: Operation) -> bool:
    """The name on a call stands for the plain gradient of the callee."""
    name = op.attributes.get(OVERRIDE)
    return isinstance(name, StringAttr) and not name.data.startswith("PartitionedCall")
