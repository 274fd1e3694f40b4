"""Legalization of the TensorFlow ops that place values in an order, or count them."""

from xdsl.dialects.builtin import f32, f64, i32, i64

from ....dialects import mhlo, tf
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import dims_of, size_of
from ....dialects.core.values import is_constant
from ...framework import Outcome, Tensor, ops
from ..run_time_sizes import demand, part_of_axis, sizes_in
from .base import legalization, result_shape


def _bisect(rows: Tensor, values: Tensor, *, after_equals: bool) -> Tensor:
    """How many elements of its row come before each value.

    It halves as C++ does, so that a row with NaN in it gives TensorFlow's answer too.
    """
    axis, (length,) = rows.rank - 1, tf.all_known(dims_of(rows)[-1:])
    first, end = ops.full_like(values, 0, i32), ops.full_like(values, length, i32)
    for _ in range(length.bit_length()):
        middle = ops.shift_right_logical(first + end, 1)
        pivot = ops.take(rows, middle, axis, batch_rank=axis)
        is_before = ~(values < pivot) if after_equals else pivot < values
        first = ops.select(is_before, ops.minimum(middle + 1, end), first)
        end = ops.select(is_before, end, middle)
    return first


@legalization(tf.BoundOp)
def legalize_bound(op: tf.BoundOp) -> Outcome:
    """LowerBound(rows, x) = a binary search, unrolled, with a gather at each step"""
    return _bisect(op.sorted_inputs, op.values, after_equals=op.AFTER_EQUALS)


@legalization(tf.BucketizeOp)
def legalize_bucketize(op: tf.BucketizeOp) -> Outcome:
    """Bucketize(x) = a binary search of the boundaries, as for UpperBound"""
    element = f64 if op.input.element == f64 else f32
    boundaries = ops.constant(op.boundaries, element)
    return _bisect(boundaries, ops.convert(op.input, element), after_equals=True)


@legalization(tf.TopKLike)
def legalize_top_k(op: tf.TopKLike) -> Outcome:
    """TopKV2(x, k) = topk(x, k), or the start of a stable sort if k is not a constant"""
    if all(map(is_constant, op.operands[1:])):
        return ops.top_k(op.input, op.count())
    (k,), sizes, axis = sizes_in(op.operands[1]), ops.sizes(op.input), op.input.rank - 1
    demand(op, (k >= 0) & (k <= sizes[axis]), "cannot take the top {} of {}", k, sizes[axis])
    order = {"compare_type": "TOTALORDER"} if op.input.kind is Kind.FLOAT else {}

    def goes_first(a: Tensor, b: Tensor, *_: Tensor) -> Tensor:
        return ops.make(mhlo.CompareOp, a, b, comparison_direction="GT", **order)

    ordered = ops.sort([op.input, ops.iota(sizes, axis)], axis, goes_first)
    return [part_of_axis(x, axis, 0, k) for x in ordered]


@legalization(tf.InTopKV2Op, zero_if_empty=["predictions"])
def legalize_in_top_k(op: tf.InTopKV2Op) -> Outcome:
    """InTopKV2(x, t, k) = t is in range, x is finite, and fewer than k of x exceed x[t]"""
    x, targets = op.predictions, ops.convert(op.targets, i64)
    score = ops.broadcast(ops.take(x, targets, 1, batch_rank=1), x.shape, [0])
    better = ops.total(ops.convert(x > score, i64), [1])
    in_range = (targets >= 0) & (targets < x.shape[1])
    is_valid = in_range & ops.reduce(mhlo.AndOp, ops.is_finite(x), True, [1])
    return is_valid & (better < ops.convert(op.k, i64))


@legalization(tf.DenseBincountOp)
def legalize_bincount(op: tf.DenseBincountOp) -> Outcome:
    """DenseBincount(bins, weights) = scatter(add, 0, bins, weights), in each row"""
    bins, weights = op.input, ops.widened(op.weights)
    if op.binary_output or not size_of(weights):
        weights = ops.full_like(bins, 1, weights.element)
    rows = tuple(range(bins.rank - 1))
    dimensions = mhlo.ScatterDimensions(
        inserted_window_dims=(len(rows),),
        input_batching_dims=rows,
        scatter_indices_batching_dims=rows,
        scatter_dims_to_operand_dims=(len(rows),),
        index_vector_dim=bins.rank,
    )
    zeros = ops.full(result_shape(op), 0, weights.element)
    combiner = mhlo.MaxOp if op.binary_output else mhlo.AddOp
    return ops.scatter(combiner, zeros, bins, weights, dimensions)
