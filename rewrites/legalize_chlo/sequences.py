"""CHLO's `scan` and `ragged_dot`."""

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from ...dialects import chlo, mhlo
from ...dialects.core.tensors import element_of, shape_of
from ..building.builder import Builder, Size
from ..building.control_flow import for_loop, inline_region
from ..building.structured_ops import dynamic_slice, dynamic_update_slice, reduce_window
from ..rules import Declined, Outcome, rule


@rule(chlo.ScanOp)
def legalize_chlo_scan(op: chlo.ScanOp, b: Builder) -> Outcome:
    """scan(x, c) = a while loop that slices x, runs the body, and updates slices of the outputs"""
    axis, length, count = op.dimension, op.length, len(op.outputs)
    if length is None:
        return Declined("the length of the axis is unknown")
    outputs = [b.constant(0, element_of(x), shape_of(x)) for x in op.inferred_types()[:count]]

    def slice_at(x: SSAValue, at: SSAValue) -> tuple[list[Size], list[int]]:
        """The starts and sizes."""
        shape = shape_of(x)
        starts = [at if i == axis else 0 for i in range(len(shape))]
        return starts, [*shape[:axis], 1, *shape[axis + 1 :]]

    def read(b: Builder, x: SSAValue, at: SSAValue) -> SSAValue:
        starts, sizes = slice_at(x, at)
        return b.reshape(dynamic_slice(b, x, starts, sizes), sizes[:axis] + sizes[axis + 1 :])

    def write(b: Builder, x: SSAValue, part: SSAValue, at: SSAValue) -> SSAValue:
        starts, sizes = slice_at(x, at)
        return dynamic_update_slice(b, x, b.reshape(part, sizes), starts)

    def step(b: Builder, i: SSAValue, *state: SSAValue) -> list[SSAValue]:
        at = b.subtract(length - 1, i) if op.is_reverse else i
        results = inline_region(b, op.body, *(read(b, x, at) for x in op.inputs), *state[count:])
        return [write(b, state[j], results[j], at) for j in range(count)] + results[count:]

    state = [*outputs, *op.inits]
    return for_loop(b, b.constant(length, i64), state, step) if length else state


def _stack_of_groups(b: Builder, op: chlo.RaggedDotOp) -> SSAValue:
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
