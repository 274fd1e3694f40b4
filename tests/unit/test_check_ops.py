"""The ops with which a program checks itself."""

import pytest
from programs import ENGINES

import xhlo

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
