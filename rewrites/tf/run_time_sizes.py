"""Arithmetic on sizes, for the legalizations that cannot know them until the program runs.

A size is a number or a `tensor<i32>`. Arithmetic on numbers builds nothing.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import reduce
from typing import Any

from xdsl.dialects.builtin import i32

from ...dialects import mhlo, tf
from ...dialects.core.elements import value_range
from ...dialects.core.tensors import Dim, NotKnown, require
from ..framework import Size, Tensor, ops
from ..hlo.building.guards import guard
from .steps import entries

_MAY_COMPUTE = ContextVar("may compute sizes", default=True)
_LARGEST = int(value_range(i32)[1])


@contextmanager
def only_known_sizes() -> Iterator[None]:
    """Rules decline what would need computed sizes, which folding may yet turn into constants."""
    token = _MAY_COMPUTE.set(False)
    try:
        yield
    finally:
        _MAY_COMPUTE.reset(token)


def allow_for(what: object) -> None:
    """Opens each path that computes sizes. `what` is the value or type that makes it needed."""
    if not _MAY_COMPUTE.get():
        raise NotKnown("the sizes that go with {} are unknown", what)


def sizes_of(x: Tensor) -> list[Size]:
    if ops.as_shape(sizes := ops.sizes(x)) is None:
        allow_for(x)
    return sizes


def sizes_in(vector: Tensor) -> list[Size]:
    """The integers of a short list. Those that no size can reach saturate."""

    def narrowed(n: Size) -> Size:
        if not isinstance(n, Tensor):
            return max(-_LARGEST, min(n, _LARGEST))
        allow_for(vector)
        return ops.convert(ops.clamp(-_LARGEST, n, _LARGEST) if n.dtype.itemsize > 4 else n, i32)

    return list(map(narrowed, entries(vector)))


def completed(dims: Sequence[Dim], sizes: Sequence[Size]) -> list[Size]:
    """The sizes that a type gives, and for its other axes those that were computed."""
    return [size if dim is None else dim for dim, size in zip(dims, sizes, strict=True)]


def equal(a: Size, b: Size) -> bool | Tensor:
    return ops.equal(a, b) if isinstance(a, Tensor) or isinstance(b, Tensor) else a == b


def choose(condition: bool | Tensor, a: Size, b: Size) -> Size:
    if not isinstance(condition, Tensor):
        return a if condition else b
    return ops.select(condition, a, b if isinstance(b, Tensor) else ops.constant(b, i32))


def larger(a: Size, b: Size) -> Size:
    return ops.maximum(a, b) if isinstance(a, Tensor) or isinstance(b, Tensor) else max(a, b)


def smaller(a: Size, b: Size) -> Size:
    return ops.minimum(a, b) if isinstance(a, Tensor) or isinstance(b, Tensor) else min(a, b)


def quotient(a: Size, b: Size) -> Size:
    """Neither may be negative."""
    return ops.divide(a, b) if isinstance(a, Tensor) or isinstance(b, Tensor) else a // b


def times(*sizes: Size) -> Size:
    return reduce(lambda a, b: b if a == 1 else a if b == 1 else a * b, sizes, 1)


def count_of_rows(indices: Tensor) -> Tensor:
    """One more than the greatest index, or 0."""
    return ops.reduce(mhlo.MaxOp, ops.convert(indices, i32), -1, range(indices.rank)) + 1


def demand(op: tf.TfOp, holds: bool | Tensor, complaint: str, *quoted: Size) -> None:
    """What the verifier would have checked, had it known the sizes."""
    if isinstance(holds, Tensor):
        guard(op, holds, complaint, *quoted)
    else:
        require(holds, complaint, *quoted)


def between(
    x: Tensor, starts: Sequence[Size], limits: Sequence[Size], steps: Sequence[Size] = ()
) -> Tensor:
    bounds: Any = starts, limits, steps or [1] * len(starts)
    if None not in map(ops.as_shape, bounds):
        return ops.slice(x, list(map(range, *bounds)))
    return ops.make(mhlo.RealDynamicSliceOp, x, *map(ops.shape_vector, bounds))


def part_of_axis(x: Tensor, axis: int, start: Size, limit: Size) -> Tensor:
    starts, limits = list[Size]([0] * x.rank), ops.sizes(x)
    starts[axis], limits[axis] = start, limit
    return between(x, starts, limits)


def window_over(
    op: tf.WindowedOp, axis: int, length: Size, size: Size, dilation: int = 1
) -> tf.Window:
    """`op.window`, whose size and padding may be values."""
    known_length, known_size = ops.as_dims([length, size])
    try:
        return op.window(axis, known_length, known_size, dilation)
    except NotKnown:
        allow_for(op.operands[0])
    window: Any = op.window(axis, 1, 1)._replace(size=size, dilation=dilation)
    if op.padding != "SAME":
        return window
    rest = length % window.stride if window.stride > 1 else 0
    total = larger(window.extent - choose(equal(rest, 0), window.stride, rest), 0)
    return window._replace(low=(low := quotient(total, 2)), high=total - low)


def window_count(w: tf.Window, length: Size) -> Size:
    """The number of places that a window takes on an axis."""
    return quotient(larger(w.low + length + w.high - w.extent + w.stride, 0), w.stride)


def spanned(w: tf.Window, length: Size) -> Size:
    """From the first of those places to the last."""
    return larger((window_count(w, length) - 1) * w.stride + 1, 0)


def backward_margins(w: tf.Window, length: Size) -> tuple[Any, Any]:
    """The padding that makes a window over the spread-out gradient give `length` results."""
    return w.extent - 1 - w.low, length + w.low - spanned(w, length)
