"""Meanings of TensorFlow's neural-network layers."""

import numpy as np

from ....dialects import tf
from ....dialects.elements import Array
from ..table import arithmetic


@arithmetic(tf.BiasAddOp)
def bias_add(op: tf.BiasAddOp, value: Array, bias: Array) -> Array:
    axes_after = value.ndim - 1 - op.channel_axis(value.ndim)
    return value + bias.reshape(len(bias), *[1] * axes_after)


@arithmetic(tf.SoftmaxOp)
def softmax(op: tf.SoftmaxOp, logits: Array) -> Array:
    weights = np.exp(logits - logits.max(-1, keepdims=True, initial=-np.inf))
    return weights / weights.sum(-1, np.float64, keepdims=True)
