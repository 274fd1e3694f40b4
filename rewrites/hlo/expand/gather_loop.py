"""A gather as a loop of dynamic slices, which clamp their starts just as it does."""

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.core.tensors import element_of, shape_of, size_of
from ...framework.builder import Builder
from ...framework.ops.control_flow import for_loop
from ...framework.ops.shorthand import transposed
from ...framework.ops.structured import dynamic_slice, write_at
from ...framework.rules import Outcome, rule
from .index_table import IndexTable


@rule(mhlo.GatherOp)
def expand_gather(op: mhlo.GatherOp, b: Builder) -> Outcome:
    """gather(x, indices)[n] = dynamic_slice(x, indices[n]), for each n in turn"""
    axes, shape, element = op.axes, shape_of(op.result), element_of(op.result)
    if size_of(op.result) == 0 or size_of(op.operand) == 0:
        return b.full(shape, 0, element)
    sizes = [max(size, 1) for size in op.slice_sizes]
    window = [sizes[axis] for axis in axes.operand_window]
    if tuple(sizes) == shape_of(op.operand):
        return b.broadcast(b.reshape(op.operand, window), shape, axes.window)
    table = IndexTable(b, axes, op.start_indices)

    def read_slice(b: Builder, row: SSAValue, slices: SSAValue) -> SSAValue:
        return write_at(b, slices, dynamic_slice(b, op.operand, table.starts(b, row), sizes), row)

    empty = b.full([table.rows, *window], 0, element)
    (slices,) = for_loop(b, b.constant(table.rows, i64), [empty], read_slice)
    slices = b.reshape(slices, table.grid + window)
    return transposed(b, slices, axes.grid_first(len(shape)).inverse)
