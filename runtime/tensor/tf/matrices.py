"""Meanings of TensorFlow's bands, diagonals, linear systems and factors."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ... import decompositions, lapack
from ...memory import require_array_fits
from ..table import arithmetic, meaning


@meaning(tf.MatrixBandPartOp)
def band_part(op: tf.MatrixBandPartOp, x: Array, lower: Array, upper: Array) -> Array:
    below = np.subtract.outer(*map(np.arange, x.shape[-2:]))
    inside = ((lower < 0) | (below <= lower)) & ((upper < 0) | (-below <= upper))
    return np.where(inside, x, np.zeros((), x.dtype))


def _places(band: tf.Band) -> Iterator[tuple[Any, Any]]:
    """For each diagonal, its subscript in the matrices and its subscript in the packed band."""
    for row, diagonal in enumerate(band.diagonals):
        steps = np.arange(band.length(diagonal))
        packed = steps + band.offset(diagonal)
        yield (
            (..., steps - min(diagonal, 0), steps + max(diagonal, 0)),
            (..., packed) if band.low == band.high else (..., row, packed),
        )


@meaning(tf.MatrixDiagPartLike)
def diag_part(op: tf.DiagonalsOp, x: Array, k: Array, padding: Array) -> Array:
    band = op.band(k.reshape(-1).tolist(), x.shape)
    result = np.full(x.shape[:-2] + band.packed_shape, padding)
    for in_matrix, in_band in _places(band):
        result[in_band] = x[in_matrix]
    return result


def _with_diagonals(op: tf.DiagonalsOp, x: Array, diagonals: Array, k: Array) -> Array:
    require_array_fits(x.shape, x)
    result = x.copy()
    for in_matrix, in_band in _places(op.band(k.reshape(-1).tolist(), x.shape)):
        result[in_matrix] = diagonals[in_band]
    return result


@meaning(tf.MatrixDiagLike)
def diag(op: tf.MatrixDiagLike, diagonals: Array, k: Array, *rest: Array) -> Array:
    rows, columns, padding = rest
    dims = op.dims_for(diagonals.shape, k.reshape(-1).tolist(), rows.item(), columns.item())
    return _with_diagonals(op, np.broadcast_to(padding, tf.all_known(dims)), diagonals, k)


@meaning(tf.MatrixSetDiagOp)
def set_main_diag(op: tf.MatrixSetDiagOp, x: Array, diagonals: Array) -> Array:
    result, steps = x.copy(), np.arange(min(x.shape[-2:]))
    result[..., steps, steps] = diagonals
    return result


@meaning(tf.MatrixDiagOp)
def main_diag(op: tf.MatrixDiagOp, d: Array) -> Array:
    return np.where(np.eye(d.shape[-1], dtype=bool), d[..., None], np.zeros((), d.dtype))


@meaning(tf.DiagPartOp)
def tensor_diag_part(op: tf.DiagPartOp, x: Array) -> Array:
    shape = tf.all_known(op.dims_for(x.shape))
    return x.reshape(math.prod(shape), math.prod(shape)).diagonal().reshape(shape)


@arithmetic(tf.MatrixTriangularSolveOp)
def triangular_solve(op: tf.MatrixTriangularSolveOp, a: Array, b: Array) -> Array:
    a = lapack.adjoint(a) if op.adjoint else a
    return lapack.solve_triangular(a, b, lower=op.lower != op.adjoint)


@arithmetic(tf.MatrixInverseOp, tf.MatrixSolveOp)
def solve(op: tf.MatrixInverseOp | tf.MatrixSolveOp, a: Array, rhs: Array | None = None) -> Array:
    lu, pivots, _ = lapack.getrf(lapack.adjoint(a) if op.adjoint else a)
    identity = np.eye(a.shape[-1], dtype=a.dtype)
    rows = (np.broadcast_to(identity, a.shape) if rhs is None else rhs).copy()
    for *batch, row in np.ndindex(pivots.shape):
        matrix, other = rows[tuple(batch)], pivots[(*batch, row)] - 1
        matrix[[row, other]] = matrix[[other, row]]
    halfway = lapack.solve_triangular(np.tril(lu, -1) + identity, rows, lower=True)
    return lapack.solve_triangular(lu, halfway, lower=False)


@arithmetic(tf.DeterminantLike)
def determinant(op: tf.DeterminantLike, a: Array) -> Array | list[Array]:
    """The product of the pivots, negated for each swap of rows."""
    lu, pivots, _ = lapack.getrf(a)
    sizes = np.abs(diagonal := lu.diagonal(0, -2, -1))
    signs = np.where(sizes == 0, 0, diagonal / sizes) if a.dtype.kind == "c" else np.sign(diagonal)
    sign = np.where(pivots == np.arange(1, a.shape[-1] + 1), signs, -signs).prod(-1)
    log = np.log(sizes).sum(-1)
    return [sign, log] if isinstance(op, tf.LogMatrixDeterminantOp) else sign * np.exp(log)


def _factors(op: tf.DecompositionLike, a: Array, routine: Any) -> Sequence[Array]:
    shapes = op.factor_dims(a.shape[:-2], a.shape[-2], a.shape[-1], min(a.shape[-2:]))
    results = [np.zeros(tf.all_known(dims), a.dtype) for dims in shapes]
    sizes = [x.size for x in results]
    wanted = list(compress(results, sizes))
    decompositions.for_each(lambda x: list(compress(routine(x), sizes)), a.shape[:-2], [a], wanted)
    return results


@arithmetic(tf.QrOp)
def qr(op: tf.QrOp, a: Array) -> Sequence[Array]:
    def routine(x: Array) -> list[Array]:
        packed, taus = decompositions.geqrf(x)
        inner = len(x) if op.full_matrices else len(taus)
        (q,) = decompositions.orgqr(np.pad(packed, [(0, 0), (0, inner)])[:, :inner], taus)
        return [q, np.triu(packed[:inner])]

    return _factors(op, a, routine)


@arithmetic(tf.SvdOp)
def svd(op: tf.SvdOp, a: Array) -> Sequence[Array]:
    def routine(x: Array) -> list[Array]:
        _, s, u, vh, _ = decompositions.gesdd(x, mode="A" if op.full_matrices else "S")
        return [s, u, lapack.adjoint(vh)]

    return _factors(op, a, routine)


@arithmetic(tf.SelfAdjointEigV2Op)
def self_adjoint_eig(op: tf.SelfAdjointEigV2Op, a: Array) -> Sequence[Array]:
    return _factors(op, a, lambda x: decompositions.syevd(x, lower=True)[1::-1])


ROWS = [
    meaning(tf.MatrixSetDiagLike)(_with_diagonals),
    # A matrix that is not positive definite gives a triangle of NaN.
    arithmetic(tf.CholeskyOp)(lambda op, x: np.tril(lapack.cholesky(x, lower=True))),
    meaning(tf.MatrixDiagPartOp)(lambda op, x: x.diagonal(0, -2, -1)),
    meaning(tf.DiagOp)(lambda op, d: np.diag(d.reshape(-1)).reshape(d.shape * 2)),
    arithmetic(tf.CrossOp)(lambda op, a, b: np.cross(a, b)),
]
