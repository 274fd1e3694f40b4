"""Legalization of TensorFlow's biases, softmaxes and normalizations."""

import math

from ....dialects import mhlo, tf
from ....dialects.core.base import TensorOp
from ....dialects.core.tensors import dims_of, other_axes
from ...framework import Outcome, Tensor, ops
from ..steps import along, one_hot_mask, product
from .base import legalization, zeros


def _by_row(kind: type[TensorOp], x: Tensor, rows: Tensor) -> Tensor:
    """`x` combined with a value for each of its rows."""
    return along(kind, x, rows, range(rows.rank))


def _row_sums(x: Tensor) -> Tensor:
    return ops.reduce(mhlo.AddOp, x, 0, [x.rank - 1])


def _channel_sums(x: Tensor, axis: int) -> Tensor:
    return ops.reduce(mhlo.AddOp, x, 0, other_axes(x.rank, [axis]))


@legalization(tf.BiasAddLike)
def legalize_bias_add(op: tf.BiasAddLike) -> Outcome:
    """BiasAdd(x, bias) = add(x, bias broadcast along the channels)"""
    return along(mhlo.AddOp, op.value, op.bias, [op.channel_axis(op.value.rank)])


@legalization(tf.BiasAddGradOp)
def legalize_bias_add_grad(op: tf.BiasAddGradOp) -> Outcome:
    """BiasAddGrad(dy) = the sum of dy for each channel"""
    dy = ops.widened(op.out_backprop)
    return _channel_sums(dy, op.channel_axis(dy.rank))


def _shifted(logits: Tensor) -> Tensor:
    x = ops.widened(logits)
    return _by_row(mhlo.SubtractOp, x, ops.reduce(mhlo.MaxOp, x, -math.inf, [x.rank - 1]))


def _log_softmax(logits: Tensor) -> Tensor:
    shifted = _shifted(logits)
    return _by_row(mhlo.SubtractOp, shifted, ops.log(_row_sums(ops.exp(shifted))))


@legalization(tf.SoftmaxOp)
def legalize_softmax(op: tf.SoftmaxLike) -> Outcome:
    """Softmax(x) = e / sum(e), where e = exp(x - max(x))"""
    weights = ops.exp(_shifted(op.logits))
    return _by_row(mhlo.DivOp, weights, _row_sums(weights))


@legalization(tf.LogSoftmaxOp)
def legalize_log_softmax(op: tf.SoftmaxLike) -> Outcome:
    """LogSoftmax(x) = s - log(sum(exp(s))), where s = x - max(x)"""
    return _log_softmax(op.logits)


@legalization(tf.SoftmaxCrossEntropyWithLogitsOp)
def legalize_cross_entropy(op: tf.SoftmaxCrossEntropyWithLogitsOp) -> Outcome:
    """SoftmaxCrossEntropyWithLogits(x, p) = sum(p * -LogSoftmax(x)), Softmax(x) - p"""
    logits, labels = ops.aligned(op.features, ops.widened(op.labels))
    logs = _log_softmax(logits)
    loss = _row_sums(labels * -logs)
    # TensorFlow's gradient is the second result even if the labels do not add up to 1. This term
    # is 0, and has the gradient that is missing then.
    peaks = ops.reduce(mhlo.MaxOp, ops.widened(logits), -math.inf, [1])
    level = peaks + ops.log(_row_sums(ops.exp(_shifted(logits))))
    excess, frozen = (ops.make(tf.StopGradientOp, x) for x in (_row_sums(labels), level))
    term = (excess - 1) * (level - frozen)
    loss = loss - ops.select(ops.is_finite(term), term, 0)
    return loss, ops.exp(logs) - labels


@legalization(tf.SparseSoftmaxCrossEntropyWithLogitsOp)
def legalize_sparse_cross_entropy(op: tf.SparseSoftmaxCrossEntropyWithLogitsOp) -> Outcome:
    """SparseSoftmaxCrossEntropyWithLogits(x, i) = -LogSoftmax(x)[i], Softmax(x) - OneHot(i)"""
    (classes,) = tf.all_known(dims_of(op.features)[1:])
    logs, hot = _log_softmax(op.features), one_hot_mask(op.labels, classes, 1)
    is_valid = ops.reduce(mhlo.OrOp, hot, False, [1])
    poison = ops.select(is_valid, ops.scalar(0, logs), math.nan)
    loss = _row_sums(ops.select(hot, -logs, 0)) + poison
    return loss, _by_row(mhlo.AddOp, ops.exp(logs) - ops.convert(hot, logs.element), poison)


@legalization(tf.L2LossOp)
def legalize_l2_loss(op: tf.L2LossOp) -> Outcome:
    """L2Loss(x) = sum(x²) / 2"""
    x = ops.widened(op.t)
    return ops.reduce(mhlo.AddOp, x * x, 0, range(x.rank)) * 0.5


@legalization(tf.LRNOp)
def legalize_lrn(op: tf.LRNOp) -> Outcome:
    """LRN(x) = x / (bias + alpha * the sum of x² over nearby channels) ** beta"""
    x = ops.widened(op.input)
    radius = min(op.depth_radius, *tf.all_known(dims_of(x)[3:]))
    window, padding = [1, 1, 1, 2 * radius + 1], [(0, 0)] * 3 + [(radius, radius)]
    sums = ops.reduce_window(mhlo.AddOp, x * x, 0, window, padding=padding)
    return x / (sums * op.alpha + op.bias) ** op.beta


def _batch_count(x: Tensor, axis: int) -> Tensor:
    return product([n for i, n in enumerate(ops.sizes(x)) if i != axis], x.element)


def _with_scratch(op: tf.TfOp, *computed: Tensor) -> list[Tensor]:
    return [*computed, *map(zeros, op.inferred_types()[len(computed) :])]


@legalization(tf.FusedBatchNormLike)
def legalize_batch_norm(op: tf.FusedBatchNormLike) -> Outcome:
    """FusedBatchNorm(x) = (x - mean) * (scale * rsqrt(variance + epsilon)) + offset

    In training, the mean and the variance are those of the batch.
    """
    scale, offset, *running = (ops.widened(vector) for vector in op.operands[1:])
    x, axis = ops.convert(op.x, scale.element), op.channel_axis
    if op.is_training:
        count = _batch_count(x, axis)
        mean = _channel_sums(x, axis) / count
        centered = along(mhlo.SubtractOp, x, mean, [axis])
        variance = _channel_sums(centered * centered, axis) / count
        unbiased = variance * (count / ops.maximum(count - 1, 1))
        rate, fresh = op.exponential_avg_factor, (mean, unbiased)
        pairs = zip(running, fresh, strict=True)
        averages = (old * (1 - rate) + new * rate for old, new in pairs)
        running = list(averages if op.reads_statistics else fresh)
    else:
        mean, variance = running
        centered = along(mhlo.SubtractOp, x, mean, [axis])
    factor = scale * ops.rsqrt(variance + op.epsilon)
    y = along(mhlo.AddOp, along(mhlo.MulOp, centered, factor, [axis]), offset, [axis])
    return _with_scratch(op, y, *running, mean, variance)


@legalization(tf.FusedBatchNormGradLike)
def legalize_batch_norm_grad(op: tf.FusedBatchNormGradLike) -> Outcome:
    """FusedBatchNormGradV3(dy, x) = dy * scale / deviation, sum(dy * normalized x), sum(dy)

    In training, the first also loses what flows through the batch's mean and variance.
    """
    scale, mean, variance = (ops.widened(vector) for vector in op.operands[2:5])
    dy, x = (ops.convert(image, scale.element) for image in (op.y_backprop, op.x))
    axis = op.channel_axis
    inverse = ops.rsqrt(variance + op.epsilon)
    normal = along(mhlo.MulOp, along(mhlo.SubtractOp, x, mean, [axis]), inverse, [axis])
    sums = _channel_sums(dy * normal, axis), _channel_sums(dy, axis)
    if op.is_training:
        count = _batch_count(x, axis)
        stretch, shift = (total / count for total in sums)
        dy = along(mhlo.SubtractOp, dy, shift, [axis])
        dy = dy - along(mhlo.MulOp, normal, stretch, [axis])
    return _with_scratch(op, along(mhlo.MulOp, dy, scale * inverse, [axis]), *sums)
