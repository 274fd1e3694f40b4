"""Meanings of the TensorFlow ops that place values in an order, or count them."""

import math

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ...sorting import ascending_key
from ..table import arithmetic


@arithmetic(tf.BoundOp)
def bound(op: tf.BoundOp, rows: Array, values: Array) -> Array:
    """C++'s binary search. NaN is equal to everything, so which elements it visits matters."""
    first, count = np.zeros(values.shape, np.int64), np.full(values.shape, rows.shape[-1])
    while count.any():
        half = count // 2
        pivot = np.take_along_axis(rows, np.minimum(first + half, rows.shape[-1] - 1), -1)
        is_before = (count > 0) & (~(values < pivot) if op.AFTER_EQUALS else pivot < values)
        first += np.where(is_before, half + 1, 0)
        count = np.where(is_before, count - half - 1, half)
    return first


@arithmetic(tf.BucketizeOp)
def bucketize(op: tf.BucketizeOp, x: Array) -> Array:
    x = x if x.dtype.kind == "f" else x.astype(np.float32)
    return np.searchsorted(np.array(op.boundaries), x, "right")


@arithmetic(tf.TopKLike)
def top_k(op: tf.TopKLike, x: Array, k: Array | None = None) -> list[Array]:
    """Floats are in their total order, and the first of equal elements comes first."""
    tf.top_dims(x.shape, count := op.count() if k is None else k.item())
    keys = ascending_key(x, descending=True, total_order=True)
    indices = np.argsort(keys, kind="stable")[..., :count]
    return [np.take_along_axis(x, indices, -1), indices]


@arithmetic(tf.InTopKV2Op)
def in_top_k(op: tf.InTopKV2Op, predictions: Array, targets: Array, k: Array) -> Array:
    is_target = np.arange(predictions.shape[1]) == targets[:, None]
    score = predictions.sum(1, keepdims=True, where=is_target)
    return is_target.any(1) & np.isfinite(predictions).all(1) & ((predictions > score).sum(1) < k)


@arithmetic(tf.DenseBincountOp)
def bincount(op: tf.DenseBincountOp, bins: Array, size: Array, weights: Array) -> Array:
    shape = tf.all_known(op.dims_for(bins.shape, size.item(), weights.shape))
    counts, inside = np.zeros(math.prod(shape), weights.dtype), bins < size
    starts = np.arange(len(bins))[:, None] * size if bins.ndim == 2 else 0
    if op.binary_output:
        counts[(starts + bins)[inside]] = 1
    else:
        np.add.at(counts, (starts + bins)[inside], weights[inside] if weights.size else 1)
    return counts.reshape(shape)
