"""Legalization of TensorFlow's conditionals and loops."""

from collections.abc import Sequence
from functools import reduce

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Region

from ....dialects import mhlo, tf
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import dims_of, with_dims
from ....dialects.tf_type import is_resource, is_variant
from ...framework import Declined, Outcome, Tensor, ops, rule
from ...framework.casts import cast


def _region(old: Region, takes: Sequence[Attribute], gives: Sequence[Attribute]) -> Region:
    """MHLO wants the very types that TensorFlow only wants compatible ones for."""

    def body(*arguments: Tensor) -> list[Tensor]:
        values = ops.inline_region(old, *_cast_all(arguments, old.block.arg_types))
        return _cast_all(values, gives)

    return ops.region(takes, body)


def _cast_all(values: Sequence[Tensor], types: Sequence[Attribute]) -> list[Tensor]:
    return [cast(value, type) for value, type in zip(values, types, strict=False)]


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
    return ops.make_all(mhlo.WhileOp, *_cast_all(op.operands, carried), regions=regions)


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
