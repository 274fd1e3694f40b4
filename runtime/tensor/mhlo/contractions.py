"""Meanings of matrix products."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ... import numerics, products
from ..table import arithmetic, meaning, result_dtype


def as_factor(op: mhlo.ProductOp, x: Array) -> Array:
    """An operand in the type in which its products are summed."""
    return numerics.convert(x, numerics.compute_dtype(result_dtype(op)))


@meaning(mhlo.DotLike)
def dot(op: mhlo.DotLike, lhs: Array, rhs: Array) -> Array:
    def grouped(x: Array, *groups: tuple[int, ...]) -> Array:
        sizes = [math.prod(x.shape[axis] for axis in group) for group in groups]
        return as_factor(op, x).transpose(sum(groups, ())).reshape(sizes)

    left, right = op.axes
    product = products.matmul(
        grouped(lhs, left.batch, left.free, left.contracting),
        grouped(rhs, right.batch, right.contracting, right.free),
    )
    shape = [lhs.shape[a] for a in left.batch + left.free] + [rhs.shape[a] for a in right.free]
    return product.reshape(shape).astype(result_dtype(op), copy=False)


def distinct_axes(x: Array, labels: Sequence[Any]) -> tuple[Array, list[Any]]:
    """A view with one axis for each label, which is a diagonal where labels repeat."""
    distinct = list(dict.fromkeys(labels))
    return np.einsum(x, list(map(distinct.index, labels)), range(len(distinct))), distinct


def aligned(x: Array, labels: Sequence[Any], order: list[Any], needed: Collection[Any]) -> Array:
    """With an axis for each label of `order`, and summed over those that nothing else needs."""
    x, labels = distinct_axes(x, labels)
    x = np.expand_dims(x, tuple(range(x.ndim, len(order))))
    x = np.moveaxis(x, range(len(labels)), list(map(order.index, labels)))
    alone = tuple(order.index(label) for label in labels if label not in needed)
    wide = np.promote_types(x.dtype, np.float64) if x.dtype.kind in "fc" else x.dtype
    return x.sum(alone, wide, keepdims=True).astype(x.dtype) if alone else x


@meaning(mhlo.EinsumOp)
def einsum(op: mhlo.EinsumOp, lhs: Array, rhs: Array) -> Array:
    left, right, result = op.labels
    order, kept = list(dict.fromkeys(result + left + right)), len(result)
    needed = {*result, *(set(left) & set(right))}  # As in TensorFlow, other sums come first.
    x = aligned(as_factor(op, lhs), left, order, needed)
    y = aligned(as_factor(op, rhs), right, order, needed)
    shape = np.broadcast_shapes(x.shape, y.shape)
    if 0 in shape:
        return np.zeros(shape[:kept], result_dtype(op))
    x, y = (np.broadcast_to(z, z.shape[:kept] + shape[kept:]) for z in (x, y))
    total = products.contract(x, y, tuple(range(kept, len(order))))
    return total.reshape(shape[:kept]).astype(result_dtype(op), copy=False)


@arithmetic(mhlo.UnaryEinsumOp)
def unary_einsum(op: mhlo.UnaryEinsumOp, x: Array) -> Array:
    term, result = op.labels
    total = aligned(x, term, list(dict.fromkeys(result + term)), result)
    return total.reshape(total.shape[: len(result)])
