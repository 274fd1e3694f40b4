"""A gather as a loop of dynamic slices, which clamp their starts just as it does."""

from xdsl.dialects.builtin import i64

from ....dialects import mhlo
from ....dialects.core.tensors import size_of
from ...framework import Outcome, Tensor, ops, rule
from .index_table import IndexTable


@rule(mhlo.GatherOp)
def expand_gather(op: mhlo.GatherOp) -> Outcome:
    """gather(x, indices)[n] = ops.dynamic_slice(x, indices[n]), for each n in turn"""
    axes, shape, element = op.axes, op.result.shape, op.result.element
    if size_of(op.result) == 0 or size_of(op.operand) == 0:
        return ops.full(shape, 0, element)
    sizes = [max(size, 1) for size in op.slice_sizes]
    window = [sizes[axis] for axis in axes.operand_window]
    if tuple(sizes) == op.operand.shape:
        return ops.broadcast(ops.reshape(op.operand, window), shape, axes.window)
    table = IndexTable(axes, op.start_indices)

    def read_slice(row: Tensor, slices: Tensor) -> Tensor:
        return ops.write_at(slices, ops.dynamic_slice(op.operand, table.starts(row), sizes), row)

    empty = ops.full([table.rows, *window], 0, element)
    (slices,) = ops.for_loop(ops.constant(table.rows, i64), [empty], read_slice)
    slices = ops.reshape(slices, table.grid + window)
    return ops.transposed(slices, axes.grid_first(len(shape)).inverse)
