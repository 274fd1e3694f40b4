"""Legalization of TensorFlow's segment ops, and of SparseToDense."""

import numpy as np
from xdsl.dialects.builtin import i64

from ....dialects import mhlo, tf
from ....dialects.core.tensors import is_empty
from ....dialects.core.values import constant_of
from ...framework import Declined, Outcome, ops
from ...hlo.simplify.folding import MAX_FOLDED_ELEMENTS
from ..steps import along, combiner_of, identity_of, scatter_slices, take_known
from .base import legalization, result_shape, zeros


@legalization(tf.SegmentLike)
def legalize_segments(op: tf.SegmentLike) -> Outcome:
    """SegmentSum(x, ids) = scatter(add, zeros, ids, x), and so on; a scatter of ones counts rows"""
    rows, ids, shape = ops.widened(op.operands[0]), op.segment_ids, result_shape(op)
    if is_empty(ids):
        return ops.full(shape, int(op.COMBINES == "prod"), op.result.element)
    if isinstance(op, tf.SparseSegmentOp):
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
