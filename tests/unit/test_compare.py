"""`xhlo-run --compare` and `xhlo.compare`."""

from pathlib import Path

import numpy as np
import pytest

import xhlo

SCALED = """func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %k = mhlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %0 = mhlo.multiply %x, %k : tensor<2xf32>
  return %0 : tensor<2xf32>
}"""


def test_the_first_difference_is_reported(call_on):
    Path("other.mlir").write_text(SCALED.replace("2.0", "3.0"))
    status, _, err = call_on("run", SCALED, "--compare", "other.mlir")
    assert status == 1 and "error: other.mlir differs from in.mlir" in err
    assert "result 0 first differs at [1]" in err


@pytest.mark.parametrize("engine", ["auto", "scalar"])
def test_only_the_given_inputs_are_tried(call_on, engine):
    Path("other.mlir").write_text(SCALED.replace("2.0", "3.0"))
    flags = "--compare", "other.mlir", "--engine", engine, "--input"
    assert call_on("run", SCALED, *flags, "[5, 0]")[0] == 0
    status, _, err = call_on("run", SCALED, *flags, "[5, 4]")
    assert status == 1 and "at [1]: 8.0 in in.mlir, but 12.0 in other.mlir" in err


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (SCALED.replace("f32", "f64"), r"takes \(tensor<2xf64>\) in place of \(tensor<2xf32>\)"),
        (SCALED.replace("mhlo.multiply %x, %k :", '"tf.Odd"() : () ->'), "cannot compare"),
    ],
)
def test_programs_that_cannot_agree(other, message):
    with pytest.raises(xhlo.Error, match=message):
        xhlo.compare(xhlo.parse(SCALED), xhlo.parse(other))


def test_rounding_is_allowed_for_beside_an_op_that_only_the_loop_engines_drop():
    text = SCALED.replace("return", "mhlo.custom_call @mystery() : () -> ()\nreturn")
    quotient = text.replace("multiply", "divide").replace("[1.0, 2.0]", "3.0")
    product = text.replace("[1.0, 2.0]", "0.33333334")
    assert np.float32(5) / 3 != np.float32(5) * np.float32(1 / 3)
    assert xhlo.compare(xhlo.parse(quotient), xhlo.parse(product), [[5, 7]], engine="vector")
