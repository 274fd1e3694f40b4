"""Gathers and scatters as loops over their slices, one at a time."""

import math
from collections.abc import Sequence

from xdsl.dialects.builtin import i1, i64
from xdsl.ir import Region

from ....dialects import mhlo
from ....dialects.core.elements import integer_type
from ....dialects.core.ops import returned_by
from ....dialects.core.tensors import element_of, other_axes, size_of
from ...framework import Outcome, Size, Tensor, ops, rule

_FAR = 2**62
"""Past the end of any tensor, and still positive as an i64."""


class _IndexTable:
    """Has a row for each slice. `grid` is the shape of the indices without their vector axis."""

    def __init__(self, axes: mhlo.SliceAxes, indices: Tensor) -> None:
        shape = indices.shape
        others = other_axes(len(shape), [axes.vector])
        self.grid = [shape[axis] for axis in others]
        self.rows, self._axes = math.prod(self.grid), axes
        if indices.element == integer_type(64, unsigned=True):
            indices = ops.minimum(indices, _FAR)
        if axes.vector < len(shape) - 1:
            indices = ops.transpose(indices, [*others, axes.vector])
        columns = [ops.reshape(ops.convert(indices, i64), [self.rows, len(axes.indexed)])]
        columns += [
            ops.reshape(ops.iota(self.grid, i, i64), [self.rows, 1]) for i in axes.grid_batch
        ]
        self._table = ops.concatenate(columns, 1)

    def starts(self, row: Tensor) -> list[Size]:
        """Where one slice starts, on each axis of the operand."""
        starts: list[Size] = [0] * self._axes.operand_rank
        for column, axis in enumerate(self._axes.indexed + self._axes.operand_batch):
            starts[axis] = ops.reshape(ops.dynamic_slice(self._table, [row, column], [1, 1]), [])
        return starts


@rule(mhlo.GatherOp)
def expand_gather(op: mhlo.GatherOp) -> Outcome:
    """gather(x, indices)[n] = dynamic_slice(x, indices[n]), for each n in turn"""
    axes, shape, element = op.axes, op.result.shape, op.result.element
    if size_of(op.result) == 0 or size_of(op.operand) == 0:
        return ops.full(shape, 0, element)
    sizes = [max(size, 1) for size in op.slice_sizes]
    window = [sizes[axis] for axis in axes.operand_window]
    if tuple(sizes) == op.operand.shape:
        return ops.broadcast(ops.reshape(op.operand, window), shape, axes.window)
    table = _IndexTable(axes, op.start_indices)

    def read_slice(row: Tensor, slices: Tensor) -> Tensor:
        """A dynamic slice clamps its start just as a gather does."""
        return ops.write_at(slices, ops.dynamic_slice(op.operand, table.starts(row), sizes), row)

    empty = ops.full([table.rows, *window], 0, element)
    (slices,) = ops.for_loop(ops.constant(table.rows, i64), [empty], read_slice)
    slices = ops.reshape(slices, table.grid + window)
    return ops.transposed(slices, axes.grid_first(len(shape)).inverse)


def _combined(body: Region, windows: Sequence[Tensor]) -> list[Tensor]:
    """What a region on scalars gives at each position of the old and the new windows."""
    count, given = len(windows) // 2, dict(zip(body.block.args, windows, strict=True))
    if combiners := mhlo.combiners_of(body):
        return [ops.make(kind, *windows[i::count]) for i, kind in enumerate(combiners)]

    def mapped(i: int) -> Tensor:
        region = ops.region(body.block.arg_types, lambda *xs: ops.inline_region(body, *xs)[i])
        axes = tuple(range(windows[0].rank))
        return ops.make(mhlo.MapOp, *windows, regions=[region], dimensions=axes)

    return [given.get(x) or mapped(i) for i, x in enumerate(returned_by(body))]  # pyright: ignore[reportArgumentType]


@rule(mhlo.ScatterOp)
def expand_scatter(op: mhlo.ScatterOp) -> Outcome:
    """scatter(x, indices, u) = x with f(x[indices[n]], u[n]) written back, for each n in turn"""
    axes, shape, elements = op.axes, op.inputs[0].shape, list(map(element_of, op.results))
    inputs = list(map(ops.convert, op.inputs, elements))
    if 0 in shape or size_of(op.updates[0]) == 0:
        return inputs
    table, extents = _IndexTable(axes, op.scatter_indices), op.updates[0].shape
    sizes, perm = axes.slice_sizes(extents), axes.grid_first(len(extents))
    updates = [
        ops.reshape(ops.transposed(x, perm), [table.rows, *sizes])
        for x in map(ops.convert, op.updates, elements)
    ]

    def update_window(row: Tensor, *totals: Tensor) -> list[Tensor]:
        """A window that does not fit is written back as it was."""
        starts, fits = table.starts(row), ops.constant(True, i1)
        for axis in axes.indexed:
            fits &= (starts[axis] >= 0) & (starts[axis] <= shape[axis] - sizes[axis])
        olds = [ops.dynamic_slice(total, starts, sizes) for total in totals]
        news = _combined(op.update_computation, olds + [ops.read_at(x, row) for x in updates])
        return [
            ops.dynamic_update_slice(total, ops.select(fits, new, old), starts)
            for total, old, new in zip(totals, olds, news, strict=True)
        ]

    return ops.for_loop(ops.constant(table.rows, i64), inputs, update_window)
