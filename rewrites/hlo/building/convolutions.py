"""Builds the convolutions in which padding and gaps stand for nothing, and not for zeros."""

import math
from typing import Any

import numpy as np
from xdsl.dialects.builtin import f32

from ....dialects import mhlo
from ....dialects.core.dense import stored_elements
from ....dialects.core.elements import Kind
from ....dialects.core.values import dense_of
from ...framework import Tensor, ops


def convolution(
    x: Tensor,
    weights: Tensor,
    dimensions: mhlo.ConvDimensions,
    *,
    skips_holes: bool = True,
    **settings: Any,
) -> Tensor:
    """A convolution in which a weight that is not finite meets only the elements of `x`.

    Such weights are left out. A branch that runs only if there are any then counts, for each
    result, how many of them it has terms of, and whether those are infinities of one sign.
    """

    def convolve(x: Tensor, weights: Tensor) -> Tensor:
        return ops.convolution(x, weights, dimensions, **settings)

    padding = settings["padding"]
    is_padded = isinstance(padding, Tensor) or any(max(ends) > 0 for ends in padding)
    has_holes = is_padded or any(step > 1 for step in settings.get("lhs_dilation") or ())
    if not (skips_holes and has_holes and _may_be_infinite(weights)):
        return convolve(x, weights)

    def signs(y: Tensor) -> Tensor:
        return ops.convert(y > 0, f32) - ops.convert(y < 0, f32)

    is_finite = ops.is_finite(weights)
    tamed = ops.select(is_finite, weights, ops.convert(signs(weights), weights.element))
    mhlo.give_ties_to_all(tamed)  # All the weights have a gradient, not only the finite ones.
    result = convolve(x, tamed)

    def completed() -> Tensor:
        count = convolve(ops.full_like(x, 1, f32), ops.convert(~is_finite, f32))
        balance = convolve(signs(x), ops.select(is_finite, 0, signs(weights)))
        missing = ops.select(ops.equal(abs(balance), count), balance * math.inf, math.nan)
        total = result + ops.convert(missing, result.element)
        return ops.select(ops.equal(count, 0), result, total)

    all_finite = ops.reduce(mhlo.AndOp, is_finite, True, range(weights.rank))
    return ops.if_else(all_finite, lambda: result, completed)[0]


def weights_of(op: mhlo.ConvolutionOp) -> Tensor:
    """Its kernel, or the weights that the kernel stands in for if `convolution` built it."""
    source = op.rhs.owner
    if isinstance(source, mhlo.SelectOp) and mhlo.ties_go_to_all(source):
        return source.operands[1]
    return op.rhs


def _may_be_infinite(x: Tensor) -> bool:
    if x.kind is not Kind.FLOAT:
        return False
    while isinstance(x.owner, mhlo.ReverseOp | mhlo.ReshapeOp | mhlo.TransposeOp):
        x = x.owner.operands[0]
    return (known := dense_of(x)) is None or not np.isfinite(stored_elements(known)).all()
