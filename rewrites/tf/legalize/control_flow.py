"""Legalization of TensorFlow's conditionals and loops."""

from collections.abc import Sequence
from functools import reduce

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Region, SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import dims_of, element_kind, with_dims
from ....dialects.tf_type import is_resource, is_variant
from ...framework.builder import Builder
from ...framework.casts import cast
from ...framework.ops.control_flow import inline_region
from ...framework.rules import Declined, Outcome, rule


def _region(
    b: Builder, old: Region, takes: Sequence[Attribute], gives: Sequence[Attribute]
) -> Region:
    """MHLO wants the very types that TensorFlow only wants compatible ones for."""

    def body(inner: Builder, *arguments: SSAValue) -> list[SSAValue]:
        values = inline_region(inner, old, *_cast_all(inner, arguments, old.block.arg_types))
        return _cast_all(inner, values, gives)

    return b.region(takes, body)


def _cast_all(b: Builder, values: Sequence[SSAValue], types: Sequence[Attribute]) -> list[SSAValue]:
    return [cast(b, value, type) for value, type in zip(values, types, strict=False)]


def _carries_handles(op: tf.TfOp) -> bool:
    return any(is_resource(result) or is_variant(result) for result in op.results)


@rule(tf.BranchRegionLike)
def legalize_branches(op: tf.BranchRegionLike, b: Builder) -> Outcome:
    """IfRegion(p) = if(p), and CaseRegion(i) = case(i)"""
    if _carries_handles(op):
        return Declined("MHLO has no lists or variables")
    kind = mhlo.IfOp if isinstance(op, tf.IfRegionOp) else mhlo.CaseOp
    selector = cast(b, op.selector, with_dims(op.selector, ()))
    regions = [_region(b, region, [], op.result_types) for region in op.regions]
    return b.make_all(kind, selector, regions=regions, type=op.result_types)


@rule(tf.WhileRegionOp)
def legalize_while(op: tf.WhileRegionOp, b: Builder) -> Outcome:
    """WhileRegion(x) = while(x)"""
    if _carries_handles(op):
        return Declined("MHLO has no lists or variables")
    carried = op.body.block.arg_types
    regions = [_region(b, op.cond, carried, [tf.PREDICATE]), _region(b, op.body, carried, carried)]
    return b.make_all(mhlo.WhileOp, *_cast_all(b, op.operands, carried), regions=regions)


@rule(tf.ToBoolOp)
def legalize_to_bool(op: tf.ToBoolOp, b: Builder) -> Outcome:
    """ToBool(x) = x != 0 for a scalar, and otherwise whether x has any elements"""
    if dims_of(op.input) == ():
        if element_kind(op.input) is Kind.OTHER:
            return Declined(f"MHLO has no values of type {op.input.type}")
        return op.input if op.input.type == tf.PREDICATE else b.compare("NE", op.input, 0)
    sizes = b.sizes(op.input)
    filled = b.constant(0 not in sizes, i1)
    unknown = (b.compare("NE", size, 0) for size in sizes if isinstance(size, SSAValue))
    return reduce(b.and_, unknown, filled)
