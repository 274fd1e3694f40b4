"""Meanings of TensorFlow's matrix products."""

from ....dialects import tf
from ....dialects.core.elements import Array
from ... import numerics, products
from ..table import arithmetic, result_dtype


@arithmetic(tf.MatMulOp)
def matmul(op: tf.MatMulOp, a: Array, b: Array) -> Array:
    return products.matmul(a.T if op.transpose_a else a, b.T if op.transpose_b else b)


@arithmetic(tf.BatchMatMulLike)
def batch_matmul(op: tf.BatchMatMulLike, x: Array, y: Array) -> Array:
    def prepared(matrices: Array, adjoint: bool) -> Array:
        matrices = numerics.convert(matrices, numerics.compute_dtype(result_dtype(op)))
        return matrices.conj().swapaxes(-1, -2) if adjoint else matrices

    return products.matmul(prepared(x, op.adj_x), prepared(y, op.adj_y))
