"""CHLO's `scan` and `ragged_dot`."""

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from ...dialects import chlo, mhlo
from ...dialects.core.tensors import element_of, shape_of
from ..building.builder import Builder
from ..building.control_flow import for_loop, inline_region
from ..building.structured_ops import read_at, reduce_window, write_at
from ..rules import Declined, Outcome, rule


@rule(chlo.ScanOp)
def legalize_chlo_scan(op: chlo.ScanOp, b: Builder) -> Outcome:
    """scan(x, c) = a while loop that slices x, runs the body, and updates slices of the outputs"""
    axis, length, count = op.dimension, op.length, len(op.outputs)
    if length is None:
        return Declined("the length of the axis is unknown")
    outputs = [b.constant(0, element_of(x), shape_of(x)) for x in op.inferred_types()[:count]]

    def step(b: Builder, i: SSAValue, *state: SSAValue) -> list[SSAValue]:
        at = b.subtract(length - 1, i) if op.is_reverse else i
        items = (read_at(b, x, at, axis) for x in op.inputs)
        results = inline_region(b, op.body, *items, *state[count:])
        return [write_at(b, state[j], results[j], at, axis) for j in range(count)] + results[count:]

    state = [*outputs, *op.inits]
    return for_loop(b, b.constant(length, i64), state, step) if length else state


def _stack_of_groups(b: Builder, op: chlo.RaggedDotOp) -> SSAValue:
    """A copy of the left operand for each group, which is zero outside that group."""
    sizes = b.convert(op.group_sizes, i64)
    *outer, count = shape_of(sizes)
    shape, padding = (count, *shape_of(op.lhs)), [(0, 0)] * len(outer) + [(max(count - 1, 0), 0)]
    window = [1] * len(outer) + [max(count, 1)]
    ends = reduce_window(b, mhlo.AddOp, sizes, 0, window, padding=padding)
    start, end = (
        b.broadcast(x, shape, op.group_size_axes) for x in (b.subtract(ends, sizes), ends)
    )
    position = b.iota(shape, op.ragged_axis + 1, i64)
    inside = b.and_(b.compare("LE", start, position), b.compare("LT", position, end))
    return b.select(inside, op.lhs, 0)


@rule(chlo.RaggedDotOp)
def legalize_chlo_ragged_dot(op: chlo.RaggedDotOp, b: Builder) -> Outcome:
    """ragged_dot(x, y, sizes) = einsum(a copy of x for each group, zero outside that group, y)"""
    lhs = _stack_of_groups(b, op) if op.group_size_axes else op.lhs
    settings = {"einsum_config": op.equation, "precision_config": op.precision_config}
    return b.make(mhlo.EinsumOp, lhs, op.rhs, type=op.inferred_types(), **settings)
