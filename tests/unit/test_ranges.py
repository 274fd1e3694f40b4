"""The ranges of random formulas hold every number that the `tensor` engine computes."""

import math
import random

import numpy as np
import pytest
from xdsl.dialects.builtin import f16, f32, i1, i8

from xhlo import Builder, ops
from xhlo.analysis.ranges import Range, range_of
from xhlo.dialects import mhlo
from xhlo.dialects.core.elements import Kind, integer_type
from xhlo.runtime.tensor.interpreter import Frame

UI8 = integer_type(8, unsigned=True)
FLOATS = [-math.inf, -6e4, -2.5, -1, -1e-7, -0.0, 0.0, 1e-7, 0.5, 1, 3, 6e4, math.inf, math.nan]
NUMBERS = {
    f16: FLOATS,
    f32: FLOATS,
    i8: [-128, -100, -7, -1, 0, 1, 2, 5, 9, 100, 127],
    UI8: [0, 1, 2, 5, 9, 128, 255],
    i1: [0, 1],
}
UNARY = "Abs Neg Sign Not Clz Ceil Floor RoundNearestEven Exp Log Logistic Sqrt Rsqrt Tanh Sine"
BINARY = "Add Subtract Mul Div Rem Max Min And Or Xor ShiftRightLogical ShiftRightArithmetic"
OPS = {getattr(mhlo, f"{x}Op"): n for n, xs in ((1, UNARY), (2, BINARY)) for x in xs.split()}
OPS[mhlo.ClampOp] = 3
SIZE = 24


def formula(rng, element, depth):
    if not depth:
        numbers = NUMBERS[element]
        start = rng.randrange(len(numbers))
        return ops.constant(rng.choices(numbers[start:][: rng.randint(1, 6)], k=SIZE), element)
    other = rng.choice(list(NUMBERS))
    if rng.random() < 0.2:
        return ops.convert(formula(rng, other, depth - 1), element)
    if element == i1 and rng.random() < 0.7:
        x, y = (formula(rng, other, depth - 1) for _ in range(2))
        return ops.compare(rng.choice(["EQ", "NE", "LT", "GE"]), x, rng.choice([x, y, y]))
    x = formula(rng, element, depth - 1)
    kind = rng.choice([kind for kind in OPS if x.kind in kind.ACCEPTS])
    rest = (
        x if rng.random() < 0.2 else formula(rng, element, depth - 1) for _ in range(OPS[kind] - 1)
    )
    return ops.make(kind, x, *rest)


@pytest.mark.parametrize("element", NUMBERS, ids=str)
def test_a_range_holds_what_is_computed(element):
    rng, computed = random.Random(0), {}
    with Builder() as builder:
        for _ in range(100):
            formula(rng, element, rng.randint(1, 2))
    for op in builder.built:
        (x,) = op.results
        (computed[x],) = Frame().evaluate(op, [computed[y] for y in op.operands])
        known = range_of(x)
        for number in computed[x].astype(np.float64 if x.kind is Kind.FLOAT else int).tolist():
            is_held = known.may_be_nan if math.isnan(number) else known.holds(number)
            assert is_held, (op.name, number, known, [computed[y] for y in op.operands])


def test_what_is_known_of_indices_and_squares():
    with Builder():
        i = ops.iota([100], 0, i8)
        x = ops.log(ops.constant([-1, 2], f32))
        assert range_of(i / 4 + 3) == Range(3, 27)
        assert range_of(i + 100) == Range(-128, 127)
        assert range_of(i < 100) == Range(1, 1)
        assert range_of(x * x + 1) == Range(1, math.inf, may_be_nan=True)
