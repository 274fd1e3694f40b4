"""Meanings of TensorFlow's reductions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.discovery import Row
from ....dialects.elements import Array, element_for, value_range
from ... import numerics
from ..table import Meaning, arithmetic

_WIDEST = {"i": np.int64, "u": np.uint64, "f": np.float64, "c": np.complex128}


def _sum(x: Array, axes: tuple[int, ...]) -> Array:
    return x.sum(axes, _WIDEST[x.dtype.kind], keepdims=True)


def _mean(x: Array, axes: tuple[int, ...]) -> Array:
    total, count = np.asarray(_sum(x, axes)), math.prod(x.shape[axis] for axis in axes)
    if x.dtype.kind in "iu":
        count = max(count, 1)  # The mean of no integers is 0.
    return numerics.divide(total, np.array(count, total.dtype))


def _max(x: Array, axes: tuple[int, ...]) -> Array:
    if x.size == 0:
        return x.max(axes, keepdims=True, initial=value_range(element_for(x.dtype))[0])
    return numerics.reduce("maximum", x, axes)


def _reduction(kind: Any, reduce: Callable[[Array, tuple[int, ...]], Array]) -> Row[Meaning]:
    def along_axes(op: tf.ReductionOp, x: Array, indices: Array) -> Array:
        axes = tf.reduced_axes(indices.reshape(-1).tolist(), x.ndim)
        if not axes:
            return x
        return reduce(x, axes) if op.keep_dims else reduce(x, axes).squeeze(axes)

    return arithmetic(kind)(along_axes)


REDUCTIONS = [
    _reduction(tf.MaxOp, _max),
    _reduction(tf.MeanOp, _mean),
    _reduction(tf.SumOp, _sum),
]
