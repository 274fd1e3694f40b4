"""Ops of `arith` and `chlo`, and the custom calls that stand for ordinary ops."""

import numpy as np
import pytest
from programs import check, function

import xhlo
from xhlo.runtime.tensor.interpreter import Frame


def test_remf_has_the_sign_of_the_dividend():
    a, b = np.float32([5.5, -5.5, 1]), np.float32([-2, 2, 3])
    text = function("%r = arith.remf %a, %b : tensor<3xf32>", [a, b], [a])
    check(text, [a, b], [np.fmod(a, b)], engines=["tensor"])


def test_approx_top_k_of_unknown_size_keeps_top_k_elements():
    text = """
    func.func private @greater(%a: tensor<f32>, %b: tensor<f32>) -> tensor<i1> {
      %r = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
      return %r : tensor<i1>
    }
    func.func @main(%x: tensor<3xf32>, %least: tensor<f32>) -> tensor<?xf32> {
      %r = stablehlo.custom_call @ApproxTopK(%x, %least) {called_computations = [@greater],
        mhlo.backend_config = {reduction_dim = 0, top_k = 2}}
        : (tensor<3xf32>, tensor<f32>) -> tensor<?xf32>
      return %r : tensor<?xf32>
    }"""
    arguments = np.float32([1, 3, 2]), np.float32("-inf")
    for engine in "tensor", "vector":
        assert xhlo.compile(xhlo.parse(text), engine=engine)(*arguments).tolist() == [3, 2]


def test_a_scan_compares_lengths_that_are_known_only_as_it_runs():
    text = """
    func.func @main(%x: tensor<3xf32>, %n: tensor<1xi32>) -> tensor<?xf32> {
      %y = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
      %r = chlo.scan(%x, %y) inits () dimension=0 {
      ^bb0(%a: tensor<f32>, %b: tensor<f32>):
        stablehlo.return %b : tensor<f32>
      } : (tensor<3xf32>, tensor<?xf32>) -> tensor<?xf32>
      return %r : tensor<?xf32>
    }"""
    frame = Frame(xhlo.parse(text))
    x = np.zeros(3, np.float32)
    assert frame.call("main", x, np.int32([3]))[0].tolist() == [0, 1, 2]
    with pytest.raises(xhlo.Error, match=r"one length along the axis, but got \[3, 4\]"):
        frame.call("main", x, np.int32([4]))
