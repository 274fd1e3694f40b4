"""Legalization of TensorFlow's matrix products."""

from ....dialects import mhlo, tf
from ....dialects.core.permutation import SWAP
from ....dialects.core.tensors import dims_of, with_dims
from ...framework import Outcome, Tensor, ops, rule
from ...framework.casts import cast


def _as_matrix(x: Tensor) -> Tensor:
    return cast(x, with_dims(x, dims_of(x, 2)))


@rule(tf.MatMulOp)
def legalize_matmul(op: tf.MatMulOp) -> Outcome:
    """MatMul(a, b) = dot(a or aᵀ, b or bᵀ)"""
    lhs = ops.transpose(op.a, SWAP) if op.transpose_a else _as_matrix(op.a)
    rhs = ops.transpose(op.b, SWAP) if op.transpose_b else _as_matrix(op.b)
    return ops.dot(lhs, rhs)


@rule(tf.BatchMatMulLike)
def legalize_batch_matmul(op: tf.BatchMatMulLike) -> Outcome:
    """BatchMatMul(x, y) = dot_general(x or its conjugate, y or its conjugate), batches broadcast"""
    x_sizes, y_sizes = ops.sizes(op.x), ops.sizes(op.y)
    batch = ops.broadcast_sizes(x_sizes[:-2], y_sizes[:-2])
    x = ops.broadcast(ops.conjugate(op.x) if op.adj_x else op.x, batch + x_sizes[-2:])
    y = ops.broadcast(ops.conjugate(op.y) if op.adj_y else op.y, batch + y_sizes[-2:])
    element = op.result.element
    if x.element != y.element:
        x, y = ops.convert(x, element), ops.convert(y, element)
    axes, rows, columns = tuple(range(len(batch))), len(batch), len(batch) + 1
    contracting = (rows if op.adj_x else columns,), (columns if op.adj_y else rows,)
    return ops.dot_general(x, y, mhlo.DotDimensions(axes, axes, *contracting), element)
