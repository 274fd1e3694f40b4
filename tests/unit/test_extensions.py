"""Users' own dialects, passes, meanings and composites."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from pages import ROOT
from xdsl.passes import ModulePass

import xhlo
from xhlo import ops, rule
from xhlo.dialects import mhlo
from xhlo.patterns import optional
from xhlo.tools import graph, opt, run

EXAMPLE = str(ROOT / "examples/own_dialect.py")
ENGINES = ["tensor", "scalar", "vector", "native"]
X = np.float32([-2, 0, 3])
LEAKY = """func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = nn.leaky_relu %x slope 0.25 : f32 : tensor<3xf32> -> tensor<3xf32>
  %1 = stablehlo.negate %0 : tensor<3xf32>
  return %1 : tensor<3xf32>
}"""


@pytest.fixture
def leaky(tmp_path):
    (tmp_path / "leaky.mlir").write_text(LEAKY)
    return str(tmp_path / "leaky.mlir")


def call_of(target):
    return xhlo.parse(f"""func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {{
      %0 = stablehlo.custom_call @{target}(%x) {{backend_config = {{by = [2, 5]}}, api_version = 4 : i32}}
        : (tensor<3xf32>) -> tensor<3xf32>
      return %0 : tensor<3xf32>
    }}""")  # noqa: E501


def test_every_command_loads_a_dialect(leaky, capsys):
    assert opt.main([leaky, "--nn-lower=by-maximum", "--check-rewrites", "--load", EXAMPLE]) == 0
    printed = capsys.readouterr()
    assert "stablehlo.maximum" in printed.out and "1 whole pass" in printed.err
    assert opt.main([leaky, f"--load={EXAMPLE}", "-p", "nn-lower{by-maximum=0}"]) == 0
    assert "stablehlo.select" in capsys.readouterr().out
    assert opt.main([leaky, "--load", EXAMPLE]) == 0
    assert "nn.leaky_relu %arg0 slope" in capsys.readouterr().out
    assert run.main([leaky, "--load", EXAMPLE, "--input", "[-2, 0, 3]"]) == 0
    assert "0.5" in capsys.readouterr().out
    assert graph.main([leaky, "--load", EXAMPLE]) == 0
    assert "leaky_relu" in capsys.readouterr().out


def test_the_help_shows_a_loaded_pass(capsys):
    with pytest.raises(SystemExit):
        opt.main(["--help", "--load", EXAMPLE])
    assert "--nn-lower='by-maximum=...'\n        Turn nn ops into" in capsys.readouterr().out


def test_a_loaded_op_is_verified():
    xhlo.extend(EXAMPLE)
    with pytest.raises(xhlo.Error, match=r":2:\d+: error: .*same type"):
        xhlo.parse(
            LEAKY.replace("-> tensor<3xf32>\n  %1", "-> tensor<3xi1>\n  %1").replace("%0 :", "%x :")
        )


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_runs_a_meaning(engine):
    xhlo.extend(EXAMPLE)
    assert xhlo.compile(xhlo.parse(LEAKY), engine=engine)(X).tolist() == [0.5, 0, -3]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("decorator", [xhlo.meaning, xhlo.decomposition])
def test_a_custom_call_gets_a_meaning(decorator, engine):
    decorator("affine")(lambda x, *, by: x * by[0] + by[1])
    assert xhlo.compile(call_of("affine"), engine=engine)(X).tolist() == [1, 5, 11]


def test_a_decomposition_is_checked_and_differentiated():
    xhlo.decomposition("cube")(lambda x: x * x * x)
    assert xhlo.compile(xhlo.grad(call_of("cube")))(X, X * 0 + 1).tolist() == [12, 0, 27]
    with pytest.raises(xhlo.Miscompile):
        xhlo.apply(call_of("cube"), [rule(mhlo.CustomCallOp)(lambda op: op.inputs[0])], check=True)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x[:1], "gives the shapes"),
        (lambda x: x.fill(0), "raised ValueError: .*read-only"),
    ],
)
def test_a_faulty_meaning_is_located(function, message):
    xhlo.meaning("faulty")(function)
    with pytest.raises(xhlo.Error, match=rf":2:\d+: error: .*{message}"):
        xhlo.compile(call_of("faulty"))(X)


def test_what_xhlo_defines_cannot_be_replaced(tmp_path):
    with pytest.raises(xhlo.Error, match="has a meaning for mhlo.add already"):
        xhlo.meaning(mhlo.AddOp)(np.subtract)
    source = "from xdsl.passes import ModulePass\nclass P(ModulePass):\n name = 'cse'\n apply = id"
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(xhlo.Error, match="has a pass named 'cse' already"):
        xhlo.extend(tmp_path / "mine.py")


def test_a_list_of_names_passes_and_rules():
    (find,), seen = xhlo.extend(EXAMPLE), []

    @dataclass(frozen=True)
    class Look(ModulePass):
        name = "look"

        def apply(self, ctx, op):
            seen.append("nn.leaky_relu" in xhlo.to_text(op))

    xhlo.apply(xhlo.parse(LEAKY), [Look, "nn-lower,cse", Look(), find, Look], check=True)
    assert seen == [True, False, True]


def test_a_pass_that_raises_is_named():
    broken = type("Broken", (ModulePass,), {"name": "broken", "apply": lambda *_: 1 / 0})
    with pytest.raises(xhlo.Error, match="pass broken raised ZeroDivisionError"):
        xhlo.apply(call_of("any"), [broken])


def test_an_installed_package_extends_through_xdsls_entry_point(leaky, tmp_path):
    offer = """
from xdsl.universe import Universe
UNIVERSE = Universe(all_dialects={"nn": lambda: NN}, all_passes={"nn-lower": lambda: Lower})
"""
    (tmp_path / "nn_ops.py").write_text((ROOT / EXAMPLE).read_text() + offer)
    (metadata := tmp_path / "nn_ops-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: nn-ops\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[xdsl.universe]\nnn = nn_ops:UNIVERSE\n")
    passes = "--nn-lower", "--apply-rules=names=find_leaky_relu", "--rule-statistics"
    command = [sys.executable, "-m", "xhlo.tools.opt", leaky, *passes]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "nn.leaky_relu" in done.stdout and "find_leaky_relu" in done.stderr


GATES = """func.func @main(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %0 = stablehlo.logistic %x : tensor<3xf32>
  %1 = stablehlo.multiply %y, %0 : tensor<3xf32>
  %2 = stablehlo.logistic %y : tensor<3xf32>
  %3 = stablehlo.multiply %2, %1 : tensor<3xf32>
  %4 = stablehlo.logistic %3 : tensor<3xf32>
  %5 = stablehlo.multiply %3, %4 : tensor<3xf32>
  return %5 : tensor<3xf32>
}"""


def gating(reference):
    @rule(lambda x, gate, shift: x * ops.logistic(gate) + optional(shift))
    def find_gate(x, gate, shift):
        return xhlo.composite("my.gate", reference, x, gate, shift, scale=1.0)

    return find_gate


def gate(x, y, shift, scale):
    return x * ops.logistic(y * scale)


def test_composites_share_bodies_and_survive():
    module = xhlo.apply(xhlo.parse(GATES), [gating(gate), "xhlo-optimize"], check=True)
    again = xhlo.apply(xhlo.parse(xhlo.to_text(module)), [gating(gate)])
    calls = [op for op in again.walk() if isinstance(op, mhlo.CompositeOp)]
    assert [(op.decomposition, len(op.inputs)) for op in calls] == [
        ("my.gate_1", 2),
        ("my.gate_1", 2),
        ("my.gate_2", 1),
    ]
    assert "operand_order = [0, 0, -1]" in xhlo.to_text(again)
    first = X[::-1] / (1 + np.exp(-X)) / (1 + np.exp(-X[::-1]))
    for engine in ENGINES:
        actual = xhlo.compile(again, engine=engine)(X, X[::-1])
        np.testing.assert_allclose(actual, first / (1 + np.exp(-first)), rtol=1e-5)
    assert xhlo.compare(xhlo.grad(again), xhlo.grad(xhlo.parse(GATES)))


def test_a_wrong_recognition_is_caught():
    with pytest.raises(xhlo.Miscompile, match="find_gate"):
        xhlo.apply(xhlo.parse(GATES), [gating(lambda x, y, *_, scale: x * ops.tanh(y))], check=True)
