"""Comparisons that can do without the op before them."""

import operator

from ....analysis.ranges import USUAL_FLOATS, range_of
from ....dialects.core.elements import value_range
from ...framework import Declined, Equations, Kind, Outcome, Tensor, laws, ops, rule
from ...framework.ops import compare, equal, maximum, minimum, not_equal
from ...framework.patterns import Constant, either
from ...framework.patterns.readings import MIRRORED

_EQUALITIES = "EQ", "NE"


@rule(
    lambda d, x, y, c: compare(d, -x, either(-y, c)),
    only_for=Kind.SIGNED | Kind.FLOAT,
    if_cheaper=True,
)
def compare_without_negation(d: str, x: Tensor, y: Tensor | None, c: Constant) -> Outcome:
    if x.kind is Kind.FLOAT and x.element not in USUAL_FLOATS:
        return Declined("the type may lack a sign")
    if x.kind is Kind.SIGNED and d not in _EQUALITIES:
        least = value_range(x.element)[0]
        if any(range_of(z).low == least for z in (x, c if y is None else y)):
            return Declined("the least integer is its own negation")
    return compare(MIRRORED[d], x, -c if y is None else y)


@rule(
    lambda d, x, a, b, c, k: compare(d, either(x + a, x - b, c - x), k),
    only_for=Kind.INTEGER,
    if_cheaper=True,
    equation="x + c < k = x < k - c, and the like for x - c, c - x and the other comparisons, for "
    "integers that do not wrap around",
)
def compare_without_offset(
    d: str, x: Tensor, a: int | None, b: int | None, c: int | None, k: int
) -> Outcome:
    least, most = value_range(x.element)
    sign, offset = (1, (a or 0) - (b or 0)) if c is None else (-1, c)
    moved = sign * (k - offset)
    if d in _EQUALITIES:
        return compare(d, x, (moved - least) % (most - least + 1) + least)
    ends = (sign * end + offset for end in range_of(x)[:2])
    if not all(least <= number <= most for number in (moved, *ends)):
        return Declined("the sum may wrap around")
    return compare(d if sign > 0 else MIRRORED[d], x, moved)


@rule(
    lambda d, x, y: compare(d, x - y, 0),
    only_for=Kind.REAL,
    exact_for=Kind.INTEGER,
    if_cheaper=True,
)
def compare_without_difference(d: str, x: Tensor, y: Tensor) -> Outcome:
    if x.kind in Kind.INTEGER and d not in _EQUALITIES:
        return Declined("the difference may wrap around")
    return compare(d, x, y)


def _is_no_size(x: Tensor, c: float) -> bool:
    """The least integer is its own absolute value."""
    return value_range(x.element)[0] < c < 0


@laws(when=lambda x: x.kind in Kind.REAL, if_cheaper=True)
def compare_without_abs(x: Tensor, c: float) -> Equations:
    yield equal(abs(x), 0), equal(x, 0)
    yield not_equal(abs(x), 0), not_equal(x, 0)
    yield equal(abs(x), c).where(_is_no_size), 0
    yield not_equal(abs(x), c).where(_is_no_size), 1
    yield (abs(x) <= 0).where(lambda x: x.kind is Kind.FLOAT), equal(x, 0)
    yield (abs(x) >= 0).where(lambda x: x.kind is Kind.FLOAT), equal(x, x)
    yield (abs(x) < float("inf")).where(lambda x: x.kind is Kind.FLOAT), ops.is_finite(x)


@laws(when=lambda x: x.kind is Kind.FLOAT, fast_math=True, if_cheaper=True)
def compare_size_with_zero(x: Tensor) -> Equations:
    yield abs(x) > 0, not_equal(x, 0)


@laws(only_for=Kind.BOOL)
def compare_with_truth(p: Tensor) -> Equations:
    yield equal(p, 1), p
    yield not_equal(p, 0), p
    yield p > 0, p
    yield equal(p, 0), ~p
    yield not_equal(p, 1), ~p


@laws(when=lambda x: x.kind in Kind.REAL, if_cheaper=True)
def compare_with_tighter_bound(p: Tensor, x: Tensor, y: Tensor, z: Tensor) -> Equations:
    for below in operator.lt, operator.le:
        for first, second, both in [
            (below(x, y), below(x, z), below(x, minimum(y, z))),
            (below(y, x), below(z, x), below(maximum(y, z), x)),
        ]:
            yield first & second, both
            yield (p & first) & second, p & both
