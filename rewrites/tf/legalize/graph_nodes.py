"""Legalization of the TensorFlow ops that feed, order or check a graph."""

from xdsl.dialects.builtin import UnitAttr

from ....dialects import mhlo, tf
from ....dialects.core.elements import Kind
from ...framework import Declined, Outcome, ops, rule
from .base import legalization


@rule(tf.ConstOp)
def legalize_const(op: tf.ConstOp) -> Outcome:
    """Const(v) = constant(v)"""
    if op.result.kind is Kind.OTHER:
        return Declined("MHLO has no constants of this type")
    return ops.make(mhlo.ConstantOp, value=op.value)


@legalization(tf.StopGradientOp)
def legalize_stop_gradient(op: tf.StopGradientOp) -> Outcome:
    """StopGradient(x) = optimization_barrier(x), marked so that no gradient crosses it"""
    if op.input.kind not in Kind.INEXACT:
        return op.input
    barrier = ops.insert(mhlo.OptimizationBarrierOp.make(op.input))
    barrier.attributes[mhlo.STOP_GRADIENT] = UnitAttr()
    return barrier.results


@rule(tf.PassThroughOp, tf.IdentityNOp)
def legalize_pass_through(op: tf.TfOp) -> Outcome:
    """Op(x) = x, for the ops that copy or check a value; a check becomes a guard, or is dropped"""
    return list(op.operands)


@rule(tf.AssertOp)
def legalize_assert(op: tf.AssertOp) -> Outcome:
    """Assert(condition, data) = a guard, or nothing, as in XLA"""
    return []
