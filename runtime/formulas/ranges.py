"""TensorFlow's QuantizeV2 and Dequantize, which round at each step as its kernels do."""

from typing import Any

import numpy as np

from ...dialects import tf
from ...dialects.core.elements import Array, dtype_of, value_range

_LARGEST = float(np.finfo(np.float32).max)
_LARGEST_I32_IN_F32 = 2.0**31 - 128


def _round_away(x: Array) -> Array:
    nearest = np.rint(x)
    return np.where(np.equal(abs(x - nearest), 0.5), x + np.sign(x) * 0.5, nearest)


def _levels(op: tf.RangeCodingOp) -> tuple[float, float]:
    first, last = value_range(op.storage)
    return float(first + (op.narrow_range and op.mode == "SCALED")), float(last)


def _wide_ratio(a: Any, b: Any) -> Array:
    """One of the two is a count of steps, which the kernels hold in f64."""
    a, b = (x if isinstance(x, float) else x.astype(np.float64) for x in (a, b))
    return (a / b).astype(np.float32)


def quantize(op: tf.QuantizeV2Op, x: Array, low: Array, high: Array) -> list[Array]:
    """`low` and `high` broadcast to `x`. Gives the integers, and the range that they span."""
    first, last = _levels(op)
    least_span = np.maximum(np.maximum(abs(low), abs(high)), 1) * op.ensure_minimum_range
    low = np.minimum(low, 0)
    high = np.maximum(np.maximum(high, low + least_span), 0)
    if op.mode == "SCALED":
        from_low = np.where(low * first > 0, first / low, _LARGEST)
        scale = np.minimum(from_low, np.where(high > 0, last / high, _LARGEST))
        low, high = first / scale, last / scale
        rounded = np.rint if op.round_mode == "HALF_TO_EVEN" else _round_away
        steps = rounded(np.minimum(np.maximum(x, low), high) * scale)
    elif op.mode == "MIN_FIRST":
        scale = np.where(np.equal(low, high), 0, _wide_ratio(last - first, high - low))
        steps = _round_away(x * scale) - (_round_away(low * scale) - first)
    else:
        steps = (np.minimum(np.maximum(x, low), high) - low) * _wide_ratio(last - first, high - low)
        steps = _round_away(steps + first) if first else np.floor(steps + 0.5)
    steps = np.minimum(np.maximum(steps, first), min(last, _LARGEST_I32_IN_F32))
    return [np.where(np.isnan(steps), 0, steps).astype(dtype_of(op.storage)), low, high]


def dequantize(op: tf.DequantizeOp, stored: Array, low: Array, high: Array) -> list[Array]:
    (first, last), steps = _levels(op), stored.astype(np.float32)
    if op.mode == "SCALED":
        is_signed = value_range(op.storage)[0] < 0
        return [steps * (np.maximum(low / first, high / last) if is_signed else high / last)]
    if op.mode == "MIN_COMBINED":
        return [(steps - first) * ((high - low) / (last - first)) + low]
    scale = _wide_ratio(high - low, last - first)
    origin = np.where(np.equal(low, high), low, _round_away(low / scale) * scale)
    return [origin - first * scale + steps * scale]


def recode(op: Any, x: Array, low: Array, high: Array) -> list[Array]:
    return (quantize if op.ENCODES else dequantize)(op, x, low, high)
