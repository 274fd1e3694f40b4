"""Legalization of TensorFlow's neural-network layers."""

import math

from ...dialects import mhlo, tf
from ...dialects.elements import compute_type
from ...dialects.tensors import element_of
from ..builder import Builder
from ..rules import Outcome, rule


@rule(tf.BiasAddOp)
def legalize_bias_add(op: tf.BiasAddOp, b: Builder) -> Outcome:
    """BiasAdd(x, bias) = add(x, bias broadcast along the channels)"""
    sizes = b.sizes(op.value)
    return b.make(mhlo.AddOp, op.value, b.broadcast(op.bias, sizes, [op.channel_axis(len(sizes))]))


@rule(tf.SoftmaxOp)
def legalize_softmax(op: tf.SoftmaxOp, b: Builder) -> Outcome:
    """Softmax(x) = e / sum(e), where e = exp(x - max(x))"""
    x = b.convert(op.logits, compute_type(element_of(op.logits)))
    sizes = b.sizes(x)
    *rows, last = range(len(sizes))
    peak = b.broadcast(b.reduce(mhlo.MaxOp, x, -math.inf, [last]), sizes, rows)
    weights = b.exp(b.make(mhlo.SubtractOp, x, peak))
    total = b.broadcast(b.reduce(mhlo.AddOp, weights, 0, [last]), sizes, rows)
    return b.convert(b.make(mhlo.DivOp, weights, total), element_of(op.result))
