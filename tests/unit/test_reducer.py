"""`xhlo-reduce` and `xhlo.reduce`."""

import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import xhlo
from xhlo.compiler.passes import pass_class
from xhlo.compiler.reduction.reducer import count_ops
from xhlo.tools import opt, reduce

RULES = """
from xdsl.pattern_rewriter import RewritePattern

class DropRotation(RewritePattern):
    def match_and_rewrite(self, op, rewriter):
        if op.name == "mhlo.transpose" and op.perm == (1, 2, 0):
            rewriter.replace(op, [], [op.operand])

class SwapForEver(RewritePattern):
    def match_and_rewrite(self, op, rewriter):
        if op.name == "mhlo.add":
            rewriter.replace(op, type(op).make(op.rhs, op.lhs))

class Crash(RewritePattern):
    def match_and_rewrite(self, op, rewriter):
        if op.name == "mhlo.add" and getattr(op.lhs.owner, "name", "") == "mhlo.transpose":
            raise KeyError("oops")
"""
T = "tensor<3x3x3xf32>"


def model():
    """120 ops, of which the one on line 62 is a rotation."""
    forms = [
        "stablehlo.add %{x}, %{y} : {T}",
        "stablehlo.tanh %{x} : {T}",
        "stablehlo.multiply %{x}, %{y} : {T}",
        "stablehlo.transpose %{x}, dims = [0, 2, 1] : ({T}) -> {T}",
    ]
    ops = [forms[i % 4] for i in range(120)]
    ops[60] = forms[3].replace("0, 2, 1", "1, 2, 0")
    lines = [f"  %{i + 2} = " + op.format(x=i + 1, y=i // 2, T=T) for i, op in enumerate(ops)]
    header = f"func.func @main(%0: {T}, %1: {T}) -> {T} {{"
    return "\n".join([header, *lines, f"  return %121 : {T}", "}"])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rules.py").write_text(RULES)
    Path("model.mlir").write_text(model())


def failing(name):
    return ["model.mlir", "--load", "rules.py", "-p", f"apply-rules{{names={name}}}"]


def test_the_faulty_pattern_is_named_with_its_line(capsys):
    assert opt.main([*failing("DropRotation"), "--check-rewrites"]) == 1
    assert capsys.readouterr().err.startswith("model.mlir:62:9: error: rule DropRotation changes")


@pytest.mark.parametrize(
    ("name", "ops", "type"),
    [("DropRotation", 1, "2x2x2"), ("SwapForEver", 1, "1x1x1"), ("Crash", 2, "1x1x1")],
)
def test_reduced_test_is_small_and_fails_alike(name, ops, type, capsys):
    assert reduce.main([*failing(name), "-o", "bug.mlir"]) == 0
    text = Path("bug.mlir").read_text()
    assert count_ops(xhlo.parse(text)) == ops
    assert f"tensor<{type}xf32>" in text
    tool, *arguments = shlex.split(text.splitlines()[0].removeprefix("// RUN:"))
    capsys.readouterr()
    assert (tool, opt.main(["bug.mlir" if x == "%s" else x for x in arguments])) == ("xhlo-opt", 1)
    assert name in capsys.readouterr().err.splitlines()[0]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell")
def test_outside_tool_keeps_its_own_failure(capsys):
    Path("tool.sh").write_text(
        'grep -q "1, 2, 0" $1 && { echo "$1:$$: error: rotation" >&2; exit 1; }\n'
        'grep -q tanh $1 && { echo "$1: error: tanh" >&2; exit 1; }\nexit 0'
    )
    assert reduce.main(["model.mlir", "--test", "sh tool.sh"]) == 0
    text = capsys.readouterr().out
    assert text.startswith("// RUN: sh tool.sh %s\n")
    assert count_ops(xhlo.parse(text)) == 1
    assert "dims = [1, 2, 0]" in text


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["-p", "cse"], 1, "does not fail"),
        (["-p", "sce"], 2, "unknown pass"),
        (["--test", "./no-such-tool"], 2, "cannot run"),
    ],
)
def test_nothing_to_reduce(flags, status, message, capsys):
    assert reduce.main(["model.mlir", *flags, "-o", "bug.mlir"]) == status
    assert message in capsys.readouterr().err
    assert not Path("bug.mlir").exists()


NESTED = """
func.func private @inner(%x: tensor<40x6xf32>, %p: tensor<i1>) -> tensor<12x10xf32> {
  %r = "stablehlo.if"(%p) ({
    %0 = stablehlo.slice %x [0:40, 0:3] : (tensor<40x6xf32>) -> tensor<40x3xf32>
    %1 = stablehlo.sine %0 : tensor<40x3xf32>
    %2 = stablehlo.reshape %1 : (tensor<40x3xf32>) -> tensor<12x10xf32>
    stablehlo.return %2 : tensor<12x10xf32>
  }, {
    %k = stablehlo.constant dense<1.0> : tensor<12x10xf32>
    stablehlo.return %k : tensor<12x10xf32>
  }) : (tensor<i1>) -> tensor<12x10xf32>
  return %r : tensor<12x10xf32>
}
func.func @main(%x: tensor<40x6xf32>, %p: tensor<i1>) -> tensor<12x10xf32> {
  %r = call @inner(%x, %p) : (tensor<40x6xf32>, tensor<i1>) -> tensor<12x10xf32>
  return %r : tensor<12x10xf32>
}"""


def test_reduction_reaches_into_calls_and_regions_and_through_shapes():
    def has_both(module):
        return {"mhlo.slice", "mhlo.reshape"} <= {op.name for op in module.walk()}

    small = xhlo.reduce(xhlo.parse(NESTED), has_both)
    assert count_ops(small) == 2
    assert all(np.prod(x.type.get_shape()) <= 6 for op in small.walk() for x in op.results)


def test_a_crash_in_a_pass_that_the_reducer_itself_uses(monkeypatch):
    def crash(self, session, module):
        if any(op.name == "mhlo.sine" for op in module.walk()):
            raise KeyError("oops")

    monkeypatch.setattr(pass_class("inline"), "apply", crash)
    assert count_ops(xhlo.reduce(xhlo.parse(NESTED), "inline")) == 1


def test_a_bad_output_path_is_refused_before_the_search(capsys):
    assert reduce.main(["model.mlir", "--test", "echo > ran; false", "-o", "missing/bug"]) == 1
    assert "cannot write missing/bug" in capsys.readouterr().err and not Path("ran").exists()
