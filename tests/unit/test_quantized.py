"""Ops on quantised types, on every engine."""

import ml_dtypes
import numpy as np
import pytest
from programs import (
    check,
    check_body,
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


def test_hybrid_dot_with_transposed_per_axis_weights():
    text = """
    !w = tensor<2x3x!quant.uniform<i4:f32:0, {0.5, 0.25}>>
    !t = tensor<3x2x!quant.uniform<i4:f32:1, {0.5, 0.25}>>
    func.func @main(%x: tensor<4x3xf32>, %w: !w) -> tensor<4x2xf32> {
      %0 = stablehlo.transpose %w, dims = [1, 0] : (!w) -> !t
      %1 = stablehlo.dot_general %x, %0, contracting_dims = [1] x [0]
        : (tensor<4x3xf32>, !t) -> tensor<4x2xf32>
      %2 = stablehlo.negate %1 : tensor<4x2xf32>
      return %2 : tensor<4x2xf32>
    }"""
    x, w = np.arange(12, dtype="f4").reshape(4, 3), np.array([[-8, 0, 7], [1, 2, 3]])
    weights = w * [[0.5], [0.25]]
    check(text, [x, w.astype(ml_dtypes.int4)], [-np.float32(x @ weights.T)])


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
    check_body(body, arguments, [expected])


@pytest.mark.filterwarnings("error")
def test_a_value_beyond_the_expressed_type_overflows_quietly():
    text = """
    !q = tensor<2x!quant.uniform<i8:f16, 6.0e4:3>>
    func.func @main(%q: !q) -> tensor<2xf16> {
      %0 = stablehlo.uniform_dequantize %q : (!q) -> tensor<2xf16>
      return %0 : tensor<2xf16>
    }"""
    check(text, [np.int8([4, 5])], [np.float16([6e4, np.inf])])
