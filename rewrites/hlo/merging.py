"""Merges the dots that share an operand, such as the projections to queries, keys and values."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...dialects import mhlo
from ...dialects.core.tensors import other_axes
from ...dialects.core.values import constant_of, splat_of
from ..framework import Declined, Outcome, Tensor, ops, rule
from ..framework.patterns import Constant, siblings

_FEWEST_TERMS = 8
"""With fewer in each sum, to slice the result costs about as much as to compute it."""


def _is_own(w: Tensor) -> bool:
    return w.has_one_use() and splat_of(w) is None


@rule(
    lambda x, w, d, precision: siblings(
        ops.dot_general(x, w.where(_is_own), d, precision=precision), sharing=(x, d, precision)
    ),
    fast_math=True,
    equation="dot(x, v), dot(x, w) = split(dot(x, concatenate(v, w))), for constant weights",
)
def merge_sibling_dots(op: Any, x: Tensor, w: Constant, d: mhlo.DotDimensions) -> Outcome:
    weights: Sequence[Tensor] = w  # pyright: ignore[reportAssignmentType]
    paired = d.rhs_batching_dimensions + d.rhs_contracting_dimensions
    free, first = other_axes(op.rhs.rank, paired), weights[0]
    if not free or math.prod(first.shape[i] for i in d.rhs_contracting_dimensions) < _FEWEST_TERMS:
        return Declined("the weights have no axis of their own, or the sums are short")
    axis, dots = free[0], list[Any](each.get_user_of_unique_use() for each in weights)
    forms = {(y.shape[:axis], y.shape[axis + 1 :], y.element) for y in weights}
    is_alike = all(dot.result.element == op.result.element and not dot.algorithm for dot in dots)
    if len(forms) > 1 or not is_alike:
        return Declined("the weights differ in more than their first free axis")
    joined = ops.constant(np.concatenate(list(map(constant_of, weights)), axis), first.element)
    product = ops.dot_general(x, joined, d, op.result.element, op.precision_config)
    return ops.split(product, [y.shape[axis] for y in weights], product.rank - len(free))
