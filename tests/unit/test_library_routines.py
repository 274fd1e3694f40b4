"""The options of `loop.library`, which a person may have written or edited."""

import numpy as np
import pytest

import xhlo

CALL = """
func.func @main(%a: memref<f32>, %s: memref<2xui64>) {{
  %x = loop.alloc : memref<4xf32>
  %t = loop.alloc : memref<2xui64>
  loop.library {}
  return
}}
"""
RNG = '"rng" ins(%a, %a : memref<f32>, memref<f32>) outs(%x : memref<4xf32>)'
BITS = '"rng_bit_generator" ins(%s : memref<2xui64>) outs(%t, %x : memref<2xui64>, memref<4xf32>)'
FFT = '"fft" ins(%s : memref<2xui64>) outs(%x : memref<4xf32>)'


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (RNG + ' {distribution = "normal"}', """'distribution' must be one of "UNIFORM", """),
        (RNG, "'distribution' must be one of"),
        (BITS + ' {algorithm = "THREEFRY"}', "'algorithm' must be one of"),
        (FFT + ' {type = "DCT", length = [2]}', "'type' must be one of"),
    ],
)
def test_a_mistyped_or_missing_option_is_an_error(call, complaint):
    with pytest.raises(xhlo.Error, match=complaint):
        xhlo.compile(xhlo.parse(CALL.format(call)), engine="vector")(0.0, np.uint64([1, 2]))
