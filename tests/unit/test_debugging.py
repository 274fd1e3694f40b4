"""Finding a NaN, the op at which two programs part, and where the work is."""

import io

import numpy as np
import pytest
from programs import finished
from xdsl.dialects.builtin import f32
from xdsl.ir import Block

import xhlo
from xhlo import ops
from xhlo.dialects.core.tensors import tensor_type
from xhlo.tools import run

LOGARITHM = """func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %nan = stablehlo.constant dense<0x7FC00000> : tensor<3xf32>
  %ten = stablehlo.constant dense<10.0> : tensor<3xf32>
  %0 = stablehlo.compare GT, %x, %ten : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
  %1 = stablehlo.select %0, %nan, %x : tensor<3xi1>, tensor<3xf32>
  %2 = stablehlo.log %1 : tensor<3xf32> loc("jit(f)/encoder/log"("model.py":12:4))
  %3 = stablehlo.negate %2 : tensor<3xf32>
  return %3 : tensor<3xf32>
}"""


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ("[1, 2, 3]", None),
        ("[nan, 2, 3]", None),
        ("[nan, -2, 3]", "log' op makes a NaN at [1], from -2.0"),
        ("[1, -2, 30]", "select' op makes a NaN at [2]"),
    ],
)
def test_stop_at_nan(values, message, tmp_path, capsys):
    (path := tmp_path / "log.mlir").write_text(LOGARITHM)
    assert run.main([str(path), "--stop-at-nan", "--input", values]) == bool(message)
    assert (message or "") in capsys.readouterr().err


def test_reports_give_the_python_line_and_scope(tmp_path, capsys):
    (path := tmp_path / "log.mlir").write_text(LOGARITHM)
    run.main([str(path), "--stop-at-nan", "--input", "-1"])
    assert "model.py:12\nnote: its scope is jit(f)/encoder/log" in capsys.readouterr().err
    look, log = xhlo.rule(lambda x: ops.log(-x), name="look")(lambda x: x), io.StringIO()
    xhlo.apply(xhlo.parse(LOGARITHM), [look], explain="look", log=log)
    assert log.getvalue().startswith("model.py:12:4 (jit(f)/encoder/log): remark: look declined")
    with pytest.raises(xhlo.Error, match=r"^model.py:12:4: error"):
        xhlo.compile(xhlo.parse(LOGARITHM, "<jax>"), stop_at_nan=True)([1, -1, 1])


def network(size, name, *, factor=1.0, divides=False):
    block = Block(arg_types=[tensor_type([size, size], f32)] * 2)
    x, w = block.args
    with xhlo.Builder() as builder:
        y = ops.tanh(x @ w / 3 if divides else x @ (w * (1 / 3)))
        y = ops.logistic(ops.exp(y) * factor @ w / size)
    return xhlo.parse(xhlo.to_text(finished(block, builder, [y])), name)


@pytest.mark.parametrize("size", [4, 128])
def test_compare_names_the_op_at_which_programs_part(size):
    inputs = list(np.random.default_rng(0).standard_normal((2, size, size), np.float32))
    assert xhlo.compare(network(size, "a"), network(size, "b", divides=True), inputs)
    with pytest.raises(xhlo.Miscompile) as raised:
        xhlo.compare(network(size, "a"), network(size, "b", divides=True, factor=1.1), inputs)
    assert raised.value.notes[-1] == "in b, they part at 'mhlo.multiply', b:9:10"


def test_compare_takes_tolerances():
    first, second, inputs = (
        network(4, "a"),
        network(4, "b", factor=1.001),
        [np.ones((4, 4), "f")] * 2,
    )
    assert xhlo.compare(first, second, inputs, rtol=1e-3)
    assert xhlo.compare(first, second, inputs, atol=1e-3)
    with pytest.raises(xhlo.Miscompile):
        xhlo.compare(first, second, inputs, rtol=1e-5)


@pytest.mark.parametrize(
    ("op", "name"),
    [
        ('"tf.MatMul"(%a, %b)', "tf.MatMul"),
        ("stablehlo.dot_general %a, %b, contracting_dims = [1] x [0]", "stablehlo.dot_general"),
    ],
)
def test_op_stats(op, name):
    types = "(tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<2x5xf32>"
    text = f"""func.func @main(%a: tensor<2x3xf32>, %b: tensor<3x5xf32>) -> tensor<2x5xf32> {{
      %0 = {op} : {types}
      return %0 : tensor<2x5xf32>
    }}"""
    xhlo.apply(xhlo.parse(text), "print-op-stats", log=(log := io.StringIO()))
    assert log.getvalue().splitlines()[1].split() == ["1", "60", str(4 * (6 + 15 + 10)), name]
