"""Legalization of TensorFlow's bands, diagonals and triangular systems."""

import math
from collections.abc import Iterable

from xdsl.dialects.builtin import i64

from ....dialects import mhlo, tf
from ....dialects.core.tensors import dims_of, is_empty, size_of
from ....dialects.core.values import ints_of
from ...framework import Outcome, Tensor, ops
from ..steps import resized, with_one_batch
from .base import legalization, result_shape


def _rows_and_columns(x: Tensor) -> tuple[Tensor, Tensor]:
    shape = tf.all_known(dims_of(x)[-2:])
    return ops.iota(shape, 0, i64), ops.iota(shape, 1, i64)


@legalization(tf.MatrixBandPartOp)
def legalize_band_part(op: tf.MatrixBandPartOp) -> Outcome:
    """MatrixBandPart(x, l, u) = select(-l <= column - row <= u, x, 0); a negative bound is none"""

    def within(distance: Tensor, bound: Tensor) -> Tensor:
        bound = ops.convert(bound, i64)
        return (bound < 0) | (distance <= bound)

    row, column = _rows_and_columns(op.input)
    below = within(row - column, op.num_lower)
    return ops.select(below & within(column - row, op.num_upper), op.input, 0)


def _flattened(x: Tensor) -> Tensor:
    *batch, rows, columns = x.shape
    return ops.reshape(x, [*batch, rows * columns])


@legalization(tf.MatrixDiagPartLike)
def legalize_diag_part(op: tf.MatrixDiagPartLike) -> Outcome:
    """MatrixDiagPartV3(x, k) = a strided slice of each flattened matrix; for a band, a gather"""
    band, flat = op.band(ints_of(op.k), op.input.shape), _flattened(op.input)
    axis, step = flat.rank - 1, band.columns + 1
    starts = [max(d, 0) - min(d, 0) * band.columns for d in band.diagonals]
    if band.low == band.high:
        return ops.slice_axis(flat, axis, starts[0], starts[0] + (band.width - 1) * step + 1, step)

    def by_diagonal(values: Iterable[int]) -> Tensor:
        return ops.broadcast(ops.constant(list(values), i64), band.packed_shape, [0])

    offsets = by_diagonal(map(band.offset, band.diagonals))
    along = ops.iota(band.packed_shape, 1, i64) - offsets
    lengths = by_diagonal(map(band.length, band.diagonals))
    inside = (along >= 0) & (along < lengths)
    sources = by_diagonal(starts) + along * step
    return ops.select(inside, ops.take(flat, sources, axis), op.padding_value)


def _with_band(x: Tensor, packed: Tensor, band: tf.Band) -> Tensor:
    if is_empty(packed):
        return x
    shape, (row, column) = x.shape, _rows_and_columns(x)
    diagonal, last = column - row, x.rank - 2
    if band.low == band.high:  # Above the main diagonal, rows count the elements; below, columns.
        axis = last + (band.low < 0)
        spread = ops.broadcast(resized(packed, [shape[axis]]), shape, [*range(last), axis])
        return ops.select(ops.equal(diagonal, band.low), spread, x)
    starts = [i * band.width + band.offset(d) for i, d in enumerate(band.diagonals)]
    start = ops.take(ops.constant(starts, i64), band.high - diagonal, 0)
    spread = ops.take(_flattened(packed), start + ops.minimum(row, column), last)
    inside = (diagonal >= band.low) & (diagonal <= band.high)
    return ops.select(inside, spread, x)


@legalization(tf.MatrixSetDiagLike)
def legalize_set_diag(op: tf.MatrixSetDiagLike) -> Outcome:
    """MatrixSetDiagV3(x, d, k) = select(column - row is in k, d spread over the matrix, x)"""
    return _with_band(op.input, op.diagonal, op.band(ints_of(op.k), op.input.shape))


@legalization(tf.MatrixDiagLike)
def legalize_diag(op: tf.MatrixDiagLike) -> Outcome:
    """MatrixDiagV3(d, k, v) = select(column - row is in k, d spread over the matrix, v)"""
    shape = result_shape(op)
    background = ops.broadcast(op.padding_value, shape, ())
    return _with_band(background, op.diagonal, op.band(ints_of(op.k), shape))


@legalization(tf.MatrixDiagOp, tf.DiagOp)
def legalize_main_diag(op: tf.MatrixDiagOp | tf.DiagOp) -> Outcome:
    """MatrixDiag(d) = MatrixSetDiag(0, d); Diag flattens d first"""
    d = op.diagonal
    d = ops.reshape(d, [size_of(d)]) if isinstance(op, tf.DiagOp) else d
    zeros = ops.constant(0, d.element, d.shape + d.shape[-1:])
    return ops.reshape(ops.make(tf.MatrixSetDiagOp, zeros, d), result_shape(op))


@legalization(tf.MatrixDiagPartOp, tf.DiagPartOp)
def legalize_main_diag_part(op: tf.MatrixDiagPartOp | tf.DiagPartOp) -> Outcome:
    """MatrixDiagPart(x) = MatrixDiagPartV3(x, 0); DiagPart makes one matrix of x first"""
    x, shape = op.input, result_shape(op)
    x = ops.reshape(x, [math.prod(shape)] * 2) if isinstance(op, tf.DiagPartOp) else x
    diagonals = ops.make(tf.MatrixDiagPartV3Op, x, ops.constant(0, i64), ops.scalar(0, x))
    return ops.reshape(diagonals, shape)


@legalization(tf.MatrixSetDiagOp)
def legalize_set_main_diag(op: tf.MatrixSetDiagOp) -> Outcome:
    """MatrixSetDiag(x, d) = MatrixSetDiagV3(x, d, 0)"""
    return ops.make(tf.MatrixSetDiagV3Op, *op.operands, ops.constant(0, i64))


@legalization(tf.CrossOp)
def legalize_cross(op: tf.CrossOp) -> Outcome:
    """Cross(x, y) = concatenate(x[i + 1] * y[i + 2] - x[i + 2] * y[i + 1]), indices modulo 3"""
    axis = op.a.rank - 1
    x, y = (
        [ops.slice_axis(vectors, axis, i, i + 1) for i in range(3)]
        for vectors in (ops.widened(op.a), ops.widened(op.b))
    )
    parts = [x[i] * y[j] - x[j] * y[i] for i, j in ((1, 2), (2, 0), (0, 1))]
    return ops.concatenate(parts, axis)


@legalization(tf.CholeskyOp)
def legalize_cholesky(op: tf.CholeskyOp) -> Outcome:
    """Cholesky(x) = the lower triangle of cholesky(x)"""
    factor = ops.make(mhlo.CholeskyOp, op.input, lower=True)
    return ops.select(ops.compare("GE", *_rows_and_columns(factor)), factor, 0)


@legalization(tf.MatrixTriangularSolveOp)
def legalize_triangular_solve(op: tf.MatrixTriangularSolveOp) -> Outcome:
    """MatrixTriangularSolve(a, y) = triangular_solve(a, y), batches broadcast"""
    transpose = "ADJOINT" if op.adjoint else "NO_TRANSPOSE"
    options = {"lower": op.lower, "unit_diagonal": False, "transpose_a": transpose}
    a, y = with_one_batch(*op.operands)
    return ops.make(mhlo.TriangularSolveOp, a, y, left_side=True, **options)
