"""`check_rule` refutes wrong rules, passes their right twins, and passes the library.

XHLO_RULE_PROGRAMS=N gives each rule of the library N new programs.
"""

import os
import random
import re
import sys

import pytest
from xdsl.dialects.builtin import i32
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern, op_type_rewrite_pattern

import xhlo
from xhlo import Declined, Kind, Miscompile, check_rule, defined_by, ops, rule, splat_of
from xhlo.dialects import mhlo, tf
from xhlo.dialects.core.discovery import Row, collect
from xhlo.dialects.core.verify import verify
from xhlo.patterns import broadcasting, siblings
from xhlo.rewrites.framework.fuzzing.check import NeverFired
from xhlo.rewrites.framework.fuzzing.choices import Choices
from xhlo.rewrites.framework.fuzzing.constants import ui8
from xhlo.rewrites.framework.fuzzing.sites import Sites
from xhlo.rewrites.framework.fuzzing.vocabulary import members_of
from xhlo.rewrites.framework.library import all_rules

NO = Declined("it does not match")
DEEP = int(os.environ.get("XHLO_RULE_PROGRAMS", 0))
TWINS = {}


def twins(*left, **options):
    """The function makes a right rule and a wrong one."""

    def decorate(make):
        TWINS[make.__name__] = [rule(*left, **options)(make(x)) for x in (True, False)]

    return decorate


@twins(mhlo.DivOp)
def a_constant_and_a_type(is_right):
    def divide_by_shift(op, b):
        if op.lhs.kind not in (Kind.UNSIGNED if is_right else Kind.INTEGER):
            return NO
        return b.shift_right(op.lhs, 4) if splat_of(op.rhs) == 16 else NO

    return divide_by_shift


@twins(mhlo.TransposeOp)
def a_cycle_of_three_axes(is_right):
    def cancel(op):
        inner = defined_by(op.operand, mhlo.TransposeOp)
        undoes = inner and op.perm == (inner.perm.inverse if is_right else inner.perm)
        return inner.operand if undoes else NO

    return cancel


@twins(mhlo.ReduceOp)
def an_empty_axis(is_right):
    def largest_of_copies(op):
        copies = defined_by(op.inputs[0], mhlo.BroadcastInDimOp)
        if not copies or copies.operand.rank or mhlo.combiner_of(op.body) is not mhlo.MaxOp:
            return NO
        if is_right and 0 in op.inputs[0].shape:
            return NO
        return ops.broadcast(ops.maximum(copies.operand, op.init_values[0]), op.results[0].shape)

    return largest_of_copies


@twins(mhlo.CompareOp, only_for=Kind.INTEGER)
def a_long_axis_of_a_narrow_type(is_right):
    def positions_are_not_negative(op):
        if not defined_by(op.lhs, mhlo.IotaOp) or (is_right and max(op.lhs.shape) > 100):
            return NO
        is_test = op.comparison_direction == "GE" and splat_of(op.rhs) == 0
        return ops.full_like(op.result, True) if is_test else NO

    return positions_are_not_negative


@twins(mhlo.CaseOp)
def an_index_out_of_range(is_right):
    def take_branch(op):
        if (index := splat_of(op.index)) is None:
            return NO
        last = len(op.regions) - 1
        return ops.inline_region(
            op.regions[min(int(index), last) if index >= 0 else last * is_right]
        )

    return take_branch


@twins(tf.SubOp)
def a_tf_op(is_right):
    def add_back(op):
        inner = defined_by(op.y, tf.NegOp)
        return ops.make(tf.AddV2Op, op.x, inner.x if is_right else op.y) if inner else NO

    return add_back


@twins(lambda x: x / 10, when=lambda x: x.element == ui8)
def one_value_in_all(is_right):
    def divide_by_multiplying(x):
        wide = ops.convert(x, i32)
        # Only 177 * 177 leaves this remainder, and no constant here is near 177.
        is_odd_one = ops.equal(wide * wide % 65521 * 7919 % 65521, 177**2 * 7919 % 65521)
        quotient = ops.shift_right(wide * 205, 11)
        return ops.convert(quotient if is_right else ops.select(is_odd_one, 0, quotient), ui8)

    return divide_by_multiplying


@twins(lambda x, y, axes: broadcasting(ops.total(x * y, axes)), only_for=Kind.INTEGER)
def a_pattern_with_broadcasts(is_right):
    def sum_before_scaling(x, y, axes):
        return ops.total(x, axes) * y if y.rank == 0 or not is_right else NO

    return sum_before_scaling


@twins(lambda x, w: siblings(x @ w, sharing=x), only_for=Kind.INTEGER)
def several_roots(is_right):
    def merge(x, w):
        if {each.rank for each in w} != {2}:
            return NO
        joined = ops.concatenate(w if is_right else w[::-1], 1)
        return ops.split(x @ joined, [each.shape[1] for each in w], -1)

    return merge


@pytest.mark.parametrize("name", TWINS)
def test_a_right_rule_passes(name):
    assert check_rule(TWINS[name][0], programs=30) >= 20


@pytest.mark.parametrize("name", TWINS)
def test_a_wrong_rule_is_refuted(name):
    with pytest.raises(Miscompile, match="changes the result") as refuted:
        check_rule(wrong := TWINS[name][1])
    assert refuted.value.culprit == wrong.name


def program_before(error):
    return next(note for note in error.notes if note.startswith("before:")).partition("\n")[2]


def test_the_program_is_small_and_shows_the_fault_again():
    wrong = TWINS["a_cycle_of_three_axes"][1]
    with pytest.raises(Miscompile) as refuted:
        check_rule(wrong)
    text = program_before(refuted.value)
    assert re.findall(r"stablehlo\.(\w+)", text) == ["transpose", "transpose"]
    assert "tensor<2x2x2xf32>" in text
    with pytest.raises(Miscompile):
        xhlo.apply(xhlo.parse(text), "apply-rules", rules=[wrong], check=True)


def test_a_wrong_value_is_reported_before_a_wrong_type():
    careless = rule(mhlo.ReshapeOp)(lambda op: ops.transpose(op.operand, [1, 0]))
    with pytest.raises(Miscompile, match="changes the result"):
        check_rule(careless)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda op: op.operand, "replaces a result of type"),
        (lambda op: op.operand if op.operand.shape[0] < 0 else NO, "raised IndexError"),
        (lambda op: ops.reshape(ops.reverse(op.operand, [9]), []), "fails on a valid program"),
    ],
)
def test_a_rule_that_fails_is_wrong(function, message):
    with pytest.raises(Miscompile, match=message) as refuted:
        check_rule(rule(mhlo.ReshapeOp)(function), programs=10)
    assert "stablehlo.reshape" in program_before(refuted.value)


def test_an_inexact_rule_is_checked_loosely():
    def forget_zero(x):
        return x

    assert check_rule(rule(lambda x: x + 0, exact_for=Kind.BITS)(forget_zero), programs=30) >= 20
    with pytest.raises(Miscompile):
        check_rule(rule(lambda x: x + 0)(forget_zero))
    with pytest.raises(Miscompile):
        check_rule(rule(lambda x: x + 0.5, fast_math=True)(forget_zero))


class SpoilsOtherUsers(RewritePattern):
    """-(-x) = x, but whatever else used -x gets x too."""

    @op_type_rewrite_pattern
    def match_and_rewrite(self, op: mhlo.NegOp, rewriter: PatternRewriter):
        if (inner := defined_by(op.operand, mhlo.NegOp)) is not None:
            rewriter.replace_all_uses_with(inner.result, inner.operand)
            rewriter.replace(op, [], [inner.operand])


def test_an_xdsl_pattern_meets_other_users():
    with pytest.raises(Miscompile) as refuted:
        check_rule(SpoilsOtherUsers)
    assert "return %1, %0" in program_before(refuted.value)


OPEN = """func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = stablehlo.add %x, %x : tensor<?xi32>
  return %0 : tensor<?xi32>
}"""


def on_unknown_sizes(right_side, examples):
    def out_of_reach(op):
        return right_side(op.lhs) if "?" in str(op.lhs.type) else NO

    return rule(mhlo.AddOp, examples=examples)(out_of_reach)


def test_a_rule_that_never_fires_does_not_pass():
    with pytest.raises(xhlo.Error, match="did not fire") as failure:
        check_rule(on_unknown_sizes(lambda x: x, []), programs=4)
    assert not isinstance(failure.value, Miscompile)


def test_examples_reach_what_search_cannot():
    assert check_rule(on_unknown_sizes(lambda x: x * 2, [OPEN]), programs=4) == 1
    with pytest.raises(Miscompile):
        check_rule(on_unknown_sizes(lambda x: x * 3, [OPEN]))
    with pytest.raises(xhlo.Error, match="does not fire on its example 2"):
        check_rule(on_unknown_sizes(lambda x: x * 2, [OPEN, OPEN.replace("?", "3")]))


def test_it_takes_a_name_and_leaves_a_debugger_in_place():
    before = sys.gettrace()
    sys.settrace(debugger := lambda *_: None)
    try:
        assert check_rule("merge_transposes", programs=5) == 5
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(before)


def test_every_recipe_makes_valid_programs():
    """One that always failed would hide the rules of its ops, in silence."""
    rows = collect("xhlo.rewrites.framework.fuzzing.recipes", Row)
    for family in (family for row in rows for family in row.kinds):
        sites, source = Sites(rule(family)(lambda op: NO)), random.Random(0)
        drawn = (sites.draw(Choices(source, plainness=0.5)) for _ in range(50))
        site = next(filter(None, drawn), None)
        assert site is not None, members_of(family)[0].name
        verify(site.module)


@pytest.mark.parametrize("part", range(4))
def test_the_library_is_right(part):
    rules, reached, faults = all_rules()[part::4], 0, []
    seed = random.randrange(2**32) if DEEP else 0
    for each in rules:
        try:
            reached += bool(check_rule(each, programs=DEEP or 3, seed=seed))
        except NeverFired:  # The lit tests check it on programs that were written for it.
            pass
        except Miscompile as fault:
            faults.append(str(fault))
    if faults:
        pytest.fail("\n".join([f"with seed={seed}:", *faults]), pytrace=False)
    assert reached > 0.6 * len(rules)
