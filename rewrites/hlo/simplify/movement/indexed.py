"""Gathers and scatters. A gather clamps a window that does not fit, and a scatter drops it."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from xdsl.ir import Region

from .....analysis.views import Run, View, grouped, strides_of
from .....dialects import mhlo
from .....dialects.core.base import properties_of
from .....dialects.core.elements import Array
from .....dialects.core.ops import body_of, returned_by
from .....dialects.core.permutation import Permutation
from .....dialects.core.tensors import NotKnown, Shape, shape_of, size_of, tensor_type
from .....dialects.core.values import constant_of
from ....framework import Declined, Outcome, Size, Tensor, defined_by, ops, rule
from ..evaluation import evaluate
from .piecewise import combined, is_neutral
from .planning.layers import Strided, fill_of, is_plain, repeated_axes
from .planning.planner import SEEN_THROUGH, Planner
from .planning.plans import Fill
from .planning.spelling import spelled, written_out

_MOST_INDICES = 1 << 18
_MOST_INDEX_OPS = 16
_FAR = 1 << 62
_STEEP = mhlo.LogOp, mhlo.Log1pOp, mhlo.SqrtOp, mhlo.RsqrtOp, mhlo.CbrtOp, mhlo.PowOp


def known_indices(indices: Tensor) -> Array:
    """Their elements, if a few ops compute them from constants and iotas."""
    known: dict[Tensor, Array | None] = {}

    def value_of(x: Tensor) -> Array:
        if (array := known.setdefault(x, None)) is not None:
            return array
        if len(known) > _MOST_INDEX_OPS or size_of(x) > _MOST_INDICES:
            raise NotKnown("the indices would take too long to compute")
        if not isinstance(op := x.owner, SEEN_THROUGH):
            return constant_of(x)
        if isinstance(results := evaluate(op, list(map(value_of, op.operands))), Declined):  # pyright: ignore[reportArgumentType]
            raise NotKnown("the indices cannot be computed")
        known[x] = results[0]
        return results[0]

    return value_of(indices)


def _reads_alike(op: mhlo.GatherOp) -> bool:
    """Whether every index gives the same slice."""
    free = {axis for axis in op.axes.indexed if op.slice_sizes[axis] < op.operand.shape[axis]}
    return free <= repeated_axes(op.operand)


class _Windows(NamedTuple):
    """Those of a gather or a scatter whose indices are known."""

    axes: mhlo.SliceAxes
    shape: Shape
    """Of the operand."""
    slices: Shape
    fits: Array
    """For each point of the grid, whether its window lies within the operand."""
    offsets: Array
    """Where each starts in the flat operand, once it has been clamped."""

    @staticmethod
    def of(op: mhlo.GatherOp | mhlo.ScatterOp) -> "_Windows":
        is_gather = isinstance(op, mhlo.GatherOp)
        if not is_plain(op) or len(op.results) > 1 or (is_gather and 0 in op.slice_sizes):
            raise NotKnown("a shape is unknown or empty, or there are several results")
        x, indices, slices = (*op.operands, op.results[0])[:3]
        is_idle = is_gather and _reads_alike(op) and size_of(indices) <= _MOST_INDICES
        axes, table = op.axes, np.zeros(indices.shape, int) if is_idle else known_indices(indices)
        table = (np.minimum(table, _FAR) if table.dtype == np.uint64 else table).astype(np.int64)
        table = np.moveaxis(table, axes.vector, 0) if axes.vector < table.ndim else table[None]
        shape, grid = shape_of(x), table.shape[1:]
        sizes, strides = axes.slice_sizes(shape_of(slices)), strides_of(shape)
        fits, offsets = np.full(grid, True), np.zeros(grid, np.int64)
        positions = np.indices(grid, sparse=True)
        starts = *table, *(positions[axis] for axis in axes.grid_batch)
        for axis, start in zip(axes.indexed + axes.operand_batch, starts, strict=True):
            clamped = np.clip(start, 0, shape[axis] - sizes[axis])
            fits &= clamped == start
            offsets += clamped * strides[axis]
        return _Windows(axes, shape, shape_of(slices), fits, offsets)

    @property
    def view(self) -> View:
        """The slices, as a view of the operand."""
        runs = _runs_through(self.offsets.reshape(-1))
        if runs is None or (groups := grouped(runs, self.offsets.shape)) is None:
            raise NotKnown("the indices are not evenly spaced")
        for axis, along in zip(self.axes.window, self.axes.operand_window, strict=True):
            groups.insert(axis, [Run(self.slices[axis], strides_of(self.shape)[along])])
        return View.of(
            self.slices, (x for group in groups for x in group), int(self.offsets.flat[0])
        )

    @property
    def are_apart(self) -> bool:
        sizes, offsets = self.axes.slice_sizes(self.slices), self.offsets[self.fits]
        are_thin = all(sizes[axis] == 1 for axis in self.axes.indexed)
        return offsets.size < 2 or (are_thin and np.unique(offsets).size == offsets.size)


def _runs_through(offsets: Array) -> list[Run] | None:
    runs: list[Run] = []
    while offsets.size > 1:
        steps = np.diff(offsets)
        size = int(np.append(steps != steps[0], True).argmax()) + 1
        if offsets.size % size or (np.diff(offsets.reshape(-1, size)) != steps[0]).any():
            return None
        runs.insert(0, Run(size, int(steps[0])))
        offsets = offsets[::size]
    return runs


@rule(mhlo.GatherOp, if_cheaper=True)
def gather_at_known_indices(op: mhlo.GatherOp) -> Outcome:
    """gather(x, i) = a slice, reversal, transpose or broadcast of x, if i is known and evenly
    spaced, and that is cheaper
    """
    view, planner = _Windows.of(op).view, Planner(op)
    return planner.outcome(planner.view(op.operand, view))


@rule(mhlo.GatherOp, if_cheaper=True)
def gather_of_one_window(op: mhlo.GatherOp) -> Outcome:
    """gather(x, i) = dynamic_slice(x, i), if i is one index, and that is cheaper"""
    indexed, indices = op.axes.indexed, op.start_indices
    if size_of(indices) != len(indexed) or not indexed or 0 in op.slice_sizes:
        return Declined("there is not just one window")
    starts: list[Size] = [0] * op.operand.rank
    for position, axis in enumerate(indexed):
        is_alone = len(indexed) == 1
        vector = ops.reshape(indices, [] if is_alone else [len(indexed)])
        starts[axis] = vector if is_alone else ops.entry(vector, position)
    return ops.reshape(ops.dynamic_slice(op.operand, starts, op.slice_sizes), op.result.shape)


def _repeated_scalar(x: Tensor, shape: Shape) -> Tensor | None:
    """`x` in another shape, if all its elements are one."""
    if fill := fill_of(x):
        return ops.constant(fill.number, x.element, shape)
    if (repeated := defined_by(x, mhlo.BroadcastInDimOp)) and size_of(repeated.operand) == 1:
        return ops.broadcast(ops.reshape(repeated.operand, []), shape, ())
    return None


@rule(mhlo.GatherOp, mhlo.DynamicSliceOp, if_cheaper=True)
def gather_before_computing(op: mhlo.GatherOp | mhlo.DynamicSliceOp) -> Outcome:
    """gather(f(x, y), i) = f(gather(x, i), gather(y, i)), for any elementwise op, if that is
    cheaper; a uniform operand only shrinks, and likewise for a dynamic slice
    """
    shape = op.result.shape
    if uniform := _repeated_scalar(op.operand, shape):
        return uniform
    if not (inner := defined_by(op.operand, mhlo.ElementwiseOp)) or not op.operand.has_one_use():
        return Declined("the operand is not computed elementwise for this op alone")
    if not is_plain(inner) or not op.operand.rank:
        return Declined("a shape is unknown or empty")
    parts = {
        x: _repeated_scalar(x, shape) or ops.remake(op, x, *op.operands[1:])
        for x in dict.fromkeys(inner.operands)
        if x.rank
    }
    operands = [parts[x] if x.rank else x for x in inner.operands]
    return ops.remake(inner, *operands, type=op.result.type)


def _is_simple(op: mhlo.ScatterOp) -> bool:
    keeps_type = op.inputs[0].element == op.outputs[0].element
    return len(op.inputs) == 1 and keeps_type and is_plain(op) and mhlo.TIES not in op.attributes


def _overwrites(op: mhlo.ScatterOp) -> bool:
    return op.update_computation.block.args[0].first_use is None


def _writes_each_once(op: mhlo.ScatterOp) -> bool:
    return op.unique_indices or _Windows.of(op).are_apart


def _on_tensors(body: Region, old: Tensor, new: Tensor) -> Tensor:
    """What a region on scalars gives at each position."""
    values: dict[Any, Tensor] = dict(zip(body.block.args, [old, new], strict=True))

    def value_of(x: Any) -> Tensor:
        return values.get(x) or _repeated_scalar(x, new.shape) or ops.broadcast(x, new.shape, ())

    for op in body_of(body.block):
        if isinstance(op, mhlo.ElementwiseOp) and is_plain(op) and not op.result.rank:
            type = tensor_type(new.shape, op.result.element)
            values[op.result] = ops.remake(op, *map(value_of, op.operands), type=type)
        elif not (isinstance(op, mhlo.ConstantOp) and fill_of(op.result)):
            raise NotKnown("the body is not elementwise")
    return value_of(*returned_by(body))


@rule(mhlo.ScatterOp)
def drop_idle_scatter(op: mhlo.ScatterOp) -> Outcome:
    """scatter(x, i, u) = x, if u changes nothing or every window is dropped"""
    if not _is_simple(op):
        return Declined("it is not a plain scatter of known shape")
    body, (x,), fill = op.update_computation, op.inputs, fill_of(op.updates[0])
    (old, new), (given,) = body.block.args, returned_by(body)
    if given is old or (fill and given is new and fill == fill_of(x)):
        return x
    if fill and (kind := mhlo.combiner_of(body)) and is_neutral(kind, fill):
        return x
    return Declined("it changes some elements") if _Windows.of(op).fits.any() else x


def _same_windows(a: mhlo.GatherOp | mhlo.ScatterOp, b: mhlo.ScatterOp) -> bool:
    slices = a.result if isinstance(a, mhlo.GatherOp) else a.updates[0]
    is_alike = a.axes == b.axes and slices.shape == b.updates[0].shape
    return is_alike and a.operands[1] is b.scatter_indices


_SCATTERED_TWICE = """
!x = tensor<5xf32>
!u = tensor<2xf32>
#put = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0],
                          index_vector_dim = 1>
func.func @main(%x: !x, %i: tensor<2xi32>, %u: !u, %w: !u) -> !x {
  %0 = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #put}> ({
    ^bb0(%old: tensor<f32>, %new: tensor<f32>): stablehlo.return %new : tensor<f32>
  }) : (!x, tensor<2xi32>, !u) -> !x
  %1 = "stablehlo.scatter"(%0, %i, %w) <{scatter_dimension_numbers = #put}> ({
    ^bb0(%old: tensor<f32>, %new: tensor<f32>): stablehlo.return %new : tensor<f32>
  }) : (!x, tensor<2xi32>, !u) -> !x
  return %1 : !x
}"""


@rule(mhlo.GatherOp, mhlo.ScatterOp, if_cheaper=True, examples=[_SCATTERED_TWICE])
def pass_over_scatter(op: mhlo.GatherOp | mhlo.ScatterOp) -> Outcome:
    """gather(scatter(x, i, u), i) = u, if the windows are known to fit and lie apart, and
    scatter(scatter(x, i, u), i, w) = scatter(x, i, w), where each last scatter overwrites
    """
    inner = op.operands[0].owner
    if not isinstance(inner, mhlo.ScatterOp) or not _is_simple(inner) or len(op.results) > 1:
        return Declined("the operand is not a plain scatter")
    if not _same_windows(op, inner):
        return Declined("the windows differ")
    if isinstance(op, mhlo.ScatterOp):
        if not _overwrites(op):
            return Declined("it combines the updates with what is there")
        return ops.remake(op, inner.inputs[0], *op.operands[1:])
    windows = _Windows.of(inner)
    if not (_overwrites(inner) and windows.fits.all() and windows.are_apart):
        return Declined("an update may be combined, dropped or overwritten")
    return _on_tensors(inner.update_computation, inner.updates[0], inner.updates[0])


@rule(mhlo.ScatterOp, if_cheaper=True)
def scatter_at_known_indices(op: mhlo.ScatterOp) -> Outcome:
    """scatter(x, i, u) = update(x, f(x[box], u), box), if i is known, the windows tile a box, and
    that is cheaper
    """
    if not _is_simple(op) or not (windows := _Windows.of(op)).fits.all():
        return Declined("it is not a plain scatter whose windows all fit")
    (x,), (updates,) = op.inputs, op.updates
    if (inverse := windows.view.inverse(x.shape)) is None:
        return Declined("the windows do not tile a box")
    box, view = inverse
    if (steps := spelled(view, updates.shape)) is None:
        return Declined("the updates cannot be moved into the box")
    new = _repeated_scalar(updates, view.shape) or written_out(updates, steps)
    if view.shape == x.shape:
        return _on_tensors(op.update_computation, x, new)
    new = _on_tensors(op.update_computation, ops.slice(x, box), new)
    return ops.dynamic_update_slice(x, new, [r.start for r in box])


def _renumbered(
    axes: mhlo.SliceAxes, places: Sequence[int], rank: int
) -> tuple[mhlo.SliceAxes, Permutation]:
    """For an operand whose axes have moved to these places, with the transpose of the slices."""
    batch = sorted(zip((places[x] for x in axes.operand_batch), axes.indices_batch, strict=True))
    order = Permutation.sorting([places[axis] for axis in axes.operand_window])
    moved = dict(zip(axes.window, order.apply(axes.window), strict=True))
    renumbered = axes._replace(
        collapsed=tuple(sorted(places[axis] for axis in axes.collapsed)),
        operand_batch=tuple(own for own, _ in batch),
        indices_batch=tuple(paired for _, paired in batch),
        indexed=tuple(places[axis] for axis in axes.indexed),
    )
    return renumbered, Permutation(moved.get(axis, axis) for axis in range(rank))


@rule(
    lambda x, p, i: ops.make(mhlo.GatherOp, ops.transpose(x, p), i),
    if_cheaper=True,
    equation="gather(transpose(x), i) = transpose(gather(x, i)), if that is cheaper",
)
def gather_before_transposing(op: mhlo.GatherOp, x: Tensor, p: Permutation) -> Outcome:
    axes, order = _renumbered(op.axes, p, op.result.rank)
    numbers, sizes = mhlo.GatherDimensions(*axes), p.inverse.apply(op.slice_sizes)
    return ops.transposed(ops.gather(x, op.start_indices, numbers, sizes), order.inverse)


@rule(mhlo.TransposeOp, after=(mhlo.ScatterOp,), if_cheaper=True)
def transpose_before_scatter(op: mhlo.TransposeOp) -> Outcome:
    """transpose(scatter(x, i, u)) = scatter(transpose(x), i, transpose(u)), if that is cheaper"""
    if not (scatter := defined_by(op.operand, mhlo.ScatterOp)) or not _is_simple(scatter):
        return Declined("the operand is not a plain scatter")
    (x,), (updates,), planner = scatter.inputs, scatter.updates, Planner(op, scatter)
    axes, order = _renumbered(scatter.axes, op.perm.inverse, updates.rank)
    base, moved = (
        planner.view(y, View.transposed(y.shape, p)) for y, p in [(x, op.perm), (updates, order)]
    )
    assert base and moved
    operands = base.build({}), scatter.scatter_indices, moved.build({})
    numbers = mhlo.ScatterDimensions(*axes)
    return ops.remake(
        scatter, *operands, scatter_dimension_numbers=numbers, indices_are_sorted=None
    )


@rule(mhlo.ScatterOp, if_cheaper=True)
def scatter_known_results(op: mhlo.ScatterOp) -> Outcome:
    """scatter(c, i, d) by f overwrites with f(c, d), for uniform c and d and distinct windows"""
    blank, updates = fill_of(op.inputs[0]), op.updates[0]
    if not (blank and fill_of(updates) and _is_simple(op)):
        return Declined("the input and the updates are not uniform constants")
    if _overwrites(op) or not _writes_each_once(op):
        return Declined("it overwrites already, or may combine several updates")
    return _rewritten(op, ops.overwrite, op.inputs[0], _stored(op, blank))


def _stored(op: mhlo.ScatterOp, blank: Fill) -> Tensor:
    """What it leaves in windows that held one number."""
    old = ops.constant(blank.number, blank.element, op.updates[0].shape)
    return _on_tensors(op.update_computation, old, op.updates[0])


def _rewritten(op: mhlo.ScatterOp, combiner: ops.Combiner, x: Tensor, updates: Tensor) -> Tensor:
    """Another scatter to the same windows."""
    operands, body = (x, op.scatter_indices, updates), ops.combining(combiner, x)
    return ops.make(mhlo.ScatterOp, *operands, regions=[body], **properties_of(op))


def _is_sparse(x: Tensor) -> bool:
    op = x.owner
    return isinstance(op, mhlo.ScatterOp) and fill_of(op.inputs[0]) is not None and _is_simple(op)


@rule(mhlo.ElementwiseOp, after=(mhlo.ScatterOp,), if_cheaper=True)
def compute_before_scatter(op: mhlo.ElementwiseOp) -> Outcome:
    """f(scatter(c, i, u), y) = scatter(f(c, y), i, f(u, gather(y, i))), for a uniform c and any
    elementwise op, if that is cheaper; if f(c, y) = y, the scatter combines with f instead
    """
    if not (sparse := next(filter(_is_sparse, op.operands), None)):  # pyright: ignore[reportArgumentType]
        return Declined("no operand is a scatter into a uniform constant")
    scatter: Any = sparse.owner
    if not is_plain(op) or not (_overwrites(scatter) or _writes_each_once(scatter)):
        return Declined("the scatter may combine several updates")
    if isinstance(op, _STEEP) and not (
        (windows := _Windows.of(scatter)).fits.all() and windows.are_apart
    ):
        return Declined("an infinite slope at an update that is lost would spoil the gradient")
    (blank,), indices, (updates,) = scatter.inputs, scatter.scatter_indices, scatter.updates
    shape, axes = updates.shape, scatter.axes
    fill = fill_of(blank)
    assert fill is not None
    stored = _stored(scatter, fill)
    around = [blank if x is sparse else x for x in op.operands]
    paint = combined(op, [fill_of(x) or Strided(x, (), 0) for x in around])

    write = partial(_rewritten, scatter)
    if isinstance(op, mhlo.BinaryOp) and not isinstance(paint, Fill) and scatter.unique_indices:
        is_first, other = op.lhs is sparse, op.rhs if op.lhs is sparse else op.lhs
        if isinstance(paint, Strided) and paint.source is other:
            order = -1 if is_first else 1
            return write(lambda *pair: ops.remake(op, *pair[::order]), other, stored)
        if isinstance(op, mhlo.SubtractOp) and is_first and is_neutral(mhlo.AddOp, fill):
            return write(mhlo.AddOp, -other, stored)

    def at_windows(x: Tensor) -> Tensor:
        if x is sparse or x.shape != sparse.shape:
            return stored if x is sparse else x
        numbers, sizes = mhlo.GatherDimensions(*axes), axes.slice_sizes(shape)
        return _repeated_scalar(x, shape) or ops.gather(x, indices, numbers, sizes)

    element = op.result.element
    new = ops.remake(op, *map(at_windows, op.operands), type=tensor_type(shape, element))
    if isinstance(paint, Fill):
        return write(ops.overwrite, ops.constant(paint.number, element, sparse.shape), new)
    if isinstance(paint, Strided):
        return write(ops.overwrite, paint.source, new)
    return Declined("the op would still run on all elements")
