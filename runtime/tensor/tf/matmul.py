"""Meanings of TensorFlow's matrix products, and of `tf.Einsum`."""

from collections.abc import Collection

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ... import lapack, numerics, products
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


def _distinct_axes(x: Array, labels: tf.Labels) -> tuple[Array, tf.Labels]:
    """A view with one axis for each label, which is a diagonal where labels repeat."""
    distinct = list(dict.fromkeys(labels))
    return np.einsum(x, list(map(distinct.index, labels)), range(len(distinct))), distinct


def _aligned(x: Array, labels: tf.Labels, order: tf.Labels, needed: Collection[tf.Label]) -> Array:
    """With an axis for each label of `order`, and summed over those that nothing else needs."""
    x, labels = _distinct_axes(x, labels)
    x = np.expand_dims(x, tuple(range(x.ndim, len(order))))
    x = np.moveaxis(x, range(len(labels)), list(map(order.index, labels)))
    alone = tuple(order.index(label) for label in labels if label not in needed)
    wide = np.promote_types(x.dtype, np.float64) if x.dtype.kind in "fc" else x.dtype
    return x.sum(alone, wide, keepdims=True).astype(x.dtype) if alone else x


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
        _aligned(x, labels, order, needed) for x, labels in zip(inputs, terms, strict=True)
    )
    if other:
        total = products.contract(total, other[0], tuple(range(len(kept), len(order))))
    total = total.reshape(total.shape[: len(kept)])
    if len(kept) == len(output):
        return total
    result = np.zeros([total.shape[kept.index(label)] for label in output], total.dtype)
    _distinct_axes(result, output)[0][...] = total
    return result
