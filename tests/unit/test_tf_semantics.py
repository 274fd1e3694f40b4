"""At the edges of its values, a tf op has one answer on every engine."""

import numpy as np
import pytest
from programs import assert_same, check_op, one_op
from special_values import all_pairs, special_values

import xhlo

f32, i32 = np.float32, np.int32
NAN, INF = np.nan, np.inf
ROWS = f32([[1, 2], [3, 4], [5, 6]])
PAIRS = 'ksize = [1, 1, 2, 1], strides = [1, 1, 2, 1], padding = "VALID"'


def image(*values):
    return f32(values).reshape(1, 1, -1, 1)


@pytest.mark.parametrize(
    ("name", "operands", "constants", "result"),
    [
        ("GatherV2", [ROWS, i32([-1, 7]), i32(0)], [2], ROWS[[0, 2]]),
        ("GatherV2", [ROWS, i32([-1, 7]), i32(0)], [1, 2], ROWS[[0, 2]]),
        ("Slice", [ROWS, i32([2, -1]), i32([2, 1])], [2], f32([[3], [5]])),
        ("TensorScatterAdd", [f32([1, 2]), i32([[-1], [1], [3]]), f32([4, 5, 6])], [], f32([1, 7])),
        ("TruncateDiv", [i32([7, -7]), i32(0)], [], i32([-1, -1])),
        ("CheckNumerics", [f32([NAN])], [], f32([NAN])),
    ],
)
def test_plain_mhlo_has_no_checks(name, operands, constants, result):
    module = xhlo.parse(one_op(f"tf.{name}", operands, [result], constants=constants))
    with pytest.raises(xhlo.Error, match=f"'tf.{name}' op"):
        xhlo.compile(xhlo.apply(module, "xhlo-optimize", check=True))(*operands)
    for passes in "xla-legalize-tf", "xhlo-optimize,xla-legalize-tf":
        assert_same(xhlo.compile(xhlo.apply(module, passes, check=True))(*operands), result)


def test_the_least_integer_divided_by_minus_one_wraps():
    operands = [i32([-(2**31)]), i32([-1])]
    for name, result in ("TruncateDiv", -(2**31)), ("FloorDiv", -(2**31)), ("FloorMod", 0):
        check_op(f"tf.{name}", operands, i32([result]))


@pytest.mark.parametrize("name", ["int4", "uint4"])
def test_four_bit_integers_shift_and_divide_within_their_width(name):
    a, b = all_pairs(special_values(name))
    b[b == 0] = 3
    x, y = a.astype(int), b.astype(int)
    expected = {
        "LeftShift": x << y.clip(0, 3),
        "RightShift": x >> y.clip(0, 3),
        "FloorDiv": x // y,
        "TruncateDiv": np.trunc(x / y).astype(int),
    }
    for op, result in expected.items():
        check_op(f"tf.{op}", [a, b], result.astype(a.dtype), engines=["tensor", "vector"])


def test_stitching_takes_unsigned_indices():
    operands = [np.uint8([2, 0]), np.uint8([1]), ROWS[:2], ROWS[2:]]
    check_op("tf.DynamicStitch", operands, ROWS[[1, 2, 0]], constants=[0, 1])


def test_special_values():
    check_op("tf.Relu", [f32([-0.0, NAN])], f32([0, NAN]))
    check_op("tf.Relu6", [f32([-0.0, NAN, INF])], f32([0, NAN, 6]))
    check_op("tf.Sign", [f32([-0.0, NAN])], f32([-0.0, NAN]))
    check_op("tf.Sign", [np.complex64([complex(0, INF)])], np.complex64([complex(0, NAN)]))
    check_op("tf.Minimum", [f32([0, -0.0]), f32([-0.0, 0])], f32([-0.0, -0.0]))
    check_op("tf.ClipByValue", [f32([1]), f32(NAN), f32(2)], f32([1]))
    check_op("tf.Cast", [f32([NAN, 3e9, -3e9])], i32([0, 2**31 - 1, -(2**31)]))
    check_op("tf.Mul", [f32([1e-40]), f32(1)], f32([1e-40]))
    check_op("tf.MaxPool", [image(NAN, 1, 1, NAN, -INF, -INF)], image(1, 1, -INF), PAIRS)
    check_op("tf.TensorScatterMax", [f32([1, NAN]), i32([[0], [1]]), f32([NAN, 0])], f32([1, NAN]))
    check_op("tf.Sum", [f32([-0.0]), i32(0)], f32(-0.0), constants=[1])
    for name, at in ("tf.ArgMax", 2), ("tf.ArgMin", 0):
        check_op(name, [f32([1, NAN, 2, NAN]), i32(0)], np.int64(at), constants=[1])
    expected = [f32([NAN, 0, -0.0]), i32([2, 1, 0])]
    check_op("tf.TopKV2", [f32([-0.0, 0, NAN]), i32(3)], expected, constants=[1])


def test_a_narrow_quotient_is_rounded_before_it_becomes_whole():
    f16 = np.float16  # The quotient is 4.9992, whose nearest f16 is 5.
    for name in "tf.FloorDiv", "tf.TruncateDiv":
        check_op(name, [f16([1.5]), f16([0.3])], f16([5]))


def test_a_long_scan_is_small_and_accurate():
    x = np.full(100_000, 0.1, f32)
    expected = np.cumsum(x, dtype=np.float64).astype(f32)
    module = xhlo.parse(one_op("tf.Cumsum", [x, i32(0)], [expected], constants=[1]))
    assert len(list(xhlo.apply(module, "xla-legalize-tf").walk())) < 60
    for engine in "tensor", "vector":
        np.testing.assert_allclose(xhlo.compile(module, engine=engine)(x, 0), expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "operands", "result", "message"),
    [
        ("Pad", [f32([1, 2]), i32([[-1, 1]])], f32([0, 0]), r"paddings \[\[-1, 1\]\] must not"),
        ("Fill", [i32([-2]), f32(1)], f32([0, 0]), r"sizes \[-2\] must not be negative"),
        ("Range", [i32(0), i32(2), i32(0)], i32([0, 0]), "from 0 to 2 in steps of 0"),
        ("Cumsum", [f32([1, 2]), i32(1)], f32([0, 0]), r"axis 1 must be in the range \[-1, 1\)"),
        ("Slice", [f32([1]), i32([0]), i32([2])], f32([0, 0]), "cannot take size 2 at 0"),
        ("Sum", [ROWS, i32([0, -2])], f32([0, 0]), r"axes \[0, 0\] must not repeat"),
        ("RFFT", [f32([1]), i32([2])], np.complex64([0, 0]), r"too short for fft_length \[2\]"),
        ("Tile", [f32([1]), i32([-2])], f32([0, 0]), r"multiples \[-2\] must not be negative"),
    ],
)
def test_values_that_the_verifier_cannot_see_are_checked_as_the_op_runs(
    name, operands, result, message
):
    program = xhlo.compile(xhlo.parse(one_op(f"tf.{name}", operands, [result])), engine="tensor")
    with pytest.raises(xhlo.Error, match=message):
        program(*operands)


def test_an_infinite_weight_misses_the_gaps_between_strides():
    operands = [i32([1, 1, 3, 1]), image(INF), image(1, 2)]
    properties = 'strides = [1, 1, 2, 1], padding = "VALID"'
    check_op("tf.Conv2DBackpropInput", operands, image(INF, 0, INF), properties, constants=[0])
