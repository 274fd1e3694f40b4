"""Our dialects and passes in plain `xdsl-opt`."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from pages import ROOT
from xdsl.universe import XDSL_UNIVERSE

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
