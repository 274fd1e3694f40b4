"""Legalization of the TensorFlow ops that ask for a shape, or make an array of a given one."""

from itertools import accumulate

from ....dialects import tf
from ....dialects.core.tensors import element_of, size_of
from ...framework.builder import Builder
from ...framework.ops.shorthand import widened
from ...framework.rules import Outcome
from ..simplify import sizes as tf_sizes
from .base import legalization, result_shape, zero_result
from .steps import (
    narrowed,
    product,
)

# Rules run in order of definition, so what the types tell is folded first.
FOLDS = [tf_sizes.fold_known_shape, tf_sizes.split_shape_n]


@legalization(tf.ShapeOp)
def legalize_shape(op: tf.ShapeOp, b: Builder) -> Outcome:
    """Shape(x) = concatenate(get_dimension_size(x, axis), ...)"""
    return narrowed(b, b.shape_vector(b.sizes(op.input)), op.result)


@legalization(tf.SizeOp)
def legalize_size(op: tf.SizeOp, b: Builder) -> Outcome:
    """Size(x) = the product of get_dimension_size(x, axis)"""
    return product(b, b.sizes(op.input), element_of(op.result))


@legalization(tf.FillOp)
def legalize_fill(op: tf.FillOp, b: Builder) -> Outcome:
    """Fill(s, v) = broadcast_in_dim(v), once the result's shape is known"""
    return b.broadcast(op.value, result_shape(op), ())


@legalization(tf.EmptyOp)
def legalize_empty(op: tf.EmptyOp, b: Builder) -> Outcome:
    """Empty(s) = zeros, once the result's shape is known"""
    return zero_result(op, b)


@legalization(tf.RangeOp)
def legalize_range(op: tf.RangeOp, b: Builder) -> Outcome:
    """Range(start, limit, delta) = start + iota * delta, once its length is known"""
    start, delta = widened(b, op.start), widened(b, op.delta)
    steps = b.iota(result_shape(op), 0, element_of(start))
    return narrowed(b, b.add(start, b.multiply(steps, delta)), op.result)


@legalization(tf.BroadcastArgsOp)
def legalize_broadcast_args(op: tf.BroadcastArgsOp, b: Builder) -> Outcome:
    """BroadcastArgs(s, t) = select(s == 1, t, s), with 1s put before the shorter"""
    (rank,) = result_shape(op)
    s, t = (b.pad(x, 1, [rank - size_of(x)], [0]) for x in op.operands)
    return b.select(b.compare("EQ", s, 1), t, s)


@legalization(tf.ConcatOffsetOp)
def legalize_concat_offset(op: tf.ConcatOffsetOp, b: Builder) -> Outcome:
    """ConcatOffset(axis, shapes) = the sum of the shapes before each, kept on that axis alone"""
    (rank,) = result_shape(op)
    axis = tf.wrap_axis(tf.int_of(op.concat_dim), rank)
    mask = b.constant([i == axis for i in range(rank)], element_of(op.shape[0]))
    steps = (b.multiply(sizes, mask) for sizes in op.shape[:-1])
    return list(accumulate(steps, b.add, initial=zero_result(op, b)))
