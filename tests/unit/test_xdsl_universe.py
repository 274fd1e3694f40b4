"""Our dialects and passes in plain `xdsl-opt`."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pages import ROOT
from xdsl.universe import XDSL_UNIVERSE
from xdsl.utils.exceptions import DiagnosticException, ParseError
from xdsl.xdsl_opt_main import xDSLOptMain

import xhlo
from xhlo.compiler.universe import UNIVERSE


def test_no_name_clashes():
    assert not UNIVERSE.all_passes.keys() & XDSL_UNIVERSE.all_passes.keys()
    assert not UNIVERSE.all_dialects.keys() & {*XDSL_UNIVERSE.all_dialects, "stablehlo"}
    assert {"xhlo-canonicalize", "xhlo-cse", "xla-legalize-tf"} < UNIVERSE.all_passes.keys()


def test_everything_offered_loads():
    for offered in UNIVERSE.all_dialects, UNIVERSE.all_passes:
        assert [load().name for load in offered.values()] == list(offered)


def test_loading_the_entry_point_imports_no_dialect_and_no_numpy():
    script = "import sys, xhlo.compiler.universe; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    ours = [name for name in sorted(loaded) if name.startswith(("numpy", "xhlo.dialects."))]
    assert ours == ["xhlo.dialects.core", "xhlo.dialects.core.forks"]


@pytest.mark.parametrize(
    ("pipeline", "op"),
    [
        ("xla-legalize-tf,xhlo-canonicalize,xhlo-cse", "mhlo.dot"),
        ("xhlo-to-loops,loop-vectorize{vector-bits=128}", "loop.nest"),
    ],
)
def test_xdsl_opt_runs_our_passes(pipeline, op):
    command = [Path(sys.executable).with_name("xdsl-opt"), ROOT / "examples/matmul.mlir"]
    text = subprocess.check_output([*command, "-p", pipeline], text=True)
    a, b = np.arange(6, dtype="f").reshape(3, 2), np.arange(12, dtype="f").reshape(4, 3)
    assert op in text
    np.testing.assert_array_equal(xhlo.compile(xhlo.parse(text))(a, b), a.T @ b.T)


CONSTANTS = "%0 = mhlo.constant {0} : {1}", '%0 = "tf.Const"() <{{value = {0} : {1}}}> : () -> {1}'


@pytest.fixture
def xdsl_opt(tmp_path, capsys):
    def xdsl_opt(body, type, *flags):
        text = f"func.func @f() -> {type} {{\n{body}\nfunc.return %0 : {type}\n}}"
        # The dialect is loaded by the first part, so the second must be checked for itself.
        first = '%0 = "tf.Const"() <{value = dense<1> : tensor<i8>}> : () -> tensor<i8>'
        (path := tmp_path / "in.mlir").write_text(f"{first}\n// -----\n{text}")
        xDSLOptMain(args=[str(path), "--split-input-file", *flags]).run()
        return capsys.readouterr().out

    return xdsl_opt


@pytest.mark.parametrize("constant", CONSTANTS)
def test_xdsl_opt_refuses_the_constants_that_it_would_change(xdsl_opt, constant):
    floats, integers = "tensor<2xf32>", "tensor<2xi32>"
    with pytest.raises(ParseError, match="the bits 0xFF800000 as a number"):
        xdsl_opt(constant.format("dense<[1.0, 0xFF800000]>", floats), floats)
    with pytest.raises(DiagnosticException, match="signs of the zeros"):
        xdsl_opt(constant.format("dense<[0.0, -0.0]>", floats), floats)
    assert "[1, 16]" in xdsl_opt(constant.format("dense<[1, 0x10]>", integers), integers)
    right = constant.format('dense<"0x000080FF">', floats) + " // dense<0x7F800000>"
    assert "dense<0xff800000>" in xdsl_opt(right, floats)


def test_xdsl_opt_refuses_to_misprint_what_a_pass_made(xdsl_opt):
    body = """%a = mhlo.constant dense<[1.0, -1.0]> : tensor<2xf32>
    %b = mhlo.constant dense<0.0> : tensor<2xf32>
    %0 = mhlo.multiply %a, %b : tensor<2xf32>"""
    with pytest.raises(DiagnosticException, match="signs of the zeros"):
        xdsl_opt(body, "tensor<2xf32>", "-p", "xhlo-canonicalize")
