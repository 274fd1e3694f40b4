"""Legalization of TensorFlow's inverses, general systems and determinants.

MHLO has no LU factorisation, so they call LAPACK's, as JAX does on a CPU.
"""

from xdsl.ir import SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.elements import dtype_of
from ....dialects.core.tensors import element_of, is_empty, rank_of, shape_of
from ...framework.builder import Builder
from ...framework.ops.shorthand import total, widened
from ...framework.rules import Outcome
from ...hlo.expand.pivots import swapped_rows
from .base import legalization, result_shape
from .steps import narrowed

_GETRF = dict(zip("fdFD", mhlo.lapack_targets("getrf"), strict=True))
"""By NumPy's letter for the element type."""


def factored(b: Builder, a: SSAValue, *, adjoint: bool = False) -> list[SSAValue]:
    """L and U in one matrix, the pivots, and the number of the first that is zero, or else 0."""
    a, (*batch, row, column) = widened(b, a), range(rank_of(a))
    if adjoint:
        a = b.conjugate(b.transpose(a, [*batch, column, row]))
    target = _GETRF[dtype_of(element_of(a)).char]
    return b.make_all(mhlo.CustomCallOp, a, call_target_name=target, api_version=4)


@legalization(tf.MatrixInverseOp, tf.MatrixSolveOp)
def legalize_solve(op: tf.MatrixInverseOp | tf.MatrixSolveOp, b: Builder) -> Outcome:
    """MatrixSolve(a, y) = U⁻¹ L⁻¹ P y, for P a = L U; MatrixInverse takes the identity for y"""
    shape = shape_of(op.matrix)
    *_, row, column = range(len(shape))
    lu, pivots, _ = factored(b, op.matrix, adjoint=op.adjoint)
    if isinstance(op, tf.MatrixSolveOp):
        y = widened(b, op.rhs)
    else:
        y = b.convert(b.compare("EQ", b.iota(shape, row), b.iota(shape, column)), element_of(lu))
    y = swapped_rows(b, y, pivots)
    for is_lower in True, False:
        options = {"lower": is_lower, "unit_diagonal": is_lower, "transpose_a": "NO_TRANSPOSE"}
        y = b.make(mhlo.TriangularSolveOp, lu, y, left_side=True, **options)
    return narrowed(b, y, op.result)


@legalization(tf.DeterminantLike)
def legalize_determinant(op: tf.DeterminantLike, b: Builder) -> Outcome:
    """MatrixDeterminant(a) = sign * exp(sum(log|diagonal of U|)), for P a = L U"""
    a, axis = widened(b, op.matrix), rank_of(op.matrix) - 2
    if is_empty(a):
        sign, log = (b.full(result_shape(op), n, element_of(a)) for n in (1, 0))
    else:
        size = shape_of(a)[-1]
        lu, pivots, _ = factored(b, a)
        flat = b.reshape(lu, [*result_shape(op), size * size])
        diagonal = b.slice_axis(flat, axis, 0, size * size, size + 1)
        stays = b.compare("EQ", pivots, b.add(b.iota([size], 0), 1))
        signs = b.add(b.sign(diagonal), 0)  # The sign of -0.0 is 0.0 here.
        sign = b.reduce(mhlo.MulOp, b.select(stays, signs, b.negate(signs)), 1, [axis])
        log = b.convert(total(b, b.log(b.abs(diagonal)), [axis]), element_of(a))
    results = [sign, log] if len(op.results) == 2 else [b.multiply(sign, b.exp(log))]
    return [narrowed(b, x, op.matrix) for x in results]
