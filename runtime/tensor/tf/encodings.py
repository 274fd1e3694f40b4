"""Meanings of TensorFlow's Bitcast and quantisation."""

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ...formulas.ranges import recode
from ..table import arithmetic, meaning, result_dtype


@meaning(tf.BitcastOp)
def bitcast(op: tf.BitcastOp, x: Array) -> Array:
    shape = tf.all_known(op.dims_for(x.shape))
    return np.ascontiguousarray(x).reshape(-1).view(result_dtype(op)).reshape(shape)


@arithmetic(tf.FakeQuantLike)
def fake_quant(op: tf.FakeQuantLike, x: Array, *bounds: Array) -> Array:
    if isinstance(op, tf.FakeQuantWithMinMaxArgsOp):
        bounds = np.array(op.min, x.dtype), np.array(op.max, x.dtype)
    (low, high), (first, last) = bounds, op.levels
    step, per_unit = (high - low) / (last - first), (last - first) / (high - low)
    zero = np.floor(np.clip(first - low / step, first, last) + 0.5)
    least, most = (first - zero) * step, (last - zero) * step
    clamped = np.maximum(np.minimum(x, most), least)  # The lower bound wins if the two cross.
    level = np.floor((clamped - least) * per_unit - (zero - first) + 0.5)
    return np.where((low == 0) & (high == 0), 0, level * step)


@meaning(tf.RangeCodingOp)
def code_in_range(op: tf.RangeCodingOp, x: Array, *bounds: Array) -> list[Array]:
    count = () if op.axis == -1 else x.shape[op.axis : op.axis + 1]
    for bound in bounds:
        tf.require_shape(bound.reshape(-1), count or (1,), "a range")
    placed = count and count + (1,) * (x.ndim - 1 - op.axis)
    with np.errstate(all="ignore"):
        y, *used = recode(op, x, *(bound.reshape(placed) for bound in bounds))
    y = np.asarray(y, None if op.ENCODES else result_dtype(op))
    return [y, *(np.asarray(bound).reshape(count) for bound in used)]
