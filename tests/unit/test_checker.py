"""What `--check-rewrites` runs for a pattern, a rule or a pass, and what it cannot check."""

import pytest
from own_rules import TEXT, apply, chain, hoist_negation, pattern, swap_anew, swap_in_place
from xdsl.dialects.builtin import f32
from xdsl.passes import ModulePass

import xhlo
from xhlo import Declined, defined_by, rule
from xhlo.compiler.running import run_passes
from xhlo.dialects import mhlo
from xhlo.rewrites.framework.checking import comparison
from xhlo.rewrites.framework.checking.checker import Checker
from xhlo.rewrites.framework.checking.hints import hints_for
from xhlo.rewrites.framework.checking.runs import Runner
from xhlo.rewrites.framework.checking.samples import Sampler
from xhlo.rewrites.framework.driving.session import Session
from xhlo.rewrites.hlo.simplify.transposes import merge_transposes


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


def run_own_pass(module, edit, **declarations):
    members = {"name": "mine", "apply": lambda self, _, op: edit(op), **declarations}
    checker = Checker()
    run_passes(module, [type("Mine", (ModulePass,), members)()], Session(observers=[checker]))
    return str(checker)


def swap_subtraction(module):
    op = next(op for op in module.walk() if op.name in ("mhlo.subtract", "arith.subf"))
    op.operands = op.operands[::-1]


@pytest.mark.parametrize("level", ["", "xhlo-to-loops"])
def test_whole_pass_is_checked(level):
    module = xhlo.apply(xhlo.parse(TEXT), level)
    with pytest.raises(xhlo.Miscompile, match="pass mine changes the result of @main"):
        run_own_pass(module, swap_subtraction)


def test_pass_may_say_that_it_changes_meaning():
    report = run_own_pass(xhlo.parse(TEXT), swap_subtraction, changes_meaning="swaps")
    assert "could not check pass mine: it swaps" in report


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
        runner = Runner(function, module)
        sampler = Sampler([x.type for x in function.args], hints_for(runner, runner))
        assert {int(trial.arrays[1][0]) for trial in sampler.trials(100)} == {1, 2, 3}
