"""Rules that use sizes once they are known."""

from xdsl.dialects.builtin import i32
from xdsl.dialects.func import FuncOp

from ....dialects import mhlo
from ....dialects.core.elements import value_range
from ....dialects.core.tensors import dims_of, is_static, shape_of
from ....dialects.core.values import constant_of, ints_of, is_constant
from ...framework import Declined, Outcome, defined_by, ops, rule
from ..building.regions import expand_call


@rule(mhlo.GetDimensionSizeOp, quantized=True)
def fold_known_size(op: mhlo.GetDimensionSizeOp) -> Outcome:
    """get_dimension_size(x, axis) = that size, if it is known"""
    size = dims_of(op.operand)[op.dimension]
    if size is None or size > value_range(i32)[1]:
        return Declined("the size is unknown, or does not fit an i32")
    return ops.constant(size, i32)


@rule(mhlo.DynamicReshapeOp, quantized=True)
def make_reshape_static(op: mhlo.DynamicReshapeOp) -> Outcome:
    """dynamic_reshape(x, s) = reshape(x), if s is known"""
    return ops.reshape(op.operand, shape_of(op.inferred_types()[0]))


@rule(mhlo.DynamicBroadcastInDimOp, quantized=True)
def make_broadcast_static(op: mhlo.DynamicBroadcastInDimOp) -> Outcome:
    """dynamic_broadcast_in_dim(x, s) = broadcast_in_dim(x), if s is known"""
    return ops.broadcast(op.operand, shape_of(op.inferred_types()[0]), op.broadcast_dimensions)


@rule(mhlo.DynamicIotaOp, quantized=True)
def make_iota_static(op: mhlo.DynamicIotaOp) -> Outcome:
    """dynamic_iota(s) = iota(), if s is known"""
    return ops.iota(shape_of(op.inferred_types()[0]), op.iota_dimension, op.result.element)


@rule(mhlo.DynamicPadOp, quantized=True)
def make_pad_static(op: mhlo.DynamicPadOp) -> Outcome:
    """dynamic_pad(x, v, low, high, interior) = pad(x, v), if the amounts are known"""
    return ops.pad(op.operand, op.padding_value, *map(ints_of, op.operands[2:]))


@rule(mhlo.RealDynamicSliceOp, quantized=True)
def make_slice_static(op: mhlo.RealDynamicSliceOp) -> Outcome:
    """real_dynamic_slice(x, start, limit, strides) = slice(x), if all three are known"""
    ranges = mhlo.clamped_ranges(op.operand, *map(ints_of, op.operands[1:]))
    if any(r.start and size is None for r, size in zip(ranges, dims_of(op.operand), strict=True)):
        return Declined("the slice may have to be moved inside an axis of unknown size")
    return ops.slice(op.operand, ranges)


@rule(mhlo.RealDynamicSliceOp, quantized=True)
def make_slice_sizes_static(op: mhlo.RealDynamicSliceOp) -> Outcome:
    """real_dynamic_slice(x, start, start + s, 1) = dynamic_slice(x, start), if s is known"""
    sizes = shape_of(op.inferred_types()[0])
    if set(ints_of(op.strides)) - {1}:
        return Declined("a stride is not 1")
    starts = [ops.entry(op.start_indices, i) for i in range(len(sizes))]
    return ops.dynamic_slice(op.operand, starts, sizes)


@rule(mhlo.SetDimensionSizeOp)
def make_new_size_static(op: mhlo.SetDimensionSizeOp) -> Outcome:
    """set_dimension_size(x, n) = x cut off at n or padded with zeros, if n is known"""
    (size,), old = ints_of(op.size), op.operand.shape
    if size <= old[op.dimension]:
        return ops.slice_axis(op.operand, op.dimension, 0, size)
    high = [size - n if axis == op.dimension else 0 for axis, n in enumerate(old)]
    return ops.pad(op.operand, 0, [0] * len(old), high)


@rule(mhlo.GetDimensionSizeOp, quantized=True)
def get_size_that_was_set(op: mhlo.GetDimensionSizeOp) -> Outcome:
    """get_dimension_size(set_dimension_size(x, n, axis), axis) = n"""
    setter = defined_by(op.operand, mhlo.SetDimensionSizeOp)
    if setter is None or setter.dimension != op.dimension:
        return Declined("nothing has just set the size of that axis")
    return setter.size


@rule(mhlo.CustomCallOp)
def make_custom_call_static(op: mhlo.CustomCallOp) -> Outcome:
    """custom_call(x, sizes) = the ops that it stands for, if they tell more of its shapes"""
    if not op.call_target_name.startswith("stablehlo.") and all(map(is_static, op.results)):
        return Declined("its shapes are known")
    return expand_call(op)


@rule(mhlo.CustomCallOp)
def settle_shape_assertion(op: mhlo.CustomCallOp) -> Outcome:
    """shape_assertion(true) = nothing

    One that is sure to fail is reported now, before the ops after it trip over their sizes.
    """
    if op.call_target_name != "shape_assertion":
        return Declined("it is not a shape assertion")
    if constant_of(op.operands[0]).all():
        return []
    if isinstance(op.parent_op(), FuncOp) and all(map(is_constant, op.operands)):
        from ....runtime.targets import TARGETS

        TARGETS[op.call_target_name](op, op.options, *map(constant_of, op.operands))
    return Declined("it fails if it is reached")
