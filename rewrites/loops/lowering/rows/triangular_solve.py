"""Lowering of a triangular solve."""

from xdsl.ir import SSAValue

from .....dialects import loop, mhlo
from .....dialects.core.errors import op_error
from .....dialects.core.tensors import element_of, shape_of, size_of
from ....hlo.expand.triangular_solve import is_plain
from ..body import Body, Index
from ..lowering import Lowering
from ..tables import NESTS


def _off_diagonal(lowering: Lowering, op: mhlo.TriangularSolveOp) -> SSAValue:
    """The strict triangle, and zeros. The rest of the matrix may hold anything, even NaN."""
    triangle = lowering.allocate_like(op.a)
    for body in lowering.nest(shape_of(op.a)):
        i, j = map(body.as_scalar, body.index[-2:])
        x = body.select(i > j if op.lower else i < j, body.element(op.a, body.index), 0)
        body.store(x, triangle, body.index)
    return triangle


@NESTS.row(mhlo.TriangularSolveOp)
def triangular_solve(lowering: Lowering, op: mhlo.TriangularSolveOp) -> list[SSAValue]:
    """Substitution. With the row as an axis, no index is data, and a row takes only two steps."""
    if not is_plain(op):
        raise op_error(op, "cannot be lowered until --mhlo-expand-for-loops makes it a x = b")
    *batch, rows, columns = shape_of(op.b)
    x = lowering.fill(lowering.allocate_like(op.b), 0)
    if not size_of(x):
        return [x]
    weights = _off_diagonal(lowering, op)
    known = lowering.allocate((*batch, columns), element_of(x))
    steps = loop.NestOp.over([loop.Axis(rows, loop.REDUCE)])

    def place(body: Body) -> Index:
        step = body.variables.of(steps.body.block.args[0]).expr
        return *body.index[:-1], step if op.lower else rows - 1 - step, body.index[-1]

    with lowering.inside(steps.body.block):
        lowering.fill(known, 0)
        for body in lowering.nest(shape_of(known), [rows]):
            (*at, i, j), (k,) = place(body), body.reduced
            body.add_product(known, body.load(weights, [*at, i, k]), body.load(x, [*at, k, j]))
        for body in lowering.nest(shape_of(known)):
            *at, i, j = place(body)
            solved = body.element(op.b, [*at, i, j]) - body.load(known, body.index)
            if not op.unit_diagonal:
                solved /= body.element(op.a, [*at, i, i])
            body.store(solved, x, [*at, i, j])
    lowering.insert(steps)
    return [x]
