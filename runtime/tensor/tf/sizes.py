"""Meanings of the TensorFlow ops that ask for a shape, or make an array of a given one."""

from collections.abc import Sequence

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ....dialects.core.tensors import broadcast_dims
from ... import numerics
from ...memory import require_array_fits
from ..table import meaning, result_dtype


def _integers(op: tf.TfOp, values: object) -> Array:
    return np.array(values, np.int64).astype(result_dtype(op))


@meaning(tf.FillOp, tf.EmptyOp)
def fill(op: tf.TfOp, dims: Array, value: Array | None = None) -> Array:
    tf.require_sizes(sizes := dims.reshape(-1).tolist(), "sizes")
    return np.broadcast_to(np.zeros((), result_dtype(op)) if value is None else value, sizes)


@meaning(tf.RangeOp)
def range_(op: tf.RangeOp, start: Array, limit: Array, delta: Array) -> Array:
    length = tf.range_length(start, limit, delta)
    first, step = numerics.decode(start), numerics.decode(delta)
    require_array_fits([length], first)
    return (first + np.arange(length).astype(first.dtype) * step).astype(start.dtype, copy=False)


@meaning(tf.BroadcastArgsOp)
def broadcast_args(op: tf.TfOp, a: Array, b: Array) -> Array:
    return _integers(op, broadcast_dims(a.tolist(), b.tolist()))


@meaning(tf.BroadcastGradientArgsOp)
def broadcast_gradient_args(op: tf.TfOp, a: Array, b: Array) -> Sequence[Array]:
    return [_integers(op, axes) for axes in tf.broadcast_axes(a.tolist(), b.tolist())]


@meaning(tf.ConcatOffsetOp)
def concat_offset(op: tf.TfOp, along: Array, *shapes: Array) -> Sequence[Array]:
    sizes = np.stack(shapes)
    offsets, axis = np.zeros_like(sizes), tf.wrap_axis(along.item(), sizes.shape[1])
    offsets[1:, axis] = sizes[:-1, axis].cumsum()
    return list(offsets)


ROWS = [
    meaning(tf.ShapeOp, tf.ShapeNOp)(lambda op, *inputs: [_integers(op, x.shape) for x in inputs]),
    meaning(tf.RankOp)(lambda op, x: _integers(op, x.ndim)),
    meaning(tf.SizeOp)(lambda op, x: _integers(op, x.size)),
]
