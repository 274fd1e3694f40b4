"""Legalization of TensorFlow's segment ops, and of SparseToDense."""

import numpy as np
from xdsl.dialects.builtin import i64

from ....dialects import mhlo, tf
from ....dialects.core.base import TensorOp
from ....dialects.core.tensors import element_of, is_empty, shape_of
from ....dialects.core.values import constant_of
from ...framework.builder import Builder
from ...framework.ops import structured as structured_ops
from ...framework.ops.shorthand import widened
from ...framework.rules import Declined, Outcome
from ...hlo.simplify.folding import MAX_FOLDED_ELEMENTS
from .base import legalization, result_shape, zeros
from .indexing import scatter_slices
from .reductions import identity_of
from .steps import narrowed, take_known

_COMBINERS: dict[str, type[TensorOp]] = {"max": mhlo.MaxOp, "min": mhlo.MinOp, "prod": mhlo.MulOp}


@legalization(tf.SegmentLike)
def legalize_segments(op: tf.SegmentLike, b: Builder) -> Outcome:
    """SegmentSum(x, ids) = scatter(add, zeros, ids, x), and so on; a scatter of ones counts rows"""
    rows, ids, shape = widened(b, op.operands[0]), op.segment_ids, result_shape(op)
    if is_empty(ids):
        return b.full(shape, int(op.COMBINES == "prod"), element_of(op.result))
    if isinstance(op, tf.SparseSegmentOp):
        rows = structured_ops.take(b, rows, op.indices, 0)
    combiner, element = _COMBINERS.get(op.COMBINES, mhlo.AddOp), element_of(rows)
    start = b.full(shape, identity_of(combiner, rows), element)
    result = scatter_slices(b, combiner, start, ids, rows, 1)
    if op.COMBINES in ("sum", "prod"):
        return narrowed(b, result, op.result)
    ones = b.full_like(ids, 1, i64)
    sizes = scatter_slices(b, mhlo.AddOp, b.full(shape[:1], 0, i64), ids, ones, 1)
    if op.COMBINES in ("max", "min"):
        result = b.select(b.broadcast(b.compare("GT", sizes, 0), shape, [0]), result, 0)
    else:
        divisors = b.convert(b.maximum(sizes, 1), element)
        divisors = b.sqrt(divisors) if op.COMBINES == "sqrt_n" else divisors
        result = b.divide(result, b.broadcast(divisors, shape, [0]))
    return narrowed(b, result, op.result)


@legalization(tf.DynamicPartitionOp)
def legalize_dynamic_partition(op: tf.DynamicPartitionOp, b: Builder) -> Outcome:
    """DynamicPartition(x, p) = gather(x, where p is i) for each i, for a constant p"""
    shape, partitions = shape_of(op.data), constant_of(op.partitions)
    if partitions.size > MAX_FOLDED_ELEMENTS:
        return Declined(f"there are more than {MAX_FOLDED_ELEMENTS} rows")
    rows = b.reshape(op.data, [partitions.size, *shape[partitions.ndim :]])
    return [
        zeros(b, type)
        if is_empty(type)
        else take_known(b, rows, np.flatnonzero(partitions == i), 0)
        for i, type in enumerate(op.inferred_types())
    ]


@legalization(tf.SparseToDenseOp)
def legalize_sparse_to_dense(op: tf.SparseToDenseOp, b: Builder) -> Outcome:
    """SparseToDense(indices, s, values, default) = scatter(broadcast(default), indices, values)"""
    matrix = tf.all_known(op.as_matrix(shape_of(op.sparse_indices)))
    indices, values = (
        b.reshape(op.sparse_indices, matrix),
        b.broadcast(op.sparse_values, matrix[:1]),
    )
    defaults = b.broadcast(op.default_value, result_shape(op))
    return scatter_slices(b, structured_ops.overwrite, defaults, indices, values, 1)
