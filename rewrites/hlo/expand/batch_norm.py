"""Batch normalisation, as elementwise ops and sums in the compute type."""

import math

from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import compute_type
from ....dialects.core.tensors import element_of, other_axes, shape_of
from ...framework.builder import Builder
from ...framework.rules import Outcome, rule


class _Features:
    """Moves between a tensor and vectors that have an element for each of its features."""

    def __init__(self, op: mhlo.BatchNormOp, b: Builder) -> None:
        self._op, self._b = op, b
        self._shape, self._element = shape_of(op.operands[0]), element_of(op.operands[0])
        self._axes = other_axes(len(self._shape), [op.feature_index])
        self.operands = [b.convert(x, compute_type(self._element)) for x in op.operands]

    def spread(self, vector: SSAValue) -> SSAValue:
        return self._b.broadcast(vector, self._shape, [self._op.feature_index])

    def sum(self, x: SSAValue) -> SSAValue:
        return self._b.reduce(mhlo.AddOp, x, 0, self._axes)

    def per_sample(self, total: SSAValue) -> SSAValue:
        return self._b.divide(total, math.prod(self._shape[axis] for axis in self._axes))

    def deviation(self, variance: SSAValue) -> SSAValue:
        return self._b.sqrt(self._b.add(variance, self._op.epsilon))

    def scaled(self, x: SSAValue, scale: SSAValue, variance: SSAValue) -> SSAValue:
        return self._b.multiply(x, self.spread(self._b.divide(scale, self.deviation(variance))))

    def results(self, *values: SSAValue) -> list[SSAValue]:
        return [self._b.convert(x, self._element) for x in values]


@rule(mhlo.BatchNormInferenceOp)
def expand_batch_norm_inference(op: mhlo.BatchNormInferenceOp, b: Builder) -> Outcome:
    """batch_norm_inference(x) = (x - mean) * (scale / sqrt(variance + epsilon)) + offset"""
    f = _Features(op, b)
    x, scale, offset, mean, variance = f.operands
    centered = b.subtract(x, f.spread(mean))
    return f.results(b.add(f.scaled(centered, scale, variance), f.spread(offset)))


@rule(mhlo.BatchNormTrainingOp)
def expand_batch_norm_training(op: mhlo.BatchNormTrainingOp, b: Builder) -> Outcome:
    """batch_norm_training(x) = batch_norm_inference(x) with the mean and variance of x"""
    f = _Features(op, b)
    x, scale, offset = f.operands
    mean = f.per_sample(f.sum(x))
    centered = b.subtract(x, f.spread(mean))
    variance = f.per_sample(f.sum(b.multiply(centered, centered)))
    return f.results(b.add(f.scaled(centered, scale, variance), f.spread(offset)), mean, variance)


@rule(mhlo.BatchNormGradOp)
def expand_batch_norm_grad(op: mhlo.BatchNormGradOp, b: Builder) -> Outcome:
    """batch_norm_grad(x, g) = (g - mean(g) - n * mean(g * n)) * scale / σ, for n = (x - μ) / σ"""
    f = _Features(op, b)
    x, scale, mean, variance, seed = f.operands
    normalized = b.divide(b.subtract(x, f.spread(mean)), f.spread(f.deviation(variance)))
    by_scale, by_offset = f.sum(b.multiply(seed, normalized)), f.sum(seed)
    through_variance = b.multiply(normalized, f.spread(f.per_sample(by_scale)))
    direct = b.subtract(seed, b.add(f.spread(f.per_sample(by_offset)), through_variance))
    return f.results(f.scaled(direct, scale, variance), by_scale, by_offset)
