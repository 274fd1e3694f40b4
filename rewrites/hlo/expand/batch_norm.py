"""Batch normalisation, as elementwise ops and sums in the compute type."""

import math

from ....dialects import mhlo
from ....dialects.core.elements import compute_type
from ....dialects.core.tensors import other_axes
from ...framework import Outcome, Tensor, ops, rule


class _Features:
    """Moves between a tensor and vectors that have an element for each of its features."""

    def __init__(self, op: mhlo.BatchNormOp) -> None:
        self._op = op
        self._shape, self._element = op.operands[0].shape, op.operands[0].element
        self._axes = other_axes(len(self._shape), [op.feature_index])
        self.operands = [ops.convert(x, compute_type(self._element)) for x in op.operands]

    def spread(self, vector: Tensor) -> Tensor:
        return ops.broadcast(vector, self._shape, [self._op.feature_index])

    def sum(self, x: Tensor) -> Tensor:
        return ops.reduce(mhlo.AddOp, x, 0, self._axes)

    def per_sample(self, total: Tensor) -> Tensor:
        return total / math.prod(self._shape[axis] for axis in self._axes)

    def deviation(self, variance: Tensor) -> Tensor:
        return ops.sqrt(variance + self._op.epsilon)

    def scaled(self, x: Tensor, scale: Tensor, variance: Tensor) -> Tensor:
        return x * self.spread(scale / self.deviation(variance))

    def results(self, *values: Tensor) -> list[Tensor]:
        return [ops.convert(x, self._element) for x in values]


@rule(mhlo.BatchNormInferenceOp)
def expand_batch_norm_inference(op: mhlo.BatchNormInferenceOp) -> Outcome:
    """batch_norm_inference(x) = (x - mean) * (scale / sqrt(variance + epsilon)) + offset"""
    f = _Features(op)
    x, scale, offset, mean, variance = f.operands
    return f.results(f.scaled(x - f.spread(mean), scale, variance) + f.spread(offset))


@rule(mhlo.BatchNormTrainingOp)
def expand_batch_norm_training(op: mhlo.BatchNormTrainingOp) -> Outcome:
    """batch_norm_training(x) = batch_norm_inference(x) with the mean and variance of x"""
    f = _Features(op)
    x, scale, offset = f.operands
    mean = f.per_sample(f.sum(x))
    centered = x - f.spread(mean)
    variance = f.per_sample(f.sum(centered * centered))
    return f.results(f.scaled(centered, scale, variance) + f.spread(offset), mean, variance)


@rule(mhlo.BatchNormGradOp)
def expand_batch_norm_grad(op: mhlo.BatchNormGradOp) -> Outcome:
    """batch_norm_grad(x, g) = (g - mean(g) - n * mean(g * n)) * scale / σ, for n = (x - μ) / σ"""
    f = _Features(op)
    x, scale, mean, variance, seed = f.operands
    normalized = (x - f.spread(mean)) / f.spread(f.deviation(variance))
    by_scale, by_offset = f.sum(seed * normalized), f.sum(seed)
    through_variance = normalized * f.spread(f.per_sample(by_scale))
    direct = seed - (f.spread(f.per_sample(by_offset)) + through_variance)
    return f.results(f.scaled(direct, scale, variance), by_scale, by_offset)
