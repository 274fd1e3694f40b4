"""What each composite computes. Narrow floats are computed in f32, and rounded once."""

import math
from collections.abc import Sequence

from ....dialects import mhlo
from ...framework import Tensor, ops

GELU_CUBIC = 0.044715
GELU_SLOPE = math.sqrt(2 / math.pi)


def rms_norm(
    x: Tensor, scale: Tensor | None, shift: Tensor | None, axes: Sequence[int], epsilon: float
) -> Tensor:
    wide = ops.widened(x)
    y = wide * ops.rsqrt(ops.mean(wide * wide, axes, keepdims=True) + epsilon)
    if scale is not None:
        y = y * ops.broadcast(ops.convert(scale, y.element), y.shape, axes)
    if shift is not None:
        y = y + ops.broadcast(ops.convert(shift, y.element), y.shape, axes)
    return ops.convert(y, x.element)


def layer_norm(
    x: Tensor, scale: Tensor | None, shift: Tensor | None, axes: Sequence[int], epsilon: float
) -> Tensor:
    wide = ops.widened(x)
    centred = wide - ops.mean(wide, axes, keepdims=True)
    return ops.convert(rms_norm(centred, scale, shift, axes, epsilon), x.element)


def gelu(x: Tensor, approximate: bool) -> Tensor:
    wide = ops.widened(x)
    if approximate:
        step = ops.tanh(GELU_SLOPE * (wide + GELU_CUBIC * (wide * wide * wide)))
    else:
        step = ops.erf(wide * math.sqrt(0.5))
    return ops.convert(wide * (0.5 + 0.5 * step), x.element)


def softmax(x: Tensor, axes: Sequence[int]) -> Tensor:
    wide = ops.widened(x)
    largest = ops.reduce(mhlo.MaxOp, wide, -math.inf, axes, keepdims=True)
    powers = ops.exp(wide - ops.stop_gradient(largest))
    return ops.convert(powers / ops.total(powers, axes, keepdims=True), x.element)


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    bias: Tensor | None,
    mask: Tensor | None,
    scale: float,
    fill: float | None,
) -> Tensor:
    """`[batch..., queries..., depth]`, `[batch..., keys, depth]` and `[batch..., keys, width]`."""
    q, k, v = (ops.convert(x, ops.widened(value).element) for x in (query, key, value))
    batch, last = tuple(range(k.rank - 2)), q.rank - 1
    scores = ops.dot_general(q, k, mhlo.DotDimensions(batch, batch, (last,), (k.rank - 1,))) * scale
    if bias is not None:
        scores = scores + ops.convert(bias, scores.element)
    if mask is not None:
        scores = ops.select(mask, scores, fill or 0)
    weights = softmax(scores, [last])
    mixed = ops.dot_general(weights, v, mhlo.DotDimensions(batch, batch, (last,), (len(batch),)))
    return ops.convert(mixed, value.element)
