"""Slices and pads whose shapes are known, but whose bounds are computed as the program runs."""

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.core.tensors import shape_of
from ...framework.builder import Builder
from ...framework.ops.structured import entry, take
from ...framework.rules import Outcome, rule
from .constraints import guard_constraints


def _bound(b: Builder, vector: SSAValue, axis: int) -> SSAValue:
    return b.convert(entry(b, vector, axis), i64)


@rule(mhlo.RealDynamicSliceOp)
def expand_real_dynamic_slice(op: mhlo.RealDynamicSliceOp, b: Builder) -> Outcome:
    """real_dynamic_slice(x, start, _, stride)[i] = x[start + i * stride]"""
    guard_constraints(b, op)
    x = op.operand
    for axis, size in enumerate(shape_of(op.result)):
        offsets = b.multiply(b.iota([size], 0, i64), _bound(b, op.strides, axis))
        x = take(b, x, b.add(offsets, _bound(b, op.start_indices, axis)), axis)
    return x


@rule(mhlo.DynamicPadOp)
def expand_dynamic_pad(op: mhlo.DynamicPadOp, b: Builder) -> Outcome:
    """dynamic_pad(x, v, low, _, gap)[i] = x[(i - low) / (gap + 1)] if there is one, else v"""
    guard_constraints(b, op)
    old, new = shape_of(op.operand), shape_of(op.result)
    if 0 in old:
        return b.broadcast(op.padding_value, new)
    x = op.operand
    for axis, size in enumerate(new):
        step = b.add(_bound(b, op.interior_padding, axis), 1)
        offsets = b.subtract(b.iota([size], 0, i64), _bound(b, op.edge_padding_low, axis))
        sources = b.divide(offsets, step)
        inside = b.and_(b.compare("GE", offsets, 0), b.compare("LT", sources, old[axis]))
        exists = b.and_(inside, b.compare("EQ", b.multiply(sources, step), offsets))
        x = take(b, x, sources, axis)
        x = b.select(b.broadcast(exists, shape_of(x), [axis]), x, op.padding_value)
    return x
