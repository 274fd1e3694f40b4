"""Legalization of TensorFlow's biases, softmaxes and normalizations."""

import math

from xdsl.ir import SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.base import TensorOp
from ....dialects.core.tensors import dims_of, element_of, other_axes, rank_of
from ...framework.builder import Builder, aligned
from ...framework.ops import structured as structured_ops
from ...framework.ops.shorthand import widened
from ...framework.rules import Outcome
from .base import legalization, zeros
from .steps import narrowed, one_hot_mask, product


def _along(b: Builder, kind: type[TensorOp], x: SSAValue, vector: SSAValue, axis: int) -> SSAValue:
    """`x` combined with a value for each position on an axis."""
    return b.make(kind, x, b.broadcast(vector, b.sizes(x), [axis]))


def _by_row(b: Builder, kind: type[TensorOp], x: SSAValue, rows: SSAValue) -> SSAValue:
    """`x` combined with a value for each of its rows."""
    return b.make(kind, x, b.broadcast(rows, b.sizes(x), range(rank_of(rows))))


def _row_sums(b: Builder, x: SSAValue) -> SSAValue:
    return b.reduce(mhlo.AddOp, x, 0, [rank_of(x) - 1])


def _channel_sums(b: Builder, x: SSAValue, axis: int) -> SSAValue:
    return b.reduce(mhlo.AddOp, x, 0, other_axes(rank_of(x), [axis]))


@legalization(tf.BiasAddLike)
def legalize_bias_add(op: tf.BiasAddLike, b: Builder) -> Outcome:
    """BiasAdd(x, bias) = add(x, bias broadcast along the channels)"""
    return _along(b, mhlo.AddOp, op.value, op.bias, op.channel_axis(rank_of(op.value)))


@legalization(tf.BiasAddGradOp)
def legalize_bias_add_grad(op: tf.BiasAddGradOp, b: Builder) -> Outcome:
    """BiasAddGrad(dy) = the sum of dy for each channel"""
    dy = widened(b, op.out_backprop)
    return narrowed(b, _channel_sums(b, dy, op.channel_axis(rank_of(dy))), op.result)


def _shifted(b: Builder, logits: SSAValue) -> SSAValue:
    x = widened(b, logits)
    return _by_row(b, mhlo.SubtractOp, x, b.reduce(mhlo.MaxOp, x, -math.inf, [rank_of(x) - 1]))


def _log_softmax(b: Builder, logits: SSAValue) -> SSAValue:
    shifted = _shifted(b, logits)
    return _by_row(b, mhlo.SubtractOp, shifted, b.log(_row_sums(b, b.exp(shifted))))


@legalization(tf.SoftmaxOp)
def legalize_softmax(op: tf.SoftmaxLike, b: Builder) -> Outcome:
    """Softmax(x) = e / sum(e), where e = exp(x - max(x))"""
    weights = b.exp(_shifted(b, op.logits))
    return narrowed(b, _by_row(b, mhlo.DivOp, weights, _row_sums(b, weights)), op.result)


@legalization(tf.LogSoftmaxOp)
def legalize_log_softmax(op: tf.SoftmaxLike, b: Builder) -> Outcome:
    """LogSoftmax(x) = s - log(sum(exp(s))), where s = x - max(x)"""
    return narrowed(b, _log_softmax(b, op.logits), op.result)


@legalization(tf.SoftmaxCrossEntropyWithLogitsOp)
def legalize_cross_entropy(op: tf.SoftmaxCrossEntropyWithLogitsOp, b: Builder) -> Outcome:
    """SoftmaxCrossEntropyWithLogits(x, p) = sum(p * -LogSoftmax(x)), Softmax(x) - p"""
    logits, labels = aligned(b, op.features, widened(b, op.labels))
    logs = _log_softmax(b, logits)
    loss = _row_sums(b, b.multiply(labels, b.negate(logs)))
    # TensorFlow's gradient is the second result even if the labels do not add up to 1. This term
    # is 0, and has the gradient that is missing then.
    peaks = b.reduce(mhlo.MaxOp, widened(b, logits), -math.inf, [1])
    level = b.add(peaks, b.log(_row_sums(b, b.exp(_shifted(b, logits)))))
    excess, frozen = (b.make(tf.StopGradientOp, x) for x in (_row_sums(b, labels), level))
    term = b.multiply(b.subtract(excess, 1), b.subtract(level, frozen))
    loss = b.subtract(loss, b.select(b.is_finite(term), term, 0))
    return [narrowed(b, x, op.loss) for x in (loss, b.subtract(b.exp(logs), labels))]


@legalization(tf.SparseSoftmaxCrossEntropyWithLogitsOp)
def legalize_sparse_cross_entropy(
    op: tf.SparseSoftmaxCrossEntropyWithLogitsOp, b: Builder
) -> Outcome:
    """SparseSoftmaxCrossEntropyWithLogits(x, i) = -LogSoftmax(x)[i], Softmax(x) - OneHot(i)"""
    (classes,) = tf.all_known(dims_of(op.features)[1:])
    logs, hot = _log_softmax(b, op.features), one_hot_mask(b, op.labels, classes, 1)
    is_valid = b.reduce(mhlo.OrOp, hot, False, [1])
    poison = b.select(is_valid, b.scalar(0, logs), math.nan)
    loss = b.add(_row_sums(b, b.select(hot, b.negate(logs), 0)), poison)
    backprop = _by_row(b, mhlo.AddOp, b.subtract(b.exp(logs), narrowed(b, hot, logs)), poison)
    return [narrowed(b, x, op.loss) for x in (loss, backprop)]


@legalization(tf.L2LossOp)
def legalize_l2_loss(op: tf.L2LossOp, b: Builder) -> Outcome:
    """L2Loss(x) = sum(x²) / 2"""
    x = widened(b, op.t)
    total = b.reduce(mhlo.AddOp, b.multiply(x, x), 0, range(rank_of(x)))
    return narrowed(b, b.multiply(total, 0.5), op.result)


@legalization(tf.LRNOp)
def legalize_lrn(op: tf.LRNOp, b: Builder) -> Outcome:
    """LRN(x) = x / (bias + alpha * the sum of x² over nearby channels) ** beta"""
    x = widened(b, op.input)
    radius = min(op.depth_radius, *tf.all_known(dims_of(x)[3:]))
    window, padding = [1, 1, 1, 2 * radius + 1], [(0, 0)] * 3 + [(radius, radius)]
    sums = structured_ops.reduce_window(b, mhlo.AddOp, b.multiply(x, x), 0, window, padding=padding)
    scale = b.power(b.add(b.multiply(sums, op.alpha), op.bias), op.beta)
    return narrowed(b, b.divide(x, scale), op.result)


def _batch_count(b: Builder, x: SSAValue, axis: int) -> SSAValue:
    return product(b, [n for i, n in enumerate(b.sizes(x)) if i != axis], element_of(x))


def _batch_norm_results(b: Builder, op: tf.TfOp, *computed: SSAValue) -> list[SSAValue]:
    scratch = op.inferred_types()[len(computed) :]
    return [
        *(narrowed(b, x, result) for x, result in zip(computed, op.results, strict=False)),
        *(zeros(b, type) for type in scratch),
    ]


def _moving_average(
    op: tf.FusedBatchNormLike, b: Builder, old: SSAValue, new: SSAValue
) -> SSAValue:
    if not op.reads_statistics:
        return new
    rate = op.exponential_avg_factor
    return b.add(b.multiply(old, 1 - rate), b.multiply(new, rate))


@legalization(tf.FusedBatchNormLike)
def legalize_batch_norm(op: tf.FusedBatchNormLike, b: Builder) -> Outcome:
    """FusedBatchNorm(x) = (x - mean) * (scale * rsqrt(variance + epsilon)) + offset

    In training, the mean and the variance are those of the batch.
    """
    scale, offset, *running = (widened(b, vector) for vector in op.operands[1:])
    x, axis = narrowed(b, op.x, scale), op.channel_axis
    if op.is_training:
        count = _batch_count(b, x, axis)
        mean = b.divide(_channel_sums(b, x, axis), count)
        centered = _along(b, mhlo.SubtractOp, x, mean, axis)
        variance = b.divide(_channel_sums(b, b.multiply(centered, centered), axis), count)
        unbiased = b.multiply(variance, b.divide(count, b.maximum(b.subtract(count, 1), 1)))
        running = [
            _moving_average(op, b, *pair) for pair in zip(running, (mean, unbiased), strict=True)
        ]
    else:
        mean, variance = running
        centered = _along(b, mhlo.SubtractOp, x, mean, axis)
    factor = b.multiply(scale, b.rsqrt(b.add(variance, op.epsilon)))
    y = _along(b, mhlo.AddOp, _along(b, mhlo.MulOp, centered, factor, axis), offset, axis)
    return _batch_norm_results(b, op, y, *running, mean, variance)


@legalization(tf.FusedBatchNormGradLike)
def legalize_batch_norm_grad(op: tf.FusedBatchNormGradLike, b: Builder) -> Outcome:
    """FusedBatchNormGradV3(dy, x) = dy * scale / deviation, sum(dy * normalized x), sum(dy)

    In training, the first also loses what flows through the batch's mean and variance.
    """
    scale, mean, variance = (widened(b, vector) for vector in op.operands[2:5])
    dy, x, axis = narrowed(b, op.y_backprop, scale), narrowed(b, op.x, scale), op.channel_axis
    inverse = b.rsqrt(b.add(variance, op.epsilon))
    normal = _along(b, mhlo.MulOp, _along(b, mhlo.SubtractOp, x, mean, axis), inverse, axis)
    sums = _channel_sums(b, b.multiply(dy, normal), axis), _channel_sums(b, dy, axis)
    if op.is_training:
        count = _batch_count(b, x, axis)
        stretch, shift = (b.divide(total, count) for total in sums)
        dy = _along(b, mhlo.SubtractOp, dy, shift, axis)
        dy = b.subtract(dy, _along(b, mhlo.MulOp, normal, stretch, axis))
    dx = _along(b, mhlo.MulOp, dy, b.multiply(scale, inverse), axis)
    return _batch_norm_results(b, op, dx, *sums)
