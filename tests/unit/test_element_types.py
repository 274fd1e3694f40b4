"""Storage types and quantised types, on every engine."""

import ml_dtypes
import numpy as np
import pytest
from programs import ENGINES, check, check_op, function, type_of
from special_values import all_pairs, dtype_named, special_values

import xhlo
from xhlo.dialects import chlo, mhlo
from xhlo.dialects.core.base import Elementwise
from xhlo.rewrites.library import rules_in
from xhlo.rewrites.lowering.tables import SCALARS
from xhlo.runtime.tensor.table import MEANINGS

NARROW_FLOATS = [
    *("float4_e2m1fn", "float6_e2m3fn", "float6_e3m2fn", "float8_e3m4", "float8_e4m3"),
    *("float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3b11fnuz", "float8_e5m2", "float8_e5m2fnuz"),
    *("float8_e8m0fnu", "bfloat16", "float16"),
]


def test_every_elementwise_op_has_a_meaning_and_a_lowering():
    rewritten = tuple(root for rule in rules_in("expand", "legalize_chlo") for root in rule.roots)
    for kind in (*mhlo.DIALECT.operations, *chlo.DIALECT.operations):
        if issubclass(kind, Elementwise):
            assert MEANINGS.get(kind), kind.name
            assert SCALARS.get(kind) or kind in rewritten, kind.name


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


def test_large_integer_powers_wrap():
    a, b = all_pairs(np.uint8([0, 2, 3, 63, 64, 128, 131, 255]))
    wrapped = [pow(int(x), int(y), 256) for x, y in zip(a.flat, b.flat, strict=True)]
    check_op("mhlo.power", [a, b], np.uint8(wrapped).reshape(a.shape))


def test_power_of_one_half_is_not_sqrt():
    x = np.float32([-np.inf, -0.0, -1, 4])
    expected = np.float32([np.inf, 0, np.nan, 2])
    check_op("mhlo.power", [x, np.full_like(x, 0.5)], expected, constants=[1])


def test_bitcasts_of_booleans_and_complex_numbers():
    flags, z = np.arange(16) % 3 == 0, np.array([1.5 - 2j, 1e-3 + 7j])
    packed = np.packbits(flags, bitorder="little").view("u2").reshape(())
    for whole, parts in (packed, flags), (z, z.view("c8").reshape(2, 2)):
        check_op("mhlo.bitcast_convert", [whole], parts)
        check_op("mhlo.bitcast_convert", [parts], whole)


def test_complex_numbers_are_ordered_by_their_parts():
    a, b = np.complex64([1 + 1j, 2 - 5j]), np.complex64([1 + 2j, 1 + 9j])
    check_op("mhlo.maximum", [a, b], np.complex64([1 + 2j, 2 - 5j]))


@pytest.mark.parametrize(
    ("name", "operands", "expected"),
    [
        ("mhlo.logistic", [[-100 + 1j, complex(-np.inf, -2), 0]], [0, 0, 0.5]),
        ("mhlo.exponential_minus_one", [[100, np.inf, -100]], [np.inf, np.inf, -1]),
        ("mhlo.rsqrt", [[complex(1, np.inf), 4]], [0, 0.5]),
        ("mhlo.divide", [[1j, 2], [complex(np.inf, np.inf), 2j]], [0, -1j]),
        ("mhlo.power", [[1e30 + 1e30j, np.inf, 1, 2j], [-3, 2, np.inf, 2]], [0, np.inf, 1, -4]),
    ],
)
def test_complex_functions_that_overflow(name, operands, expected):
    check_op(name, list(np.complex64(operands)), np.complex64(expected))


def test_implicit_broadcast_on_given_axes():
    x, y = np.float32([1, 2, 3]), np.arange(9, dtype="f4").reshape(3, 3)
    check_op(
        "chlo.broadcast_subtract", [x, y], x[:, None] - y, "broadcast_dimensions=array<i64: 0>"
    )


def test_quantize_adds_the_zero_point_and_then_rounds_to_even():
    text = """
    !q = tensor<7x!quant.uniform<i8<-127:127>:f32, 0.5:3>>
    func.func @main(%x: tensor<7xf32>) -> !q {
      %0 = stablehlo.uniform_quantize %x : (tensor<7xf32>) -> !q
      return %0 : !q
    }"""
    x = np.float32([0.25, 0.75, 1.25, -0.75, 100, -np.inf, np.nan])
    check(text, [x], [np.int8([4, 4, 6, 2, 127, -127, 0])])


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("dynamic_reshape %m, %six : (tensor<2x3x!e>, !n)", [0, 1, 2, 3, 4, 5]),
        ("dynamic_broadcast_in_dim %q, %six, dims = [] : (tensor<!e>, !n)", [9] * 6),
        ("dynamic_iota %six, dim = 0 : (!n)", [3, 5, 7, 9, 11, 13]),
        (
            "dynamic_pad %v, %q, %one, %one, %one : (tensor<2x!e>, tensor<!e>, !n, !n, !n)",
            [9, 7, 9, 8, 9],
        ),
    ],
    ids=["reshape", "broadcast", "iota", "pad"],
)
def test_quantized_ops_whose_sizes_are_operands(op, expected):
    text = f"""
    !e = !quant.uniform<i8:f32, 0.5:3>
    !n = tensor<1xi64>
    func.func @main(%m: tensor<2x3x!e>, %v: tensor<2x!e>, %q: tensor<!e>) -> tensor<?x!e> {{
      %one = stablehlo.constant dense<1> : !n
      %six = stablehlo.constant dense<6> : !n
      %0 = stablehlo.{op} -> tensor<?x!e>
      return %0 : tensor<?x!e>
    }}"""
    arguments = [np.arange(6, dtype=np.int8).reshape(2, 3), np.int8([7, 8]), np.int8(9)]
    check(text, arguments, [np.int8(expected)])


def test_hybrid_dot_with_transposed_per_axis_weights():
    text = """
    !w = tensor<2x3x!quant.uniform<i4:f32:0, {0.5:3, 0.25}>>
    !t = tensor<3x2x!quant.uniform<i4:f32:1, {0.5:3, 0.25}>>
    func.func @main(%x: tensor<4x3xf32>, %w: !w) -> tensor<4x2xf32> {
      %0 = stablehlo.transpose %w, dims = [1, 0] : (!w) -> !t
      %1 = stablehlo.dot_general %x, %0, contracting_dims = [1] x [0]
        : (tensor<4x3xf32>, !t) -> tensor<4x2xf32>
      %2 = stablehlo.negate %1 : tensor<4x2xf32>
      return %2 : tensor<4x2xf32>
    }"""
    x, w = np.arange(12, dtype="f4").reshape(4, 3), np.array([[-8, 0, 7], [1, 2, 3]])
    weights = (w - [[3], [0]]) * [[0.5], [0.25]]
    check(text, [x, w.astype(ml_dtypes.int4)], [-np.float32(x @ weights.T)])


def test_quantized_values_pass_through_constants_pads_and_reductions():
    text = """
    !e = !quant.uniform<u8:f32, 0.5:130>
    !s = tensor<!e>
    func.func @main(%x: tensor<3x!e>) -> (!s, tensor<3xi1>) {
      %zero = stablehlo.constant() <{value = dense<-126> : tensor<i8>}> : () -> !s
      %0 = stablehlo.pad %x, %zero, low = [1], high = [0], interior = [0]
        : (tensor<3x!e>, !s) -> tensor<4x!e>
      %1 = stablehlo.reduce(%0 init: %zero) applies stablehlo.add across dimensions = [0]
        : (tensor<4x!e>, !s) -> !s
      %2 = stablehlo.abs %x : tensor<3x!e>
      %3 = stablehlo.compare EQ, %x, %2 : (tensor<3x!e>, tensor<3x!e>) -> tensor<3xi1>
      return %1, %3 : !s, tensor<3xi1>
    }"""
    check(text, [np.uint8([131, 120, 150])], [np.uint8(141), np.array([True, False, True])])


@pytest.mark.parametrize("engine", [engine for engine in ENGINES if engine != "scalar"])
def test_rng(engine):
    text = """
    func.func @main(%a: tensor<f32>, %b: tensor<f32>) -> (!t, !t, !t) {
      %n = stablehlo.constant dense<4000> : tensor<1xi64>
      %0 = stablehlo.rng %a, %b, %n, distribution = UNIFORM : !signature
      %1 = stablehlo.rng %a, %b, %n, distribution = UNIFORM : !signature
      %2 = stablehlo.rng %a, %b, %n, distribution = NORMAL : !signature
      return %0, %1, %2 : !t, !t, !t
    }""".replace("!signature", "(tensor<f32>, tensor<f32>, tensor<1xi64>) -> !t")
    program = xhlo.compile(xhlo.parse(f"!t = tensor<4000xf32>{text}"), engine=engine)
    uniform, other, normal = program(np.float32(2), np.float32(5))
    assert 2 <= uniform.min() < 2.1 and 4.9 < uniform.max() < 5
    assert abs(np.corrcoef(uniform, other)[0, 1]) < 0.1
    np.testing.assert_allclose([normal.mean(), normal.std()], [2, 5], atol=0.5)


@pytest.mark.parametrize(
    "algorithm, words",
    [("THREE_FRY", [0x6B200159, 0x99BA4EFE]), ("PHILOX", [0x6627E8D5, 0xE169C58D, 0xBC57AC4C])],
)
def test_random_bits_of_a_zero_state(algorithm, words):
    """Random123's published answers."""
    results = [np.uint64([0, 1]), np.uint32(words)]
    properties = f"rng_algorithm = #mhlo.rng_algorithm<{algorithm}>"
    check_op("mhlo.rng_bit_generator", [np.uint64([0, 0])], results, properties)
