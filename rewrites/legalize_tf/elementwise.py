"""Legalization of TensorFlow's elementwise ops."""

from ...dialects import mhlo, tf
from ...dialects.base import TensorOp
from ..builder import Builder
from ..rules import Outcome, rule

_COUNTERPARTS: dict[type[TensorOp], type[TensorOp]] = {
    tf.AbsOp: mhlo.AbsOp,
    tf.AddV2Op: mhlo.AddOp,
    tf.CeilOp: mhlo.CeilOp,
    tf.ExpOp: mhlo.ExpOp,
    tf.LogOp: mhlo.LogOp,
    tf.LogicalNotOp: mhlo.NotOp,
    tf.MulOp: mhlo.MulOp,
    tf.NegOp: mhlo.NegOp,
    tf.RealDivOp: mhlo.DivOp,
    tf.RsqrtOp: mhlo.RsqrtOp,
    tf.SinOp: mhlo.SineOp,
    tf.SqrtOp: mhlo.SqrtOp,
    tf.SubOp: mhlo.SubtractOp,
}


@rule(*_COUNTERPARTS)
def legalize_elementwise(op: tf.ElementwiseOp, b: Builder) -> Outcome:
    """Op(x, ...) = its MHLO counterpart, on the operands broadcast to one shape"""
    return b.elementwise(_COUNTERPARTS[type(op)], *op.operands)


@rule(tf.ReluOp)
def legalize_relu(op: tf.UnaryOp, b: Builder) -> Outcome:
    """Relu(x) = maximum(0, x)"""
    # The order matters: on a tie, the gradient goes to the first operand.
    return b.maximum(0, op.x)
