"""Slices and pads whose shapes are known, but whose bounds are computed as the program runs."""

from xdsl.dialects.builtin import i64

from ....dialects import mhlo
from ...framework import Outcome, Tensor, ops, rule
from ..building.constraints import guard_constraints


def _bound(vector: Tensor, axis: int) -> Tensor:
    return ops.convert(ops.entry(vector, axis), i64)


@rule(mhlo.RealDynamicSliceOp)
def expand_real_dynamic_slice(op: mhlo.RealDynamicSliceOp) -> Outcome:
    """real_dynamic_slice(x, start, _, stride)[i] = x[clamped start + i * stride]"""
    guard_constraints(op)
    x = op.operand
    for axis, size in enumerate(op.result.shape):
        step = _bound(op.strides, axis)
        last = x.shape[axis] - 1 - (size - 1) * step
        start = ops.maximum(ops.minimum(_bound(op.start_indices, axis), last), 0)
        x = ops.take(x, ops.iota([size], 0, i64) * step + start, axis)
    return x


@rule(mhlo.DynamicPadOp)
def expand_dynamic_pad(op: mhlo.DynamicPadOp) -> Outcome:
    """dynamic_pad(x, v, low, _, gap)[i] = x[(i - low) / (gap + 1)] if there is one, else v"""
    guard_constraints(op)
    old, new = op.operand.shape, op.result.shape
    if 0 in old:
        return ops.broadcast(op.padding_value, new)
    x = op.operand
    for axis, size in enumerate(new):
        step = _bound(op.interior_padding, axis) + 1
        offsets = ops.iota([size], 0, i64) - _bound(op.edge_padding_low, axis)
        sources = offsets / step
        exists = (offsets >= 0) & (sources < old[axis]) & ops.equal(sources * step, offsets)
        x = ops.take(x, sources, axis)
        x = ops.select(ops.broadcast(exists, x.shape, [axis]), x, op.padding_value)
    return x
