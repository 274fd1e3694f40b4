"""Ops that do nothing, or give one number, on the range of values that reach them."""

from ....analysis.ranges import ORDERED, range_of
from ....dialects import mhlo
from ....dialects.core.tensors import rank_of
from ...framework import Declined, Equations, Kind, Outcome, Tensor, inexact, laws, ops, rule
from ...framework.patterns import Splat


@rule(
    *(mhlo.MaxOp, mhlo.MinOp, mhlo.ClampOp, mhlo.SignOp, mhlo.IsFiniteOp, mhlo.RemOp),
    only_for=ORDERED,
)
def fold_by_bounds(op: mhlo.ElementwiseOp) -> Outcome:
    """op(x) = c, if the range of x leaves only that result"""
    if mhlo.TIES in op.attributes or not (known := range_of(op.result)).is_one_number:
        return Declined("the result may vary, or has its own gradient at a tie")
    return ops.full_like(max(op.operands, key=rank_of), known.low, op.result.element)


def _is_idle(op: mhlo.ElementwiseOp, bound: Tensor, x: Tensor, *, is_lower: bool) -> bool:
    """Whether x is never beyond the bound. Where they tie, a marked op gives its own gradient."""
    limit, inside = range_of(bound), range_of(x)
    below, above = (limit, inside) if is_lower else (inside, limit)
    if not below.is_at_most(above) or (mhlo.TIES in op.attributes and below.high == above.low):
        return False
    if limit.may_be_nan:
        inexact("the bound may be NaN")
    return True


@rule(
    lambda x, y: ops.make((mhlo.MaxOp, mhlo.MinOp), x, y),
    only_for=ORDERED,
    equation="maximum(x, y) = x if x is never below y, and likewise for minimum",
)
def drop_idle_bound(op: mhlo.BinaryOp, x: Tensor, y: Tensor) -> Outcome:
    if not _is_idle(op, y, x, is_lower=isinstance(op, mhlo.MaxOp)):
        return Declined("either operand may win")
    return x


@rule(mhlo.ClampOp, only_for=ORDERED)
def drop_idle_clamp(op: mhlo.ClampOp) -> Outcome:
    """clamp(low, x, high) = x, or a maximum or minimum, if x is never beyond a bound"""
    low, x, high = op.operands
    is_above, is_below = _is_idle(op, low, x, is_lower=True), _is_idle(op, high, x, is_lower=False)
    if is_above and is_below:
        return x
    if mhlo.TIES not in op.attributes and is_above and high.type == x.type:
        return ops.make(mhlo.MinOp, x, high)
    is_floor = is_below and low.type == x.type and _is_idle(op, high, low, is_lower=False)
    if mhlo.TIES not in op.attributes and is_floor:
        return ops.make(mhlo.MaxOp, x, low)
    return Declined("x may be beyond its bounds")


@rule(
    lambda x: abs(x),
    when=lambda x: x.kind in Kind.REAL,
    equation="abs(x) = x or -x, if the sign of x is known",
)
def drop_abs_of_known_sign(op: mhlo.UnaryOp, x: Tensor) -> Outcome:
    known = range_of(x)
    if known.low < 0 < known.high:
        return Declined("x may have either sign")
    is_positive = known.low >= 0
    if known.may_be_zero and mhlo.ties_of(op) not in ("both", "first" if is_positive else "second"):
        return Declined("the op has its own gradient at 0")
    if x.kind is Kind.FLOAT and known.holds(-0.0 if is_positive else 0.0):
        inexact("a zero may have the other sign")
    return x if is_positive else -x


def _is_below(x: Tensor, y: Tensor) -> bool:
    return range_of(x).is_within(1 - (limit := range_of(y).low), limit - 1)


def _is_covered(x: Tensor, c: int) -> bool:
    return c & (c + 1) == 0 and range_of(x).is_within(0, c)


@laws(only_for=Kind.INTEGER)
def drop_idle_modulus(x: Tensor, y: Tensor, c: int) -> Equations:
    yield (x % y).where(_is_below), x
    yield (x / y).where(_is_below), 0
    yield (x & c).where(_is_covered), x
    yield (x % y) % y, x % y


def _has_finite_plus(x: Tensor) -> bool:
    known = range_of(x)
    return known.has_no_minus and not (known.may_be_nan or known.may_be_infinite)


@laws(only_for=Kind.FLOAT)
def drop_zero_by_bounds(x: Tensor) -> Equations:
    yield (x + 0).where(lambda x: not range_of(x).holds(-0.0)), x
    yield (x - -0.0).where(lambda x: not range_of(x).holds(-0.0)), x
    yield (x * 0).where(_has_finite_plus), 0


def _is_never_compared(x: Tensor) -> bool:
    """A comparison of x decides how its maxima share the gradient of a tie, but not a clamp."""
    return not any(isinstance(use.operation, mhlo.CompareOp) for use in x.uses)


def _are_apart(low: Tensor, high: Tensor) -> bool:
    return range_of(low).high < range_of(high).low


@laws(when=_is_never_compared, only_for=Kind.REAL, if_cheaper=True)
def merge_bounds(x: Tensor, low: Splat, high: Splat) -> Equations:
    yield ops.minimum(ops.maximum(x, low), high), ops.clamp(low, x, high)
    yield ops.maximum(ops.minimum(x, high), low).where(_are_apart), ops.clamp(low, x, high)
