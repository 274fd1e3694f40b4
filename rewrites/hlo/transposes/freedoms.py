"""For each kind of op, the axis orders in which it can work, and how to say so in its properties.

An op that has no row here takes and gives its values in the order that it has now.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from operator import mul
from typing import Any, TypeAlias

from xdsl.ir import Operation, Region

from ....dialects import chlo, mhlo
from ....dialects.core.base import TensorOp
from ....dialects.core.discovery import OpTable
from ....dialects.core.elements import Kind
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import Shape, element_kind, long_axes, other_axes, rank_of, with_dims
from ...framework import Tensor, ops
from .views import Order, may_reorder

Orders: TypeAlias = Sequence[Permutation]
"""For each operand and then each result, the transpose from its old axes to its new ones."""
Rebuild: TypeAlias = Callable[[Sequence[Tensor], Orders], Sequence[Tensor]]
"""Builds the op on transposed operands. Its results may have their axes of size 1 anywhere."""


@dataclass(frozen=True)
class Freedom:
    labels: Sequence[Sequence[int]]
    """A label for each axis of each operand and result. Equal labels keep the same relative order,
    and the axes of one value that have the same label stay side by side."""
    rebuild: Rebuild
    allows: Callable[[Order], bool] | None = None
    """A condition on the order of the labels; of the result's, if the values are `separate`."""
    separate: bool = False
    """Whether each value has an order of its own, or one order of all the labels serves them."""
    preferred: Sequence[Sequence[int]] | None = None
    """For separate values, the order of each that is fastest."""


_FREEDOMS = OpTable[Callable[[Any], Freedom | None]](__name__)
_freedom = _FREEDOMS.row


def freedom_of(op: Operation) -> Freedom | None:
    describe = _FREEDOMS.get(type(op))
    return describe(op) if describe and may_reorder(op) else None


def _keeping(axes: Sequence[int]) -> Callable[[Order], bool]:
    """The condition that these axes stay in ascending order."""
    return lambda order: (seen := [axis for axis in order if axis in axes]) == sorted(seen)


def _in_any_order(combiner: Region) -> bool:
    kind = mhlo.combiner_of(combiner)
    rounds = kind is mhlo.MulOp and element_kind(combiner.block.args[0]) in Kind.INEXACT
    return kind is not None and not rounds


_LISTS = {
    *("start_indices", "limit_indices", "strides", "slice_sizes"),
    *("edge_padding_low", "edge_padding_high", "interior_padding"),
    *("window_dimensions", "window_strides", "base_dilations", "window_dilations", "padding"),
}
"""The properties that have an entry for each axis."""
_END_WITH_STARTS = mhlo.DynamicSliceOp, mhlo.DynamicUpdateSliceOp


def _uniform(
    op: TensorOp,
    changes: Callable[[Permutation], dict[str, Any]] = lambda _: {},
    ordered: Sequence[int] = (),
) -> Freedom:
    """For an op whose values of full rank are all transposed alike.

    The `ordered` axes must keep their relative order.
    """
    rank, lists = op.results[0].rank, [name for name in op.PROPS if name in _LISTS]
    labels = [range(rank) if x.rank == rank else () for x in (*op.operands, *op.results)]

    def rebuild(operands: Sequence[Tensor], orders: Orders) -> list[Tensor]:
        perm = orders[len(operands)]
        listed = {name: perm.apply(old) for name in lists if (old := getattr(op, name))}
        if isinstance(op, _END_WITH_STARTS):
            operands = [*operands[:-rank], *perm.apply(operands[-rank:])]
        results = zip(op.results, orders[len(operands) :], strict=True)
        types = [with_dims(x, order.apply(x.shape)) for x, order in results]
        return ops.remake_all(op, *operands, type=types, **listed, **changes(perm))

    return Freedom(labels, rebuild, _keeping(ordered) if len(ordered) > 1 else None)


SLICES = _freedom(mhlo.SliceOp, mhlo.PadOp, *_END_WITH_STARTS)(_uniform)


@_freedom(mhlo.ElementwiseOp, chlo.ElementwiseOp, mhlo.BitcastConvertOp)
def elementwise(op: TensorOp) -> Freedom | None:
    shapes = {operand.shape for operand in op.operands}
    return _uniform(op) if shapes - {()} == {op.results[0].shape} else None


@_freedom(mhlo.OptimizationBarrierOp)
def gradient_mark(op: mhlo.OptimizationBarrierOp) -> Freedom | None:
    ranks = list(map(rank_of, op.operands))
    if not mhlo.has_gradient_mark(op) or len(set(ranks) - {0}) != 1:
        return None

    def rebuild(operands: Sequence[Tensor], orders: Orders) -> list[Tensor]:
        results = ops.remake_all(op, *operands)
        if mhlo.BACKWARD in op.attributes:
            mhlo.mark_transposes(ops.built()[-1], orders[: len(operands)])
        return results

    return Freedom([range(rank) for rank in ranks] * 2, rebuild)


@_freedom(mhlo.ConcatenateOp, mhlo.SortOp)
def along_one_axis(op: mhlo.ConcatenateOp | mhlo.SortOp) -> Freedom:
    return _uniform(op, changes=lambda perm: {"dimension": perm.inverse[op.dimension]})


@_freedom(mhlo.ReverseOp)
def reverse(op: mhlo.ReverseOp) -> Freedom:
    return _uniform(op, changes=lambda p: {"dimensions": sorted(p.inverse.then(op.dimensions))})


@_freedom(mhlo.BatchNormOp)
def batch_norm(op: mhlo.BatchNormOp) -> Freedom:
    return _uniform(op, changes=lambda perm: {"feature_index": perm.inverse[op.feature_index]})


@_freedom(mhlo.ReduceWindowOp)
def reduce_window(op: mhlo.ReduceWindowOp) -> Freedom:
    is_extreme = mhlo.combiner_of(op.body) in (mhlo.MaxOp, mhlo.MinOp)
    breaks_ties = is_extreme and op.results[0].kind is Kind.FLOAT  # For its gradient.
    ordered = long_axes(op.window_dimensions) if breaks_ties or not _in_any_order(op.body) else ()
    return _uniform(op, ordered=ordered)


@_freedom(mhlo.SelectAndScatterOp)
def select_and_scatter(op: mhlo.SelectAndScatterOp) -> Freedom:
    return _uniform(op, ordered=long_axes(op.window_shape))  # Their order breaks ties.


@_freedom(mhlo.ReduceOp)
def reduce(op: mhlo.ReduceOp) -> Freedom:
    rank, count = op.inputs[0].rank, len(op.inputs)
    labels = [range(rank)] * count + [()] * count + [other_axes(rank, op.dimensions)] * count

    def rebuild(operands: Sequence[Tensor], orders: Orders) -> list[Tensor]:
        axes = sorted(orders[0].inverse.then(op.dimensions))
        return ops.remake_all(op, *operands, dimensions=axes)

    return Freedom(labels, rebuild, None if _in_any_order(op.body) else _keeping(op.dimensions))


def _runs(shape: Shape, other: Shape) -> list[int]:
    """Numbers the axes by the shortest runs that hold the same elements as runs in `other`."""
    ends = set(accumulate(other, mul))
    labels, run = list[int](), 0
    for size, count in zip(shape, accumulate(shape, mul), strict=True):
        labels.append(run if size != 1 else -1)
        if size != 1 and count in ends:
            run += 1
    return labels


@_freedom(mhlo.ReshapeOp)
def reshape(op: mhlo.ReshapeOp) -> Freedom:
    before, after = op.operand.shape, op.result.shape
    return Freedom(
        [_runs(before, after), _runs(after, before)],
        lambda operands, orders: [ops.reshape(operands[0], orders[1].apply(after))],
    )


@_freedom(mhlo.ConvolutionOp)
def convolution(op: mhlo.ConvolutionOp) -> Freedom:
    roles, rank = op.dimension_numbers.orders, op.result.rank
    channels_last, filters_last = [0, *range(2, rank), 1], [*range(2, rank), 0, 1]
    fastest = zip(roles, (channels_last, filters_last, channels_last), strict=True)

    def rebuild(operands: Sequence[Tensor], orders: Orders) -> list[Tensor]:
        moved = (order.inverse.then(role) for order, role in zip(orders, roles, strict=True))
        numbers = mhlo.ConvDimensions.of_orders(*moved)
        type = with_dims(op.result, orders[2].apply(op.result.shape))
        return ops.remake_all(op, *operands, dimension_numbers=numbers, type=type)

    labels = [range(i * rank, (i + 1) * rank) for i in range(3)]
    return Freedom(labels, rebuild, separate=True, preferred=[x.then(y) for x, y in fastest])


_BATCH, _LEFT, _RIGHT = range(3)
_SWAPPED = [_RIGHT, _LEFT], [_BATCH, _RIGHT, _LEFT]
"""The runs of a result's axes that take swapping the operands."""


@_freedom(mhlo.DotLike)
def dot(op: mhlo.DotLike) -> Freedom:
    """The result has its batch axes in any order, then the free axes of each operand in turn."""
    (left, right), rank = op.axes, op.result.rank
    sides = [_BATCH] * len(left.batch) + [_LEFT] * len(left.free) + [_RIGHT] * len(right.free)
    may_swap = getattr(op, "algorithm", None) is None

    def labels_of(operand: Tensor, axes: mhlo.DotAxes, side: int, first: int) -> list[int]:
        shared = dict(zip(axes.free, (i for i in range(rank) if sides[i] == side), strict=True))
        return [shared.get(axis, first + axis) for axis in range(operand.rank)]

    def runs_in(order: Sequence[int]) -> list[int]:
        return [side for side, _ in groupby(sides[axis] for axis in order)]

    def allows(order: Order) -> bool:
        runs = runs_in(order)
        return runs == sorted(runs) or (may_swap and runs in _SWAPPED)

    def rebuild(operands: Sequence[Tensor], orders: Orders) -> list[Tensor]:
        batch = Permutation(axis for axis in orders[2] if sides[axis] == _BATCH)
        parts = [
            (x, order.inverse.then(batch.apply(axes.batch)), order.inverse.then(axes.contracting))
            for x, order, axes in zip(operands, orders, (left, right), strict=False)
        ]
        precision, shape = op.precision_config, op.result.shape
        if runs_in([axis for axis in orders[2] if shape[axis] != 1]) in _SWAPPED:
            parts.reverse()
            if precision:  # It may list that of the left operand alone.
                precision = (*precision, "DEFAULT")[:2][::-1]
        (lhs, rhs), batches, contracted = zip(*parts, strict=True)
        dimensions = mhlo.DotDimensions(*map(tuple, batches + contracted))
        result = ops.dot_general(lhs, rhs, dimensions, op.result.element, precision)
        new = result.owner
        assert isinstance(new, Operation)
        new.properties, new.attributes = op.properties | new.properties, dict(op.attributes)
        return [result]

    lhs = labels_of(op.lhs, left, _LEFT, rank)
    rhs = labels_of(op.rhs, right, _RIGHT, rank + len(lhs))
    return Freedom([lhs, rhs, range(rank)], rebuild, allows, separate=True)
