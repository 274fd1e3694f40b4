"""Meanings of the TensorFlow ops that rearrange one array."""

import numpy as np

from ....dialects import tf
from ....dialects.elements import Array
from ..table import meaning


@meaning(tf.TransposeOp)
def transpose(op: tf.TransposeOp, x: Array, perm: Array) -> Array:
    return x.transpose(perm.tolist())


@meaning(tf.ReshapeOp)
def reshape(op: tf.ReshapeOp, x: Array, shape: Array) -> Array:
    return x.reshape(tf.reshaped_dims(shape.reshape(-1).tolist(), x.size))  # pyright: ignore[reportArgumentType, reportCallIssue]


@meaning(tf.BroadcastToOp)
def broadcast_to(op: tf.BroadcastToOp, x: Array, shape: Array) -> Array:
    return np.broadcast_to(x, shape.tolist())
