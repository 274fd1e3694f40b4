"""Legalization of TensorFlow's bands, diagonals and triangular systems."""

import math
from collections.abc import Iterable

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.tensors import dims_of, element_of, is_empty, rank_of, shape_of, size_of
from ....dialects.core.values import ints_of
from ...framework.builder import Builder, broadcast_sizes
from ...framework.ops import structured as structured_ops
from ...framework.ops.shorthand import widened
from ...framework.rules import Outcome
from .base import legalization, result_shape
from .steps import narrowed, resized


def _rows_and_columns(b: Builder, x: SSAValue) -> tuple[SSAValue, SSAValue]:
    shape = tf.all_known(dims_of(x)[-2:])
    return b.iota(shape, 0, i64), b.iota(shape, 1, i64)


@legalization(tf.MatrixBandPartOp)
def legalize_band_part(op: tf.MatrixBandPartOp, b: Builder) -> Outcome:
    """MatrixBandPart(x, l, u) = select(-l <= column - row <= u, x, 0); a negative bound is none"""

    def within(distance: SSAValue, bound: SSAValue) -> SSAValue:
        bound = b.convert(bound, i64)
        return b.or_(b.compare("LT", bound, 0), b.compare("LE", distance, bound))

    row, column = _rows_and_columns(b, op.input)
    below = within(b.subtract(row, column), op.num_lower)
    return b.select(b.and_(below, within(b.subtract(column, row), op.num_upper)), op.input, 0)


def _flattened(b: Builder, x: SSAValue) -> SSAValue:
    *batch, rows, columns = shape_of(x)
    return b.reshape(x, [*batch, rows * columns])


@legalization(tf.MatrixDiagPartLike)
def legalize_diag_part(op: tf.MatrixDiagPartLike, b: Builder) -> Outcome:
    """MatrixDiagPartV3(x, k) = a strided slice of each flattened matrix; for a band, a gather"""
    band, flat = op.band(ints_of(op.k), shape_of(op.input)), _flattened(b, op.input)
    axis, step = rank_of(flat) - 1, band.columns + 1
    starts = [max(d, 0) - min(d, 0) * band.columns for d in band.diagonals]
    if band.low == band.high:
        return b.slice_axis(flat, axis, starts[0], starts[0] + (band.width - 1) * step + 1, step)

    def by_diagonal(values: Iterable[int]) -> SSAValue:
        return b.broadcast(b.constant(list(values), i64), band.packed_shape, [0])

    offsets = by_diagonal(map(band.offset, band.diagonals))
    along = b.subtract(b.iota(band.packed_shape, 1, i64), offsets)
    lengths = by_diagonal(map(band.length, band.diagonals))
    inside = b.and_(b.compare("GE", along, 0), b.compare("LT", along, lengths))
    sources = b.add(by_diagonal(starts), b.multiply(along, step))
    return b.select(inside, structured_ops.take(b, flat, sources, axis), op.padding_value)


def _with_band(b: Builder, x: SSAValue, packed: SSAValue, band: tf.Band) -> SSAValue:
    if is_empty(packed):
        return x
    shape, (row, column) = shape_of(x), _rows_and_columns(b, x)
    diagonal, last = b.subtract(column, row), rank_of(x) - 2
    if band.low == band.high:  # Above the main diagonal, rows count the elements; below, columns.
        axis = last + (band.low < 0)
        spread = b.broadcast(resized(b, packed, [shape[axis]]), shape, [*range(last), axis])
        return b.select(b.compare("EQ", diagonal, band.low), spread, x)
    starts = [i * band.width + band.offset(d) for i, d in enumerate(band.diagonals)]
    start = structured_ops.take(b, b.constant(starts, i64), b.subtract(band.high, diagonal), 0)
    spread = structured_ops.take(
        b, _flattened(b, packed), b.add(start, b.minimum(row, column)), last
    )
    inside = b.and_(b.compare("GE", diagonal, band.low), b.compare("LE", diagonal, band.high))
    return b.select(inside, spread, x)


@legalization(tf.MatrixSetDiagLike)
def legalize_set_diag(op: tf.MatrixSetDiagLike, b: Builder) -> Outcome:
    """MatrixSetDiagV3(x, d, k) = select(column - row is in k, d spread over the matrix, x)"""
    return _with_band(b, op.input, op.diagonal, op.band(ints_of(op.k), shape_of(op.input)))


@legalization(tf.MatrixDiagLike)
def legalize_diag(op: tf.MatrixDiagLike, b: Builder) -> Outcome:
    """MatrixDiagV3(d, k, v) = select(column - row is in k, d spread over the matrix, v)"""
    shape = result_shape(op)
    background = b.broadcast(op.padding_value, shape, ())
    return _with_band(b, background, op.diagonal, op.band(ints_of(op.k), shape))


@legalization(tf.MatrixDiagOp, tf.DiagOp)
def legalize_main_diag(op: tf.MatrixDiagOp | tf.DiagOp, b: Builder) -> Outcome:
    """MatrixDiag(d) = MatrixSetDiag(0, d); Diag flattens d first"""
    d = op.diagonal
    d = b.reshape(d, [size_of(d)]) if isinstance(op, tf.DiagOp) else d
    zeros = b.constant(0, element_of(d), shape_of(d) + shape_of(d)[-1:])
    return b.reshape(b.make(tf.MatrixSetDiagOp, zeros, d), result_shape(op))


@legalization(tf.MatrixDiagPartOp, tf.DiagPartOp)
def legalize_main_diag_part(op: tf.MatrixDiagPartOp | tf.DiagPartOp, b: Builder) -> Outcome:
    """MatrixDiagPart(x) = MatrixDiagPartV3(x, 0); DiagPart makes one matrix of x first"""
    x, shape = op.input, result_shape(op)
    x = b.reshape(x, [math.prod(shape)] * 2) if isinstance(op, tf.DiagPartOp) else x
    return b.reshape(b.make(tf.MatrixDiagPartV3Op, x, b.constant(0, i64), b.scalar(0, x)), shape)


@legalization(tf.MatrixSetDiagOp)
def legalize_set_main_diag(op: tf.MatrixSetDiagOp, b: Builder) -> Outcome:
    """MatrixSetDiag(x, d) = MatrixSetDiagV3(x, d, 0)"""
    return b.make(tf.MatrixSetDiagV3Op, *op.operands, b.constant(0, i64))


@legalization(tf.CrossOp)
def legalize_cross(op: tf.CrossOp, b: Builder) -> Outcome:
    """Cross(x, y) = concatenate(x[i + 1] * y[i + 2] - x[i + 2] * y[i + 1]), indices modulo 3"""
    axis = rank_of(op.a) - 1
    x, y = (
        [b.slice_axis(vectors, axis, i, i + 1) for i in range(3)]
        for vectors in (widened(b, op.a), widened(b, op.b))
    )
    pairs = (1, 2), (2, 0), (0, 1)
    parts = [b.subtract(b.multiply(x[i], y[j]), b.multiply(x[j], y[i])) for i, j in pairs]
    return narrowed(b, b.concatenate(parts, axis), op.result)


@legalization(tf.CholeskyOp)
def legalize_cholesky(op: tf.CholeskyOp, b: Builder) -> Outcome:
    """Cholesky(x) = the lower triangle of cholesky(x)"""
    factor = b.make(mhlo.CholeskyOp, op.input, lower=True)
    return b.select(b.compare("GE", *_rows_and_columns(b, factor)), factor, 0)


@legalization(tf.MatrixTriangularSolveOp)
def legalize_triangular_solve(op: tf.MatrixTriangularSolveOp, b: Builder) -> Outcome:
    """MatrixTriangularSolve(a, y) = triangular_solve(a, y), batches broadcast"""
    shapes = b.sizes(op.matrix), b.sizes(op.rhs)
    batch = broadcast_sizes(b, *(sizes[:-2] for sizes in shapes))
    return b.make(
        mhlo.TriangularSolveOp,
        *(b.broadcast(x, batch + sizes[-2:]) for x, sizes in zip(op.operands, shapes, strict=True)),
        left_side=True,
        lower=op.lower,
        unit_diagonal=False,
        transpose_a="ADJOINT" if op.adjoint else "NO_TRANSPOSE",
    )
