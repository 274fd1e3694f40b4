"""Legalization of constants, and of the TensorFlow ops that rearrange one array."""

from ...dialects import mhlo, tf
from ...dialects.elements import Kind
from ...dialects.tensors import element_kind, shape_of
from ...dialects.values import ints_of
from ..builder import Builder
from ..rules import Declined, Outcome, rule


@rule(tf.ConstOp)
def legalize_const(op: tf.ConstOp, b: Builder) -> Outcome:
    """Const(v) = constant(v)"""
    if element_kind(op.result) is Kind.OTHER:
        return Declined("MHLO has no constants of this type")
    return b.make(mhlo.ConstantOp, value=op.value)


@rule(tf.TransposeOp)
def legalize_transpose(op: tf.TransposeOp, b: Builder) -> Outcome:
    """Transpose(x, p) = transpose(x, p), for a constant p"""
    return b.transpose(op.x, op.perm)


@rule(tf.ReshapeOp)
def legalize_reshape(op: tf.ReshapeOp, b: Builder) -> Outcome:
    """Reshape(x, s) = reshape(x), once the result's shape is known"""
    return b.reshape(op.tensor, shape_of(op.inferred_types()[0]))


@rule(tf.BroadcastToOp)
def legalize_broadcast_to(op: tf.BroadcastToOp, b: Builder) -> Outcome:
    """BroadcastTo(x, s) = broadcast_in_dim(x), for a constant s"""
    return b.broadcast(op.input, ints_of(op.shape))
