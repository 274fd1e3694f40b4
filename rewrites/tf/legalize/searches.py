"""Legalization of the TensorFlow ops that place values in an order, or count them."""

from xdsl.dialects.builtin import f32, f64, i32, i64
from xdsl.ir import SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.tensors import dims_of, element_of, is_empty, rank_of, shape_of, size_of
from ...framework.builder import Builder
from ...framework.ops import structured as structured_ops
from ...framework.ops.shorthand import widened
from ...framework.rules import Outcome
from .base import legalization, result_shape, zero_result
from .steps import (
    narrowed,
)


def _bisect(b: Builder, rows: SSAValue, values: SSAValue, *, after_equals: bool) -> SSAValue:
    """How many elements of its row come before each value.

    It halves as C++ does, so that a row with NaN in it gives TensorFlow's answer too.
    """
    axis, (length,) = rank_of(rows) - 1, tf.all_known(dims_of(rows)[-1:])
    first, end = b.full_like(values, 0, i32), b.full_like(values, length, i32)
    for _ in range(length.bit_length()):
        middle = b.shift_right_logical(b.add(first, end), 1)
        pivot = structured_ops.take(b, rows, middle, axis, batch_rank=axis)
        is_before = (
            b.not_(b.compare("LT", values, pivot))
            if after_equals
            else b.compare("LT", pivot, values)
        )
        first = b.select(is_before, b.minimum(b.add(middle, 1), end), first)
        end = b.select(is_before, end, middle)
    return first


@legalization(tf.BoundOp)
def legalize_bound(op: tf.BoundOp, b: Builder) -> Outcome:
    """LowerBound(rows, x) = a binary search, unrolled, with a gather at each step"""
    places = _bisect(b, op.sorted_inputs, op.values, after_equals=op.AFTER_EQUALS)
    return narrowed(b, places, op.result)


@legalization(tf.BucketizeOp)
def legalize_bucketize(op: tf.BucketizeOp, b: Builder) -> Outcome:
    """Bucketize(x) = a binary search of the boundaries, as for UpperBound"""
    element = f64 if element_of(op.input) == f64 else f32
    boundaries = b.constant(op.boundaries, element)
    return _bisect(b, boundaries, b.convert(op.input, element), after_equals=True)


@legalization(tf.TopKLike)
def legalize_top_k(op: tf.TopKLike, b: Builder) -> Outcome:
    """TopKV2(x, k) = topk(x, k), for a constant k"""
    values, indices = structured_ops.top_k(b, op.input, op.count())
    return values, narrowed(b, indices, op.indices)


@legalization(tf.InTopKV2Op)
def legalize_in_top_k(op: tf.InTopKV2Op, b: Builder) -> Outcome:
    """InTopKV2(x, t, k) = t is in range, x is finite, and fewer than k of x exceed x[t]"""
    x, targets = op.predictions, b.convert(op.targets, i64)
    if is_empty(x):
        return zero_result(op, b)
    score = b.broadcast(structured_ops.take(b, x, targets, 1, batch_rank=1), shape_of(x), [0])
    better = b.reduce(mhlo.AddOp, b.convert(b.compare("GT", x, score), i64), 0, [1])
    in_range = b.and_(b.compare("GE", targets, 0), b.compare("LT", targets, shape_of(x)[1]))
    is_valid = b.and_(in_range, b.reduce(mhlo.AndOp, b.is_finite(x), True, [1]))
    return b.and_(is_valid, b.compare("LT", better, b.convert(op.k, i64)))


@legalization(tf.DenseBincountOp)
def legalize_bincount(op: tf.DenseBincountOp, b: Builder) -> Outcome:
    """DenseBincount(bins, weights) = scatter(add, 0, bins, weights), in each row"""
    bins, weights = op.input, widened(b, op.weights)
    if op.binary_output or not size_of(weights):
        weights = b.full_like(bins, 1, element_of(weights))
    rows = tuple(range(rank_of(bins) - 1))
    dimensions = mhlo.ScatterDimensions(
        inserted_window_dims=(len(rows),),
        input_batching_dims=rows,
        scatter_indices_batching_dims=rows,
        scatter_dims_to_operand_dims=(len(rows),),
        index_vector_dim=rank_of(bins),
    )
    zeros = b.full(result_shape(op), 0, element_of(weights))
    combiner = mhlo.MaxOp if op.binary_output else mhlo.AddOp
    counts = structured_ops.scatter(b, combiner, zeros, bins, weights, dimensions)
    return narrowed(b, counts, op.result)
