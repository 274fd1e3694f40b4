"""Steps that several families of TensorFlow's ops take on their way to MHLO."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import TypeVar

import numpy as np
from xdsl.dialects.builtin import i32, i64
from xdsl.ir import Attribute

from ...dialects import mhlo, tf
from ...dialects.core.base import TensorOp
from ...dialects.core.elements import Array, Kind, value_range
from ...dialects.core.tensors import is_empty, is_static, other_axes, size_of
from ..framework import Operand, Size, Tensor, ops

T = TypeVar("T")

_COMBINERS: dict[str, type[TensorOp]] = {
    "all": mhlo.AndOp,
    "any": mhlo.OrOp,
    "max": mhlo.MaxOp,
    "min": mhlo.MinOp,
    "prod": mhlo.MulOp,
}


def combiner_of(op: tf.TfOp) -> type[TensorOp]:
    """A reduction, scan or scatter adds, unless its name has the word for something else."""
    return next((kind for word, kind in _COMBINERS.items() if word in op.name.lower()), mhlo.AddOp)


def identity_of(combiner: object, x: Tensor) -> float:
    if combiner in (mhlo.MaxOp, mhlo.MinOp):
        least, greatest = value_range(x.element)
        return least if combiner is mhlo.MaxOp else greatest
    return int(combiner in (mhlo.MulOp, mhlo.AndOp))


def along(kind: type[TensorOp], x: Tensor, y: Tensor, axes: Iterable[int]) -> Tensor:
    """`x` combined with a `y` that has only some of its axes."""
    return ops.make(kind, x, ops.broadcast(y, ops.sizes(x), axes))


def entries(vector: Tensor) -> list[Size]:
    """The integers of a short list: numbers where they are known, and scalars where not."""
    count = size_of(vector)
    return [
        ops.entry(ops.reshape(vector, [count]), i) if n is None else n
        for i, n in enumerate(tf.known_ints(vector) or ())
    ]


def with_axis(axes: Sequence[T], axis: int, *new: T) -> list[T]:
    """What is said of each axis, with any number of new entries in the place of one."""
    return [*axes[:axis], *new, *axes[axis + 1 :]]


def cut(x: Tensor, ranges: Sequence[range]) -> Tensor:
    is_whole = all(r == range(size) for r, size in zip(ranges, x.shape, strict=True))
    return x if is_whole else ops.slice(x, ranges)


def with_margins(x: Tensor, pairs: Sequence[Sequence[Size]], fill: Operand = 0) -> Tensor:
    return ops.padded(x, [low for low, _ in pairs], [high for _, high in pairs], fill=fill)


def resized(x: Tensor, last_sizes: Sequence[int]) -> Tensor:
    """Cropped, or padded with zeros, at the end of each of its last axes."""
    shape = x.shape
    target = [*shape[: len(shape) - len(last_sizes)], *last_sizes]
    x = cut(x, [range(min(sizes)) for sizes in zip(shape, target, strict=True)])
    return with_margins(x, [(0, new - old) for old, new in zip(x.shape, target, strict=True)])


def take_known(x: Tensor, indices: Array, axis: int) -> Tensor:
    """`np.take` of a vector of valid indices, without a gather if they step or repeat evenly."""
    repeats = int(np.argmax(indices != indices[0])) or len(indices)
    distinct = indices[::repeats]
    first = int(distinct[0])
    step = int(distinct[1]) - first if len(distinct) > 1 else 1
    even = np.repeat(first + step * np.arange(len(distinct)), repeats)
    if not is_static(x) or step < 1 or not np.array_equal(indices, even):
        return ops.take(x, ops.constant(indices, i32), axis)
    x = cut(x, with_axis(list(map(range, x.shape)), axis, range(first, distinct[-1] + 1, step)))
    if repeats == 1:
        return x
    shape, kept = x.shape, other_axes(x.rank + 1, [axis + 1])
    spread = ops.broadcast(x, with_axis(shape, axis, shape[axis], repeats), kept)
    return ops.reshape(spread, with_axis(shape, axis, len(indices)))


def scatter_slices(
    combiner: ops.Combiner, x: Tensor, indices: Tensor, updates: Tensor, grid: int, axis: int = 0
) -> Tensor:
    """The first `grid` axes of the indices count slices, as do those of `updates` from `axis`."""
    if is_empty(updates):
        return x
    indexed = tuple(range(axis, axis + x.rank - (updates.rank - grid)))
    dimensions = mhlo.ScatterDimensions(
        update_window_dims=other_axes(updates.rank, range(axis, axis + grid)),
        inserted_window_dims=indexed,
        scatter_dims_to_operand_dims=indexed,
        index_vector_dim=grid,
    )
    if combiner not in (mhlo.AddOp, mhlo.MulOp):
        return ops.scatter(combiner, x, indices, updates, dimensions)
    wide = ops.widened(x), indices, ops.widened(updates)
    return ops.convert(ops.scatter(combiner, *wide, dimensions), x.element)


def with_one_batch(*matrices: Tensor) -> list[Tensor]:
    """Broadcast together on all but their last two axes."""
    shapes = list(map(ops.sizes, matrices))
    batch = ops.broadcast_sizes(*(sizes[:-2] for sizes in shapes))
    return [ops.broadcast(x, batch + sizes[-2:]) for x, sizes in zip(matrices, shapes, strict=True)]


def product(sizes: Sequence[Size], element: Attribute) -> Tensor:
    known = ops.constant(math.prod(n for n in sizes if isinstance(n, int)), element)
    unknown = (ops.convert(n, element) for n in sizes if not isinstance(n, int))
    return reduce(ops.multiply, unknown, known)


def as_indices(x: Tensor) -> Tensor:
    """In a type that can be compared with any size."""
    return x if x.element == i32 else ops.convert(x, i64)


def one_hot_mask(indices: Tensor, depth: Size, axis: int) -> Tensor:
    """Along a new axis, true at the position that each index names."""
    indices, sizes = as_indices(indices), ops.sizes(indices)
    sizes.insert(axis, depth)
    classes = ops.broadcast(ops.iota([depth], 0, indices.element), sizes, [axis])
    spread = ops.broadcast(indices, sizes, other_axes(len(sizes), [axis]))
    return ops.make(mhlo.CompareOp, spread, classes, comparison_direction="EQ")


def unless_nan(x: Tensor, other: float) -> Tensor:
    """MHLO's maximum and minimum pass NaN on, where some of TensorFlow's kernels pass it over."""
    return ops.select(ops.is_nan(x), other, x) if x.kind is Kind.FLOAT else x


def margins(windows: Sequence[tf.Window]) -> list[tuple[int, int]]:
    return [(w.low, w.high) for w in windows]
