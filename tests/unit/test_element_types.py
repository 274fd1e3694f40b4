"""The types that are stored narrower than they are computed, on every engine."""

import ml_dtypes
import numpy as np
import pytest
from programs import check, check_op, function, type_of
from special_values import all_pairs, dtype_named, special_values

NARROW_FLOATS = [
    *("float4_e2m1fn", "float6_e2m3fn", "float6_e3m2fn", "float8_e3m4", "float8_e4m3"),
    *("float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3b11fnuz", "float8_e5m2", "float8_e5m2fnuz"),
    *("float8_e8m0fnu", "bfloat16", "float16"),
]


@pytest.mark.parametrize("name", NARROW_FLOATS)
def test_narrow_floats_round_after_each_op(name):
    dtype = dtype_named(name)
    a, b = (x.astype(dtype) for x in all_pairs(np.array([0.5, 1, 1.5, 3, -2])))
    product = (a.astype("f4") * b.astype("f4")).astype(dtype)
    total = (product.astype("f4") + a.astype("f4")).astype(dtype)
    body = f"%0 = mhlo.multiply %a, %b : {type_of(a)}\n%r = mhlo.add %0, %a : {type_of(a)}"
    check(function(body, [a, b], [total]), [a, b], [total])


@pytest.mark.parametrize("name", ["float4_e2m1fn", "float8_e4m3fnuz", "float8_e5m2", "float16"])
def test_next_after(name):
    dtype = dtype_named(name)
    info = ml_dtypes.finfo(dtype)
    tiny, above_one = float(info.smallest_subnormal), 1 + float(info.eps)
    x, toward = np.array([0, 0, 1, -tiny, 2], dtype), np.array([1, -1, 2, 1, 2], dtype)
    check_op("chlo.next_after", [x, toward], np.array([tiny, -tiny, above_one, -0.0, 2], dtype))


@pytest.mark.parametrize(
    ("name", "bits", "x", "expected"),
    [
        ("float8_e4m3fn", (3, 1), [1.25, 14, -448], [1, np.nan, np.nan]),
        ("float8_e4m3fn", (8, 1), [2**-9, 448], [2**-9, np.nan]),
        ("float8_e5m2fnuz", (3, 1), [-(2**-16), 14], [0, np.nan]),
        ("float8_e8m0fnu", (3, 1), [8, 16], [8, np.nan]),
        ("float32", (5, 0), [np.nan, 3], [np.inf, 2]),
    ],
)
def test_reduce_precision_where_a_format_lacks_infinity_or_nan(name, bits, x, expected):
    x, expected = (np.array(values, dtype_named(name)) for values in (x, expected))
    properties = "exponent_bits = {} : i32, mantissa_bits = {} : i32".format(*bits)
    check_op("mhlo.reduce_precision", [x], expected, properties)


@pytest.mark.parametrize("name", ["int2", "uint2", "int4"])
def test_narrow_integers_use_their_own_width(name):
    a, b = all_pairs(special_values(name))
    width, x, y = ml_dtypes.iinfo(a.dtype).bits, a.astype(int), b.astype(int)
    bits, amount = x % 2**width, y % 2**width
    expected = {
        ("mhlo.multiply", 2): x * y,
        ("mhlo.shift_right_logical", 2): bits >> amount,
        ("chlo.mulhi", 2): x * y >> width,
        ("mhlo.popcnt", 1): np.bitwise_count(bits),
        ("mhlo.count_leading_zeros", 1): width - np.frexp(bits)[1],
    }
    for (op, count), result in expected.items():
        check_op(op, [a, b][:count], result.astype(a.dtype))


@pytest.mark.parametrize("one", ["1.0", "0x7F"])
def test_a_zero_literal_is_the_least_value_of_a_type_without_zero(one):
    bits = np.uint8([0, 127])
    body = f"""%0 = mhlo.constant dense<[0.0, {one}]> : tensor<2xf8E8M0FNU>
        %r = mhlo.bitcast_convert %0 : (tensor<2xf8E8M0FNU>) -> tensor<2xui8>"""
    check(function(body, [], [bits]), [], [bits])
