"""Fourier transforms and the Cholesky factorisation are library calls; a solve is loops."""

from xdsl.ir import Operation, SSAValue

from .....dialects import loop, mhlo
from .....dialects.core.errors import op_error
from .....dialects.core.tensors import element_of, shape_of, size_of
from ....hlo.expand.triangular_solve import is_plain
from ..accumulating import add_product
from ..body import Body, Index
from ..lowering import Lowering
from ..tables import NESTS


def _call(lowering: Lowering, op: Operation, routine: str, **options: object) -> list[SSAValue]:
    if size_of(op.results[0]) == 0:
        return [lowering.allocate_like(op.results[0])]
    inputs = [lowering.buffer(op.operands[0])]
    return lowering.call(routine, inputs, op, loop.library_options(**options))


@NESTS.row(mhlo.FftOp)
def fft(lowering: Lowering, op: mhlo.FftOp) -> list[SSAValue]:
    return _call(lowering, op, "fft", type=op.fft_type, length=op.fft_length)


@NESTS.row(mhlo.CholeskyOp)
def cholesky(lowering: Lowering, op: mhlo.CholeskyOp) -> list[SSAValue]:
    return _call(lowering, op, "cholesky", lower=op.lower)


def _off_diagonal(lowering: Lowering, op: mhlo.TriangularSolveOp) -> SSAValue:
    """The strict triangle, and zeros. The rest of the matrix may hold anything, even NaN."""
    triangle = lowering.allocate_like(op.a)
    for body in lowering.nest(shape_of(op.a)):
        is_inside = body.compare("GT" if op.lower else "LT", *map(body.as_scalar, body.index[-2:]))
        x = body.element(op.a, body.index)
        body.store(body.select(is_inside, x, body.like(x, 0)), triangle, body.index)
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

    with lowering.inside(steps.body):
        lowering.fill(known, 0)
        for body in lowering.nest(shape_of(known), [rows]):
            (*at, i, j), (k,) = place(body), body.reduced
            factors = body.load(weights, [*at, i, k]), body.load(x, [*at, k, j])
            add_product(body, known, *factors)
        for body in lowering.nest(shape_of(known)):
            *at, i, j = place(body)
            given = body.element(op.b, [*at, i, j])
            solved = body.apply(mhlo.SubtractOp, given, body.load(known, body.index))
            if not op.unit_diagonal:
                solved = body.apply(mhlo.DivOp, solved, body.element(op.a, [*at, i, i]))
            body.store(solved, x, [*at, i, j])
    lowering.insert(steps)
    return [x]
