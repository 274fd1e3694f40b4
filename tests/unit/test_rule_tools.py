"""Users' rules and xDSL patterns: loading, checking, cycles and reports."""

import io
import re
import sys
import types

import pytest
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
from xhlo.compiler.pass_registry import Pass
from xhlo.compiler.passes import run_passes
from xhlo.dialects import mhlo
from xhlo.dialects.core.tensors import tensor_type
from xhlo.rewrites.canonicalize.transposes import merge_transposes
from xhlo.rewrites.checking import comparison
from xhlo.rewrites.checking.checker import Checker
from xhlo.rewrites.checking.samples import Sampler
from xhlo.rewrites.checking.uses import uses_of_arguments
from xhlo.rewrites.driving.session import Session
from xhlo.rewrites.user_rules import load_rules
from xhlo.tools import opt

T = "tensor<3x3x3xf32>"
TEXT = f"""\
func.func @main(%a: {T}, %b: {T}) -> {T} {{
  %0 = stablehlo.add %a, %b : {T}
  %1 = stablehlo.transpose %0, dims = [1, 2, 0] : ({T}) -> {T}
  %2 = stablehlo.transpose %1, dims = [1, 0, 2] : ({T}) -> {T}
  %3 = stablehlo.subtract %2, %b : {T}
  return %3 : {T}
}}"""


def apply(*rules, text=TEXT, pipeline="apply-rules", **options):
    """The report, and the program afterwards."""
    log = io.StringIO()
    module = xhlo.apply(xhlo.parse(text, "in.mlir"), pipeline, rules=rules, log=log, **options)
    return log.getvalue(), xhlo.to_text(module)


def pattern(name, kind, edit):
    def match_and_rewrite(self, op, rewriter):
        if isinstance(op, kind):
            edit(op, rewriter)

    return type(name, (RewritePattern,), {"match_and_rewrite": match_and_rewrite})


def swap_in_place(op, rewriter):
    op.operands = op.operands[::-1]
    rewriter.notify_op_modified(op)


def swap_anew(op, rewriter):
    rewriter.replace(op, type(op).make(op.rhs, op.lhs))


def merging_in_place(order):
    def edit(op, rewriter):
        if inner := defined_by(op.operand, mhlo.TransposeOp):
            encode = mhlo.TransposeOp.PROPS["permutation"].codec.encode
            inner.properties["permutation"] = encode(order(inner.perm, op.perm))
            rewriter.notify_op_modified(inner)
            rewriter.replace(op, [], inner.results)

    return edit


def once(edit):
    return lambda op, rewriter: op.lhs.owner is not op.parent and edit(op, rewriter)


def insert_too_late(op, rewriter):
    if defined_by(op.lhs, mhlo.TransposeOp):
        op.parent.insert_op_after(copy := mhlo.NegOp.make(op.lhs), op)
        op.operands[0] = copy.result
        rewriter.notify_op_modified(op)


WRONG_PATTERNS = {
    "replaces": (mhlo.SubtractOp, once(swap_anew), 5),
    "changes in place": (mhlo.SubtractOp, once(swap_in_place), 5),
    "does not tell": (mhlo.SubtractOp, lambda op, _: setattr(op, "operands", op.operands[::-1]), 5),
    "only moves uses": (mhlo.AddOp, lambda op, r: r.replace_all_uses_with(op.result, op.lhs), 2),
    "changes a producer": (mhlo.TransposeOp, merging_in_place(lambda p, q: q.then(p)), 4),
}


@pytest.mark.parametrize("name", WRONG_PATTERNS)
def test_wrong_pattern_is_named_with_its_line(name):
    kind, edit, line = WRONG_PATTERNS[name]
    with pytest.raises(xhlo.Miscompile, match=f"in.mlir:{line}:8: error: rule Mine changes"):
        apply(pattern("Mine", kind, edit), check=True)


def test_change_behind_the_drivers_back_is_caught():
    def meddle(op, b):
        last = op.parent.last_op.prev_op
        last.operands = [last.lhs, last.lhs]
        return Declined("nothing to see")

    with pytest.raises(xhlo.Miscompile, match="pass apply-rules changes the result of @main"):
        apply(rule(mhlo.AddOp)(meddle), check=True)


def test_right_pattern_passes_and_is_traced():
    merge = pattern("Merge", mhlo.TransposeOp, merging_in_place(lambda p, q: p.then(q)))
    log, text = apply(merge, check=True, trace=True)
    assert text == apply(merge_transposes)[1]
    assert [line[:48] for line in log.splitlines()] == [
        "in.mlir:4:8: rewrite 1 in apply-rules: Merge",
        "- %1 = stablehlo.transpose %0, dims = [1, 2, 0] ",
        "- %2 = stablehlo.transpose %1, dims = [1, 0, 2] ",
        "+ %1 = stablehlo.transpose %0, dims = [2, 1, 0] ",
        "  %2 becomes %1",
        "checked 1 rewrite and 0 whole passes",
    ]


def test_pattern_is_checked_inside_a_region_and_after_other_rules():
    text = """func.func @main(%a: tensor<4xi32>, %p: tensor<i1>) -> tensor<4xi32> {
      %r = "mhlo.if"(%p) ({
        %0 = mhlo.negate %a : tensor<4xi32>
        %1 = mhlo.subtract %0, %a : tensor<4xi32>
        mhlo.return %1 : tensor<4xi32>
      }, { mhlo.return %a : tensor<4xi32> }) : (tensor<i1>) -> tensor<4xi32>
      return %r : tensor<4xi32>
    }"""
    negate = rule(mhlo.NegOp, name="negate")(lambda op, b: b.multiply(op.operand, -1))
    with pytest.raises(xhlo.Miscompile, match="in.mlir:4:14: error: rule Swap changes"):
        apply(negate, pattern("Swap", mhlo.SubtractOp, swap_in_place), text=text, check=True)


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
    with pytest.raises(xhlo.Error, match=r"note: at .*test_rule_tools.py:\d+, in <lambda>"):
        apply(rule(mhlo.AddOp)(lambda op, b: b.make(mhlo.ReverseOp, op.lhs, misspelt=[0])))


def test_one_source_of_rules_needs_no_list():
    for source in merge_transposes, sys.modules[__name__], __file__:
        assert merge_transposes in load_rules(source)


def test_the_manual_names_all_that_is_public_in_a_builder_and_a_rule():
    section = (ROOT / "docs/writing-a-rule.md").read_text("utf-8").partition("## What a rule")[2]
    named = {*re.findall(r"`(\w+)", section), "match_and_rewrite"}
    public = {x for x in (*dir(xhlo.Builder()), *dir(merge_transposes)) if not x.startswith("_")}
    assert public - named == set()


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


def chain(count):
    lines = [f"%v{i + 1} = mhlo.sine %v{i} : {T}" for i in range(count)]
    lines += [f"%r = mhlo.negate %v{count} : {T}", f"return %r : {T}"]
    return f"func.func @main(%v0: {T}) -> {T} {{\n" + "\n".join(lines) + "\n}"


@rule(mhlo.NegOp)
def hoist_negation(op, b):
    sine = defined_by(op.operand, mhlo.SineOp)
    return b.make(mhlo.SineOp, b.negate(sine.operand)) if sine else Declined("it is at the top")


def test_a_long_march_is_no_cycle():
    _, text = apply(hoist_negation, text=chain(1500))
    assert "%0 = mhlo.negate %arg0" in text


def test_cost_follows_the_rewrite_and_not_the_model(monkeypatch):
    sizes, run = set(), comparison.Runner.run

    def measured(self, arrays):
        sizes.add(len(self.function.body.ops))
        return run(self, arrays)

    monkeypatch.setattr(comparison.Runner, "run", measured)
    log, _ = apply(hoist_negation, text=chain(100), check=True)
    assert (log, sizes) == ("checked 100 rewrites and 0 whole passes\n", {3})


def copy_of(kind):
    def copy(op, b):
        if "copy" in op.attributes:
            return Declined("it is the copy")
        b.insert(twin := op.clone()).attributes["copy"] = f32
        return twin.results

    return rule(kind)(copy)


ENDLESS = """func.func @main(%a: tensor<i1>) -> tensor<i1> {
  %r = "mhlo.while"(%a) ({
  ^bb0(%x: tensor<i1>):
    %t = mhlo.constant dense<true> : tensor<i1>
    mhlo.return %t : tensor<i1>
  }, {
  ^bb0(%x: tensor<i1>):
    mhlo.return %x : tensor<i1>
  }) : (tensor<i1>) -> tensor<i1>
  return %r : tensor<i1>
}"""
UNKNOWN = ENDLESS.replace("mhlo.constant dense<true> :", '"tf.Mystery"() : () ->')


@pytest.mark.parametrize(
    ("text", "kind", "reason"),
    [
        (TEXT.replace("3x3x3", "999x999x999"), mhlo.AddOp, "over the size limit"),
        (ENDLESS, mhlo.WhileOp, "past its step budget"),
        (UNKNOWN, mhlo.WhileOp, "'tf.Mystery' op cannot be run"),
    ],
)
def test_what_cannot_be_checked_is_reported(text, kind, reason):
    warning, tally = apply(copy_of(kind), text=text, check=True)[0].splitlines()
    assert warning.startswith("in.mlir:2:8: warning: could not check rule copy: ")
    assert reason in warning
    assert tally == "checked 0 rewrites and 0 whole passes; 1 could not be checked"


def run_own_pass(monkeypatch, module, edit, **declarations):
    file = types.SimpleNamespace(**declarations)
    monkeypatch.setitem(sys.modules, "xhlo.rewrites.passes.mine", file)
    checker = Checker()
    run_passes(
        module, [Pass("mine", lambda module, _: edit(module), {})], Session(observers=[checker])
    )
    return str(checker)


def swap_subtraction(module):
    op = next(op for op in module.walk() if op.name in ("mhlo.subtract", "arith.subf"))
    op.operands = op.operands[::-1]


@pytest.mark.parametrize("level", ["", "xhlo-to-loops"])
def test_whole_pass_is_checked(level, monkeypatch):
    module = xhlo.apply(xhlo.parse(TEXT), level)
    with pytest.raises(xhlo.Miscompile, match="pass mine changes the result of @main"):
        run_own_pass(monkeypatch, module, swap_subtraction)


def test_pass_may_say_that_it_changes_meaning(monkeypatch):
    report = run_own_pass(monkeypatch, xhlo.parse(TEXT), swap_subtraction, CHANGES_MEANING="swaps")
    assert "could not check pass mine: it swaps" in report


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
        ("from test_rule_tools import grow", ["--explain", "gro"], 2, "did you mean 'grow'?"),
        ("from test_rule_tools import grow", ["--apply-rules=names=x"], 2, "unknown rule 'x'"),
    ],
)
def test_bad_rule_file(source, flags, status, message, tmp_path, capsys):
    (tmp_path / "in.mlir").write_text(TEXT)
    if source:
        (tmp_path / "rules.py").write_text(source)
    arguments = [str(tmp_path / "in.mlir"), "--load", str(tmp_path / "rules.py"), *flags]
    assert opt.main(arguments) == status
    assert message in capsys.readouterr().err


PADDED = """
func.func private @pad(%x: tensor<2xf32>, %n: tensor<1xi32>) -> tensor<5xf32> {
  %v = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.dynamic_pad %x, %v, %n, %n, %n
    : (tensor<2xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}
func.func @main(%x: tensor<2xf32>, %n: tensor<1xi32>) -> tensor<5xf32> {
  %0 = call @pad(%x, %n) : (tensor<2xf32>, tensor<1xi32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}"""


def test_a_size_is_never_drawn_large():
    module = xhlo.parse(PADDED)
    for function in module.ops:
        sampler = Sampler([x.type for x in function.args], uses_of_arguments(function, module))
        assert {int(trial.arrays[1][0]) for trial in sampler.trials(100)} == {1, 2, 3}
