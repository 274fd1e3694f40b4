"""Builds the convolutions in which padding and gaps stand for nothing, and not for zeros."""

import math
from typing import Any

import numpy as np
from xdsl.dialects.builtin import f32
from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.core.dense import stored_elements
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import element_kind, element_of, rank_of
from ....dialects.core.values import dense_of
from ...framework.builder import Builder
from ...framework.ops import structured as structured_ops
from ...framework.ops.control_flow import if_else
from .ties import give_ties_to_all, ties_go_to_all


def convolution(
    b: Builder,
    x: SSAValue,
    weights: SSAValue,
    dimensions: mhlo.ConvDimensions,
    *,
    skips_holes: bool = True,
    **settings: Any,
) -> SSAValue:
    """A convolution in which a weight that is not finite meets only the elements of `x`.

    Such weights are left out. A branch that runs only if there are any then counts, for each
    result, how many of them it has terms of, and whether those are infinities of one sign.
    """

    def convolve(b: Builder, x: SSAValue, weights: SSAValue) -> SSAValue:
        return structured_ops.convolution(b, x, weights, dimensions, **settings)

    is_padded = any(max(ends) > 0 for ends in settings["padding"])
    has_holes = is_padded or any(step > 1 for step in settings.get("lhs_dilation") or ())
    if not (skips_holes and has_holes and _may_be_infinite(weights)):
        return convolve(b, x, weights)

    def signs(b: Builder, y: SSAValue) -> SSAValue:
        above, below = (b.convert(b.compare(side, y, 0), f32) for side in ("GT", "LT"))
        return b.subtract(above, below)

    is_finite = b.is_finite(weights)
    stand_ins = b.convert(signs(b, weights), element_of(weights))
    tamed = b.select(is_finite, weights, stand_ins)
    give_ties_to_all(tamed)  # All the weights have a gradient, and not only the finite ones.
    result = convolve(b, x, tamed)

    def completed(b: Builder) -> SSAValue:
        count = convolve(b, b.full_like(x, 1, f32), b.convert(b.not_(is_finite), f32))
        balance = convolve(b, signs(b, x), b.select(is_finite, 0, signs(b, weights)))
        infinity = b.multiply(balance, math.inf)
        missing = b.select(b.compare("EQ", b.abs(balance), count), infinity, math.nan)
        total = b.add(result, b.convert(missing, element_of(result)))
        return b.select(b.compare("EQ", count, 0), result, total)

    all_finite = b.reduce(mhlo.AndOp, is_finite, True, range(rank_of(weights)))
    return if_else(b, all_finite, lambda _: result, completed)[0]


def weights_of(op: mhlo.ConvolutionOp) -> SSAValue:
    """Its kernel, or the weights that the kernel stands in for if `convolution` built it."""
    source = op.rhs.owner
    if isinstance(source, mhlo.SelectOp) and ties_go_to_all(source):
        return source.operands[1]
    return op.rhs


def _may_be_infinite(x: SSAValue) -> bool:
    if element_kind(x) is not Kind.FLOAT:
        return False
    while isinstance(x.owner, mhlo.ReverseOp | mhlo.ReshapeOp | mhlo.TransposeOp):
        x = x.owner.operands[0]
    return (known := dense_of(x)) is None or not np.isfinite(stored_elements(known)).all()
