"""A small triangular solve, as a loop over its rows."""

from xdsl.dialects.builtin import i32
from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.core.tensors import shape_of, size_of
from ...framework.builder import Builder
from ...framework.ops.control_flow import for_loop
from ...framework.ops.structured import dynamic_slice, dynamic_update_slice
from ...framework.rules import Declined, Outcome, rule
from .triangular_solve import BLOCK, is_plain, matmul


@rule(mhlo.TriangularSolveOp)
def solve_by_substitution(op: mhlo.TriangularSolveOp, b: Builder) -> Outcome:
    """x[i] = (b[i] - a[i, solved] x[solved]) / a[i, i], for one row after another"""
    *batch, rows, columns = shape_of(op.b)
    if size_of(op.b) == 0:
        return op.b
    if not is_plain(op) or rows > BLOCK:
        return Declined(f"the equation is not a x = b with at most {BLOCK} rows")
    down, across = (b.iota(shape_of(op.a), len(batch) + i) for i in range(2))
    off_diagonal = b.select(b.compare("GT" if op.lower else "LT", down, across), op.a, 0)
    corner = [0] * len(batch)

    def solve_row(b: Builder, step: SSAValue, x: SSAValue) -> SSAValue:
        i = step if op.lower else b.subtract(rows - 1, step)
        weights = dynamic_slice(b, off_diagonal, [*corner, i, 0], [*batch, 1, rows])
        row = dynamic_slice(b, op.b, [*corner, i, 0], [*batch, 1, columns])
        row = b.subtract(row, matmul(b, weights, x))
        if not op.unit_diagonal:
            row = b.divide(row, dynamic_slice(b, op.a, [*corner, i, i], [*batch, 1, 1]))
        return dynamic_update_slice(b, x, row, [*corner, i, 0])

    return for_loop(b, b.constant(rows, i32), [b.full_like(op.b, 0)], solve_row)
