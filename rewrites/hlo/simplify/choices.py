"""Comparisons and selections whose outcome is known."""

import operator

from xdsl.dialects.builtin import i1

from ....dialects import mhlo
from ....dialects.core.elements import Kind, value_range
from ....dialects.core.tensors import dims_if_ranked, dims_of
from ...framework import Declined, Outcome, Tensor, defined_by, ops, rule
from .arithmetic import uniform_value

_OPPOSITES = {"EQ": "NE", "NE": "EQ", "LT": "GE", "GE": "LT", "GT": "LE", "LE": "GT"}


@rule(mhlo.SelectOp)
def select_known_choice(op: mhlo.SelectOp) -> Outcome:
    """select(true, x, y) = select(false, y, x) = select(p, x, x) = x, for all types"""
    if op.on_true is op.on_false:
        return op.on_true
    if (pred := uniform_value(op.pred)) is None:
        return Declined("the predicate is not a uniform constant")
    return op.on_true if pred else op.on_false


@rule(mhlo.SelectOp)
def select_without_not(op: mhlo.SelectOp) -> Outcome:
    """select(~p, x, y) = select(p, y, x), for all types"""
    if (inverted := defined_by(op.pred, mhlo.NotOp)) is None:
        return Declined("the predicate is not a not")
    return ops.make(mhlo.SelectOp, inverted.operand, op.on_false, op.on_true)


@rule(mhlo.SelectOp)
def select_predicate_itself(op: mhlo.SelectOp) -> Outcome:
    """select(p, true, false) = p and select(p, false, true) = ~p, for booleans"""
    if op.result.element != i1 or dims_of(op.pred) != dims_if_ranked(op.result):
        return Declined("the result does not have the type of the predicate")
    on_true, on_false = uniform_value(op.on_true), uniform_value(op.on_false)
    if on_true is None or on_false is None or on_true == on_false:
        return Declined("the choices are not true and false")
    return op.pred if on_true else ~op.pred


def _is_totally_ordered(op: mhlo.CompareOp) -> bool:
    return op.lhs.kind in Kind.BITS or op.compare_type in ("TOTALORDER", "WEAKORDER")


@rule(mhlo.CompareOp)
def compare_with_itself(op: mhlo.CompareOp) -> Outcome:
    """x < x and x > x are false for all types; x == x and the rest are known for integers, booleans
    and floats in total order
    """
    if op.lhs is not op.rhs:
        return Declined("the operands differ")
    if op.comparison_direction not in ("LT", "GT") and not _is_totally_ordered(op):
        return Declined("NaN differs from itself")
    return ops.full_like(op.lhs, op.comparison_direction in ("EQ", "LE", "GE"), i1)


def _bounds(x: Tensor) -> tuple[float, float]:
    if (number := uniform_value(x)) is not None:
        return number.item(), number.item()
    low, high = value_range(x.element)
    if (iota := defined_by(x, mhlo.IotaOp)) and (n := x.shape[iota.iota_dimension]) <= high:
        return 0, n - 1
    return low, high


@rule(mhlo.CompareOp)
def compare_by_bounds(op: mhlo.CompareOp) -> Outcome:
    """x < y and the rest are known for integers and booleans, if the bounds of a type, a constant
    or an iota decide them
    """
    if op.lhs.kind not in Kind.BITS:
        return Declined("the operands are not integers")
    (low, high), (least, greatest) = _bounds(op.lhs), _bounds(op.rhs)
    holds = getattr(operator, op.comparison_direction.lower())
    overlap = low <= greatest and least <= high
    outcomes = {holds(low, greatest), holds(high, least), *([holds(0, 0)] if overlap else [])}
    if len(outcomes) > 1:
        return Declined("the bounds allow both outcomes")
    return ops.full_like(op.lhs, outcomes.pop(), i1)


@rule(mhlo.NotOp)
def invert_comparison(op: mhlo.UnaryOp) -> Outcome:
    """~(x == y) = x != y for all types; ~(x < y) = x >= y and the like for integers, booleans and
    floats in total order
    """
    inner = defined_by(op.operand, mhlo.CompareOp)
    if inner is None or not op.operand.has_one_use():
        return Declined("the operand is not a comparison that only this op uses")
    if inner.comparison_direction not in ("EQ", "NE") and not _is_totally_ordered(inner):
        return Declined("NaN is neither less nor greater")
    opposite = _OPPOSITES[inner.comparison_direction]
    return ops.remake(inner, *inner.operands, comparison_direction=opposite)
