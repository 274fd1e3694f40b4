"""Meanings of batch normalisation."""

import math

import numpy as np

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ....dialects.core.tensors import other_axes
from ... import combining
from ..table import arithmetic


class _Features:
    """Moves between a tensor and vectors that have an element for each of its features."""

    def __init__(self, op: mhlo.BatchNormOp, x: Array) -> None:
        self._axes = other_axes(x.ndim, [op.feature_index])
        self.samples = math.prod(x.shape[axis] for axis in self._axes)

    def spread(self, vector: Array) -> Array:
        return np.expand_dims(vector, self._axes)

    def sum(self, x: Array) -> Array:
        return combining.sum_from_zero(x, self._axes)


def _normalized(
    op: mhlo.BatchNormOp, x: Array, scale: Array, offset: Array, mean: Array, variance: Array
) -> Array:
    spread = _Features(op, x).spread
    return (x - spread(mean)) * spread(scale / np.sqrt(variance + op.epsilon)) + spread(offset)


inference = arithmetic(mhlo.BatchNormInferenceOp)(_normalized)


@arithmetic(mhlo.BatchNormTrainingOp)
def training(op: mhlo.BatchNormTrainingOp, x: Array, scale: Array, offset: Array) -> list[Array]:
    features = _Features(op, x)
    mean = features.sum(x) / features.samples
    variance = features.sum(np.square(x - features.spread(mean))) / features.samples
    return [_normalized(op, x, scale, offset, mean, variance), mean, variance]


@arithmetic(mhlo.BatchNormGradOp)
def grad(
    op: mhlo.BatchNormGradOp, x: Array, scale: Array, mean: Array, variance: Array, seed: Array
) -> list[Array]:
    features, deviation = _Features(op, x), np.sqrt(variance + op.epsilon)
    spread = features.spread
    normalized = (x - spread(mean)) / spread(deviation)
    by_scale, by_offset = features.sum(seed * normalized), features.sum(seed)
    through_statistics = (spread(by_offset) + normalized * spread(by_scale)) / features.samples
    return [(seed - through_statistics) * spread(scale / deviation), by_scale, by_offset]
