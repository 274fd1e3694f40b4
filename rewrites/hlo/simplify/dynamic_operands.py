"""Rules that turn the padding, sizes or starts of an op into attributes once they are known."""

from ....dialects import mhlo
from ....dialects.core.base import properties_of
from ....dialects.core.tensors import shape_of
from ....dialects.core.values import constant_of
from ...framework import Outcome, ops, rule


@rule(mhlo.DynamicConvOp)
def make_convolution_static(op: mhlo.DynamicConvOp) -> Outcome:
    """dynamic_conv(x, k, p) = convolution(x, k), if p is known"""
    settings = properties_of(op) | {"padding": [(axis.low, axis.high) for axis in op.window]}
    return ops.make(mhlo.ConvolutionOp, op.lhs, op.rhs, type=op.inferred_types()[0], **settings)


@rule(mhlo.DynamicGatherOp)
def make_gather_static(op: mhlo.DynamicGatherOp) -> Outcome:
    """dynamic_gather(x, i, s) = gather(x, i), if s is known or the result's shape shows it"""
    axes, shape = op.axes, shape_of(op.inferred_types()[0])
    window = dict(zip(axes.operand_window, (shape[axis] for axis in axes.window), strict=True))
    sizes = [window.get(axis, min(size, 1)) for axis, size in enumerate(op.operand.shape)]
    return ops.make(mhlo.GatherOp, *op.operands[:2], slice_sizes=sizes, **properties_of(op))


@rule(mhlo.DynamicSliceOp)
def fold_slice_starts(op: mhlo.DynamicSliceOp) -> Outcome:
    """dynamic_slice(x, starts) = slice(x), if the starts that have room to move are known"""
    ranges: list[range] = []
    for start, extent, size in zip(op.start_indices, op.operand.shape, op.slice_sizes, strict=True):
        room = extent - size
        first = min(max(int(constant_of(start)), 0), room) if room else 0
        ranges.append(range(first, first + size))
    return ops.slice(op.operand, ranges)
