"""Meanings of TensorFlow's inverses, general systems and determinants."""

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ... import lapack
from ..table import arithmetic
from .matrices import substituted


@arithmetic(tf.MatrixInverseOp, tf.MatrixSolveOp)
def solve(op: tf.MatrixInverseOp | tf.MatrixSolveOp, a: Array, rhs: Array | None = None) -> Array:
    lu, pivots, _ = lapack.getrf(a.conj().swapaxes(-1, -2) if op.adjoint else a)
    identity = np.eye(a.shape[-1], dtype=a.dtype)
    rows = (np.broadcast_to(identity, a.shape) if rhs is None else rhs).copy()
    for *batch, row in np.ndindex(pivots.shape):
        matrix, other = rows[tuple(batch)], pivots[(*batch, row)] - 1
        matrix[[row, other]] = matrix[[other, row]]
    halfway = substituted(np.tril(lu, -1) + identity, rows, is_upper=False)
    return substituted(lu, halfway, is_upper=True)


@arithmetic(tf.DeterminantLike)
def determinant(op: tf.DeterminantLike, a: Array) -> Array | list[Array]:
    """The product of the pivots, negated for each swap of rows."""
    lu, pivots, _ = lapack.getrf(a)
    sizes = np.abs(diagonal := lu.diagonal(0, -2, -1))
    signs = np.where(sizes == 0, 0, diagonal / sizes) if a.dtype.kind == "c" else np.sign(diagonal)
    sign = np.where(pivots == np.arange(1, a.shape[-1] + 1), signs, -signs).prod(-1)
    log = np.log(sizes).sum(-1)
    return [sign, log] if isinstance(op, tf.LogMatrixDeterminantOp) else sign * np.exp(log)
