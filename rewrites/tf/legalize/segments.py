"""Legalization of TensorFlow's segment ops, and of SparseToDense."""

import numpy as np
from xdsl.dialects.builtin import i64

from ....dialects import mhlo, tf
from ....dialects.core.tensors import dims_of, is_empty
from ....dialects.core.values import constant_of
from ...framework import Declined, Outcome, Size, ops
from ...hlo.simplify.folding import MAX_FOLDED_ELEMENTS
from ..run_time_sizes import count_of_rows, sizes_in
from ..steps import along, combiner_of, identity_of, scatter_slices, take_known
from .base import legalization, result_shape, result_sizes, zeros


def _count_of_segments(op: tf.SegmentLike) -> Size:
    given = getattr(op, "num_segments", None)
    return count_of_rows(op.segment_ids) if given is None else sizes_in(given)[0]


@legalization(tf.SegmentLike)
def legalize_segments(op: tf.SegmentLike) -> Outcome:
    """SegmentSum(x, ids) = scatter(add, zeros, ids, x), and so on; a scatter of ones counts rows"""
    rows, ids = ops.widened(op.operands[0]), op.segment_ids
    shape = result_sizes(op, lambda: [_count_of_segments(op), *ops.sizes(rows)[1:]])
    if is_empty(ids):
        return ops.full(shape, int(op.COMBINES == "prod"), op.result.element)
    if isinstance(op, tf.SparseSegmentOp):
        if dims_of(rows)[0] is None:  # A gather needs a row, even if it takes none.
            rows = ops.pad(rows, 0, [0] * rows.rank, [1] + [0] * (rows.rank - 1))
        rows = ops.take(rows, op.indices, 0)
    combiner, element = combiner_of(op), rows.element
    start = ops.full(shape, identity_of(combiner, rows), element)
    result = scatter_slices(combiner, start, ids, rows, 1)
    if op.COMBINES in ("sum", "prod"):
        return result
    ones = ops.full_like(ids, 1, i64)
    sizes = scatter_slices(mhlo.AddOp, ops.full(shape[:1], 0, i64), ids, ones, 1)
    if op.COMBINES in ("max", "min"):
        return ops.select(ops.broadcast(sizes > 0, shape, [0]), result, 0)
    divisors = ops.convert(ops.maximum(sizes, 1), element)
    divisors = ops.sqrt(divisors) if op.COMBINES == "sqrt_n" else divisors
    return along(mhlo.DivOp, result, divisors, [0])


@legalization(tf.DynamicPartitionOp)
def legalize_dynamic_partition(op: tf.DynamicPartitionOp) -> Outcome:
    """DynamicPartition(x, p) = gather(x, where p is i) for each i, for a constant p"""
    shape, partitions = op.data.shape, constant_of(op.partitions)
    if partitions.size > MAX_FOLDED_ELEMENTS:
        return Declined(f"there are more than {MAX_FOLDED_ELEMENTS} rows")
    rows = ops.reshape(op.data, [partitions.size, *shape[partitions.ndim :]])
    return [
        zeros(type) if is_empty(type) else take_known(rows, np.flatnonzero(partitions == i), 0)
        for i, type in enumerate(op.inferred_types())
    ]


@legalization(tf.SparseToDenseOp)
def legalize_sparse_to_dense(op: tf.SparseToDenseOp) -> Outcome:
    """SparseToDense(indices, s, values, default) = scatter(broadcast(default), indices, values)"""
    matrix = tf.all_known(op.as_matrix(op.sparse_indices.shape))
    indices = ops.reshape(op.sparse_indices, matrix)
    values = ops.broadcast(op.sparse_values, matrix[:1])
    defaults = ops.broadcast(op.default_value, result_shape(op))
    return scatter_slices(ops.overwrite, defaults, indices, values, 1)
