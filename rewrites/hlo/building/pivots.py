"""Turns the row swaps of an LU factorisation into a permutation."""

from functools import partial

from xdsl.dialects.builtin import i32

from ...framework import Tensor, ops


def swapped_rows(x: Tensor, pivots: Tensor, *, undo: bool = False) -> Tensor:
    """`P x`, for the `pivots` that LAPACK gives with `P a = L U`; or `Pᵀ x`."""
    *batch, size = pivots.shape

    def swap(step: Tensor, places: Tensor) -> Tensor:
        row = step if undo else size - 1 - step
        pivot = ops.dynamic_slice(pivots, [*[0] * len(batch), row], [*batch, 1])
        other, is_at = pivot - 1, partial(ops.compare, "EQ", places)
        return ops.select(is_at(row), other, ops.select(is_at(other), row, places))

    (places,) = ops.for_loop(ops.constant(size, i32), [ops.iota([*batch, size], len(batch))], swap)
    return ops.take(x, places, len(batch), len(batch))
