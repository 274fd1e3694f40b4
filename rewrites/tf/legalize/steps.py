"""Steps that several families of legalizations take."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np
from xdsl.dialects.builtin import i32, i64
from xdsl.ir import Attribute

from ....dialects import mhlo, tf
from ....dialects.core.elements import Array, Kind
from ....dialects.core.tensors import (
    is_static,
    other_axes,
    size_of,
)
from ...framework import Operand, Size, Tensor, ops


def narrowed(x: Tensor, like: Tensor) -> Tensor:
    return ops.convert(x, like.element)


def entries(vector: Tensor) -> list[Size]:
    """The integers of a short list: numbers where they are known, and scalars where not."""
    count = size_of(vector)
    return [
        ops.entry(ops.reshape(vector, [count]), i) if n is None else n
        for i, n in enumerate(tf.known_ints(vector) or ())
    ]


def with_size(sizes: Sequence[Size], axis: int, *new: Size) -> list[Size]:
    """The sizes, with any number of new ones in the place of one."""
    return [*sizes[:axis], *new, *sizes[axis + 1 :]]


def cut(x: Tensor, ranges: Sequence[range]) -> Tensor:
    is_whole = all(r == range(size) for r, size in zip(ranges, x.shape, strict=True))
    return x if is_whole else ops.slice(x, ranges)


def with_margins(x: Tensor, pairs: Sequence[Sequence[int]], fill: Operand = 0) -> Tensor:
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
    ranges = [range(size) for size in x.shape]
    ranges[axis] = range(first, int(distinct[-1]) + 1, step)
    x = cut(x, ranges)
    if repeats == 1:
        return x
    shape = x.shape
    kept = other_axes(len(shape) + 1, [axis + 1])
    spread = ops.broadcast(x, with_size(shape, axis, shape[axis], repeats), kept)
    return ops.reshape(spread, with_size(shape, axis, len(indices)))


def product(sizes: Sequence[Size], element: Attribute) -> Tensor:
    known = ops.constant(math.prod(n for n in sizes if isinstance(n, int)), element)
    unknown = (ops.convert(n, element) for n in sizes if not isinstance(n, int))
    return reduce(ops.multiply, unknown, known)


def as_indices(x: Tensor) -> Tensor:
    """In a type that can be compared with any size."""
    return x if x.element == i32 else ops.convert(x, i64)


def one_hot_mask(indices: Tensor, depth: int, axis: int) -> Tensor:
    """Along a new axis, true at the position that each index names."""
    indices, sizes = as_indices(indices), ops.sizes(indices)
    sizes.insert(axis, depth)
    classes = ops.broadcast(ops.iota([depth], 0, indices.element), sizes, [axis])
    spread = ops.broadcast(indices, sizes, other_axes(len(sizes), [axis]))
    return ops.make(mhlo.CompareOp, spread, classes, comparison_direction="EQ")


def unless_nan(x: Tensor, other: float) -> Tensor:
    """MHLO's maximum and minimum pass NaN on, where some of TensorFlow's kernels pass it over."""
    return ops.select(ops.not_equal(x, x), other, x) if x.kind is Kind.FLOAT else x
