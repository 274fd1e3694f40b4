"""Lowering of the ops that read or write at positions which are data.

Every such position passes through `_start` or `Body.confined`, so none can leave its buffer.
"""

from collections.abc import Sequence
from functools import reduce

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from .....analysis.indexing.ops.gather_scatter import component_subscripts, slice_subscripts
from .....dialects import loop, mhlo
from .....dialects.core.affine import Expr
from .....dialects.core.elements import Kind
from .....dialects.core.tensors import element_of, rank_of, shape_of, size_of
from .....dialects.core.values import splat_of
from ..body import UI64, Body, Index
from ..emitter import Scalar
from ..lowering import Lowering
from ..tables import ELEMENTS, NESTS


def _start(body: Body, indices: SSAValue, at: Index, room: int) -> Expr:
    """Where a slice starts, on an axis that is longer than the slice by `room`."""
    if room == 0:
        return Expr.of(0)
    if (constant := splat_of(indices)) is not None:
        return Expr.of(min(max(int(constant), 0), room))
    x = body.element(indices, at)
    x = body.convert(x, UI64) if x.kind is Kind.UNSIGNED else body.maximum(body.convert(x, i64), 0)
    return body.as_subscript(body.minimum(x, room), 0, room)


def _moved(
    body: Body, op: mhlo.DynamicSliceOp | mhlo.DynamicUpdateSliceOp, at: Index, sizes: Sequence[int]
) -> list[Expr]:
    axes = zip(at, op.start_indices, shape_of(op.operand), sizes, strict=True)
    return [i + _start(body, start, (), extent - size) for i, start, extent, size in axes]


@ELEMENTS.row(mhlo.DynamicSliceOp)
def dynamic_slice(body: Body, op: mhlo.DynamicSliceOp, at: Index) -> Scalar:
    return body.element(op.operand, _moved(body, op, at, op.slice_sizes))


@NESTS.row(mhlo.DynamicUpdateSliceOp)
def dynamic_update_slice(lowering: Lowering, op: mhlo.DynamicUpdateSliceOp) -> list[SSAValue]:
    result, sizes = lowering.copy(op.operand), shape_of(op.update)
    for body in lowering.nest(sizes):
        body.store(body.element(op.update, body.index), result, _moved(body, op, body.index, sizes))
    return [result]


@ELEMENTS.row(mhlo.GatherOp)
def gather(body: Body, op: mhlo.GatherOp, at: Index) -> Scalar:
    if size_of(op.operand) == 0:
        return body.constant(0, element_of(op.result))
    axes, shape, indices = op.axes, shape_of(op.operand), op.start_indices
    grid, subscripts = slice_subscripts(axes, at)
    for component, axis in enumerate(axes.indexed):
        where = component_subscripts(axes, rank_of(indices), grid, Expr.of(component))
        subscripts[axis] += _start(body, indices, where, shape[axis] - max(op.slice_sizes[axis], 1))
    return body.element(op.operand, subscripts)


def _update_axes(op: mhlo.ScatterOp) -> list[loop.Axis]:
    """The grid and then the window. Axes along which two updates may meet must run in order."""
    axes, shape = op.axes, shape_of(op.updates[0])
    extents, split = axes.grid_first(len(shape)).apply(shape), len(shape) - len(axes.window)
    may_meet = [axis not in axes.grid_batch and extents[axis] > 1 for axis in range(split)]
    if op.unique_indices and mhlo.combiners_of(op.update_computation) is None:
        may_meet = [False] * split  # A plain combiner is fast enough without the promise.
    may_meet += [any(may_meet) and axis in axes.indexed for axis in axes.operand_window]
    kinds = (loop.REDUCE if flag else loop.PARALLEL for flag in may_meet)
    return list(map(loop.Axis, extents, kinds))


@NESTS.row(mhlo.ScatterOp)
def scatter(lowering: Lowering, op: mhlo.ScatterOp) -> list[SSAValue]:
    """A window that does not fit is dropped whole, as in XLA."""
    axes, shape, indices = op.axes, shape_of(op.inputs[0]), op.scatter_indices
    pairs = zip(op.inputs, op.results, strict=True)
    totals = [lowering.copy(x, lowering.allocate_like(result)) for x, result in pairs]
    if 0 in shape or size_of(op.updates[0]) == 0:
        return totals
    for body, index in lowering.nest_of_kinds(_update_axes(op)):
        at = axes.grid_first(len(index)).inverse.apply(index)
        grid, subscripts = slice_subscripts(axes, at)
        conditions: list[Scalar] = []
        for component, axis in enumerate(axes.indexed):
            where = component_subscripts(axes, rank_of(indices), grid, Expr.of(component))
            fitting_starts = shape[axis] - subscripts[axis].high
            start, inside = body.confined(body.element(indices, where), fitting_starts)
            subscripts[axis] += start
            conditions.append(inside)
        terms = [body.element(update, at) for update in op.updates]
        mask = reduce(body.and_, conditions) if conditions else None
        body.combine(op.update_computation, totals, subscripts, terms, mask)
    return totals
