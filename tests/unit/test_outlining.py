"""`outline` in a user's own rule, and undoing --tf-lift-composites."""

import io

import numpy as np
import pytest
from pages import ROOT
from programs import check
from xdsl.dialects import func
from xdsl.dialects.builtin import UnitAttr
from xdsl.pattern_rewriter import PatternRewriteWalker

import xhlo
from xhlo import Declined, defined_by, outline, rule
from xhlo.dialects import mhlo, tf

T = "tensor<2x2xf32>"
X, Y = np.float32([[1, 2], [3, 5]]), np.float32([[0, 7], [-1, 4]])


def program(returned="%3"):
    return xhlo.parse(f"""func.func @main(%x: {T}, %y: {T}) -> {T} {{
      %0 = stablehlo.reverse %x, dims = [0] : {T}
      %1 = stablehlo.subtract %0, %y : {T}
      %2 = stablehlo.reverse %1, dims = [1] : {T}
      %3 = stablehlo.subtract %2, %x : {T}
      %4 = stablehlo.add %3, %2 : {T}
      return {returned} : {T}
    }}""")


def lifting(arrange=lambda first, last: [first, last], **options):
    @rule(mhlo.SubtractOp)
    def lift(op, b):
        if (first := defined_by(op.lhs, mhlo.ReverseOp)) is None:
            return Declined("no reversal")
        return outline(b, arrange(first, op), "flipped", **options)

    return lift


def applied(module, own, **options):
    log = io.StringIO()
    result = xhlo.apply(module, "apply-rules", rules=[own], check=True, log=log, **options)
    return xhlo.to_text(result), log.getvalue()


def test_a_rule_outlines_and_is_checked():
    own = lifting(carried=["absent", "dimensions"], attributes={"mine": UnitAttr()})
    text, log = applied(xhlo.apply(program(), "dce"), own, trace=True)
    assert "%0 = call @flipped_1(%arg0, %arg1)" in text and "call @flipped_2(%0, %arg0)" in text
    assert text.count('{attr_map = "1:dimensions"}') == text.count("attributes {mine}") == 2
    assert "- %0 = stablehlo.reverse" in log and "checked 2 rewrites and 0 whole passes\n" in log
    check(text, [X, Y], [(X[::-1] - Y)[:, ::-1] - X], engines=["tensor", "vector"])
    assert applied(xhlo.parse(text), own)[0] == text


def test_a_value_with_another_user_is_not_swallowed():
    text, log = applied(program("%4"), lifting(), explain="lift")
    assert text.count("call @") == 1 and "'mhlo.reverse' has another user" in log


def test_a_wrong_call_is_caught():
    swapped = lifting(call=lambda name, xs, types: func.CallOp(name, xs[::-1], types))
    with pytest.raises(xhlo.Miscompile, match="rule lift changes the result of 'mhlo.subtract'"):
        applied(program(), swapped)


@pytest.mark.parametrize("arrange", [lambda a, b: [b, a], lambda a, b: [a, b, b], lambda a, b: []])
def test_ops_in_a_wrong_order_are_the_fault_of_the_rule(arrange):
    with pytest.raises(xhlo.Error, match="rule lift raised ValueError: outline takes"):
        applied(program(), lifting(arrange))


def test_a_rule_that_then_declines_leaves_nothing():
    @rule(mhlo.SubtractOp)
    def hesitate(op, b):
        outline(b, [op], "unused")
        return Declined("on second thoughts")

    assert applied(program("%4"), hesitate)[0] == xhlo.to_text(program("%4"))


def test_it_works_in_the_walker_of_xdsl():
    PatternRewriteWalker(lifting()).rewrite_module(module := xhlo.apply(program(), "dce"))
    assert (text := xhlo.to_text(module)).count("func.func private @flipped_") == 2
    check(text, [X, Y], [(X[::-1] - Y)[:, ::-1] - X], engines=["tensor"])


def test_regions_take_their_captured_values_along_and_constants_are_copied():
    @rule(mhlo.IfOp)
    def lift(op, b):
        return outline(b, [op.prev_op, op], "branch")

    module = xhlo.parse(f"""func.func @main(%x: {T}, %p: tensor<i1>) -> ({T}, {T}) {{
      %k = mhlo.constant dense<3.0> : {T}
      %0 = "mhlo.if"(%p) ({{ mhlo.return %x : {T} }}, {{ mhlo.return %k : {T} }})
        : (tensor<i1>) -> {T}
      return %0, %k : {T}, {T}
    }}""")
    text, _ = applied(module, lift)
    assert "call @branch_1(%arg1, %arg0)" in text and text.count("mhlo.constant") == 2
    check(text, [X, np.True_], [X, np.full_like(X, 3)], engines=["tensor"])


def test_a_function_that_is_called_inside_a_new_region_joins_the_module():
    @rule(mhlo.AddOp)
    def lift(op, b):
        if op.parent_op().sym_name.data != "main":
            return Declined("it is the copy")
        branch = b.region([], lambda inner: outline(inner, [op], "sum"))
        return b.make(mhlo.CaseOp, b.constant(np.int32(0)), regions=[branch])

    text, _ = applied(program("%4"), lift)
    assert "func.func private @sum_1" in text
    check(text, [X, Y], [2 * (X[::-1] - Y)[:, ::-1] - X], engines=["tensor"])


def test_effects_are_not_moved():
    @rule(tf.ReluOp)
    def lift(op, b):
        return outline(b, [op.prev_op, op], "noisy")

    module = xhlo.parse(f"""func.func @main(%x: {T}) -> {T} {{
      %0 = "tf.Print"(%x) : ({T}) -> {T}
      %1 = "tf.Relu"(%0) : ({T}) -> {T}
      return %1 : {T}
    }}""")
    assert "'tf.Print' may have effects" in applied(module, lift, explain="lift")[1]


@pytest.mark.parametrize("name", ["matmul", "attention", "transposes"])
def test_inlining_undoes_lifting(name):
    module = xhlo.load(ROOT / f"examples/{name}.mlir")
    lifted = xhlo.apply(module, "tf-lift-composites")
    assert "tf.PartitionedCall" in xhlo.to_text(lifted)
    assert xhlo.to_text(xhlo.apply(lifted, "tf-lift-composites")) == xhlo.to_text(lifted)
    assert xhlo.to_text(xhlo.apply(lifted, "inline")) == xhlo.to_text(module)
