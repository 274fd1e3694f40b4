"""Meanings of matrix products."""

import math

import numpy as np

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ....dialects.core.tensors import other_axes
from ... import combining, numerics, products
from ..table import meaning, result_dtype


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


@meaning(mhlo.EinsumOp)
def einsum(op: mhlo.EinsumOp, lhs: Array, rhs: Array) -> Array:
    left, right, result = op.labels
    labels = "".join(dict.fromkeys(result + left + right))
    numbers = {label: i for i, label in enumerate(labels)}

    def aligned(x: Array, term: str) -> Array:
        """With an axis for every label. A repeated label takes the diagonal."""
        own = sorted({numbers[label] for label in term})
        x = np.einsum(as_factor(op, x), [numbers[label] for label in term], own)
        return np.expand_dims(x, other_axes(len(labels), own))

    x, y, kept = aligned(lhs, left), aligned(rhs, right), len(result)
    shape = np.broadcast_shapes(x.shape, y.shape)
    if 0 in shape:
        return np.zeros(shape[:kept], result_dtype(op))
    x, y = (np.broadcast_to(z, z.shape[:kept] + shape[kept:]) for z in (x, y))
    total = products.contract(x, y, tuple(range(kept, len(labels))))
    return total.reshape(shape[:kept]).astype(result_dtype(op), copy=False)


@meaning(mhlo.UnaryEinsumOp)
def unary_einsum(op: mhlo.UnaryEinsumOp, x: Array) -> Array:
    term, result = op.labels
    labels = "".join(dict.fromkeys(result + term))
    ordered = np.einsum(numerics.decode(x), list(map(labels.index, term)), list(range(len(labels))))
    summed = tuple(range(len(result), len(labels)))
    return (combining.sum_from_zero(ordered, summed) if summed else ordered).astype(x.dtype)
