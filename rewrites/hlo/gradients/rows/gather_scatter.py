"""Gradients of gathers, scatters and sorts. A gather and a scatter undo each other."""

import math
from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import i32, i64
from xdsl.ir import Operation

from .....dialects import chlo, mhlo
from .....dialects.core.elements import compute_type, integer_type
from .....dialects.core.ops import returned_by
from .....dialects.core.tensors import dims_of, is_empty, other_axes
from ....framework import Declined, Size, Tensor, ops
from ..table import Gradients, gradient

_Parts = tuple[Tensor, Tensor]
"""The cotangents of a scatter's input and of its updates."""


def _clamped(indices: Tensor, axes: mhlo.SliceAxes, x: Tensor, sizes: Sequence[Size]) -> Tensor:
    """The indices, moved so that slices of these sizes fit in `x`."""
    if not axes.indexed:
        return indices
    if indices.element == integer_type(64, unsigned=True):
        indices = ops.minimum(indices, 1 << 62)  # So that it stays positive as an i64.
    whole = ops.sizes(x)
    room = ops.convert(ops.shape_vector([whole[i] - sizes[i] for i in axes.indexed]), i64)
    if axes.vector == indices.rank:
        room = ops.reshape(room, [])
    else:
        room = ops.broadcast(room, ops.sizes(indices), [axes.vector])
    return ops.clamp(0, ops.convert(indices, i64), room)


@gradient(mhlo.GatherLike)
def gather(op: mhlo.GatherLike, g: Tensor) -> Gradients:
    """A scatter drops the indices that a gather clamps, so they are clamped first."""
    x, axes = op.operand, op.axes
    indices = _clamped(op.start_indices, axes, x, axes.slice_sizes(ops.sizes(g)))
    return ops.scatter(mhlo.AddOp, ops.full_like(x, 0), indices, g, mhlo.ScatterDimensions(*axes))


class _Scatter:
    """Moves values between the shapes of a scatter's input and of its updates."""

    def __init__(self, op: mhlo.ScatterOp) -> None:
        self._op = op

    def write(self, combiner: ops.Combiner, x: Tensor, updates: Tensor) -> Tensor:
        indices, numbers = self._op.scatter_indices, self._op.scatter_dimension_numbers
        return ops.scatter(combiner, x, indices, updates, numbers)

    def read(self, x: Tensor) -> Tensor:
        """Gives zero for a window that is dropped."""
        axes, indices, updates = self._op.axes, self._op.scatter_indices, self._op.updates[0]
        sizes = axes.slice_sizes(ops.sizes(updates))
        if is_empty(x):
            return ops.full_like(updates, 0, x.element)
        windows = ops.gather(x, indices, mhlo.GatherDimensions(*axes), sizes)
        if not axes.indexed:
            return windows
        starts = ops.convert(indices, i64)  # A ui64 that turns negative was out of range as well.
        fits = ops.equal(starts, _clamped(starts, axes, x, sizes))
        if axes.vector < indices.rank:
            fits = ops.reduce(mhlo.AndOp, fits, True, [axes.vector])
        grid = other_axes(updates.rank, axes.window)
        return ops.select(ops.broadcast(fits, ops.sizes(windows), grid), windows, 0)


@gradient(mhlo.ScatterOp)
def scatter(op: mhlo.ScatterOp, *cotangents: Tensor | None) -> Gradients:
    body, count = op.update_computation, len(op.inputs)
    arguments, returned = body.block.args, returned_by(body)
    parts: list[tuple[Tensor | None, Tensor | None]] = []
    for i, g in enumerate(cotangents):
        old, new, last = arguments[i], arguments[count + i], returned[i].owner
        operands = tuple(last.operands) if isinstance(last, Operation) else ()
        combine = _COMBINING.get(type(last))
        if g is None or returned[i] is old:
            parts.append((g, None))
        elif returned[i] is new:
            parts.append(_overwrite(op, g))
        elif isinstance(last, mhlo.SubtractOp) and operands == (old, new):
            parts.append((g, -_Scatter(op).read(g)))
        elif combine and set(operands) == {old, new}:
            x, updates = (ops.convert(xs[i], g.element) for xs in (op.inputs, op.updates))
            parts.append(combine(_Scatter(op), g, op.results[i], x, updates))
        else:
            return Declined("its body does not overwrite, add, subtract, multiply or take extremes")
    return [*(part[0] for part in parts), None, *(part[1] for part in parts)]


def _overwrite(op: mhlo.ScatterOp, g: Tensor) -> _Parts:
    """Of the updates to one position, only the one that stays gets the cotangent, or all."""
    s, updates = _Scatter(op), op.updates[0]
    to_updates = s.read(g)
    if not (op.unique_indices or mhlo.ties_go_to_all(op)):
        shape = updates.shape
        names = ops.reshape(ops.iota([math.prod(shape)], 0, i64), shape)
        kept = s.write(ops.overwrite, ops.full_like(g, 0, i64), names)
        to_updates = ops.select(ops.equal(s.read(kept), names), to_updates, 0)
    return s.write(ops.overwrite, g, ops.full_like(updates, 0, g.element)), to_updates


def _extreme(s: _Scatter, g: Tensor, best: Tensor, x: Tensor, updates: Tensor) -> _Parts:
    """The input and the updates that equal the result share its cotangent."""
    wide = compute_type(g.element)
    stays = ops.convert(ops.equal(x, best), wide)
    wins = ops.convert(ops.equal(updates, s.read(best)), wide)
    share = ops.convert(g, wide) / s.write(mhlo.AddOp, stays, wins)
    return stays * share, wins * s.read(share)


def _product(s: _Scatter, g: Tensor, _: Tensor, x: Tensor, updates: Tensor) -> _Parts:
    """An update gets the product of the others, which is zero if another of them is."""
    is_zero = ops.equal(updates, 0)
    factors, own = ops.select(is_zero, 1, updates), ops.convert(is_zero, i32)
    zeros = s.read(s.write(mhlo.AddOp, ops.full_like(x, 0, i32), own))
    others = s.read(s.write(mhlo.MulOp, g * x, factors)) / factors
    return s.write(mhlo.MulOp, g, updates), ops.select(ops.equal(zeros, own), others, 0)


_COMBINING: dict[type, Callable[..., _Parts]] = {
    mhlo.AddOp: lambda s, g, *_: (g, s.read(g)),
    mhlo.MaxOp: _extreme,
    mhlo.MinOp: _extreme,
    mhlo.MulOp: _product,
}


def _put_back(x: Tensor, g: Tensor, origins: Tensor, axis: int) -> Tensor:
    rest = other_axes(x.rank, [axis])
    numbers = mhlo.ScatterDimensions((), (axis,), rest, rest, (axis,), x.rank)
    return ops.scatter(mhlo.AddOp, ops.full_like(x, 0), origins, g, numbers)


@gradient(mhlo.SortOp)
def sort(op: mhlo.SortOp, *cotangents: Tensor | None) -> Gradients:
    """Sorts the positions along with the inputs, to see where each element came from."""

    def compare(*pairs: Tensor) -> Tensor:
        return ops.inline_region(op.comparator, *pairs[:-2])[0]

    first, axis = op.inputs[0], op.axis
    length = dims_of(first)[axis] or first.shape[axis]
    positions = ops.broadcast(ops.iota([length], 0), ops.sizes(first), [axis])
    origins = ops.sort([*op.inputs, positions], axis, compare)[-1]
    pairs = zip(op.inputs, cotangents, strict=True)
    return [g and _put_back(x, g, origins, axis) for x, g in pairs]


@gradient(mhlo.TopKOp, chlo.TopKOp)
def top_k(op: mhlo.TopKOp, g: Tensor, _: None) -> Gradients:
    return _put_back(op.operand, g, op.indices, g.rank - 1)
