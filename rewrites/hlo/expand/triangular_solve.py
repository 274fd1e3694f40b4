"""Triangular solves, as products of blocks and small solves of the plain form a x = b."""

from ....dialects import mhlo
from ....dialects.core.elements import compute_type
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import size_of
from ...framework import Declined, Outcome, Tensor, ops, rule
from ..building.matrices import contract

BLOCK = 128
_MOST_ROWS = 2**16
"""The number of ops grows with the rows, and no larger matrix fits in memory."""


def is_plain(op: mhlo.TriangularSolveOp) -> bool:
    """Whether the equation is a x = b, in a type that arithmetic runs in."""
    is_wide = compute_type(op.b.element) == op.b.element
    return op.left_side and op.transpose_a == "NO_TRANSPOSE" and is_wide


def matmul(x: Tensor, y: Tensor) -> Tensor:
    return contract(x, y, -1, -2, precision=("HIGHEST", "HIGHEST"))


@rule(mhlo.TriangularSolveOp)
def solve_from_the_left(op: mhlo.TriangularSolveOp) -> Outcome:
    """x op(a) = b is op(a)ᵀ xᵀ = bᵀ; and op(a) is worked out first, in the compute type"""
    if is_plain(op):
        return Declined("the equation is a x = b already")
    element, swap = op.b.element, Permutation.swap_last_two(op.a.rank)
    a, rhs = ops.widened(op.a), ops.widened(op.b)
    a = ops.conjugate(a) if op.transpose_a == "ADJOINT" else a
    a = ops.transpose(a, swap) if op.transposes_a else a
    rhs = rhs if op.left_side else ops.transpose(rhs, swap)
    lower = op.lower != op.transposes_a
    x = ops.remake(op, a, rhs, left_side=True, lower=lower, transpose_a="NO_TRANSPOSE")
    return ops.convert(x if op.left_side else ops.transpose(x, swap), element)


@rule(mhlo.TriangularSolveOp)
def solve_by_halves(op: mhlo.TriangularSolveOp) -> Outcome:
    """x₁ = solve(a₁₁, b₁), then x₂ = solve(a₂₂, b₂ - a₂₁ x₁)"""
    *batch, rows, columns = op.b.shape
    if not is_plain(op) or rows <= BLOCK or size_of(op.b) == 0:
        return Declined(f"the equation is not a x = b with more than {BLOCK} rows")
    if rows > _MOST_ROWS:
        return Declined(f"the equation has more than {_MOST_ROWS} rows")

    def block(x: Tensor, down: range, across: range = range(columns)) -> Tensor:
        return ops.slice(x, [*map(range, batch), down, across])

    order = 1 if op.lower else -1
    first, second = [range(rows // 2), range(rows // 2, rows)][::order]
    known = ops.remake(op, block(op.a, first, first), block(op.b, first))
    rest = block(op.b, second) - matmul(block(op.a, second, first), known)
    halves = [known, ops.remake(op, block(op.a, second, second), rest)]
    return ops.concatenate(halves[::order], len(batch))
