"""The parts of StableHLO and CHLO that JAX on a CPU does not print, on every engine."""

import operator
from fractions import Fraction

import numpy as np
import pytest
from programs import ENGINES, check, check_op, function

import xhlo


def _nearest(exact, dtype):
    """Python rounds a fraction to f64 correctly, and the best f32 is then one of three."""
    guess = dtype(float(exact))
    choices = [guess, *np.nextafter(guess, np.array([-np.inf, np.inf], dtype))]
    return min(choices, key=lambda x: (abs(Fraction(float(x)) - exact), x.tobytes()[0] % 2))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_fma_rounds_once(dtype):
    a, b, c = np.random.default_rng(0).normal(size=(3, 90)).astype(dtype)
    c[:30] = -a[:30] * b[:30]
    # These fall just short of a tie, which rounding the product or a wider sum would make exact.
    eps = np.finfo(dtype).eps
    a[30:32], b[30:32], c[30:32] = 1 + eps, [(1 - eps) * eps / 2, (eps - 1) * eps / 2], 1 + eps
    rows = ([Fraction(float(x)) for x in row] for row in zip(a, b, c, strict=True))
    expected = np.array([_nearest(x * y + z, dtype) for x, y, z in rows])
    check_op("mhlo.fma", [a, b, c], expected)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_fma_of_special_values(dtype):
    values = np.array([0.0, -0.0, 1.5, -2, np.inf, -np.inf, np.nan], dtype)
    a, b, c = (x.ravel() for x in np.meshgrid(values, values, values))
    with np.errstate(invalid="ignore"):
        check_op("mhlo.fma", [a, b, c], a * b + c)


@pytest.mark.parametrize("direction", ["EQ", "NE", "LT", "LE", "GT", "GE"])
def test_weak_order_has_one_zero_and_one_nan(direction):
    values = np.float32([-np.inf, -1, -0.0, 0.0, np.inf, np.nan, -np.nan])
    places = np.array([0, 1, 2, 2, 3, 4, 4])
    expected = getattr(operator, direction.lower())(*np.meshgrid(places, places))
    properties = (
        f"comparison_direction = #mhlo<comparison_direction {direction}>, "
        "compare_type = #mhlo<comparison_type WEAKORDER>"
    )
    check_op("mhlo.compare", np.meshgrid(values, values), expected, properties)


@pytest.mark.parametrize("config", ["abc->cab", "aab->b", "aba->ba", "...b->...", "cab", "abc->"])
def test_unary_einsum(config):
    x = np.arange(27, dtype=np.int32).reshape(3, 3, 3)
    check_op("mhlo.unary_einsum", [x], np.einsum(config, x), f'einsum_config = "{config}"')


@pytest.mark.parametrize("length", [0, 2])
def test_unary_einsum_sums_from_positive_zero(length):
    x = np.full((3, length), -0.0, np.float32)
    check_op("mhlo.unary_einsum", [x], np.einsum("ab->a", x), 'einsum_config = "ab->a"')


def test_an_empty_iota_does_not_count_its_long_axis():
    check_op("mhlo.iota", [], np.empty((0, 10**12), np.int32), "iota_dimension = 1")


NARROW, WIDE = "!quant.uniform<i8:f32, 0.5:3>", "!quant.uniform<i32:f32, 0.25:-7>"
ADD = f"""{{^bb0(%x: tensor<{WIDE}>, %y: tensor<{WIDE}>):
  %s = stablehlo.add %x, %y : tensor<{WIDE}>
  stablehlo.return %s : tensor<{WIDE}>}}"""


@pytest.mark.parametrize(
    "op, expected",
    [
        (
            f"""reduce"(%p, %q) ({ADD}) {{dimensions = array<i64: 0>}}
            : (tensor<3x{NARROW}>, tensor<{NARROW}>) -> tensor<{WIDE}>""",
            np.float32(109.5),
        ),
        (
            f"""scatter"(%p, %i, %q) ({ADD}) {{scatter_dimension_numbers = #stablehlo.scatter<
              inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>}}
            : (tensor<3x{NARROW}>, tensor<i32>, tensor<{NARROW}>) -> tensor<3x{WIDE}>""",
            np.float32([60, 51, -1.5]),
        ),
    ],
    ids=["reduce", "scatter"],
)
def test_a_wider_quantised_body_requantises(op, expected):
    arguments, size = [np.float32([60, 50, -1.5]), np.float32(1)], "3x" * expected.ndim
    body = f"""
      %p = stablehlo.uniform_quantize %a : (tensor<3xf32>) -> tensor<3x{NARROW}>
      %q = stablehlo.uniform_quantize %b : (tensor<f32>) -> tensor<{NARROW}>
      %i = stablehlo.constant dense<1> : tensor<i32>
      %t = "stablehlo.{op}
      %r = stablehlo.uniform_dequantize %t : (tensor<{size}{WIDE}>) -> tensor<{size}f32>"""
    check(function(body, arguments, [expected]), arguments, [expected])


@pytest.mark.parametrize("length, reverse", [(4, False), (4, True), (0, False)])
def test_scan(length, reverse):
    x, start = np.arange(3 * length, dtype=np.int32).reshape(3, length), np.int32([1, 2, 3])
    before, carry = np.zeros_like(x), start
    for i in range(length)[:: -1 if reverse else 1]:
        before[:, i], carry = carry, x[:, i] - carry
    types, flag = f"(tensor<3x{length}xi32>, tensor<3xi32>)", str(reverse).lower()
    body = f"""
      %r:2 = chlo.scan(%a) inits(%b) dimension=1 attributes {{is_reverse = {flag}}} {{
      ^bb0(%x: tensor<3xi32>, %c: tensor<3xi32>):
        %d = stablehlo.subtract %x, %c : tensor<3xi32>
        stablehlo.return %c, %d : tensor<3xi32>, tensor<3xi32>
      }} : {types} -> {types}"""
    module = xhlo.parse(function(body, [x, start], [before, carry]))
    for generic in False, True:
        check(xhlo.to_text(module, generic=generic), [x, start], [before, carry])


def _ragged(batch, summed, ragged, group=""):
    return f"""ragged_dot_dimension_numbers = #chlo.ragged_dot<
      lhs_batching_dimensions = [0], rhs_batching_dimensions = [{batch}],
      lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [{summed}],
      lhs_ragged_dimensions = [{ragged}], rhs_group_dimensions = [{group}]>"""


@pytest.mark.parametrize("sizes", [np.int32([1, 0, 3]), np.int32([[1, 0, 3], [2, 2, 1]])])
def test_ragged_dot(sizes):
    x, w = (np.random.default_rng(0).integers(-9, 9, s) for s in [(2, 5, 5), (3, 2, 5, 4)])
    by_rows, by_depth = np.zeros((2, 5, 4), x.dtype), np.zeros((3, 2, 5, 4), x.dtype)
    for i, counts in enumerate(np.broadcast_to(sizes, (2, 3))):
        for group, end in enumerate(np.cumsum(counts)):
            part = slice(end - counts[group], end)
            by_rows[i, part] = x[i, part] @ w[group, i]
            by_depth[group, i] = x[i, :, part] @ w[0, i, part]
    check_op("chlo.ragged_dot", [x, w, sizes], by_rows, _ragged(1, 2, 1, 0))
    check_op("chlo.ragged_dot", [x, w[0], sizes], by_depth, _ragged(0, 1, 2))
    check_op("chlo.ragged_dot", [x, w[0], np.int32([1, 1])], x @ w[0], _ragged(0, 1, 0))


PROBED = """
func.func @main(%limit: tensor<i32>, %second: tensor<i32>) {
  %two = stablehlo.constant dense<2> : tensor<i32>
  %last = stablehlo.while(%x = %two) : tensor<i32> cond {
    %more = stablehlo.compare LT, %x, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %seen = interpreter.probe %x, probe_id = "x" : tensor<i32>
    %next = stablehlo.multiply %seen, %two : tensor<i32>
    stablehlo.return %next : tensor<i32>
  }
  check.expect_serialized_eq %two, probe_id = "x" : tensor<i32>
  check.expect_serialized_eq %second, probe_id = "x", iter = 1 : tensor<i32>
  interpreter.print %last : tensor<i32>
  return
}"""


@pytest.mark.parametrize("engine", ENGINES)
def test_probes_last_for_one_run(engine, capsys):
    program = xhlo.compile(xhlo.parse(xhlo.to_text(xhlo.parse(PROBED))), engine=engine)
    program(9, 4)
    assert capsys.readouterr().out == "tensor<i32> 16\n"
    with pytest.raises(xhlo.Error, match="got 4 but expected 5"):
        program(9, 5)
    with pytest.raises(xhlo.Error, match='"x" has run 1 times, so it has no iteration 1'):
        program(3, 4)


def test_almost_equal_values_share_their_sign():
    text = """func.func @main(%x: tensor<f32>, %y: tensor<f32>) {
      check.expect_almost_eq %x, %y : tensor<f32>
      return
    }"""
    program = xhlo.compile(xhlo.parse(text), engine="tensor")
    program(0.0, -0.0)
    program(1e-6, 0.0)
    with pytest.raises(xhlo.Error, match="or in sign"):
        program(-1e-6, 0.0)
