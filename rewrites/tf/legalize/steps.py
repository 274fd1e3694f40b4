"""Steps that several families of legalizations take. Each takes the builder first."""

import math
from collections.abc import Sequence
from functools import reduce

import numpy as np
from xdsl.dialects.builtin import i32, i64
from xdsl.ir import Attribute, SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.elements import Array, Kind
from ....dialects.core.tensors import (
    element_kind,
    element_of,
    is_static,
    other_axes,
    shape_of,
    size_of,
)
from ...framework.builder import Builder, Operand, Size
from ...framework.ops import structured as structured_ops
from ...framework.ops.shorthand import padded


def narrowed(b: Builder, x: SSAValue, like: SSAValue) -> SSAValue:
    return b.convert(x, element_of(like))


def entries(b: Builder, vector: SSAValue) -> list[Size]:
    """The integers of a short list: numbers where they are known, and scalars where not."""
    count = size_of(vector)
    return [
        structured_ops.entry(b, b.reshape(vector, [count]), i) if n is None else n
        for i, n in enumerate(tf.known_ints(vector) or ())
    ]


def with_size(sizes: Sequence[Size], axis: int, *new: Size) -> list[Size]:
    """The sizes, with any number of new ones in the place of one."""
    return [*sizes[:axis], *new, *sizes[axis + 1 :]]


def cut(b: Builder, x: SSAValue, ranges: Sequence[range]) -> SSAValue:
    is_whole = all(r == range(size) for r, size in zip(ranges, shape_of(x), strict=True))
    return x if is_whole else b.slice(x, ranges)


def with_margins(
    b: Builder, x: SSAValue, pairs: Sequence[Sequence[int]], fill: Operand = 0
) -> SSAValue:
    return padded(b, x, [low for low, _ in pairs], [high for _, high in pairs], fill=fill)


def resized(b: Builder, x: SSAValue, last_sizes: Sequence[int]) -> SSAValue:
    """Cropped, or padded with zeros, at the end of each of its last axes."""
    shape = shape_of(x)
    target = [*shape[: len(shape) - len(last_sizes)], *last_sizes]
    x = cut(b, x, [range(min(sizes)) for sizes in zip(shape, target, strict=True)])
    return with_margins(
        b, x, [(0, new - old) for old, new in zip(shape_of(x), target, strict=True)]
    )


def take_known(b: Builder, x: SSAValue, indices: Array, axis: int) -> SSAValue:
    """`np.take` of a vector of valid indices, without a gather if they step or repeat evenly."""
    repeats = int(np.argmax(indices != indices[0])) or len(indices)
    distinct = indices[::repeats]
    first = int(distinct[0])
    step = int(distinct[1]) - first if len(distinct) > 1 else 1
    even = np.repeat(first + step * np.arange(len(distinct)), repeats)
    if not is_static(x) or step < 1 or not np.array_equal(indices, even):
        return structured_ops.take(b, x, b.constant(indices, i32), axis)
    ranges = [range(size) for size in shape_of(x)]
    ranges[axis] = range(first, int(distinct[-1]) + 1, step)
    x = cut(b, x, ranges)
    if repeats == 1:
        return x
    shape = shape_of(x)
    kept = other_axes(len(shape) + 1, [axis + 1])
    spread = b.broadcast(x, with_size(shape, axis, shape[axis], repeats), kept)
    return b.reshape(spread, with_size(shape, axis, len(indices)))


def product(b: Builder, sizes: Sequence[Size], element: Attribute) -> SSAValue:
    known = b.constant(math.prod(n for n in sizes if isinstance(n, int)), element)
    unknown = (b.convert(n, element) for n in sizes if not isinstance(n, int))
    return reduce(b.multiply, unknown, known)


def as_indices(b: Builder, x: SSAValue) -> SSAValue:
    """In a type that can be compared with any size."""
    return x if element_of(x) == i32 else b.convert(x, i64)


def one_hot_mask(b: Builder, indices: SSAValue, depth: int, axis: int) -> SSAValue:
    """Along a new axis, true at the position that each index names."""
    indices, sizes = as_indices(b, indices), b.sizes(indices)
    sizes.insert(axis, depth)
    classes = b.broadcast(b.iota([depth], 0, element_of(indices)), sizes, [axis])
    spread = b.broadcast(indices, sizes, other_axes(len(sizes), [axis]))
    return b.make(mhlo.CompareOp, spread, classes, comparison_direction="EQ")


def unless_nan(b: Builder, x: SSAValue, other: float) -> SSAValue:
    """MHLO's maximum and minimum pass NaN on, where some of TensorFlow's kernels pass it over."""
    return b.select(b.compare("NE", x, x), other, x) if element_kind(x) is Kind.FLOAT else x
