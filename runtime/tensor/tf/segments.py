"""Meanings of TensorFlow's segment ops, and of SparseToDense."""

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array, element_for, value_range
from ... import numerics
from ...memory import require_array_fits
from ..table import arithmetic, meaning, result_dtype
from .indexing import keep_maximum, keep_minimum, scatter_slices


@arithmetic(tf.SegmentLike)
def segments(op: tf.SegmentLike, rows: Array, *rest: Array) -> Array:
    if isinstance(op, tf.SparseSegmentOp):
        rows, rest = rows.take(rest[0].astype(np.int64), 0, mode="clip"), rest[1:]
    ids, *given = rest
    count = given[0].item() if given else int(ids.astype(np.int64).max(initial=-1)) + 1
    tf.require_sizes([count], "num_segments")
    require_array_fits([count, max(rows[:1].size, 1)], rows)
    shape, at = (count, *rows.shape[1:]), ids[:, None]
    sizes = scatter_slices(np.add.at, np.zeros(count, np.int64), at, np.ones(len(ids), np.int64))
    sizes = sizes.reshape(count, *[1] * (rows.ndim - 1))
    if op.COMBINES in ("max", "min"):
        least, greatest = value_range(element_for(rows.dtype))
        keep, start = (keep_maximum, least) if op.COMBINES == "max" else (keep_minimum, greatest)
        best = scatter_slices(keep, np.full(shape, start, rows.dtype), at, rows)
        return np.where(sizes > 0, best, 0)
    combine = np.multiply if op.COMBINES == "prod" else np.add
    totals = scatter_slices(combine.at, np.full(shape, combine.identity, rows.dtype), at, rows)
    divisors = np.maximum(sizes, 1).astype(rows.dtype)
    if op.COMBINES == "mean":
        return numerics.divide(totals, divisors)
    return totals / np.sqrt(divisors) if op.COMBINES == "sqrt_n" else totals


@meaning(tf.DynamicPartitionOp)
def dynamic_partition(op: tf.DynamicPartitionOp, data: Array, partitions: Array) -> list[Array]:
    return [data[partitions == i] for i in range(len(op.outputs))]


@meaning(tf.UniqueOp)
def unique(op: tf.UniqueOp, x: Array) -> list[Array]:
    """No NaN equals another."""
    _, firsts, groups = np.unique(
        numerics.decode(x), return_index=True, return_inverse=True, equal_nan=False
    )
    kept = np.sort(firsts)
    return [x[kept], np.searchsorted(kept, firsts[groups]).astype(result_dtype(op, 1))]


@meaning(tf.ListDiffOp)
def list_diff(op: tf.ListDiffOp, x: Array, y: Array) -> list[Array]:
    kept = np.flatnonzero(~np.isin(numerics.decode(x), numerics.decode(y)))
    return [x[kept], kept.astype(result_dtype(op, 1))]


@meaning(tf.SparseToDenseOp)
def sparse_to_dense(
    op: tf.SparseToDenseOp, indices: Array, shape: Array, values: Array, default: Array
) -> Array:
    tf.require_sizes(sizes := shape.tolist(), "sizes")
    require_array_fits(sizes, default)
    at = indices.reshape(tf.all_known(op.as_matrix(indices.shape)))
    updates = np.broadcast_to(values, len(at))
    return scatter_slices(np.ndarray.__setitem__, np.broadcast_to(default, sizes), at, updates)
