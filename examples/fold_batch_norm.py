"""Folds a batch norm into the weights of the convolution before it."""

from xhlo import Declined, Outcome, Tensor, defined_by, ops, patterns, rule
from xhlo.dialects.mhlo import ConvDimensions, ConvolutionOp


@rule(lambda y, mean, gain, bias: patterns.broadcasting((y - mean) * gain + bias), fast_math=True)
def fold_batch_norm(y: Tensor, mean: Tensor, gain: Tensor, bias: Tensor) -> Outcome:
    conv, features_last = defined_by(y, ConvolutionOp), ConvDimensions.of("b01f", "01io", "b01f")
    if not conv or conv.dimension_numbers != features_last or {*gain.shape[:-1]} - {1}:
        return Declined("it does not scale the features of a convolution that has them last")
    return ops.remake(conv, conv.lhs, conv.rhs * gain) + (bias - mean * gain)
