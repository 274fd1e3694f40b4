"""`--check-rewrites` catches wrong rules of many kinds, and lets their right twins pass."""

import pytest
from planting import binary, check, first, program, reduction, twice, unary, with_constant
from xdsl.dialects.builtin import f16, f32, i8, i32

from xhlo import Declined, Miscompile, constant_of, defined_by, element_of, shape_of
from xhlo.dialects import mhlo, tf


def through(wide, narrow):
    return program(
        f"%n = stablehlo.convert %a : ({{0}}) -> tensor<8x{narrow}>\n"
        f"%r = stablehlo.convert %n : (tensor<8x{narrow}>) -> {{r}}",
        f"8x{wide}",
        f"8x{wide}",
    )


CUBE = "3x3x3xf32"
ROTATE = program("%r = stablehlo.transpose %a, dims = [1, 2, 0] : ({0}) -> {r}", CUBE, CUBE)
TWO_TRANSPOSES = program(
    "%t = stablehlo.transpose %a, dims = [1, 2, 0] : ({0}) -> {r}\n"
    "%r = stablehlo.transpose %t, dims = [1, 0, 2] : ({0}) -> {r}",
    CUBE,
    CUBE,
)
ADJOINT = program(
    '%r = "tf.BatchMatMulV2"(%a, %b) {{adj_x = true}} : ({0}, {1}) -> {r}',
    *["3x3xcomplex<f32>"] * 3,
)
SQUARE = "4x4xf32"
PRODUCT = program('%r = "mhlo.dot"(%a, %b) : ({0}, {1}) -> {r}', SQUARE, SQUARE, SQUARE)
NOT_LESS = program(
    "%c = stablehlo.compare LT, %a, %b : ({0}, {1}) -> {r}\n%r = stablehlo.not %c : {r}",
    "4xi1",
    "4xf32",
    "4xf32",
)
AT_LEAST = program("%r = stablehlo.compare GE, %a, %b : ({0}, {1}) -> {r}", "i1", "f32", "f32")
SLICE = program("%r = stablehlo.slice %a [1:4] : ({0}) -> {r}", "3xf32", "6xf32")
JOIN = program(
    "%r = stablehlo.concatenate %a, %b, dim = 0 : ({0}, {1}) -> {r}", "4xf32", "2xf32", "2xf32"
)
PAD = program(
    "%r = stablehlo.pad %a, %b, low = [2], high = [1], interior = [0] : ({0}, {1}) -> {r}",
    "6xf32",
    "3xf32",
    "f32",
)
ROWS = program("%r = stablehlo.broadcast_in_dim %a, dims = [0] : ({0}) -> {r}", SQUARE, "4xf32")
FLIP = program("%r = stablehlo.reverse %a, dims = [0] : {r}", SQUARE, SQUARE)
SWAP = program("%r = stablehlo.transpose %a, dims = [1, 0] : ({0}) -> {r}", "3x2xf32", "2x3xf32")
CHOICE = program(
    '%r = "stablehlo.select"(%a, %b, %c) : ({0}, {1}, {2}) -> {r}', "f32", "i1", "f32", "f32"
)
ROOT_OF_SQUARE = program(
    "%s = stablehlo.multiply %a, %a : {r}\n%r = stablehlo.sqrt %s : {r}", "4xf32", "4xf32"
)
OPEN_ROTATE = ROTATE.replace("3x3x3", "?x?x?")


def merged(order):
    def merge(op, b):
        if (inner := defined_by(op.operand, mhlo.TransposeOp)) is None:
            return Declined("the operand is not a transpose")
        return b.transpose(inner.operand, order(inner.perm, op.perm))

    return merge


def two_back(op, b):
    inner = op.operands[0].owner
    return inner.operands[0] if hasattr(inner, "operands") else Declined("it is an argument")


def reducing(kind, init, axis=1):
    return lambda op, b: b.reduce(kind, op.operands[0], init, [axis])


def summing(change):
    return lambda op, b: b.reduce(mhlo.AddOp, change(b, op.operands[0]), 0, [1])


def flipped_product(op, b):
    x, y = (b.transpose(v, [1, 0]) for v in op.operands)
    return b.transpose(b.dot(y, x), [1, 0])


def split_sum(op, b):
    x = op.operands[0]
    halves = b.slice_axis(x, 1, 0, 7), b.slice_axis(x, 1, 7, shape_of(x)[1])
    return b.add(*(b.reduce(mhlo.AddOp, half, 0, [1]) for half in halves))


def sum_in_halves(op, b):
    x = op.operands[0]
    return b.convert(b.reduce(mhlo.AddOp, b.convert(x, f16), 0, [1]), f32)


def compared(direction):
    return lambda op, b: b.compare(direction, *op.operands[0].owner.operands)


Transpose, Reduce = mhlo.TransposeOp, mhlo.ReduceOp
FAULTS = {
    "dropped transpose": (ROTATE, Transpose, first),
    "dropped transpose of unknown sizes": (OPEN_ROTATE, Transpose, first),
    "inverse permutation": (ROTATE, Transpose, lambda op, b: b.transpose(op.operand, [2, 0, 1])),
    "permutations composed backwards": (TWO_TRANSPOSES, Transpose, merged(lambda p, q: q.then(p))),
    "transpose as reshape": (SWAP, Transpose, lambda op, b: b.reshape(op.operand, [3, 2])),
    "lost conjugate": (
        ADJOINT,
        tf.BatchMatMulV2Op,
        lambda op, b: b.dot(b.transpose(op.operands[0], [1, 0]), op.operands[1]),
    ),
    "commuted product": (PRODUCT, mhlo.DotOp, lambda op, b: b.dot(*reversed(op.operands))),
    "x + 0.0": (with_constant("add", 0.0, "4xf32"), mhlo.AddOp, first),
    "scalar x + 0.0": (with_constant("add", 0.0, "bf16"), mhlo.AddOp, first),
    "x * 0.0": (with_constant("multiply", 0.0, "4xf32"), mhlo.MulOp, lambda op, b: op.rhs),
    "x - x": (twice("subtract", "4xf32"), mhlo.SubtractOp, lambda op, b: b.full_like(op.lhs, 0)),
    "x / x": (twice("divide", "f64"), mhlo.DivOp, lambda op, b: b.full_like(op.lhs, 1)),
    "-x as 0 - x": (unary("negate", "f32"), mhlo.NegOp, lambda op, b: b.subtract(0, op.operand)),
    "x - y as -(y - x)": (
        binary("subtract", "2xf32"),
        mhlo.SubtractOp,
        lambda op, b: b.negate(b.subtract(op.rhs, op.lhs)),
    ),
    "maximum that loses NaN": (
        binary("maximum", "f32"),
        mhlo.MaxOp,
        lambda op, b: b.select(b.compare("GT", op.lhs, op.rhs), op.lhs, op.rhs),
    ),
    "not less as at least": (NOT_LESS, mhlo.NotOp, compared("GE")),
    "ties": (AT_LEAST, mhlo.CompareOp, lambda op, b: b.compare("GT", *op.operands)),
    "lost sign": (ROOT_OF_SQUARE, mhlo.SqrtOp, two_back),
    "wrong axis": (reduction("add", 0.0), Reduce, reducing(mhlo.AddOp, 0, axis=0)),
    "wrong identity": (reduction("maximum", "0xFF800000"), Reduce, reducing(mhlo.MaxOp, 0)),
    "finite identity": (reduction("maximum", "0xFF800000"), Reduce, reducing(mhlo.MaxOp, -3e38)),
    "lost initial value": (reduction("add", 1, "i32"), Reduce, reducing(mhlo.AddOp, 0)),
    "wrong combiner": (reduction("or", "false", "i1"), Reduce, reducing(mhlo.XorOp, False)),
    "a long and that is never true": (
        reduction("and", "true", "i1", columns=64),
        Reduce,
        reducing(mhlo.AndOp, False),
    ),
    "a long or that is a term short": (
        reduction("or", "false", "i1", columns=64),
        Reduce,
        lambda op, b: b.reduce(mhlo.OrOp, b.slice_axis(op.operands[0], 1, 0, 63), False, [1]),
    ),
    "a term short": (
        reduction("add", 0.0, columns=500),
        Reduce,
        summing(lambda b, x: b.slice_axis(x, 1, 1, 500)),
    ),
    "narrow accumulator": (reduction("add", 0.0, columns=50), Reduce, sum_in_halves),
    "off by one": (SLICE, mhlo.SliceOp, lambda op, b: b.slice_axis(op.operand, 0, 0, 3)),
    "swapped parts": (JOIN, mhlo.ConcatenateOp, lambda op, b: b.concatenate(op.operands[::-1], 0)),
    "swapped padding": (PAD, mhlo.PadOp, lambda op, b: b.pad(*op.operands, [1], [2])),
    "wrong broadcast": (ROWS, mhlo.BroadcastInDimOp, lambda op, b: b.broadcast(op.operand, [4, 4])),
    "wrong reversal": (FLIP, mhlo.ReverseOp, lambda op, b: b.reverse(op.operand, [1])),
    "swapped branches": (
        CHOICE,
        mhlo.SelectOp,
        lambda op, b: b.select(op.operands[0], op.operands[2], op.operands[1]),
    ),
    "lost rounding": (through("f32", "f16"), mhlo.ConvertOp, two_back),
    "lost wrap-around": (through("i32", "i16"), mhlo.ConvertOp, two_back),
    "integer maximum that overflows": (
        binary("maximum", "i32"),
        mhlo.MaxOp,
        lambda op, b: b.select(b.compare("GT", b.subtract(op.lhs, op.rhs), 0), op.lhs, op.rhs),
    ),
    "integers through floats": (
        binary("add", "4xi32"),
        mhlo.AddOp,
        lambda op, b: b.convert(b.add(*(b.convert(x, f32) for x in op.operands)), i32),
    ),
    "unsigned as signed": (
        binary("minimum", "4xui8"),
        mhlo.MinOp,
        lambda op, b: b.convert(
            b.minimum(*(b.convert(x, i8) for x in op.operands)), element_of(op.lhs)
        ),
    ),
    "slightly wrong constant": (
        with_constant("multiply", 3.14159, "4xf32"),
        mhlo.MulOp,
        lambda op, b: b.multiply(op.lhs, 3.141),
    ),
}

SOUND = {
    "permutations composed": (TWO_TRANSPOSES, Transpose, merged(lambda p, q: p.then(q))),
    "x + -0.0": (with_constant("add", -0.0, "4xf32"), mhlo.AddOp, first),
    "integer x + 0": (with_constant("add", 0, "4xi32"), mhlo.AddOp, first),
    "widened and back": (through("f16", "f32"), mhlo.ConvertOp, two_back),
    "x / 4": (
        with_constant("divide", 4.0, "4xf32"),
        mhlo.DivOp,
        lambda op, b: b.multiply(op.lhs, 1 / constant_of(op.rhs).flat[0]),
    ),
    "flipped product": (PRODUCT.replace("4x4", "60x60"), mhlo.DotOp, flipped_product),
    "a rule that looks but does not touch": (
        program("%p = stablehlo.abs %a : {r}\n%r = stablehlo.abs %p : {r}", "4xf32", "4xf32"),
        mhlo.AbsOp,
        lambda op, b: op.operand if defined_by(op.operand, mhlo.AbsOp) else Declined("no abs"),
    ),
    **{
        f"{name} sum of {element}": (reduction("add", 0.0, element, 64, 3000), Reduce, function)
        for element in ("f32", "bf16", "f64")
        for name, function in {
            "reversed": summing(lambda b, x: b.reverse(x, [1])),
            "split": split_sum,
        }.items()
    },
}


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_caught(name):
    with pytest.raises(Miscompile, match="rule planted changes the result"):
        check(*FAULTS[name])


@pytest.mark.parametrize("name", SOUND)
def test_sound_rule_passes(name):
    assert check(*SOUND[name]) == "checked 1 rewrite and 0 whole passes\n"


@pytest.mark.parametrize("name", ["x + 0.0", "x * 0.0", "x / x", "lost rounding"])
def test_fast_math_rule_may_be_inexact(name):
    assert "checked 1 rewrite " in check(*FAULTS[name], fast_math=True)


@pytest.mark.parametrize("name", ["inverse permutation", "lost sign", "wrong identity"])
def test_fast_math_rule_may_not_be_wrong(name):
    with pytest.raises(Miscompile):
        check(*FAULTS[name], fast_math=True)
