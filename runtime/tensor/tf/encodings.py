"""Meanings of TensorFlow's Bitcast and simulated quantisation."""

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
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
    level = np.floor((np.clip(x, least, most) - least) * per_unit - (zero - first) + 0.5)
    return np.where((low == 0) & (high == 0), 0, level * step)
