"""Users' rules and xDSL patterns: loading, slips, cycles and reports."""

import re
import sys

import pytest
from own_rules import TEXT, apply, chain, hoist_negation, pattern, swap_anew, swap_in_place
from pages import ROOT
from xdsl.dialects.builtin import f32
from xdsl.pattern_rewriter import (
    PatternRewriter,
    PatternRewriteWalker,
    RewritePattern,
    op_type_rewrite_pattern,
)

import xhlo
from xhlo import Declined, defined_by, rule
from xhlo.dialects import mhlo
from xhlo.dialects.core.tensors import tensor_type
from xhlo.rewrites.framework.loading import load_rules
from xhlo.rewrites.hlo.simplify.transposes import merge_transposes
from xhlo.tools import opt


def insert_too_late(op, rewriter):
    if defined_by(op.lhs, mhlo.TransposeOp):
        op.parent.insert_op_after(copy := mhlo.NegOp.make(op.lhs), op)
        op.operands[0] = copy.result
        rewriter.notify_op_modified(op)


def test_our_rules_work_in_the_xdsl_walker():
    module = xhlo.parse(TEXT)
    PatternRewriteWalker(merge_transposes).rewrite_module(module)
    assert "dims = [2, 1, 0]" in xhlo.to_text(module)


BROKEN = {
    "raised KeyError: 3": rule(mhlo.AddOp, name="Mine")(lambda op, b: {}[3]),
    "must return values or Declined, not int": rule(mhlo.AddOp, name="Mine")(lambda op, b: 3),
    "returns the op's own result": rule(mhlo.AddOp, name="Mine")(lambda op, b: op.result),
    "replaces a result of type": rule(mhlo.AddOp, name="Mine")(lambda op, b: b.constant(1, f32)),
    "leaves an invalid program: 'mhlo.reshape'": rule(mhlo.AddOp, name="Mine")(
        lambda op, b: b.make(mhlo.ReshapeOp, b.constant(1, f32), type=tensor_type([3] * 3, f32))
    ),
    "raised IndexError": rule(mhlo.AddOp, name="Mine")(lambda op, b: (x[9] for x in [op.operands])),
    "uses the result that it": rule(mhlo.AddOp, name="Mine")(lambda op, b: b.negate(op.result)),
    "uses a 'mhlo.negate' that was not inserted": rule(mhlo.AddOp, name="Mine")(
        lambda op, b: mhlo.NegOp.make(op.lhs).result
    ),
    "inserts an op that is in": rule(mhlo.AddOp, name="Mine")(
        lambda op, b: b.insert(b.negate(op.lhs).owner).result
    ),
    "raised ZeroDivisionError": pattern("Mine", mhlo.AddOp, lambda op, rewriter: 1 / 0),
    "leaves an invalid program: .* not defined": pattern("Mine", mhlo.SubtractOp, insert_too_late),
}


@pytest.mark.parametrize("message", BROKEN)
def test_broken_rule_is_named(message):
    with pytest.raises(xhlo.Error, match=rf"in.mlir:\d:8: error: rule Mine {message}"):
        apply(BROKEN[message], check=True)


def test_a_crash_inside_the_builder_points_at_the_line_of_the_rule():
    with pytest.raises(xhlo.Error, match=r"note: at .*test_user_rules.py:\d+, in <lambda>"):
        apply(rule(mhlo.AddOp)(lambda op, b: b.make(mhlo.ReverseOp, op.lhs, misspelt=[0])))


def test_one_source_of_rules_needs_no_list():
    for source in merge_transposes, sys.modules[__name__], __file__:
        assert merge_transposes in load_rules(source)


def test_the_manual_names_all_that_is_public_in_a_rule():
    page = (ROOT / "docs/tasks/writing-a-rule.md").read_text(encoding="utf-8")
    named = {*re.findall(r"`(\w+)", page.partition("## What a rule")[2]), "match_and_rewrite"}
    assert {x for x in dir(merge_transposes) if not x.startswith("_")} <= named


@rule(mhlo.SubtractOp)
def to_add(op, b):
    return b.add(op.lhs, b.negate(op.rhs))


@rule(mhlo.AddOp)
def to_subtract(op, b):
    negation = defined_by(op.rhs, mhlo.NegOp)
    return b.subtract(op.lhs, negation.operand) if negation else Declined("nothing is negated")


@rule(mhlo.AddOp)
def grow(op, b):
    return b.add(b.negate(b.negate(op.lhs)), op.rhs)


@pytest.mark.parametrize("check", [False, True])
@pytest.mark.parametrize(
    ("rules", "culprits"),
    [
        ([pattern("Swap", mhlo.AddOp, swap_in_place)], "Swap"),
        ([pattern("Swap", mhlo.AddOp, swap_anew)], "Swap"),
        ([merge_transposes, to_add, to_subtract], "to_add, to_subtract"),
        ([grow], "grow"),
    ],
)
def test_cycle_is_named(rules, culprits, check):
    with pytest.raises(xhlo.DoesNotSettle, match="the rules do not settle at 'mhlo") as caught:
        apply(*rules, check=check)
    assert caught.value.culprit == culprits
    assert len(str(caught.value).splitlines()) <= 5


def test_a_long_march_is_no_cycle():
    _, text = apply(hoist_negation, text=chain(1500))
    assert "%0 = mhlo.negate %arg0" in text


def test_explain_says_why_a_rule_was_not_tried():
    inexact = rule(mhlo.AddOp, name="inexact", fast_math=True)(lambda op, b: op.lhs)
    late = rule(mhlo.SubtractOp, name="late")(lambda op, b: op.lhs)
    idle = rule(mhlo.DivOp, name="idle")(lambda op, b: op.lhs)
    log, _ = apply(inexact, to_add, late, idle, explain=["inexact", "late", "idle"])
    assert log.splitlines() == [
        "remark: inexact was never tried: none of the passes applies it; it needs --fast-math",
        "in.mlir:5:8: remark: late was not tried on 'mhlo.subtract': to_add rewrote it first",
        "remark: idle was never tried: the passes met no live op that is a mhlo.divide",
    ]


class Typed(RewritePattern):
    """x = x"""

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: mhlo.AddOp | mhlo.NegOp, rewriter: PatternRewriter):
        pass


def test_list_rules(capsys):
    assert opt.main(["--load", __file__, "--list-rules"]) == 0
    rows = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "Typed mhlo.add, mhlo.negate x = x" in rows
    assert sum(row.startswith("merge_transposes ") for row in rows) == 1


@pytest.mark.parametrize(
    ("source", "flags", "status", "message"),
    [
        (None, [], 1, "cannot read"),
        ("def f(:", [], 1, "rules.py:1:7: error: invalid syntax"),
        ("\nimport no_such_module", [], 1, "rules.py:2, in <module>: import no_such_module"),
        ("x = 1", [], 1, "defines no rules"),
        ("import xhlo\n@xhlo.rule\ndef f(op, b): pass", [], 1, "@rule takes the classes"),
        ("from test_user_rules import grow", ["--explain", "gro"], 2, "did you mean 'grow'?"),
        ("from test_user_rules import grow", ["--apply-rules=names=x"], 2, "unknown rule 'x'"),
    ],
)
def test_bad_rule_file(source, flags, status, message, tmp_path, capsys):
    (tmp_path / "in.mlir").write_text(TEXT)
    if source:
        (tmp_path / "rules.py").write_text(source)
    arguments = [str(tmp_path / "in.mlir"), "--load", str(tmp_path / "rules.py"), *flags]
    assert opt.main(arguments) == status
    assert message in capsys.readouterr().err
