"""Gives a function that is pieced together the true derivative, where no framework has a say.

Op by op, the chain rule goes wrong in two ways. It multiplies the zero cotangent of a piece that is
unused or saturated by an infinite slope. And where pieces meet, a comparison picks one side while a
`maximum` or `abs` of the same values takes the mean of both.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeGuard

import numpy as np
from xdsl.dialects.builtin import StringAttr, UnitAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ....dialects import chlo, mhlo
from ....dialects.core.elements import Kind
from ....dialects.core.values import splat_of
from ...framework import defined_by, ops
from ...framework.builder import building_before
from .activity import kind_held_by

_ZERO_WINS = "xhlo.zero_wins"
"""While a function is differentiated, it is on the ops that must keep a zero cotangent zero."""

_GIVE_ZEROS = (
    *(mhlo.SelectOp, mhlo.MaxOp, mhlo.MinOp, mhlo.ClampOp, mhlo.DivOp, mhlo.RsqrtOp, mhlo.ExpOp),
    *(mhlo.Expm1Op, mhlo.TanhOp, mhlo.LogisticOp, mhlo.ErfOp, mhlo.Atan2Op),
    *(chlo.ErfOp, chlo.ErfcOp, chlo.AtanOp),
)
_FIRST_IS_ABOVE = {"GE": True, "GT": False, "LT": True, "LE": False}
"""Whether a comparison of equal values comes out as if the first were the greater."""

_Term: TypeAlias = SSAValue | float
_Pair: TypeAlias = tuple[_Term, _Term]


@contextmanager
def true_derivatives(function: FuncOp) -> Iterator[None]:
    if not mhlo.follows_a_framework(function):
        for op in list(function.walk()):
            if isinstance(op, mhlo.SelectOp):
                _keep_zero_factor(op)
        body = list(function.walk())
        _take_sides(body)
        _let_zeros_win(body)
    yield
    for op in function.walk():
        op.attributes.pop(_ZERO_WINS, None)


def zero_wins(g: Any, product: Any) -> Any:
    """A zero cotangent gives zero, even where the slope is infinite or NaN."""
    return ops.select(ops.equal(g, 0) & ops.is_nan(product), 0, product)


def unless_zero(op: Operation, g: Any, product: Any) -> Any:
    """`zero_wins`, if the op needs it."""
    return zero_wins(g, product) if _ZERO_WINS in op.attributes else product


def _let_zeros_win(body: Sequence[Operation]) -> None:
    may_get_zero = set[SSAValue]()
    for op in reversed(body):
        gets_zero = not may_get_zero.isdisjoint(op.results)
        if gets_zero and isinstance(op, mhlo.DotLike | mhlo.ConvolutionOp):
            continue
        if gets_zero:
            op.attributes[_ZERO_WINS] = UnitAttr()
        if gets_zero or isinstance(op, _GIVE_ZEROS):
            may_get_zero.update(op.operands)


def _keep_zero_factor(op: mhlo.SelectOp) -> None:
    """`x * y if x != 0 else 0`, as in xlogy, has the slope `y` at 0 too, if that is finite."""
    for direction, joint, main, special in ("NE", mhlo.OrOp, 1, 2), ("EQ", mhlo.AndOp, 2, 1):
        product, zero = defined_by(op.operands[main], mhlo.MulOp), op.operands[special]
        is_plus_zero = isinstance(n := term(zero), float) and n == 0 and not np.signbit(n)
        if not product or not is_plus_zero or kind_held_by(zero) is not Kind.FLOAT:
            continue
        both = defined_by(op.operands[0], joint)
        tests = [defined_by(x, mhlo.CompareOp) for x in (both or op).operands]
        tests = [test for test in tests if test and test.comparison_direction == direction]
        if any(test.lhs in product.operands and term(test.rhs) == 0 for test in tests):
            y = product.result
            with building_before(op):
                op.operands[special] = ops.select(ops.is_finite(y), y + zero, zero)


def _take_sides(body: Sequence[Operation]) -> None:
    """Where comparisons agree on the side of a tie, the ops with a kink there take it too."""
    sides: dict[_Pair, set[bool]] = defaultdict(set)
    for op in body:
        if isinstance(op, mhlo.CompareOp) and kind_held_by(op.lhs) is Kind.FLOAT:
            x, y = _pair(op.lhs, op.rhs)
            if (is_above := _FIRST_IS_ABOVE.get(op.comparison_direction)) is not None:
                sides[x, y].add(is_above)
                sides[y, x].add(not is_above)
    maxima = {frozenset(_pair(*op.operands)) for op in body if _is_plain(op, mhlo.MaxOp)}
    for op in body:  # Either side of a logaddexp gives its higher derivatives too, unlike the mean.
        negation = defined_by(op.operand, mhlo.NegOp) if isinstance(op, mhlo.ExpOp) else None
        if negation and _is_plain(size := negation.operand.owner, mhlo.AbsOp):
            x, y = _pair(*size.operands)
            if frozenset((x, y)) in maxima and not sides[x, y]:
                sides[x, y], sides[y, x] = {True}, {False}
    for op in body:
        if _is_plain(op, mhlo.MaxOp, mhlo.MinOp, mhlo.AbsOp):
            side = sides.get(_pair(*op.operands), ())
            if len(side) == 1:
                first_wins = (True in side) != isinstance(op, mhlo.MinOp)
                op.attributes[mhlo.TIES] = StringAttr("first" if first_wins else "second")


def _is_plain(op: object, *kinds: type[Operation]) -> TypeGuard[Operation]:
    return isinstance(op, kinds) and mhlo.TIES not in op.attributes


def _pair(x: _Term, y: _Term = 0.0) -> _Pair:
    """Plainer terms that are in the same order as these."""
    is_swapped = False
    while True:
        x, y = term(x), term(y)
        if isinstance(x, float) and isinstance(y, SSAValue):
            x, y, is_swapped = y, x, not is_swapped
        if not isinstance(x, SSAValue) or isinstance(y, SSAValue):
            break
        if y == 0 and (difference := defined_by(x, mhlo.SubtractOp)):
            x, y = difference.operands
        elif negation := defined_by(x, mhlo.NegOp):
            x, y = -y, negation.operand
        else:
            break
    return (y, x) if is_swapped else (x, y)


def term(x: _Term) -> _Term:
    """The value before it was broadcast or converted, or its number if uniform."""
    spreads = mhlo.BroadcastInDimOp, mhlo.DynamicBroadcastInDimOp, mhlo.ConvertOp
    while isinstance(x, SSAValue):
        if (number := splat_of(x)) is not None and kind_held_by(x) in Kind.REAL:
            return float(number)
        if not isinstance(x.owner, spreads):
            break
        x = x.owner.operands[0]
    return x
