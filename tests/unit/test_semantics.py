"""docs/reference/semantics.md, on every engine."""

import os
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from pages import ROOT
from programs import (
    ENGINES,
    assert_same,
    check_body,
    check_op,
    one_op,
)

import xhlo

INF, NAN = np.inf, np.nan
bfloat16 = np.dtype(ml_dtypes.bfloat16)


def f32(*values):
    return np.array(values, np.float32)


def i32(*values):
    return np.array(values, np.int32)


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("shift_left", i32(0, 0, 0, -16)),
        ("shift_right_logical", i32(0, 0, 0, 2**31 - 4)),
        ("shift_right_arithmetic", i32(0, -1, -1, -4)),
    ],
)
def test_an_oversized_shift_gives_zero_or_the_sign(op, expected):
    check_op(f"mhlo.{op}", [i32(8, -8, -8, -8), i32(32, 100, -1, 1)], expected)


def test_integer_division_by_zero_gives_all_ones():
    least = -(2**31)
    check_op("mhlo.divide", [i32(7, -7, least, -7), i32(0, 0, -1, 2)], i32(-1, -1, least, -3))
    check_op("mhlo.divide", [np.uint8([7, 200]), np.uint8([0, 3])], np.uint8([255, 66]))


def test_float_to_integer_saturates():
    x = f32(NAN, INF, -INF, 3e9, -3e9, -1.9)
    check_op("mhlo.convert", [x], i32(0, 2**31 - 1, -(2**31), 2**31 - 1, -(2**31), -1))
    check_op("mhlo.convert", [x], np.uint8([0, 255, 0, 255, 0, 0]))


def test_subnormals_are_kept():
    check_op("mhlo.multiply", [f32(1e-40, 1e-38), f32(2, 0.25)], f32(1e-40, 1e-38) * f32(2, 0.25))


def test_integers_wrap():
    check_op("tf.Mul", [np.int8([100, -128]), np.int8([3, -1])], np.int8([44, -128]))
    a, b = np.full((40, 40), 2**30 + 1, np.int32), np.full((40, 40), 3, np.int32)
    check_op("tf.MatMul", [a, b], np.full((40, 40), 120, np.int32))


@pytest.mark.parametrize("repeats", [1, 2000])
def test_maximum_and_minimum_order_zeros_and_keep_nan(repeats):
    def row(*values):
        return np.tile(f32(*values), repeats)

    a, b = row(0.0, -0.0, -0.0, NAN, 1), row(-0.0, 0.0, -0.0, 1, NAN)
    check_op("mhlo.maximum", [a, b], row(0.0, 0.0, -0.0, NAN, NAN))
    check_op("mhlo.minimum", [a, b], row(-0.0, -0.0, -0.0, NAN, NAN))
    check_op("tf.Relu", [a], row(0.0, 0.0, 0.0, NAN, 1))


@pytest.mark.parametrize(
    ("op", "expected"), [("add", f32(0.0, NAN, INF, -1)), ("multiply", f32(-0.0, NAN, NAN, -0.0))]
)
def test_arithmetic_with_zero_is_not_folded_away(op, expected):
    check_op(f"mhlo.{op}", [f32(-0.0, NAN, INF, -1), f32(0, 0, 0, 0)], expected, constants=[1])


@pytest.mark.parametrize(("dtype", "big"), [(np.dtype(np.float16), 2048), (bfloat16, 256)])
def test_narrow_floats_round_after_each_op(dtype, big):
    a, one = np.array([big], dtype), np.ones(1, dtype)
    type = "tensor<1xf16>" if dtype == np.float16 else "tensor<1xbf16>"
    body = f"%s = mhlo.add %a, %b : {type}\n%r = mhlo.subtract %s, %a : {type}"
    check_body(body, [a, one], [np.zeros(1, dtype)])


def test_narrow_sums_accumulate_in_single_precision():
    ones = np.ones(1024, bfloat16)
    check_op("tf.Sum", [ones, i32(0)], np.array(1024, bfloat16), constants=[1])
    check_op("tf.MatMul", [ones[None], ones[:, None]], np.array([[1024]], bfloat16))
    body = """
        %zero = mhlo.constant dense<0.0> : tensor<bf16>
        %r = mhlo.reduce(%a init: %zero) applies mhlo.add across dimensions = [0]
            : (tensor<1024xbf16>, tensor<bf16>) -> tensor<bf16>"""
    total = np.array(1024, bfloat16)
    check_body(body, [ones], [total])


@pytest.mark.parametrize("shape", [(10**6,), (10**6, 2)])
def test_a_long_sum_stays_accurate(shape):
    x = np.full(shape, 0.1, np.float32)
    check_op("tf.Sum", [x, i32(0)], np.full(shape[1:], 1e5, "f"), constants=[1], tolerance=1e-4)


def test_a_long_product_stays_accurate():
    a, b = np.full((1, 10**6), 0.1, np.float32), np.ones((10**6, 1), np.float32)
    check_op("tf.MatMul", [a, b], np.full((1, 1), 1e5, np.float32), tolerance=1e-4)


def test_folding_never_expands_a_splat_or_grows_a_constant():
    big = "tensor<100000x100000xf32>"
    module = xhlo.parse(f"""func.func @main() -> ({big}, {big}) {{
      %one = mhlo.constant dense<1.0> : {big}
      %t = "mhlo.transpose"(%one) <{{permutation = dense<[1, 0]> : tensor<2xi64>}}>
          : ({big}) -> {big}
      %two = mhlo.add %t, %one : {big}
      %ramp = "mhlo.iota"() <{{iota_dimension = 0 : i64}}> : () -> {big}
      return %two, %ramp : {big}, {big}
    }}""")
    text = xhlo.to_text(xhlo.apply(module, "xhlo-optimize"))
    assert f"dense<2.000000e+00> : {big}" in text
    assert "mhlo.iota" in text
    for engine in ENGINES:
        with pytest.raises(xhlo.Error, match="GiB of memory, over the limit"):
            xhlo.compile(module, engine=engine)()


def test_output_does_not_depend_on_the_hash_seed():
    def lowered(seed):
        command = [sys.executable, "-m", "xhlo.tools.opt", str(ROOT / "examples/attention.mlir")]
        environment = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.check_output([*command, "-p", "xhlo-to-loops"], env=environment)

    assert lowered("1") == lowered("2") == lowered("3")


@pytest.mark.parametrize("engine", ENGINES)
def test_results_alias_nothing(engine):
    type = "tensor<2x3xf32>"
    module = xhlo.parse(f"""func.func @main(%a: {type}) -> ({type}, {type}, {type}, {type}) {{
      %c = mhlo.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : {type}
      %s = mhlo.add %a, %c : {type}
      return %a, %c, %s, %s : {type}, {type}, {type}, {type}
    }}""")
    program, a = xhlo.compile(module, engine=engine), np.ones((2, 3), np.float32)
    a.flags.writeable = False
    arrays = [*program(a), *program(a)]
    for i, array in enumerate(arrays):
        assert array.flags.writeable
        assert not any(np.shares_memory(array, other) for other in [a, *arrays[:i]])
        array[...] = 0
    assert_same(program(a)[2], f32(2, 3, 4, 5, 6, 7).reshape(2, 3))


@pytest.mark.parametrize("engine", ENGINES)
def test_arguments_may_have_any_layout(engine):
    x = np.arange(12, dtype=np.float32).reshape(3, 4)
    program = xhlo.compile(xhlo.parse(one_op("tf.Neg", [x], [x])), engine=engine)
    for argument in np.asfortranarray(x), x[::-1, ::-1], x.astype(">f4"), x.tolist():
        assert_same(program(argument), -np.array(argument, np.float32))


@pytest.mark.parametrize(
    ("heads", "chosen"),
    [
        (["@a() -> T attributes {tf.entry_function = {}}", "private @main() -> T"], 1),
        (["@a() -> T", "@b() -> T attributes {tf.entry_function = {}}"], 1),
        (["private @a() -> T", "@b() -> T", "private @c() -> T"], 1),
    ],
)
def test_the_entry_is_main_else_marked_else_the_only_public_one(heads, chosen):
    text = "\n".join(
        f"func.func {head} {{\n%0 = mhlo.constant dense<{i}> : T\nreturn %0 : T\n}}"
        for i, head in enumerate(heads)
    )
    assert xhlo.compile(xhlo.parse(text.replace("T", "tensor<i32>")))() == chosen
