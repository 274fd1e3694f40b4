"""Meanings of TensorFlow's activations, and of the ops that apply derivatives."""

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ... import numerics
from ..table import arithmetic, ufuncs


def _relu(x: Array) -> Array:
    return np.maximum(x, 0) + 0  # Adding 0 turns -0.0 into 0.0.


FUNCTIONS = ufuncs(
    {
        tf.EluOp: lambda x: np.where(x < 0, np.expm1(x), x),
        tf.EluGradOp: lambda g, y: np.where(y < 0, (y + 1) * g, g),
        tf.ReciprocalGradOp: lambda y, g: np.where(g == 0, 0, -g * np.conj(y * y)),
        tf.ReluOp: _relu,
        tf.Relu6Op: lambda x: np.minimum(_relu(x), 6),
        tf.Relu6GradOp: lambda g, x: g * ((x > 0) & (x < 6)),
        tf.ReluGradOp: lambda g, x: g * (x > 0),
        tf.RsqrtGradOp: lambda y, g: np.where(g == 0, 0, -0.5 * (g * np.conj(y)) * np.conj(y * y)),
        tf.SeluOp: lambda x: tf.SELU_SCALE * np.where(x < 0, tf.SELU_ALPHA * np.expm1(x), x),
        tf.SeluGradOp: lambda g, y: (
            g * np.where(y >= 0, tf.SELU_SCALE, y + tf.SELU_SCALE * tf.SELU_ALPHA)
        ),
        tf.SigmoidGradOp: lambda y, g: g * y * (1 - y),
        tf.SoftplusOp: lambda x: np.logaddexp(x, 0),
        tf.SoftplusGradOp: lambda g, x: g * numerics.logistic(x),
        tf.SoftsignOp: lambda x: x / (1 + np.abs(x)),
        tf.SoftsignGradOp: lambda g, x: g / np.square(1 + np.abs(x)),
        tf.SqrtGradOp: lambda y, g: np.where(g == 0, 0, 0.5 * g / np.conj(y)),
        tf.TanhGradOp: lambda y, g: g * (1 - y * y),
    }
)


LEAKY = [
    arithmetic(tf.LeakyReluOp)(lambda op, x: np.where(x > 0, x, op.alpha * x)),
    arithmetic(tf.LeakyReluGradOp)(lambda op, g, x: np.where(x > 0, g, op.alpha * g)),
]
