"""Gradients of gathers, scatters and sorts. A gather and a scatter undo each other."""

import math
from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import i32, i64
from xdsl.ir import Operation, SSAValue

from .....dialects import chlo, mhlo
from .....dialects.core.elements import compute_type, integer_type
from .....dialects.core.ops import returned_by
from .....dialects.core.tensors import dims_of, element_of, is_empty, other_axes, rank_of, shape_of
from ....framework.builder import Builder, Size
from ....framework.ops import structured as structured_ops
from ....framework.ops.control_flow import inline_region
from ....framework.rules import Declined
from ...expand.ties import ties_go_to_all
from ..shapes import minus
from ..table import Backward, Gradients, gradient


def _per_component(
    b: Builder, indices: SSAValue, axes: mhlo.SliceAxes, by_axis: Sequence[Size]
) -> SSAValue:
    """For each component of the index vectors, the entry for the operand axis that it indexes."""
    vector = b.convert(b.shape_vector([by_axis[axis] for axis in axes.indexed]), i64)
    if axes.vector == rank_of(indices):
        return b.broadcast(b.reshape(vector, []), b.sizes(indices))
    return b.broadcast(vector, b.sizes(indices), [axes.vector])


def _clamped(
    b: Builder, indices: SSAValue, axes: mhlo.SliceAxes, low: Sequence[Size], high: Sequence[Size]
) -> SSAValue:
    if not axes.indexed:
        return indices
    if element_of(indices) == integer_type(64, unsigned=True):
        indices = b.minimum(indices, 1 << 62)  # So that it stays positive as an i64.
    least, greatest = (_per_component(b, indices, axes, bound) for bound in (low, high))
    return b.clamp(least, b.convert(indices, i64), greatest)


def _slice_sizes(b: Builder, axes: mhlo.SliceAxes, slices: SSAValue) -> list[Size]:
    sizes = b.sizes(slices)
    window = dict(zip(axes.operand_window, (sizes[axis] for axis in axes.window), strict=True))
    return [window.get(axis, 1) for axis in range(axes.operand_rank)]


@gradient(mhlo.GatherLike)
def gather(op: mhlo.GatherLike, b: Builder, g: SSAValue) -> Gradients:
    """A scatter drops the indices that a gather clamps, so they are clamped first."""
    x, axes = op.operand, op.axes
    room = [minus(b, *pair) for pair in zip(b.sizes(x), _slice_sizes(b, axes, g), strict=True)]
    indices = _clamped(b, op.start_indices, axes, [0] * len(room), room)
    numbers = mhlo.ScatterDimensions(*axes)
    return structured_ops.scatter(b, mhlo.AddOp, b.full_like(x, 0), indices, g, numbers)


class _Scatter:
    """Moves values between the shapes of a scatter's input and of its updates."""

    def __init__(self, op: mhlo.ScatterOp, b: Builder) -> None:
        self._op, self._b = op, b

    def write(self, combiner: structured_ops.Combiner, x: SSAValue, updates: SSAValue) -> SSAValue:
        indices, numbers = self._op.scatter_indices, self._op.scatter_dimension_numbers
        return structured_ops.scatter(self._b, combiner, x, indices, updates, numbers)

    def read(self, x: SSAValue) -> SSAValue:
        """Gives zero for a window that is dropped."""
        b, axes, indices = self._b, self._op.axes, self._op.scatter_indices
        updates = self._op.updates[0]
        sizes = _slice_sizes(b, axes, updates)
        if is_empty(x):
            return b.full_like(updates, 0, element_of(x))
        windows = structured_ops.gather(b, x, indices, mhlo.GatherDimensions(*axes), sizes)
        if not axes.indexed:
            return windows
        room = [minus(b, *pair) for pair in zip(b.sizes(x), sizes, strict=True)]
        starts = b.convert(indices, i64)  # A ui64 that turns negative was out of range as well.
        fits = b.compare("EQ", starts, _clamped(b, starts, axes, [0] * len(room), room))
        if axes.vector < rank_of(indices):
            fits = b.reduce(mhlo.AndOp, fits, True, [axes.vector])
        grid = other_axes(rank_of(updates), axes.window)
        return b.select(b.broadcast(fits, b.sizes(windows), grid), windows, 0)


@gradient(mhlo.ScatterOp)
def scatter(op: mhlo.ScatterOp, b: Backward, *cotangents: SSAValue | None) -> Gradients:
    body, count = op.update_computation, len(op.inputs)
    arguments, returned = body.block.args, returned_by(body)
    parts: list[tuple[SSAValue | None, SSAValue | None]] = []
    for i, g in enumerate(cotangents):
        old, new, last = arguments[i], arguments[count + i], returned[i].owner
        operands = tuple(last.operands) if isinstance(last, Operation) else ()
        combine = _COMBINING.get(type(last))
        if g is None or returned[i] is old:
            parts.append((g, None))
        elif returned[i] is new:
            parts.append(_overwrite(op, b, g))
        elif isinstance(last, mhlo.SubtractOp) and operands == (old, new):
            parts.append((g, b.negate(_Scatter(op, b).read(g))))
        elif combine and set(operands) == {old, new}:
            x, updates = (b.convert(xs[i], element_of(g)) for xs in (op.inputs, op.updates))
            parts.append(combine(_Scatter(op, b), b, g, op.results[i], x, updates))
        else:
            return Declined("its body does not overwrite, add, subtract, multiply or take extremes")
    return [*(part[0] for part in parts), None, *(part[1] for part in parts)]


def _overwrite(op: mhlo.ScatterOp, b: Builder, g: SSAValue) -> tuple[SSAValue, SSAValue]:
    """Of the updates to one position, only the one that stays gets the cotangent, or all."""
    s, updates = _Scatter(op, b), op.updates[0]
    to_updates = s.read(g)
    if not (op.unique_indices or ties_go_to_all(op)):
        shape = shape_of(updates)
        names = b.reshape(b.iota([math.prod(shape)], 0, i64), shape)
        kept = s.write(structured_ops.overwrite, b.full_like(g, 0, i64), names)
        to_updates = b.select(b.compare("EQ", s.read(kept), names), to_updates, 0)
    zeros = b.full_like(updates, 0, element_of(g))
    return s.write(structured_ops.overwrite, g, zeros), to_updates


def _sum(s: _Scatter, b: Builder, g: SSAValue, *_: SSAValue) -> tuple[SSAValue, SSAValue]:
    return g, s.read(g)


def _extreme(
    s: _Scatter, b: Builder, g: SSAValue, best: SSAValue, x: SSAValue, updates: SSAValue
) -> tuple[SSAValue, SSAValue]:
    """The input and the updates that equal the result share its cotangent."""
    wide = compute_type(element_of(g))
    stays = b.convert(b.compare("EQ", x, best), wide)
    wins = b.convert(b.compare("EQ", updates, s.read(best)), wide)
    share = b.divide(b.convert(g, wide), s.write(mhlo.AddOp, stays, wins))
    return b.multiply(stays, share), b.multiply(wins, s.read(share))


def _product(
    s: _Scatter, b: Builder, g: SSAValue, _: SSAValue, x: SSAValue, updates: SSAValue
) -> tuple[SSAValue, SSAValue]:
    """An update gets the product of the others, which is zero if another of them is."""
    is_zero = b.compare("EQ", updates, 0)
    factors, own = b.select(is_zero, 1, updates), b.convert(is_zero, i32)
    zeros = s.read(s.write(mhlo.AddOp, b.full_like(x, 0, i32), own))
    others = b.divide(s.read(s.write(mhlo.MulOp, b.multiply(g, x), factors)), factors)
    return s.write(mhlo.MulOp, g, updates), b.select(b.compare("EQ", zeros, own), others, 0)


_COMBINING: dict[type, Callable[..., tuple[SSAValue, SSAValue]]] = {
    mhlo.AddOp: _sum,
    mhlo.MaxOp: _extreme,
    mhlo.MinOp: _extreme,
    mhlo.MulOp: _product,
}


def _put_back(b: Builder, x: SSAValue, g: SSAValue, origins: SSAValue, axis: int) -> SSAValue:
    rest = other_axes(rank_of(x), [axis])
    numbers = mhlo.ScatterDimensions((), (axis,), rest, rest, (axis,), rank_of(x))
    return structured_ops.scatter(b, mhlo.AddOp, b.full_like(x, 0), origins, g, numbers)


@gradient(mhlo.SortOp)
def sort(op: mhlo.SortOp, b: Builder, *cotangents: SSAValue | None) -> Gradients:
    """Sorts the positions along with the inputs, to see where each element came from."""

    def compare(b: Builder, *pairs: SSAValue) -> SSAValue:
        return inline_region(b, op.comparator, *pairs[:-2])[0]

    first, axis = op.inputs[0], op.axis
    length = dims_of(first)[axis] or shape_of(first)[axis]
    positions = b.broadcast(b.iota([length], 0), b.sizes(first), [axis])
    origins = structured_ops.sort(b, [*op.inputs, positions], axis, compare)[-1]
    pairs = zip(op.inputs, cotangents, strict=True)
    return [g and _put_back(b, x, g, origins, axis) for x, g in pairs]


@gradient(mhlo.TopKOp, chlo.TopKOp)
def top_k(op: mhlo.TopKOp, b: Builder, g: SSAValue, _: None) -> Gradients:
    return _put_back(b, op.operand, g, op.indices, rank_of(g) - 1)
