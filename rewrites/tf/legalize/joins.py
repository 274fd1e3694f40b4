"""Legalization of the TensorFlow ops that join arrays along an axis, or cut one into parts."""

from itertools import accumulate, pairwise

from ....dialects import tf
from ....dialects.core.tensors import rank_of, shape_of
from ...framework import Outcome, ops
from .base import legalization, result_shape


@legalization(tf.PackOp)
def legalize_pack(op: tf.PackOp) -> Outcome:
    """Pack(xs) = concatenate(each x, with a new axis)"""
    sizes = ops.sizes(op.values[0])
    axis = tf.wrap_axis(op.axis, len(sizes) + 1)
    sizes.insert(axis, 1)
    return ops.concatenate([ops.reshape(x, sizes) for x in op.values], axis)


@legalization(tf.UnpackOp)
def legalize_unpack(op: tf.UnpackOp) -> Outcome:
    """Unpack(x) = reshape(slice(x)), for each position on the axis"""
    axis, shape = tf.wrap_axis(op.axis, op.value.rank), result_shape(op)
    parts = (ops.slice_axis(op.value, axis, i, i + 1) for i in range(len(op.output)))
    return [ops.reshape(part, shape) for part in parts]


@legalization(tf.ConcatLike)
def legalize_concat(op: tf.ConcatLike) -> Outcome:
    """ConcatV2(xs, axis) = concatenate(xs, axis)"""
    rank = max(map(rank_of, op.values))
    return ops.concatenate(op.values, tf.wrap_axis(tf.int_of(op.axis), rank))


@legalization(tf.SplitLike)
def legalize_split(op: tf.SplitLike) -> Outcome:
    """Split(x) = slice(x), for each part"""
    axis = op.axis
    ends = accumulate((shape_of(type)[axis] for type in op.inferred_types()), initial=0)
    return [ops.slice_axis(op.value, axis, start, stop) for start, stop in pairwise(ends)]
