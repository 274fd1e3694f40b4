"""Selections that are another op, and ops that move across a selection."""

from itertools import islice

from ....analysis.ranges import ORDERED, range_of
from ....dialects import mhlo
from ....dialects.core.tensors import size_of
from ...framework import Declined, Equations, Kind, Outcome, Tensor, inexact, laws, ops, rule
from ...framework.ops import compare, select
from ...framework.patterns import Splat, either
from .choices import OPPOSITES

_MOST_USERS = 8
_BOTH_COMPARISONS = """
!i = tensor<4xi32>
!p = tensor<4xi1>
func.func @main(%x: !i, %y: !i, %z: !i) -> (!p, !i) {
  %0 = stablehlo.compare LT, %x, %y : (!i, !i) -> !p
  %1 = stablehlo.compare GE, %x, %y : (!i, !i) -> !p
  %2 = stablehlo.select %1, %z, %x : !p, !i
  return %0, %2 : !p, !i
}
"""


@rule(
    lambda d, x, y: select(compare(d, x, y), x, y),
    when=lambda d: d not in ("EQ", "NE"),
    only_for=ORDERED,
    equation="select(x > y, x, y) = maximum(x, y) and the like, exactly if x is never NaN and no "
    "zero changes its sign. The gradient of a tie goes where it went",
)
def select_extreme(d: str, x: Tensor, y: Tensor) -> Outcome:
    is_maximum, first_wins = d in ("GT", "GE"), d in ("GE", "LE")
    if x.kind is Kind.FLOAT:
        chosen, other = map(range_of, (x, y) if first_wins else (y, x))
        losing_zero = -0.0 if is_maximum else 0.0
        if range_of(x).may_be_nan or (chosen.holds(losing_zero) and other.holds(-losing_zero)):
            inexact("NaN, or the sign of a zero, may differ")
    extreme = ops.insert((mhlo.MaxOp if is_maximum else mhlo.MinOp).make(x, y))
    mhlo.mark_ties(extreme, "first" if first_wins else "second")
    return extreme.results[0]


@rule(
    lambda d, x, y, a, b: select(compare(d, x, y), a, b),
    when=lambda x: x.kind in ORDERED,
    if_cheaper=True,
    equation="select(x >= y, a, b) = select(x < y, b, a) and the like, if the program has x < y "
    "anyway. It is exact unless x or y is NaN",
    examples=[_BOTH_COMPARISONS],
)
def select_by_opposite(
    op: mhlo.SelectOp, d: str, x: Tensor, y: Tensor, a: Tensor, b: Tensor
) -> Outcome:
    for other in (use.operation for use in islice(x.uses, _MOST_USERS)):
        if not isinstance(other, mhlo.CompareOp) or other.compare_type in mhlo.TOTAL_ORDERS:
            continue
        is_opposite = (other.comparison_direction, *other.operands) == (OPPOSITES[d], x, y)
        if is_opposite and other.parent is op.parent and other.is_before_in_block(op):
            if d not in ("EQ", "NE") and any(range_of(z).may_be_nan for z in (x, y)):
                inexact("NaN is neither less nor greater")
            return ops.make(mhlo.SelectOp, other.result, b, a)
    return Declined("the opposite comparison does not come before it")


@laws(only_for=Kind.BITS)
def select_between_equals(x: Tensor, y: Tensor) -> Equations:
    yield select(ops.equal(x, y), x, y), y
    yield select(ops.not_equal(x, y), x, y), x


@laws(only_for=Kind.SIGNED)
def select_size(x: Tensor) -> Equations:
    for is_negative, is_positive in (x < 0, x >= 0), (x <= 0, x > 0):
        yield select(is_negative, -x, x), abs(x)
        yield select(is_positive, x, -x), abs(x)


@laws(if_cheaper=True)
def combine_swapped_choices(p: Tensor, x: Tensor, y: Tensor) -> Equations:
    for f in ops.add, ops.multiply:
        yield f(select(p, x, y), select(p, y, x)), f(x, y)


@laws(exact_for=Kind.BITS, if_cheaper=True)
def add_masked_choices(p: Tensor, x: Tensor, y: Tensor) -> Equations:
    yield select(p, x, 0) + select(p, 0, y), select(p, x, y)


@rule(
    lambda p, x, y, s, a: select(ops.broadcast(p, s, a), x, y),
    when=lambda p: size_of(p) == 1,
    if_cheaper=True,
)
def select_by_scalar(p: Tensor, x: Tensor, y: Tensor) -> Outcome:
    return ops.make(mhlo.SelectOp, ops.reshape(p, []), x, y)


@rule(
    lambda p, f, g, xs, ys: select(
        p, ops.make(mhlo.ElementwiseOp, *xs).named(f), ops.make(mhlo.ElementwiseOp, *ys).named(g)
    ),
    if_cheaper=True,
    equation="select(p, op(x, z), op(y, z)) = op(select(p, x, y), z), for any elementwise op",
)
def select_before_computing(p: Tensor, f: Tensor, g: Tensor) -> Outcome:
    first, second = f.owner, g.owner
    assert isinstance(first, mhlo.ElementwiseOp) and isinstance(second, mhlo.ElementwiseOp)
    forms = [(type(x), x.properties, x.attributes, x.operand_types) for x in (first, second)]
    if forms[0] != forms[1]:
        return Declined("the ops differ")
    pairs = list(zip(first.operands, second.operands, strict=True))
    if any(x is not y and x.rank < p.rank for x, y in pairs):
        return Declined("the ops differ in a scalar")
    return ops.remake(
        first, *(x if x is y else ops.make(mhlo.SelectOp, p, x, y) for x, y in pairs), type=f.type
    )


@rule(
    lambda p, c, d, k, s: either(
        ops.make(mhlo.UnaryOp, select(p, c, d).named(s)),
        ops.make(mhlo.BinaryOp, select(p, c, d).named(s), k),
        ops.make(mhlo.BinaryOp, k, select(p, c, d).named(s)),
    ),
    if_cheaper=True,
    equation="op(select(p, c, d), k) = select(p, op(c, k), op(d, k)), for uniform constants",
)
def compute_on_each_choice(
    op: mhlo.ElementwiseOp, p: Tensor, c: Splat, d: Splat, k: Splat, s: Tensor
) -> Outcome:
    def on(choice: Tensor) -> Tensor:
        return ops.remake(op, *(choice if x is s else x for x in op.operands), type=op.result.type)

    return ops.make(mhlo.SelectOp, p, on(c), on(d))
