"""Builds the steps of linear algebra, on the last two axes."""

from typing import Any

from xdsl.dialects.builtin import i32

from ....dialects import mhlo
from ....dialects.core.tensors import dims_of
from ...framework import Tensor, ops


def contract(x: Tensor, y: Tensor, x_axis: int, y_axis: int, **settings: Any) -> Tensor:
    """`x y` for the axes -1 and -2, `xᵀ y` if both are -2, and `x yᵀ` if both are -1."""
    batch = tuple(range(x.rank - 2))
    dimensions = mhlo.DotDimensions(batch, batch, (x.rank + x_axis,), (x.rank + y_axis,))
    return ops.dot_general(x, y, dimensions, **settings)


def triangle(x: Tensor, direction: str) -> Tensor:
    """The elements whose row compares so with their column, and zeros elsewhere."""
    square = [dims_of(x)[-1] or x.shape[-1]] * 2
    return ops.select(ops.compare(direction, ops.iota(square, 0), ops.iota(square, 1)), x, 0)


def swapped_rows(x: Tensor, pivots: Tensor, *, undo: bool = False) -> Tensor:
    """`P x`, for the `pivots` that LAPACK gives with `P a = L U`; or `Pᵀ x`."""
    *batch, size = pivots.shape

    def swap(step: Tensor, places: Tensor) -> Tensor:
        row = step if undo else size - 1 - step
        other = ops.dynamic_slice(pivots, [*[0] * len(batch), row], [*batch, 1]) - 1
        moved = ops.select(ops.equal(places, other), row, places)
        return ops.select(ops.equal(places, row), other, moved)

    (places,) = ops.for_loop(ops.constant(size, i32), [ops.iota([*batch, size], len(batch))], swap)
    return ops.take(x, places, len(batch), len(batch))
