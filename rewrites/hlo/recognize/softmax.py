"""Softmax, with or without the maximum that keeps it from overflowing."""

import math
from typing import Any

from ....dialects import mhlo
from ...framework import Declined, Kind, Outcome, Tensor, defined_by, ops, rule
from ...framework.composites import composite
from ...framework.patterns import broadcasting, converting, either
from ...framework.patterns.views import aligned, layers, uniform_value
from . import references


def _normalized(x: Any, axes: Any, mask: Any) -> Any:
    powers = ops.exp(x)
    total = ops.total(either(powers, ops.select(mask, powers, 0)), axes, keepdims=True)
    quotient = either(
        powers / total, powers * (1 / total), powers * total**-1, ops.exp(x - ops.log(total))
    )
    return converting(broadcasting(either(quotient, ops.make(mhlo.ConvertOp, quotient))))


@rule(
    _normalized,
    only_for=Kind.FLOAT,
    fast_math=True,
    equation="exp(x - c) / sum(exp(x - c)) = xhlo.softmax(x), if c does not vary along the axes",
)
def recognize_softmax(op: Any, x: Tensor, axes: tuple[int, ...], mask: Tensor | None) -> Outcome:
    if (difference := defined_by(x, mhlo.SubtractOp)) and _is_steady(difference.rhs, axes):
        x = difference.lhs
    if mask is not None and not _is_masked_by(x, mask):
        return Declined("the sum leaves out elements that are not zero")
    element = op.result.element
    x = next((y for y, _ in layers(x, None, converts=True) if y.element == element), x)
    places = [x.rank + axis for axis in axes]
    return ops.convert(composite("xhlo.softmax", references.softmax, x, axes=places), element)


def _is_steady(x: Tensor, axes: tuple[int, ...]) -> bool:
    *_, (_, placed) = layers(x, aligned(x), converts=True)
    return set(axes).isdisjoint(placed or ())


def _is_masked_by(x: Tensor, mask: Tensor) -> bool:
    select = defined_by(x, mhlo.SelectOp)
    if select is None or uniform_value(select.on_false) != -math.inf:
        return False
    ours, theirs = (list(layers(y, aligned(y), converts=False))[-1] for y in (select.pred, mask))
    return ours == theirs
