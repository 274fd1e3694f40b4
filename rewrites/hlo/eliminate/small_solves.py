"""A small triangular solve, as a loop over its rows."""

from xdsl.dialects.builtin import i32

from ....dialects import mhlo
from ....dialects.core.tensors import size_of
from ...framework import Declined, Outcome, Tensor, ops, rule
from ..building.matrices import triangle
from ..expand.triangular_solve import BLOCK, is_plain, matmul


@rule(mhlo.TriangularSolveOp)
def solve_by_substitution(op: mhlo.TriangularSolveOp) -> Outcome:
    """x[i] = (b[i] - a[i, solved] x[solved]) / a[i, i], for one row after another"""
    *batch, rows, columns = op.b.shape
    if size_of(op.b) == 0:
        return op.b
    if not is_plain(op) or rows > BLOCK:
        return Declined(f"the equation is not a x = b with at most {BLOCK} rows")
    off_diagonal, corner = triangle(op.a, "GT" if op.lower else "LT"), [0] * len(batch)

    def solve_row(step: Tensor, x: Tensor) -> Tensor:
        i = step if op.lower else rows - 1 - step
        weights = ops.dynamic_slice(off_diagonal, [*corner, i, 0], [*batch, 1, rows])
        row = ops.dynamic_slice(op.b, [*corner, i, 0], [*batch, 1, columns]) - matmul(weights, x)
        if not op.unit_diagonal:
            row /= ops.dynamic_slice(op.a, [*corner, i, i], [*batch, 1, 1])
        return ops.dynamic_update_slice(x, row, [*corner, i, 0])

    return ops.for_loop(ops.constant(rows, i32), [ops.full_like(op.b, 0)], solve_row)
