"""Meanings of TensorFlow's elementwise ops."""

import numpy as np

from ....dialects import tf
from ... import numerics
from ..table import ufuncs

FUNCTIONS = ufuncs(
    {
        tf.AbsOp: np.abs,
        tf.AddV2Op: np.add,
        tf.CeilOp: np.ceil,
        tf.ExpOp: np.exp,
        tf.LogOp: np.log,
        tf.LogicalNotOp: np.logical_not,
        tf.MulOp: np.multiply,
        tf.NegOp: np.negative,
        tf.RealDivOp: numerics.divide,
        tf.ReluOp: lambda x: np.where(x <= 0, x.dtype.type(0), x),
        tf.RsqrtOp: lambda x: 1 / np.sqrt(x),
        tf.SinOp: np.sin,
        tf.SqrtOp: np.sqrt,
        tf.SubOp: np.subtract,
    }
)
