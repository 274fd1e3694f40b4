"""Legalization of TensorFlow's control flow, and of the ops that feed or check a graph."""

from collections.abc import Sequence
from functools import reduce

from xdsl.dialects.builtin import UnitAttr, i1
from xdsl.ir import Attribute, Region

from ....dialects import mhlo, tf
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import dims_of, with_dims
from ....dialects.tf_type import is_resource, is_variant
from ...framework import Declined, Outcome, Tensor, ops, rule
from ...framework.casts import cast
from .base import legalization


def _region(old: Region, takes: Sequence[Attribute], gives: Sequence[Attribute]) -> Region:
    """MHLO wants the very types that TensorFlow only wants compatible ones for."""

    def body(*arguments: Tensor) -> list[Tensor]:
        values = ops.inline_region(old, *map(cast, arguments, old.block.arg_types))
        return list(map(cast, values, gives))

    return ops.region(takes, body)


def _carries_handles(op: tf.TfOp) -> bool:
    return any(is_resource(result) or is_variant(result) for result in op.results)


@rule(tf.BranchRegionLike)
def legalize_branches(op: tf.BranchRegionLike) -> Outcome:
    """IfRegion(p) = if(p), and CaseRegion(i) = case(i)"""
    if _carries_handles(op):
        return Declined("MHLO has no lists or variables")
    kind = mhlo.IfOp if isinstance(op, tf.IfRegionOp) else mhlo.CaseOp
    selector = cast(op.selector, with_dims(op.selector, ()))
    regions = [_region(region, [], op.result_types) for region in op.regions]
    return ops.make_all(kind, selector, regions=regions, type=op.result_types)


@rule(tf.WhileRegionOp)
def legalize_while(op: tf.WhileRegionOp) -> Outcome:
    """WhileRegion(x) = while(x)"""
    if _carries_handles(op):
        return Declined("MHLO has no lists or variables")
    carried = op.body.block.arg_types
    regions = [_region(op.cond, carried, [tf.PREDICATE]), _region(op.body, carried, carried)]
    return ops.make_all(mhlo.WhileOp, *map(cast, op.operands, carried), regions=regions)


@rule(tf.ToBoolOp)
def legalize_to_bool(op: tf.ToBoolOp) -> Outcome:
    """ToBool(x) = x != 0 for a scalar, and otherwise whether x has any elements"""
    if dims_of(op.input) == ():
        if op.input.kind is Kind.OTHER:
            return Declined(f"MHLO has no values of type {op.input.type}")
        return op.input if op.input.type == tf.PREDICATE else ops.not_equal(op.input, 0)
    sizes = ops.sizes(op.input)
    filled = ops.constant(0 not in sizes, i1)
    unknown = (ops.not_equal(size, 0) for size in sizes if isinstance(size, Tensor))
    return reduce(ops.and_, unknown, filled)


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
