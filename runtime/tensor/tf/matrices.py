"""Meanings of TensorFlow's bands, diagonals and triangular systems."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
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


set_diag = meaning(tf.MatrixSetDiagLike)(_with_diagonals)


@meaning(tf.MatrixDiagLike)
def diag(op: tf.MatrixDiagLike, diagonals: Array, k: Array, *rest: Array) -> Array:
    rows, columns, padding = rest
    shape = tf.all_known(
        op.dims_for(diagonals.shape, k.reshape(-1).tolist(), rows.item(), columns.item())
    )
    return _with_diagonals(op, np.broadcast_to(padding, shape), diagonals, k)


@meaning(tf.MatrixSetDiagOp)
def set_main_diag(op: tf.MatrixSetDiagOp, x: Array, diagonals: Array) -> Array:
    result, steps = x.copy(), np.arange(min(x.shape[-2:]))
    result[..., steps, steps] = diagonals
    return result


@meaning(tf.MatrixDiagOp)
def main_diag(op: tf.MatrixDiagOp, d: Array) -> Array:
    return np.where(np.eye(d.shape[-1], dtype=bool), d[..., None], np.zeros((), d.dtype))


@meaning(tf.MatrixDiagPartOp)
def main_diag_part(op: tf.MatrixDiagPartOp, x: Array) -> Array:
    return x.diagonal(0, -2, -1)


@meaning(tf.DiagOp)
def tensor_diag(op: tf.DiagOp, d: Array) -> Array:
    return np.diag(d.reshape(-1)).reshape(d.shape * 2)


@meaning(tf.DiagPartOp)
def tensor_diag_part(op: tf.DiagPartOp, x: Array) -> Array:
    shape = tf.all_known(op.dims_for(x.shape))
    return x.reshape(math.prod(shape), math.prod(shape)).diagonal().reshape(shape)


@arithmetic(tf.CrossOp)
def cross(op: tf.CrossOp, a: Array, b: Array) -> Array:
    return np.cross(a, b)


@arithmetic(tf.CholeskyOp)
def cholesky(op: tf.CholeskyOp, x: Array) -> Array:
    """A matrix that is not positive definite gives a triangle of NaN."""
    result = np.empty_like(x)
    for at in np.ndindex(x.shape[:-2]):
        try:
            result[at] = np.linalg.cholesky(x[at])
        except np.linalg.LinAlgError:
            result[at] = np.nan
    return np.tril(result)


@arithmetic(tf.MatrixTriangularSolveOp)
def triangular_solve(op: tf.MatrixTriangularSolveOp, a: Array, b: Array) -> Array:
    if op.adjoint:
        a = a.conj().swapaxes(-1, -2)
    return substituted(a, b, is_upper=op.lower == op.adjoint)


def substituted(a: Array, b: Array, *, is_upper: bool) -> Array:
    """The solution of a triangular system, a row at a time."""
    if is_upper:
        a, b = a[..., ::-1, ::-1], b[..., ::-1, :]
    a = np.ascontiguousarray(a)
    x = np.empty(np.broadcast_shapes(a.shape[:-2], b.shape[:-2]) + b.shape[-2:], b.dtype)
    for i in range(a.shape[-1]):
        row = slice(i, i + 1)
        x[..., row, :] = (b[..., row, :] - a[..., row, :i] @ x[..., :i, :]) / a[..., row, row]
    return x[..., ::-1, :] if is_upper else x
