"""Rules that are wrong on only a few inputs, which the checker must work out from the program."""

import numpy as np
import pytest
from planting import binary, check, first, program, reduction, twice, unary
from xdsl.dialects.builtin import f16, f32, f64, i8, i16, i32

import xhlo
from xhlo import Miscompile, element_of
from xhlo.dialects import mhlo, tf
from xhlo.dialects.core.tensors import tensor_type
from xhlo.rewrites.framework.checking.hints import Hints
from xhlo.rewrites.framework.checking.samples import Sampler


def formula(type, *steps, count=1, result=None):
    """Each step is an op's name and operands, on one type. A number is a constant."""
    lines = []
    for i, (name, *operands) in enumerate(steps):
        for j, x in enumerate(operands):
            if not str(x).startswith("%"):
                lines.append(f"%k{i}_{j} = stablehlo.constant dense<{x}> : {{0}}")
                operands[j] = f"%k{i}_{j}"
        target = "%r" if i == len(steps) - 1 else f"%{i}"
        types = f"({', '.join(['{0}'] * len(operands))}) -> {'{r}' if target == '%r' else '{0}'}"
        lines.append(f"{target} = stablehlo.{name} {', '.join(operands)} : {types}")
    return program("\n".join(lines), result or type, *[type] * count)


def threshold(shape, element, *steps):
    return formula(f"{shape}{element}", *steps, result=f"{shape}i1")


def inner(op, *path):
    """The value that is reached through these operands in turn."""
    value = op.operands[path[0]]
    return inner(value.owner, *path[1:]) if path[1:] else value


def or_equal(op, b):
    return b.compare("LE", *op.operands)


def computed_in(element):
    def rewrite(op, b):
        result = b.make(type(op), *(b.convert(x, element) for x in op.operands))
        return b.convert(result, element_of(op.results[0]))

    return rewrite


def with_operand(position, change):
    def rewrite(op, b):
        operands = list(op.operands)
        operands[position] = change(b, operands[position])
        return b.remake(op, *operands)

    return rewrite


def switch(count, swapped=None):
    answers = [-1 if i == swapped else i for i in range(count)]
    branches = ", ".join(
        f"{{{{ %v{i} = stablehlo.constant dense<{x}> : {{r}} stablehlo.return %v{i} : {{r}} }}}}"
        for i, x in enumerate(answers)
    )
    return program(f'%r = "stablehlo.case"(%a) ({branches}) : ({{0}}) -> {{r}}', "i32", "i32")


def tf_gather(name, result, table, indices):
    return program(f'%r = "tf.{name}"(%a, %b) : ({{0}}, {{1}}) -> {{r}}', result, table, indices)


WINDOW = program(
    "%r = stablehlo.dynamic_slice %a, %b, sizes = [7] : ({0}, {1}) -> {r}",
    "7xf32",
    "300xf32",
    "i32",
)
UPDATE = program(
    "%r = stablehlo.dynamic_update_slice %a, %b, %c : ({0}, {1}, {2}) -> {r}",
    *["40xf32", "40xf32", "3xf32", "i32"],
)
BROADCAST_BOUND = program(
    "%k = stablehlo.constant dense<777> : tensor<i32>\n"
    "%f = stablehlo.convert %k : (tensor<i32>) -> tensor<f32>\n"
    "%h = stablehlo.add %f, %f : tensor<f32>\n"
    "%c = stablehlo.broadcast_in_dim %h, dims = [] : (tensor<f32>) -> {0}\n"
    "%r = stablehlo.compare LT, %a, %c : ({0}, {0}) -> {r}",
    *["2x3xi1", "2x3xf32"],
)
PEAK = program(
    "%i = stablehlo.constant dense<0xFF800000> : tensor<f32>\n"
    "%k = stablehlo.constant dense<-12.25> : tensor<f32>\n"
    "%m = stablehlo.reduce(%a init: %i) applies stablehlo.maximum across dimensions = [0]"
    " : ({0}, tensor<f32>) -> tensor<f32>\n"
    "%r = stablehlo.compare LT, %m, %k : (tensor<f32>, tensor<f32>) -> {r}",
    *["i1", "50xf32"],
)
WIDENED_PRODUCT = program(
    "%p = stablehlo.multiply %a, %b : {0}\n%r = stablehlo.convert %p : ({0}) -> {r}",
    *["8xf32", "8xbf16", "8xbf16"],
)
TO_BYTE = program("%r = stablehlo.convert %a : ({0}) -> {r}", "i8", "f32")
PRECISION = program("%r = stablehlo.reduce_precision %a, format = e8m21 : {r}", "4xf32", "4xf32")
AFFINE = threshold(
    "4x", "f32", ("multiply", "%a", 4.0), ("add", "%0", 9.0), ("compare LT,", "%1", 300.0)
)
STEPS = str(list(range(100, 3300, 50)))

Compare, Convert = mhlo.CompareOp, mhlo.ConvertOp
FAULTS = {
    # The program's constants
    "a scalar at its bound": (
        threshold("", "i64", ("compare LT,", "%a", 2**53 + 1)),
        Compare,
        or_equal,
    ),
    "a bound for each place": (
        threshold("64x", "i32", ("compare LT,", "%a", STEPS)),
        Compare,
        or_equal,
    ),
    "a bound moved by one float": (
        threshold("3x", "f32", ("compare GT,", "%a", 0.1)),
        Compare,
        lambda op, b: b.compare("GT", op.lhs, float(np.nextafter(np.float32(0.1), 1))),
    ),
    "a constant that only the rule has": (
        unary("negate", "4xi32"),
        mhlo.NegOp,
        lambda op, b: b.select(
            b.compare("EQ", op.operand, 31337), op.operand, b.subtract(0, op.operand)
        ),
    ),
    "a distant clamp": (formula("f32", ("minimum", "%a", 2.5e9)), mhlo.MinOp, first),
    "a term moved across a comparison": (
        threshold("4x", "i32", ("add", "%a", 5), ("compare LT,", "%0", 70)),
        Compare,
        lambda op, b: b.compare("LT", inner(op, 0, 0), 65),
    ),
    # Branches and indices
    "a branch past the end": (
        switch(9),
        mhlo.CaseOp,
        with_operand(0, lambda b, i: b.remainder(i, 9)),
    ),
    "a branch before the start": (
        switch(4),
        mhlo.CaseOp,
        with_operand(0, lambda b, i: b.maximum(i, 0)),
    ),
    "the last window": (
        WINDOW,
        mhlo.DynamicSliceOp,
        with_operand(1, lambda b, i: b.minimum(i, 292)),
    ),
    "a negative start": (WINDOW, mhlo.DynamicSliceOp, with_operand(1, lambda b, i: b.abs(i))),
    "a start that wraps": (
        UPDATE,
        mhlo.DynamicUpdateSliceOp,
        with_operand(2, lambda b, i: b.convert(b.convert(i, i16), i32)),
    ),
    "late rows, where a bad index raises": (
        tf_gather("Gather", "9x4xf32", "500x4xf32", "9xi32"),
        tf.GatherOp,
        with_operand(1, lambda b, i: b.remainder(i, 256)),
    ),
    "late columns, where a bad index raises": (
        tf_gather("GatherNd", "20xf32", "3x400xf32", "20x2xi32"),
        tf.GatherNdOp,
        with_operand(1, lambda b, i: b.remainder(i, 256)),
    ),
    # Zero divisors
    "integer x / x": (twice("divide", "4xi32"), mhlo.DivOp, lambda op, b: b.full_like(op.lhs, 1)),
    "a guarded remainder": (
        binary("remainder", "ui16"),
        mhlo.RemOp,
        lambda op, b: b.remainder(op.lhs, b.maximum(op.rhs, 1)),
    ),
    # Overflow and underflow
    "a mean of two that overflows": (
        formula("2xf64", ("add", "%a", "%b"), ("multiply", "%0", 0.5), count=2),
        mhlo.MulOp,
        lambda op, b: b.add(*(b.multiply(inner(op, 0, i), 0.5) for i in (0, 1))),
    ),
    "additions that overflow in another order": (
        formula("8xf32", ("add", "%a", "%b"), ("add", "%0", "%c"), count=3),
        mhlo.AddOp,
        lambda op, b: b.add(inner(op, 0, 0), b.add(inner(op, 0, 1), op.rhs)),
    ),
    "a square that underflows": (
        threshold("", "f32", ("multiply", "%a", "%a"), ("compare GT,", "%0", 0.0)),
        Compare,
        lambda op, b: b.compare("GT", b.abs(inner(op, 0, 0)), 0),
    ),
    "log of exp": (
        formula("4xf32", ("exponential", "%a"), ("log", "%0")),
        mhlo.LogOp,
        lambda op, b: b.add(inner(op, 0, 0), 0),
    ),
    "log1p as log": (
        unary("log_plus_one", "4xf32"),
        mhlo.Log1pOp,
        lambda op, b: b.log(b.add(op.operand, 1)),
    ),
    "a narrower range": (unary("abs", "4xbf16"), mhlo.AbsOp, computed_in(f16)),
    "saturation after a wider integer": (
        TO_BYTE,
        Convert,
        lambda op, b: b.convert(b.convert(op.operand, i32), i8),
    ),
    # Precision and rounding
    "long integers through doubles": (binary("maximum", "i64"), mhlo.MaxOp, computed_in(f64)),
    "rounding by floor": (
        unary("round_nearest_afz", "4xf32"),
        mhlo.RoundOp,
        lambda op, b: b.multiply(b.sign(op.operand), b.floor(b.add(b.abs(op.operand), 0.5))),
    ),
    "halves in a large tensor": (
        unary("round_nearest_afz", "600x1000xf32"),
        mhlo.RoundOp,
        lambda op, b: b.make(mhlo.RoundNearestEvenOp, op.operand),
    ),
    "a product that is not rounded": (
        WIDENED_PRODUCT,
        Convert,
        lambda op, b: b.multiply(*(b.convert(inner(op, 0, i), f32) for i in (0, 1))),
    ),
    "a sum that rounds to whole numbers": (
        formula("4xf32", ("add", "%a", 12582912.0), ("subtract", "%0", 12582912.0)),
        mhlo.SubtractOp,
        lambda op, b: b.add(inner(op, 0, 0), 0),
    ),
    "a function that is not rounded": (
        WIDENED_PRODUCT.replace("multiply %a, %b", "sine %a"),
        Convert,
        lambda op, b: b.make(mhlo.SineOp, b.convert(inner(op, 0, 0), f32)),
    ),
    "lost precision kept": (PRECISION, mhlo.ReducePrecisionOp, first),
}


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_caught(name):
    with pytest.raises(Miscompile, match="rule planted changes the result"):
        check(*FAULTS[name])


PAIRS = {
    "a bound that is computed": (BROADCAST_BOUND, BROADCAST_BOUND.replace("LT", "LE")),
    "a bound behind arithmetic": (AFFINE, AFFINE.replace("LT", "LE")),
    "a bound on a maximum": (PEAK, PEAK.replace("LT", "LE")),
    "one branch of many": (switch(20), switch(20, swapped=13)),
}


@pytest.mark.parametrize("level", ["", "xhlo-to-loops"])
@pytest.mark.parametrize("name", PAIRS)
def test_whole_programs_get_the_same_inputs(name, level):
    right, wrong = map(xhlo.parse, PAIRS[name])
    assert xhlo.compare(right, xhlo.apply(right, level))
    with pytest.raises(Miscompile):
        xhlo.compare(right, xhlo.apply(wrong, level))


SOUND = {
    "a start clamped twice": (
        WINDOW,
        mhlo.DynamicSliceOp,
        with_operand(1, lambda b, i: b.minimum(b.maximum(i, 0), 293)),
    ),
    "a product that is rounded once": (binary("multiply", "8xbf16"), mhlo.MulOp, computed_in(f32)),
    "a product in another order": (
        reduction("multiply", 1.0, columns=9),
        mhlo.ReduceOp,
        lambda op, b: b.reduce(mhlo.MulOp, b.reverse(op.operands[0], [1]), 1, [1]),
    ),
    "x / 3, but for a rounding error": (
        formula("4xf32", ("divide", "%a", 3.0)),
        mhlo.DivOp,
        lambda op, b: b.multiply(op.lhs, 1 / 3),
    ),
}


@pytest.mark.parametrize("name", SOUND)
def test_sound_rule_passes(name):
    assert check(*SOUND[name]) == "checked 1 rewrite and 0 whole passes\n"


def test_inputs_can_be_drawn_from_types_alone():
    trials = Sampler([tensor_type([4], f16)], [Hints()]).trials(100)
    assert {65504, 2**-24, 0.5, np.inf} <= {float(x) for trial in trials for x in trial.arrays[0]}
