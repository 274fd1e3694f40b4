"""`rng` and `rng_bit_generator`."""

import numpy as np
import pytest
from programs import FAST_ENGINES, check_op

import xhlo


@pytest.mark.parametrize("engine", FAST_ENGINES)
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
