"""Comparisons and selections whose outcome is known."""

from xdsl.dialects.builtin import i1

from ....analysis.ranges import ORDERED, outcomes, range_of
from ....dialects import mhlo
from ....dialects.core.tensors import dims_of
from ...framework import Declined, Equations, Kind, Outcome, Tensor, inexact, laws, ops, rule
from ...framework.ops import select

OPPOSITES = {"EQ": "NE", "NE": "EQ", "LT": "GE", "GE": "LT", "GT": "LE", "LE": "GT"}


@laws()
def select_known_choice(p: Tensor, x: Tensor, y: Tensor) -> Equations:
    yield select(1, x, y), x
    yield select(0, x, y), y
    yield select(p, x, x), x


@laws()
def select_without_not(p: Tensor, x: Tensor, y: Tensor) -> Equations:
    yield select(~p, x, y), select(p, y, x)


@rule(
    lambda p, c, d: select(p, c, d),
    when=lambda c, d: c != d,
    only_for=Kind.BOOL,
    equation="select(p, true, false) = p and select(p, false, true) = ~p",
)
def select_predicate_itself(op: mhlo.SelectOp, p: Tensor, c: int, d: int) -> Outcome:
    same = p if c else ~p
    return same if dims_of(p) == dims_of(op.result) else ops.broadcast(same, op.result.shape)


def _is_totally_ordered(op: mhlo.CompareOp) -> bool:
    return op.lhs.kind in Kind.BITS or op.compare_type in mhlo.TOTAL_ORDERS


@rule(mhlo.CompareOp)
def compare_with_itself(op: mhlo.CompareOp) -> Outcome:
    """x < x and x > x are false; x == x and the rest are known in a total order, or if x is never
    NaN
    """
    if op.lhs is not op.rhs:
        return Declined("the operands differ")
    is_known = op.comparison_direction in ("LT", "GT") or _is_totally_ordered(op)
    if not is_known and range_of(op.lhs).may_be_nan:
        return Declined("NaN differs from itself")
    return ops.full_like(op.lhs, op.comparison_direction in ("EQ", "LE", "GE"), i1)


@rule(mhlo.CompareOp, only_for=ORDERED)
def compare_by_bounds(op: mhlo.CompareOp) -> Outcome:
    """x < y and the rest are known, if the ranges of x and y decide them"""
    if op.compare_type in mhlo.TOTAL_ORDERS:
        return Declined("NaN has a place in the order")
    x, y, direction = range_of(op.lhs), range_of(op.rhs), op.comparison_direction
    found = outcomes(direction, x._replace(may_be_nan=False), y._replace(may_be_nan=False))
    if len(found) > 1:
        return Declined("the bounds allow both outcomes")
    if found != outcomes(direction, x, y):
        inexact("an operand may be NaN")
    return ops.full_like(op.lhs, found.pop(), i1)


@rule(
    lambda x, y, p: ~ops.make(mhlo.CompareOp, x, y).named(p),
    when=lambda p: p.has_one_use(),
    equation="~(x == y) = x != y; ~(x < y) = x >= y and the like, exactly unless one is NaN",
)
def invert_comparison(p: Tensor) -> Outcome:
    test = p.owner
    assert isinstance(test, mhlo.CompareOp)
    is_exact = test.comparison_direction in ("EQ", "NE") or _is_totally_ordered(test)
    if not is_exact and any(range_of(x).may_be_nan for x in test.operands):
        inexact("NaN is neither less nor greater")
    return ops.remake(
        test, *test.operands, comparison_direction=OPPOSITES[test.comparison_direction]
    )
