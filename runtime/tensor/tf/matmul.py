"""Meanings of TensorFlow's matrix products, and of `tf.Einsum`."""

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ... import lapack, numerics, products
from ..mhlo.contractions import aligned, distinct_axes
from ..table import arithmetic, result_dtype


@arithmetic(tf.MatMulOp)
def matmul(op: tf.MatMulOp, a: Array, b: Array) -> Array:
    return products.matmul(a.T if op.transpose_a else a, b.T if op.transpose_b else b)


@arithmetic(tf.BatchMatMulLike)
def batch_matmul(op: tf.BatchMatMulLike, x: Array, y: Array) -> Array:
    def prepared(matrices: Array, adjoint: bool) -> Array:
        matrices = numerics.convert(matrices, numerics.compute_dtype(result_dtype(op)))
        return lapack.adjoint(matrices) if adjoint else matrices

    return products.matmul(prepared(x, op.adj_x), prepared(y, op.adj_y))


@arithmetic(tf.EinsumOp)
def einsum(op: tf.EinsumOp, *inputs: Array) -> Array:
    terms, output = op.labels([x.ndim for x in inputs])
    sizes = op.label_sizes([x.shape for x in inputs])
    if 0 in sizes.values():
        return np.zeros(tf.all_known(sizes[label] for label in output))
    kept = list(dict.fromkeys(output))
    order = kept + [label for label in sizes if label not in kept]
    needed = {*kept, *(label for label in sizes if sum(label in term for term in terms) > 1)}
    total, *other = (
        aligned(x, labels, order, needed) for x, labels in zip(inputs, terms, strict=True)
    )
    if other:
        total = products.contract(total, other[0], tuple(range(len(kept), len(order))))
    total = total.reshape(total.shape[: len(kept)])
    if len(kept) == len(output):
        return total
    result = np.zeros([total.shape[kept.index(label)] for label in output], total.dtype)
    distinct_axes(result, output)[0][...] = total
    return result
