"""Simplifying, composing and inverting maps keep the relation that they stand for."""

from functools import cache

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from relations import pairs

from xhlo.analysis.indexing.algebra import compose, invert
from xhlo.analysis.indexing.maps import Constraint, IndexingMap
from xhlo.analysis.indexing.simplify import simplify
from xhlo.dialects.core.affine import Var, variables_for


@cache
def formulas(count):
    """Functions of a list of variables, which work on integers and on expressions alike."""
    leaves = st.integers(0, count - 1).map(lambda i: lambda x: x[i])

    def grow(inner):
        factors, divisors = (
            st.sampled_from([-4, -1, 2, 3, 4, 6, 12]),
            st.sampled_from([2, 3, 4, 6, 12]),
        )
        return st.one_of(
            st.builds(lambda f, g, k: lambda x: f(x) * k + g(x), inner, inner, factors),
            st.builds(lambda f, k, c: lambda x: f(x) * k + c, inner, factors, st.integers(-13, 13)),
            st.builds(lambda f, n: lambda x: f(x) // n, inner, divisors),
            st.builds(lambda f, n: lambda x: f(x) % n, inner, divisors),
            st.builds(
                lambda f, n, k: lambda x: f(x) // n * n * k + f(x) % n * k, inner, divisors, factors
            ),
        )

    return st.recursive(leaves, grow, max_leaves=5)


@st.composite
def variables(draw, kinds):
    lows = [draw(st.integers(-6, 6)) for _ in kinds]
    return [
        Var(kind, kinds[:i].count(kind), low, low + draw(st.integers(0, 7)))
        for i, (kind, low) in enumerate(zip(kinds, lows, strict=True))
    ]


@settings(max_examples=300)
@given(formulas(3), variables("ddd"))
def test_an_expression_keeps_its_value_and_its_bounds(formula, axes):
    expr = formula([axis.expr for axis in axes])
    grid = np.meshgrid(*(np.arange(axis.low, axis.high + 1) for axis in axes))
    expected = formula(grid)
    assert (expr.evaluate(lambda axis: grid[axis.position]) == expected).all()
    assert expr.low <= expected.min() <= expected.max() <= expr.high


@st.composite
def constrained_maps(draw):
    d0, d1, s0 = axes = draw(variables("dds"))
    exprs = [
        draw(formulas(3))([axis.expr for axis in axes]) for _ in range(draw(st.integers(2, 5)))
    ]
    constraints = []
    for expr in exprs[2:]:
        low = draw(st.integers(expr.low - 1, expr.high))
        constraints.append(Constraint(expr, low, low + draw(st.sampled_from([0, 1, 5, 30]))))
    return IndexingMap((d0, d1), tuple(exprs[:2]), (s0,), (), tuple(constraints))


@settings(max_examples=100)
@given(constrained_maps(), constrained_maps())
def test_simplifying_composing_and_inverting_keep_the_relation(first, second):
    before, after = pairs(first), pairs(second)
    assert pairs(simplify(first)) == before
    assert pairs(compose(first, second)) == {(a, d) for a, b in before for c, d in after if b == c}
    inverse = invert(first, (4, 5))
    if np.prod(inverse.range_extents) < 200:
        assert pairs(inverse) == {(b, a) for a, b in before if 0 <= b[0] < 4 and 0 <= b[1] < 5}


def test_the_rules_of_the_simplifier():
    a, b = (variable.expr for variable in variables_for([100, 100]))
    narrow, small = Var("d", 0, 8, 11).expr, Var("d", 1, 0, 3).expr
    for expr, expected in [
        (narrow // 4, "2"),
        (narrow % 4, "d0 - 8"),
        ((a * 10 + b + 7) % 5, "(d1 + 2) mod 5"),
        ((a * 10 + b) // 5, "d0 * 2 + d1 floordiv 5"),
        (a * 4 % 12, "(d0 mod 3) * 4"),
        ((a * 4 + small) // 12, "d0 floordiv 3"),
        ((a * 4 + small) % 12, "(d0 mod 3) * 4 + d1"),
        (a % 12 // 4, "(d0 floordiv 4) mod 3"),
        ((a // 2 + b) // 3, "(d0 + d1 * 2) floordiv 6"),
        (a // 5 * 5 + a % 5, "d0"),
        (a - a // 5 * 5, "d0 mod 5"),
    ]:
        assert str(expr) == expected


def test_constraints_become_bounds_and_merge():
    (d,) = variables_for([100])
    for constraints, domain in [
        ([(d.expr * 3 + 1, 5, 20)], "d0 in [2, 6]"),
        ([(d.expr // 4, 1, 2)], "d0 in [4, 11]"),
        ([(d.expr % 7, 0, 6)], "d0 in [0, 99]"),
        ([(d.expr % 4, 1, 1), (d.expr % 6, 1, 1)], "d0 in [1, 97], d0 mod 12 in [1, 1]"),
    ]:
        map = IndexingMap((d,), (d.expr,), constraints=tuple(Constraint(*c) for c in constraints))
        assert str(simplify(map)) == f"(d0) -> (d0), domain: {domain}"
    never = IndexingMap((d,), (), constraints=(Constraint(d.expr * 2, 3, 3),))
    assert str(simplify(never)) == "KNOWN EMPTY"
