"""A scatter as a loop that reads, combines and writes back one window at a time.

A window that does not fit is written back as it was.
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import i1, i64
from xdsl.ir import Region, SSAValue

from ....dialects import mhlo
from ....dialects.core.ops import returned_by
from ....dialects.core.tensors import element_of, rank_of, shape_of, size_of
from ...framework.builder import Builder
from ...framework.ops.control_flow import for_loop, inline_region
from ...framework.ops.shorthand import transposed
from ...framework.ops.structured import dynamic_slice, dynamic_update_slice, read_at
from ...framework.rules import Outcome, rule
from .index_table import IndexTable


def _combined(b: Builder, body: Region, windows: Sequence[SSAValue]) -> list[SSAValue]:
    """What a region on scalars gives at each position of the old and the new windows."""
    count, given = len(windows) // 2, dict(zip(body.block.args, windows, strict=True))
    if combiners := mhlo.combiners_of(body):
        return [b.make(kind, *windows[i::count]) for i, kind in enumerate(combiners)]

    def mapped(i: int) -> SSAValue:
        region = b.region(body.block.arg_types, lambda b, *xs: inline_region(b, body, *xs)[i])
        axes = tuple(range(rank_of(windows[0])))
        return b.make(mhlo.MapOp, *windows, regions=[region], dimensions=axes)

    return [given.get(x) or mapped(i) for i, x in enumerate(returned_by(body))]  # pyright: ignore[reportArgumentType]


@rule(mhlo.ScatterOp)
def expand_scatter(op: mhlo.ScatterOp, b: Builder) -> Outcome:
    """scatter(x, indices, u) = x with f(x[indices[n]], u[n]) written back, for each n in turn"""
    axes, shape, elements = op.axes, shape_of(op.inputs[0]), list(map(element_of, op.results))
    inputs = list(map(b.convert, op.inputs, elements))
    if 0 in shape or size_of(op.updates[0]) == 0:
        return inputs
    table, extents = IndexTable(b, axes, op.scatter_indices), shape_of(op.updates[0])
    window = dict(zip(axes.operand_window, (extents[axis] for axis in axes.window), strict=True))
    sizes = [window.get(axis, 1) for axis in range(len(shape))]
    perm = axes.grid_first(len(extents))
    updates = [
        b.reshape(transposed(b, x, perm), [table.rows, *sizes])
        for x in map(b.convert, op.updates, elements)
    ]

    def update_window(b: Builder, row: SSAValue, *totals: SSAValue) -> list[SSAValue]:
        starts, fits = table.starts(b, row), b.constant(True, i1)
        for axis in axes.indexed:
            start, room = starts[axis], shape[axis] - sizes[axis]
            fits = b.and_(fits, b.and_(b.compare("GE", start, 0), b.compare("LE", start, room)))
        olds = [dynamic_slice(b, total, starts, sizes) for total in totals]
        news = _combined(b, op.update_computation, olds + [read_at(b, x, row) for x in updates])
        return [
            dynamic_update_slice(b, total, b.select(fits, new, old), starts)
            for total, old, new in zip(totals, olds, news, strict=True)
        ]

    return for_loop(b, b.constant(table.rows, i64), inputs, update_window)
