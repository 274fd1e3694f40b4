"""Legalization of TensorFlow's inverses, general systems, determinants and decompositions.

MHLO has no ops for these, so they call LAPACK, as JAX does on a CPU.
"""

import math

from xdsl.dialects.builtin import DictionaryAttr, IntegerAttr, IntegerType, Signedness

from ....dialects import mhlo, tf
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import Shape, is_empty, shape_of
from ...framework import Outcome, Tensor, ops
from ...hlo.building.matrices import swapped_rows
from .base import legalization, result_shape, zeros

_CHARACTER = IntegerType(8, Signedness.UNSIGNED)


def _lapack(routine: str, *operands: Tensor, **letters: str) -> list[Tensor]:
    target = mhlo.lapack_target(routine, operands[0].element)
    options = {key: IntegerAttr(ord(letter), _CHARACTER) for key, letter in letters.items()}
    settings = {"api_version": mhlo.TYPED_FFI, "backend_config": DictionaryAttr(options)}
    call = ops.insert(mhlo.CustomCallOp.make(*operands, call_target_name=target, **settings))
    call.lay_out_for_lapack()
    return list(call.results)


def _adjoint(a: Tensor) -> Tensor:
    return ops.conjugate(ops.transpose(a, Permutation.swap_last_two(a.rank)))


def _identity(shape: Shape, like: Tensor) -> Tensor:
    *_, row, column = range(len(shape))
    return ops.convert(ops.equal(ops.iota(shape, row), ops.iota(shape, column)), like.element)


def factored(a: Tensor, *, adjoint: bool = False) -> list[Tensor]:
    """L and U in one matrix, the pivots, and the number of the first that is zero, or else 0."""
    a = ops.widened(a)
    return _lapack("getrf", _adjoint(a) if adjoint else a)


@legalization(tf.MatrixInverseOp, tf.MatrixSolveOp)
def legalize_solve(op: tf.MatrixInverseOp | tf.MatrixSolveOp) -> Outcome:
    """MatrixSolve(a, y) = U⁻¹ L⁻¹ P y, for P a = L U; MatrixInverse takes the identity for y"""
    lu, pivots, _ = factored(op.matrix, adjoint=op.adjoint)
    y = ops.widened(op.rhs) if isinstance(op, tf.MatrixSolveOp) else _identity(lu.shape, lu)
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


def _factors_of_nothing(op: tf.DecompositionLike) -> list[Tensor]:
    """A full orthogonal factor of an empty matrix is the identity."""
    types = op.inferred_types()
    return [zeros(x) if is_empty(x) else _identity(shape_of(x), op.matrix) for x in types]


def _unless_failed(op: tf.DecompositionLike, info: Tensor, *factors: Tensor) -> list[Tensor]:
    """NaN where LAPACK gives up. The factors that are left out are those not asked for."""
    kept = (
        ops.select(ops.broadcast(ops.equal(info, 0), x.shape, range(info.rank)), x, math.nan)
        for x in factors
    )
    unwanted = map(zeros, op.inferred_types()[len(factors) :])
    return [*kept, *unwanted]


@legalization(tf.QrOp)
def legalize_qr(op: tf.QrOp) -> Outcome:
    """Qr(a) = orgqr(geqrf(a)), and the upper triangle of geqrf(a)"""
    if is_empty(op.matrix):
        return _factors_of_nothing(op)
    *_, row, column = range(op.matrix.rank)
    columns, inner = op.matrix.shape[-1], result_shape(op)[-1]
    packed, taus = _lapack("geqrf", ops.widened(op.matrix))
    none = [0] * op.matrix.rank
    (q,) = _lapack("orgqr", ops.pad(packed, 0, none, [*none[1:], inner - columns]), taus)
    r = ops.slice_axis(packed, row, 0, inner)
    r = ops.select(ops.iota(r.shape, row) <= ops.iota(r.shape, column), r, 0)
    return q, r


@legalization(tf.SvdOp)
def legalize_svd(op: tf.SvdOp) -> Outcome:
    """Svd(a) = S, U and V, for gesdd(a) = S, U and Vᴴ"""
    if is_empty(op.matrix):
        return _factors_of_nothing(op)
    mode = "A" if op.full_matrices and op.compute_uv else "S"
    _, s, u, vh, info = _lapack("gesdd", ops.widened(op.matrix), mode=mode)
    return _unless_failed(op, info, s, *([u, _adjoint(vh)] if op.compute_uv else []))


@legalization(tf.SelfAdjointEigV2Op)
def legalize_self_adjoint_eig(op: tf.SelfAdjointEigV2Op) -> Outcome:
    """SelfAdjointEigV2(a) = syevd(the lower triangle of a)"""
    vectors, values, info = _lapack("syevd", ops.widened(op.matrix), mode="V", uplo="L")
    return _unless_failed(op, info, values, *([vectors] if op.compute_v else []))
