"""Turns the row swaps of an LU factorisation into a permutation."""

from functools import partial

from xdsl.dialects.builtin import i32
from xdsl.ir import SSAValue

from ....dialects.core.tensors import shape_of
from ...framework.builder import Builder
from ...framework.ops import structured as structured_ops
from ...framework.ops.control_flow import for_loop


def swapped_rows(b: Builder, x: SSAValue, pivots: SSAValue, *, undo: bool = False) -> SSAValue:
    """`P x`, for the `pivots` that LAPACK gives with `P a = L U`; or `Pᵀ x`."""
    *batch, size = shape_of(pivots)

    def swap(b: Builder, step: SSAValue, places: SSAValue) -> SSAValue:
        row = step if undo else b.subtract(size - 1, step)
        pivot = structured_ops.dynamic_slice(b, pivots, [*[0] * len(batch), row], [*batch, 1])
        other, is_at = b.subtract(pivot, 1), partial(b.compare, "EQ", places)
        return b.select(is_at(row), other, b.select(is_at(other), row, places))

    (places,) = for_loop(b, b.constant(size, i32), [b.iota([*batch, size], len(batch))], swap)
    return structured_ops.take(b, x, places, len(batch), len(batch))
