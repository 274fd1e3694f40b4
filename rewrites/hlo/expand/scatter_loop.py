"""A scatter as a loop that reads, combines and writes back one window at a time.

A window that does not fit is written back as it was.
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import i1, i64
from xdsl.ir import Region

from ....dialects import mhlo
from ....dialects.core.ops import returned_by
from ....dialects.core.tensors import element_of, size_of
from ...framework import Outcome, Tensor, ops, rule
from .index_table import IndexTable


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
    table, extents = IndexTable(axes, op.scatter_indices), op.updates[0].shape
    window = dict(zip(axes.operand_window, (extents[axis] for axis in axes.window), strict=True))
    sizes = [window.get(axis, 1) for axis in range(len(shape))]
    perm = axes.grid_first(len(extents))
    updates = [
        ops.reshape(ops.transposed(x, perm), [table.rows, *sizes])
        for x in map(ops.convert, op.updates, elements)
    ]

    def update_window(row: Tensor, *totals: Tensor) -> list[Tensor]:
        starts, fits = table.starts(row), ops.constant(True, i1)
        for axis in axes.indexed:
            start, room = starts[axis], shape[axis] - sizes[axis]
            fits = fits & ((start >= 0) & (start <= room))
        olds = [ops.dynamic_slice(total, starts, sizes) for total in totals]
        news = _combined(op.update_computation, olds + [ops.read_at(x, row) for x in updates])
        return [
            ops.dynamic_update_slice(total, ops.select(fits, new, old), starts)
            for total, old, new in zip(totals, olds, news, strict=True)
        ]

    return ops.for_loop(ops.constant(table.rows, i64), inputs, update_window)
