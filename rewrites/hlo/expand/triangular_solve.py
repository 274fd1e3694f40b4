"""Triangular solves, as products of blocks and small solves of the plain form a x = b."""

from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import compute_type
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import element_of, rank_of, shape_of, size_of
from ...framework.builder import Builder
from ...framework.ops.shorthand import widened
from ...framework.rules import Declined, Outcome, rule

BLOCK = 128
_MOST_ROWS = 2**16
"""The number of ops grows with the rows, and no larger matrix fits in memory."""


def is_plain(op: mhlo.TriangularSolveOp) -> bool:
    """Whether the equation is a x = b, in a type that arithmetic runs in."""
    is_wide = compute_type(element_of(op.b)) == element_of(op.b)
    return op.left_side and op.transpose_a == "NO_TRANSPOSE" and is_wide


def matmul(b: Builder, x: SSAValue, y: SSAValue) -> SSAValue:
    batch = tuple(range(rank_of(x) - 2))
    dimensions = mhlo.DotDimensions(batch, batch, (len(batch) + 1,), (len(batch),))
    return b.dot_general(x, y, dimensions, precision=("HIGHEST", "HIGHEST"))


@rule(mhlo.TriangularSolveOp)
def solve_from_the_left(op: mhlo.TriangularSolveOp, b: Builder) -> Outcome:
    """x op(a) = b is op(a)ᵀ xᵀ = bᵀ; and op(a) is worked out first, in the compute type"""
    if is_plain(op):
        return Declined("the equation is a x = b already")
    element, swap = element_of(op.b), Permutation.swap_last_two(rank_of(op.a))
    a, rhs = widened(b, op.a), widened(b, op.b)
    a = b.conjugate(a) if op.transpose_a == "ADJOINT" else a
    a = b.transpose(a, swap) if op.transposes_a else a
    rhs = rhs if op.left_side else b.transpose(rhs, swap)
    lower = op.lower != op.transposes_a
    x = b.remake(op, a, rhs, left_side=True, lower=lower, transpose_a="NO_TRANSPOSE")
    return b.convert(x if op.left_side else b.transpose(x, swap), element)


@rule(mhlo.TriangularSolveOp)
def solve_by_halves(op: mhlo.TriangularSolveOp, b: Builder) -> Outcome:
    """x₁ = solve(a₁₁, b₁), then x₂ = solve(a₂₂, b₂ - a₂₁ x₁)"""
    *batch, rows, columns = shape_of(op.b)
    if not is_plain(op) or rows <= BLOCK or size_of(op.b) == 0:
        return Declined(f"the equation is not a x = b with more than {BLOCK} rows")
    if rows > _MOST_ROWS:
        return Declined(f"the equation has more than {_MOST_ROWS} rows")

    def block(x: SSAValue, down: range, across: range = range(columns)) -> SSAValue:
        return b.slice(x, [*map(range, batch), down, across])

    order = 1 if op.lower else -1
    first, second = [range(rows // 2), range(rows // 2, rows)][::order]
    known = b.remake(op, block(op.a, first, first), block(op.b, first))
    rest = b.subtract(block(op.b, second), matmul(b, block(op.a, second, first), known))
    halves = [known, b.remake(op, block(op.a, second, second), rest)]
    return b.concatenate(halves[::order], len(batch))
