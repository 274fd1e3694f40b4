"""Legalization of the TensorFlow ops that ask for a shape, or make an array of a given one."""

from itertools import accumulate

from xdsl.dialects.builtin import i32, i64

from ....dialects import tf
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import size_of
from ...framework import Outcome, Size, ops
from ..run_time_sizes import demand
from ..simplify import sizes as tf_sizes
from ..steps import product
from .base import legalization, result_shape, result_sizes, zero_result

# Rules run in order of definition, so what the types tell is folded first.
FOLDS = [tf_sizes.fold_known_shape, tf_sizes.split_shape_n]


@legalization(tf.ShapeOp)
def legalize_shape(op: tf.ShapeOp) -> Outcome:
    """Shape(x) = concatenate(get_dimension_size(x, axis), ...)"""
    return ops.shape_vector(ops.sizes(op.input))


@legalization(tf.SizeOp)
def legalize_size(op: tf.SizeOp) -> Outcome:
    """Size(x) = the product of get_dimension_size(x, axis)"""
    return product(ops.sizes(op.input), op.result.element)


@legalization(tf.FillOp)
def legalize_fill(op: tf.FillOp) -> Outcome:
    """Fill(s, v) = broadcast_in_dim(v)"""
    return ops.broadcast(op.value, result_sizes(op, op.dims), ())


@legalization(tf.EmptyOp)
def legalize_empty(op: tf.EmptyOp) -> Outcome:
    """Empty(s) = zeros"""
    return ops.full(result_sizes(op, op.shape), 0, op.result.element)


def _range_length(op: tf.RangeOp) -> Size:
    """As `tf.range_length` has it."""
    start, limit, delta = op.operands
    reaches = ops.select(delta > 0, start <= limit, (delta < 0) & (start >= limit))
    demand(op, reaches, "cannot go from {} to {} in steps of {}", start, limit, delta)
    if start.kind is Kind.FLOAT:
        return ops.convert(ops.ceil((limit - start) / delta), i32)
    start, limit, delta = (ops.convert(x, i64) for x in op.operands)
    return ops.convert((limit - start + delta - ops.sign(delta)) / delta, i32)


@legalization(tf.RangeOp)
def legalize_range(op: tf.RangeOp) -> Outcome:
    """Range(start, limit, delta) = start + iota * delta"""
    start, delta = ops.widened(op.start), ops.widened(op.delta)
    steps = ops.iota(result_sizes(op, lambda: [_range_length(op)]), 0, start.element)
    return start + steps * delta


@legalization(tf.BroadcastArgsOp)
def legalize_broadcast_args(op: tf.BroadcastArgsOp) -> Outcome:
    """BroadcastArgs(s, t) = select(s == 1, t, s), with 1s put before the shorter"""
    (rank,) = result_shape(op)
    s, t = (ops.pad(x, 1, [rank - size_of(x)], [0]) for x in op.operands)
    return ops.select(ops.equal(s, 1), t, s)


@legalization(tf.ConcatOffsetOp)
def legalize_concat_offset(op: tf.ConcatOffsetOp) -> Outcome:
    """ConcatOffset(axis, shapes) = the sum of the shapes before each, kept on that axis alone"""
    (rank,) = result_shape(op)
    axis = tf.wrap_axis(tf.int_of(op.concat_dim), rank)
    mask = ops.constant([i == axis for i in range(rank)], op.shape[0].element)
    steps = (sizes * mask for sizes in op.shape[:-1])
    return list(accumulate(steps, ops.add, initial=zero_result(op)))
