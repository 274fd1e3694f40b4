"""Legalization of TensorFlow's inverses, general systems and determinants.

MHLO has no LU factorisation, so they call LAPACK's, as JAX does on a CPU.
"""

from ....dialects import mhlo, tf
from ....dialects.core.elements import dtype_of
from ....dialects.core.tensors import is_empty
from ...framework import Outcome, Tensor, ops
from ...hlo.building.matrices import swapped_rows
from .base import legalization, result_shape

_GETRF = dict(zip("fdFD", mhlo.lapack_targets("getrf"), strict=True))
"""By NumPy's letter for the element type."""


def factored(a: Tensor, *, adjoint: bool = False) -> list[Tensor]:
    """L and U in one matrix, the pivots, and the number of the first that is zero, or else 0."""
    a, (*batch, row, column) = ops.widened(a), range(a.rank)
    if adjoint:
        a = ops.conjugate(ops.transpose(a, [*batch, column, row]))
    target = _GETRF[dtype_of(a.element).char]
    return ops.make_all(mhlo.CustomCallOp, a, call_target_name=target, api_version=4)


@legalization(tf.MatrixInverseOp, tf.MatrixSolveOp)
def legalize_solve(op: tf.MatrixInverseOp | tf.MatrixSolveOp) -> Outcome:
    """MatrixSolve(a, y) = U⁻¹ L⁻¹ P y, for P a = L U; MatrixInverse takes the identity for y"""
    shape = op.matrix.shape
    *_, row, column = range(len(shape))
    lu, pivots, _ = factored(op.matrix, adjoint=op.adjoint)
    if isinstance(op, tf.MatrixSolveOp):
        y = ops.widened(op.rhs)
    else:
        y = ops.convert(ops.equal(ops.iota(shape, row), ops.iota(shape, column)), lu.element)
    y = swapped_rows(y, pivots)
    for is_lower in True, False:
        options = {"lower": is_lower, "unit_diagonal": is_lower, "transpose_a": "NO_TRANSPOSE"}
        y = ops.make(mhlo.TriangularSolveOp, lu, y, left_side=True, **options)
    return y


@legalization(tf.DeterminantLike)
def legalize_determinant(op: tf.DeterminantLike) -> Outcome:
    """MatrixDeterminant(a) = sign * exp(sum(log|diagonal of U|)), for P a = L U"""
    a, axis = ops.widened(op.matrix), op.matrix.rank - 2
    if is_empty(a):
        sign, log = (ops.full(result_shape(op), n, a.element) for n in (1, 0))
    else:
        size = a.shape[-1]
        lu, pivots, _ = factored(a)
        flat = ops.reshape(lu, [*result_shape(op), size * size])
        diagonal = ops.slice_axis(flat, axis, 0, size * size, size + 1)
        stays = ops.equal(pivots, ops.iota([size], 0) + 1)
        signs = ops.sign(diagonal) + 0  # The sign of -0.0 is 0.0 here.
        sign = ops.reduce(mhlo.MulOp, ops.select(stays, signs, -signs), 1, [axis])
        log = ops.convert(ops.total(ops.log(ops.abs(diagonal)), [axis]), a.element)
    return [sign, log] if len(op.results) == 2 else sign * ops.exp(log)
