"""Meanings of TensorFlow's biases, softmaxes and normalizations."""

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ....dialects.core.tensors import is_static, other_axes, shape_of
from ..table import arithmetic


def _along(vector: Array, axis: int, rank: int) -> Array:
    return vector.reshape(len(vector), *[1] * (rank - 1 - axis))


@arithmetic(tf.BiasAddLike)
def bias_add(op: tf.BiasAddLike, value: Array, bias: Array) -> Array:
    return value + _along(bias, op.channel_axis(value.ndim), value.ndim)


@arithmetic(tf.BiasAddGradOp)
def bias_add_grad(op: tf.BiasAddGradOp, dy: Array) -> Array:
    axes = other_axes(dy.ndim, [op.channel_axis(dy.ndim)])
    return dy.sum(axes, np.promote_types(dy.dtype, np.float64) if dy.dtype.kind in "fc" else None)


def _shifted(logits: Array) -> Array:
    return logits - logits.max(-1, keepdims=True, initial=-np.inf)


def _row_sums(x: Array) -> Array:
    return x.sum(-1, np.float64, keepdims=True).astype(x.dtype)


def _log_softmax(logits: Array) -> Array:
    shifted = _shifted(logits)
    return shifted - np.log(_row_sums(np.exp(shifted)))


@arithmetic(tf.SoftmaxOp)
def softmax(op: tf.SoftmaxLike, logits: Array) -> Array:
    weights = np.exp(_shifted(logits))
    return weights / _row_sums(weights)


@arithmetic(tf.SoftmaxCrossEntropyWithLogitsOp)
def cross_entropy(op: tf.TfOp, logits: Array, labels: Array) -> list[Array]:
    logits, labels = np.broadcast_arrays(logits, labels)
    logs = _log_softmax(logits)
    return [_row_sums(labels * -logs)[:, 0], np.exp(logs) - labels]


@arithmetic(tf.SparseSoftmaxCrossEntropyWithLogitsOp)
def sparse_cross_entropy(op: tf.TfOp, logits: Array, labels: Array) -> list[Array]:
    logs, hot = _log_softmax(logits), labels[:, None] == np.arange(logits.shape[1])
    return [_row_sums(np.where(hot, -logs, 0))[:, 0], np.exp(logs) - hot]


@arithmetic(tf.LRNOp)
def local_response_norm(op: tf.LRNOp, x: Array) -> Array:
    squares, energy, radius = np.square(x), np.empty_like(x), op.depth_radius
    for channel in range(x.shape[3]):
        energy[..., channel] = squares[..., max(channel - radius, 0) : channel + radius + 1].sum(3)
    return x / (op.bias + op.alpha * energy) ** op.beta


def _channel_means(x: Array, axis: int) -> Array:
    axes = other_axes(x.ndim, [axis])
    return (x.sum(axes, np.float64) / np.prod([x.shape[i] for i in axes])).astype(x.dtype)


def _scratch(op: tf.TfOp, first: int, default: tuple[int, ...]) -> list[Array]:
    return [np.zeros(shape_of(x) if is_static(x) else default) for x in op.results[first:]]


@arithmetic(tf.FusedBatchNormLike)
def batch_norm(op: tf.FusedBatchNormLike, x: Array, *vectors: Array) -> list[Array]:
    def along(vector: Array) -> Array:
        return _along(vector, op.channel_axis, x.ndim)

    scale, offset, *running = vectors
    mean, variance = running
    if op.is_training:
        mean = _channel_means(x, op.channel_axis)
        variance = _channel_means(np.square(x - along(mean)), op.channel_axis)
        count, rate = x.size // max(len(scale), 1), op.exponential_avg_factor
        fresh = mean, variance * (count / max(count - 1, 1))
        mixed = ((1 - rate) * old + rate * new for old, new in zip(running, fresh, strict=True))
        running = list(mixed if op.reads_statistics else fresh)
    y = (x - along(mean)) * along(scale / np.sqrt(variance + op.epsilon)) + along(offset)
    return [y, *running, mean, variance, *_scratch(op, 5, ())]


@arithmetic(tf.FusedBatchNormGradLike)
def batch_norm_grad(
    op: tf.FusedBatchNormGradLike, dy: Array, x: Array, *rest: Array
) -> list[Array]:
    axis = op.channel_axis
    scale, mean, variance = (_along(vector, axis, x.ndim) for vector in rest[:3])
    deviation = np.sqrt(variance + op.epsilon)
    normal, direct = (x - mean) / deviation, dy
    if op.is_training:
        shift, stretch = (_along(_channel_means(y, axis), axis, x.ndim) for y in (dy, dy * normal))
        direct = dy - shift - normal * stretch
    sums = (y.sum(other_axes(x.ndim, [axis]), np.float64) for y in (dy * normal, dy))
    return [direct * (scale / deviation), *sums, *_scratch(op, 3, (0,))]


ROWS = [
    arithmetic(tf.LogSoftmaxOp)(lambda op, logits: _log_softmax(logits)),
    arithmetic(tf.L2LossOp)(lambda op, x: np.square(x).sum(dtype=np.float64) / 2),
]
