"""Maps of the ops that read at positions which are data. Runtime variables are clamped starts."""

from collections.abc import Iterable

from ....dialects import mhlo
from ....dialects.core.affine import Expr, Var, variables_for
from ....dialects.core.tensors import shape_of
from ..maps import Constraint, IndexingMap
from ..table import index_map, indexing, result_index


def _starts(extents: Iterable[int], sizes: Iterable[int]) -> tuple[Var, ...]:
    pairs = zip(extents, sizes, strict=True)
    return variables_for((extent - size + 1 for extent, size in pairs), "rt")


def slice_subscripts(axes: mhlo.SliceAxes, at: Iterable[Expr]) -> tuple[list[Expr], list[Expr]]:
    """For an index of the slices: that in the grid, and that in the operand before any start."""
    at = tuple(at)
    ordered, split = axes.grid_first(len(at)).apply(at), len(at) - len(axes.window)
    grid = ordered[:split]
    known = dict(zip(axes.operand_window, ordered[split:], strict=True))
    known.update(zip(axes.operand_batch, (grid[axis] for axis in axes.grid_batch), strict=True))
    return list(grid), [known.get(axis, Expr.of(0)) for axis in range(axes.operand_rank)]


def component_subscripts(
    axes: mhlo.SliceAxes, rank: int, grid: list[Expr], component: Expr
) -> list[Expr]:
    """Where one component of an index vector is, in indices of this rank."""
    return [*grid[: axes.vector], component, *grid[axes.vector :]][:rank]


@indexing(mhlo.GatherOp)
def gather(op: mhlo.GatherOp) -> list[IndexingMap]:
    axes, d, shape = op.axes, result_index(op), shape_of(op.operand)
    grid, subscripts = slice_subscripts(axes, (v.expr for v in d))
    sizes = (max(op.slice_sizes[axis], 1) for axis in axes.indexed)
    starts = _starts((shape[axis] for axis in axes.indexed), sizes)
    for axis, start in zip(axes.indexed, starts, strict=True):
        subscripts[axis] += start.expr
    rank, s = len(shape_of(op.start_indices)), variables_for([len(starts)], "s")
    components = component_subscripts(axes, rank, grid, s[0].expr)
    return [IndexingMap(d, tuple(subscripts), runtime=starts), index_map(d, components, s)]


@indexing(mhlo.DynamicSliceOp)
def dynamic_slice(op: mhlo.DynamicSliceOp) -> list[IndexingMap]:
    d, starts = result_index(op), _starts(shape_of(op.operand), op.slice_sizes)
    subscripts = tuple(v.expr + start.expr for v, start in zip(d, starts, strict=True))
    return [IndexingMap(d, subscripts, runtime=starts), *[index_map(d, ())] * len(d)]


@indexing(mhlo.DynamicUpdateSliceOp)
def dynamic_update_slice(op: mhlo.DynamicUpdateSliceOp) -> list[IndexingMap]:
    d, sizes = result_index(op), shape_of(op.update)
    starts = _starts(shape_of(op.operand), sizes)
    subscripts = tuple(v.expr - start.expr for v, start in zip(d, starts, strict=True))
    inside = zip(subscripts, sizes, strict=True)
    constraints = tuple(Constraint(at, 0, size - 1) for at, size in inside if at.high >= size)
    update = IndexingMap(d, subscripts, runtime=starts, constraints=constraints)
    return [index_map(d, d), update, *[index_map(d, ())] * len(d)]
