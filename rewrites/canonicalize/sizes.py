"""Rules that use sizes once they are known."""

from xdsl.dialects.builtin import i32

from ...dialects import mhlo
from ...dialects.tensors import dims_of, shape_of
from ..builder import Builder
from ..rules import Declined, Outcome, rule


@rule(mhlo.GetDimensionSizeOp)
def fold_known_size(op: mhlo.GetDimensionSizeOp, b: Builder) -> Outcome:
    """get_dimension_size(x, axis) = that size, if it is known"""
    size = dims_of(op.operand)[op.dimension]
    if size is None or size >= 2**31:
        return Declined("the size is unknown, or does not fit an i32")
    return b.constant(size, i32)


@rule(mhlo.DynamicReshapeOp)
def make_reshape_static(op: mhlo.DynamicReshapeOp, b: Builder) -> Outcome:
    """dynamic_reshape(x, s) = reshape(x), if s is known"""
    return b.reshape(op.operand, shape_of(op.inferred_types()[0]))


@rule(mhlo.DynamicBroadcastInDimOp)
def make_broadcast_static(op: mhlo.DynamicBroadcastInDimOp, b: Builder) -> Outcome:
    """dynamic_broadcast_in_dim(x, s) = broadcast_in_dim(x), if s is known"""
    return b.broadcast(op.operand, shape_of(op.inferred_types()[0]), op.broadcast_dimensions)
