"""The MHLO ops that only move data, and the forms of them that take their sizes as operands."""

from typing import Any

from xdsl.ir import Attribute

from .....dialects import mhlo
from .....dialects.core.elements import Kind
from .....dialects.core.operators import Tensor
from .....dialects.core.tensors import Shape, other_axes, tensor_type, with_dims
from ... import ops
from ..drawing import RECIPES, Draw
from ..settings import regrouped

_DYNAMIC_SLICES = mhlo.DynamicSliceOp, mhlo.DynamicUpdateSliceOp


def _with_lists(d: Draw, kind: Any, *operands: Tensor, **lists: Any) -> Tensor:
    """The lists are properties of a static op, and operands of a dynamic one."""
    if kind.PROPS:
        return ops.make(kind, *operands, **lists)
    return ops.make(kind, *operands, *map(d.integers, lists.values()))


def _sizes(d: Draw, kind: Any, shape: Shape) -> list[Tensor]:
    return [d.integers(shape)] if "dynamic" in kind.name else []


@RECIPES.row(mhlo.TransposeOp)
def transpose(d: Draw, _: Any, shape: Shape, element: Attribute) -> Tensor:
    order = d.order(len(shape))
    return ops.transpose(d.operand(order.inverse.apply(shape), element), order)


@RECIPES.row(mhlo.ReshapeOp, mhlo.DynamicReshapeOp)
def reshape(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    x = d.operand(regrouped(d, shape), element)
    return ops.make(kind, x, *_sizes(d, kind, shape), type=with_dims(x, shape))


@RECIPES.row(mhlo.BroadcastInDimOp, mhlo.DynamicBroadcastInDimOp)
def broadcast(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    axes = d.axes(len(shape)) if d.pick("spread", (False, True, True)) else ()
    axes = d.order(len(axes)).apply(axes)
    x = d.operand([shape[i] if d.between(0, 3) < 3 else 1 for i in axes], element)
    sizes = _sizes(d, kind, shape)
    return ops.make(kind, x, *sizes, broadcast_dimensions=axes, type=with_dims(x, shape))


@RECIPES.row(mhlo.BroadcastOp)
def add_leading_axes(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    count = d.between(0, len(shape))
    return ops.make(kind, d.operand(shape[count:], element), broadcast_sizes=shape[:count])


@RECIPES.row(mhlo.IotaOp, mhlo.DynamicIotaOp)
def iota(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    type = tensor_type(shape, d.element(Kind.NUMBER, element))
    return ops.make(kind, *_sizes(d, kind, shape), iota_dimension=d.axis(len(shape)), type=type)


@RECIPES.row(mhlo.SliceOp, mhlo.RealDynamicSliceOp)
def strided_slice(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    steps = [d.pick("step", (1, 1, 2, 3)) for _ in shape]
    spans = [max(n * k - d.pick("short", range(k)), 0) for n, k in zip(shape, steps, strict=True)]
    x = d.operand([span + d.pick("slack", (0, 1, 2, 3, 4, 2), [6]) for span in spans], element)
    # The operand may be larger than was asked for, if another slice has it too.
    starts = [d.between(0, n - span) for n, span in zip(x.shape, spans, strict=True)]
    stops = [start + span for start, span in zip(starts, spans, strict=True)]
    return _with_lists(d, kind, x, start_indices=starts, limit_indices=stops, strides=steps)


@RECIPES.row(mhlo.ConcatenateOp)
def concatenate(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    axis, count = d.axis(len(shape)), d.pick("count", (2, 2, 3, 1), [4])
    parts, rest = list[Tensor](), shape[axis]
    for others in reversed(range(count)):
        even = rest // (others + 1)
        size = d.one_of(even, even, *range(min(rest, 6) + 1)) if others else rest
        parts.append(d.operand([*shape[:axis], size, *shape[axis + 1 :]], element))
        rest, element = rest - size, parts[0].element
    return ops.make(kind, *parts, dimension=axis)


@RECIPES.row(mhlo.PadOp, mhlo.DynamicPadOp)
def pad(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    sizes, lows, highs, gaps = ([] for _ in range(4))
    for n in shape:
        low = d.between(0, min(n, 3), (-1, -2))
        high, gap = d.between(0, min(n - low, 3), (-1, -2)), d.pick("gap", (0, 0, 0, 1, 2))
        sizes.append(size := (n - low - high + gap) // (gap + 1))
        lows.append(low)
        highs.append(n - low - size - max(size - 1, 0) * gap)
        gaps.append(gap)
    x = d.operand(sizes, element)
    amounts = {"edge_padding_low": lows, "edge_padding_high": highs, "interior_padding": gaps}
    return _with_lists(d, kind, x, d.operand((), x.element, usual="0"), **amounts)


def _starts(d: Draw, rank: int) -> list[Tensor]:
    """Often those of another slice, all or but one."""
    earlier = [op.start_indices for op in ops.built() if isinstance(op, _DYNAMIC_SLICES)]
    if (earlier := [x for x in earlier if len(x) == rank > 0]) and d.flag():
        return [d.like(x) if d.seldom() else x for x in d.one_of(*earlier)]
    element = d.index_element()
    return [d.operand((), element) for _ in range(rank)]


@RECIPES.row(mhlo.DynamicSliceOp)
def dynamic_slice(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    x = d.operand([n + d.size() * d.pick("cut", (1, 1, 0)) for n in shape], element)
    return ops.make(kind, x, *_starts(d, len(shape)), slice_sizes=shape)


@RECIPES.row(mhlo.DynamicUpdateSliceOp)
def dynamic_update_slice(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    x = d.operand(shape, element)
    earlier = [s for s in d.sketch.shapes if len(s) == x.rank]
    sizes = d.one_of([min(n, d.size()) for n in x.shape], *earlier)
    return ops.make(kind, x, d.operand(sizes, x.element), *_starts(d, x.rank))


def _slices(d: Draw, shape: Shape) -> tuple[mhlo.SliceAxes, list[int], list[int], list[int]]:
    """For slices of this shape: the axes, and the sizes of the operand, a slice and the indices."""
    offsets = other_axes(len(shape), d.axes(len(shape)))
    grid = [shape[i] for i in other_axes(len(shape), offsets)]
    paired = [i for i in range(len(grid)) if d.seldom()]
    count = d.pick("count", (1, 1, 0, 2))
    places = d.order(count + len(paired) + len(offsets))
    ends = count, count + len(paired)
    collapsed, batch = sorted(places[: ends[0]]), sorted(places[ends[0] : ends[1]])
    window = sorted(places[ends[1] :])
    extents, sizes = [d.size() or 1 for _ in places], [1] * len(places)
    indexed = collapsed + [axis for axis in window if d.pick("cut", (0, 0, 1))]
    for axis, offset in zip(window, offsets, strict=True):
        sizes[axis] = shape[offset]
        extents[axis] = shape[offset] + extents[axis] * (axis in indexed or d.seldom())
    for axis, other in zip(batch, paired, strict=True):
        extents[axis], sizes[axis] = grid[other], min(grid[other], 1)
    vector = len(grid) - d.between(0, len(grid))
    if not (len(indexed) == 1 and vector == len(grid) and d.flag()):
        grid.insert(vector, len(indexed))
    of_operand = tuple(offsets), tuple(collapsed), tuple(batch)
    of_indices = tuple(i + (i >= vector) for i in paired)
    axes = mhlo.SliceAxes(*of_operand, of_indices, d.order(len(indexed)).apply(indexed), vector)
    return axes, extents, sizes, grid


@RECIPES.row(mhlo.GatherOp, mhlo.DynamicGatherOp)
def gather(d: Draw, kind: Any, shape: Shape, element: Attribute) -> Tensor:
    axes, extents, sizes, grid = _slices(d, shape)
    operands = d.operand(extents, element), d.operand(grid, d.index_element())
    numbers = mhlo.GatherDimensions(*axes)
    if kind is mhlo.DynamicGatherOp:
        return ops.make(kind, *operands, d.integers(sizes), dimension_numbers=numbers)
    return ops.gather(*operands, numbers, sizes)


@RECIPES.row(mhlo.ScatterOp)
def scatter(d: Draw, _: Any, shape: Shape, element: Attribute) -> Tensor:
    axes, extents, _, grid = _slices(d, shape)
    x, indices = d.operand(extents, element), d.operand(grid, d.index_element())
    combiner = d.one_of(mhlo.AddOp, ops.overwrite, mhlo.MaxOp, mhlo.MulOp)
    updates = d.operand(shape, x.element)
    return ops.scatter(combiner, x, indices, updates, mhlo.ScatterDimensions(*axes))
