"""Legalization of TensorFlow's matrix products."""

from xdsl.ir import SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.permutation import SWAP
from ....dialects.core.tensors import dims_of, element_of, with_dims
from ...framework.builder import Builder, broadcast_sizes
from ...framework.casts import cast
from ...framework.rules import Outcome, rule


def _as_matrix(b: Builder, x: SSAValue) -> SSAValue:
    return cast(b, x, with_dims(x, dims_of(x, 2)))


@rule(tf.MatMulOp)
def legalize_matmul(op: tf.MatMulOp, b: Builder) -> Outcome:
    """MatMul(a, b) = dot(a or aᵀ, b or bᵀ)"""
    lhs = b.transpose(op.a, SWAP) if op.transpose_a else _as_matrix(b, op.a)
    rhs = b.transpose(op.b, SWAP) if op.transpose_b else _as_matrix(b, op.b)
    return b.dot(lhs, rhs)


@rule(tf.BatchMatMulLike)
def legalize_batch_matmul(op: tf.BatchMatMulLike, b: Builder) -> Outcome:
    """BatchMatMul(x, y) = dot_general(x or its conjugate, y or its conjugate), batches broadcast"""
    x_sizes, y_sizes = b.sizes(op.x), b.sizes(op.y)
    batch = broadcast_sizes(b, x_sizes[:-2], y_sizes[:-2])
    x = b.broadcast(b.conjugate(op.x) if op.adj_x else op.x, batch + x_sizes[-2:])
    y = b.broadcast(b.conjugate(op.y) if op.adj_y else op.y, batch + y_sizes[-2:])
    element = element_of(op.result)
    if element_of(x) != element_of(y):
        x, y = b.convert(x, element), b.convert(y, element)
    axes, rows, columns = tuple(range(len(batch))), len(batch), len(batch) + 1
    contracting = (rows if op.adj_x else columns,), (columns if op.adj_y else rows,)
    return b.dot_general(x, y, mhlo.DotDimensions(axes, axes, *contracting), element)
