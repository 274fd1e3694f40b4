"""Left sides as expressions. The checker runs every rewrite that these tests make."""

import inspect
import io

import numpy as np
import pytest
from programs import finished
from xdsl.dialects import arith
from xdsl.dialects.builtin import bf16, f32, i32
from xdsl.ir import Block
from xdsl.pattern_rewriter import PatternRewriteWalker

import xhlo
from xhlo import Declined, Kind, ops, rule
from xhlo.dialects import mhlo, tf
from xhlo.dialects.core.tensors import tensor_type
from xhlo.patterns import (
    Constant,
    about,
    broadcasting,
    converting,
    either,
    optional,
    regrouped,
    shared,
    siblings,
    unshared,
)


def program(formula, *shapes, element=f32):
    block = Block(arg_types=[tensor_type(shape, element) for shape in shapes])
    with xhlo.Builder() as builder:
        results = formula(*block.args)
    module = finished(block, builder, results if isinstance(results, tuple) else [results])
    return xhlo.parse(xhlo.to_text(module), "in.mlir")


def rewrite(module, *rules, **options):
    """The new module, and the lines that explain it."""
    log, names = io.StringIO(), [x.name for x in rules]
    new = xhlo.apply(
        module, "apply-rules", rules=rules, check=True, explain=names, log=log, **options
    )
    assert "could not" not in log.getvalue()
    return new, log.getvalue().splitlines()[:-1]


def names(module):
    return [op.name.removeprefix("mhlo.") for op in module.body.block.first_op.body.ops][:-1]


def bindings(pattern, module):
    """What the variables stand for in each match."""
    found, signature = [], inspect.signature(pattern)

    def look(*values):
        found.append(dict(zip(signature.parameters, values, strict=True)))
        return Declined("it only looks")

    look.__signature__ = signature
    xhlo.apply(module, "apply-rules", rules=[rule(pattern, name="look")(look)])
    return found


@rule(lambda x, p, q: ops.transpose(ops.transpose(x, p), q))
def merge(x, p, q):
    return ops.transpose(x, p.then(q))


@rule(lambda x, y, z: x * z + y * z, exact_for=Kind.BITS)
def factor(x, y, z):
    return (x + y) * z


def test_variables_bind_values_and_properties():
    module = program(lambda x: ops.transpose(ops.transpose(x, [1, 2, 0]), [0, 2, 1]), [2, 3, 4])
    assert names(rewrite(module, merge)[0]) == ["transpose"]


@pytest.mark.parametrize(
    "formula",
    [lambda a, b, c: a * c + b * c, lambda a, b, c: c * a + b * c, lambda a, b, c: c * b + c * a],
)
def test_commutative_ops_match_in_either_order(formula):
    assert names(rewrite(program(formula, [3], [3], [3], element=i32), factor)[0]) == [
        "add",
        "multiply",
    ]


def test_a_rule_is_inexact_for_other_kinds():
    module = program(lambda a, b, c: a * c + b * c, [3], [3], [3])
    assert "needs --fast-math" in rewrite(module, factor)[1][0]
    assert names(rewrite(module, factor, fast_math=True)[0]) == ["add", "multiply"]


def test_the_equation_is_the_rule_as_it_is_written():
    assert merge.equation == "transpose(transpose(x, p), q) = transpose(x, p.then(q))"
    assert factor.equation.startswith("x * z + y * z = (x + y) * z, exactly for ")


def test_near_misses_say_how_far_they_got_and_are_grouped():
    def formula(a, b, c):
        return a * b + c * c, a * b + c * c, a * b + ops.abs(c)

    assert rewrite(program(formula, [3], [3], [3], element=i32), factor)[1] == [
        "in.mlir:5:10: remark: factor declined 'mhlo.add': "
        "3 ops matched, but `z` stands for two values that differ (2 times)",
        "in.mlir:11:10: remark: factor declined 'mhlo.add': "
        "2 ops matched, but it has 'mhlo.abs' in place of `y * z`",
        "in.mlir:10:10: note: the match stopped here",
    ]


@pytest.mark.parametrize(
    ("literal", "held", "element", "matches"),
    [
        (0.1, 0.1, bf16, True),
        (0.1, 0.1000001, f32, False),
        (about(0.1), 0.10000001, f32, True),
        (about(0.1), 0.1001, f32, False),
        (about(0.1, 0.01), 0.1001, f32, True),
        (0, -0.0, f32, False),
        (1e-60, 0.0, f32, False),
        (0.5, 0, i32, False),
        (2**32 + 1, 1, i32, False),
    ],
)
def test_numbers(literal, held, element, matches):
    module = program(
        lambda x: x - ops.broadcast(ops.constant(held, element), [3]), [3], element=element
    )
    assert bool(bindings(lambda x: x - literal, module)) == matches


def test_annotations_ask_for_constants():
    @rule(lambda x, w, c: (x + w) * c, only_for=Kind.INTEGER, when=lambda c: c > 1)
    def distribute(x, w: Constant, c: int):
        return x * c + ops.constant(xhlo.constant_of(w) * c)

    def explained(formula):
        return rewrite(program(formula, [2], element=i32), distribute)[1][0]

    table = np.int32([3, 4])
    assert "rewrote" in explained(lambda x: (table + x) * 5)
    assert "`c > 1` does not hold" in explained(lambda x: (table + x) * -5)
    assert "`w` must be a constant, and is an argument" in explained(lambda x: (x + x) * 5)
    assert "`c` must be a number" in explained(lambda x: (table + x) * table)


def test_comparisons_match_their_mirror_image():
    module = program(lambda a, b: ops.exp(a) > b, [3], [3])
    assert len(bindings(lambda x, y: x < ops.exp(y), module)) == 1
    assert not bindings(lambda x, y: x > ops.exp(y), module)


def test_alternatives_leave_the_others_variables_unbound():
    module = program(lambda a: -ops.sqrt(a), [3])
    (found,) = bindings(lambda x, y: -either(ops.exp(x), ops.sqrt(y)), module)
    assert found["x"] is None and found["y"].shape == (3,)


@pytest.mark.parametrize(
    ("formula", "left"),
    [
        (lambda a, b, c: ops.abs(ops.abs(a)) * b + c, ["abs", "multiply", "add"]),
        (lambda a, b, c: c + ops.abs(ops.abs(a)), ["abs", "add"]),
        (lambda a, b, c: ops.abs(ops.abs(a)), ["abs"]),
    ],
)
def test_the_match_with_the_most_optional_parts_wins(formula, left):
    @rule(lambda x, y, z: ops.abs(ops.abs(x)) * optional(y) + optional(z))
    def shorten(x, y, z):
        scaled = ops.abs(x) if y is None else ops.abs(x) * y
        return scaled if z is None else scaled + z

    module, lines = rewrite(program(formula, [3], [3], [3]), shorten)
    assert names(module) == left
    assert [f"rewrote 'mhlo.{left[-1]}'" in line for line in lines if "rewrote" in line] == [True]


def test_chains_are_regrouped_on_request():
    module = program(lambda a, b: ops.sqrt(b) * (2 * (a * ops.exp(b))), [3], [3])
    assert not bindings(lambda x, y: ops.exp(y) * 2 * ops.sqrt(y) * x, module)
    assert bindings(lambda x, y: regrouped(ops.exp(y) * 2 * ops.sqrt(y) * x), module)


def centred(x, axes):
    return broadcasting(x - ops.mean(x, axes, keepdims=True))


@pytest.mark.parametrize(("summed", "kept", "axes"), [(1, 0, (-1,)), (0, 1, (-2,)), (1, 1, None)])
def test_a_broadcast_must_follow_the_axes(summed, kept, axes):
    module = program(
        lambda a: a - ops.broadcast(ops.total(a, [summed]) * 0.25, [4, 4], [kept]), [4, 4]
    )
    assert [found["axes"] for found in bindings(centred, module)] == ([axes] if axes else [])


def test_a_mean_divides_by_its_count():
    assert not bindings(centred, program(lambda a: a - ops.total(a, [1], True) / 3, [3, 4]))


def test_a_variable_is_shaped_as_numpy_would_need_it():
    @rule(lambda x, y: broadcasting(x - -y))
    def add_instead(x, y):
        return x + y

    def formula(a, b):
        return a - ops.broadcast(-ops.reshape(b, [3, 1, 3]), [3, 3, 3], [2, 1, 0])

    module, _ = rewrite(program(formula, [3, 3, 3], [3, 3]), add_instead)
    assert "negate" not in names(module)


def test_a_reduction_keeps_the_repeats_of_its_operand():
    module = program(lambda a: ops.total(ops.broadcast(ops.exp(a), [5, 3])), [3])
    assert not bindings(lambda x: broadcasting(ops.total(ops.exp(x))), module)
    (found,) = bindings(lambda x: broadcasting(ops.total(x)), module)
    assert found["x"].shape == (5, 3)


def test_conversions_are_passed_over_on_request():
    module = program(
        lambda a: a * ops.convert(ops.exp(ops.convert(a, f32)), bf16), [3], element=bf16
    )
    assert not bindings(lambda x: x * ops.exp(x), module)
    assert bindings(lambda x: converting(x * ops.exp(x)), module)


def test_inner_values_may_be_kept_from_other_users():
    def formula(a):
        return ops.sqrt(-(inner := ops.exp(a))), inner

    module = program(formula, [3])
    assert not bindings(lambda x: unshared(ops.sqrt(-ops.exp(x))), module)
    assert bindings(lambda x: unshared(ops.sqrt(-shared(ops.exp(x)))), module)


@rule(lambda x, w: siblings(x @ w, sharing=x))
def merge_projections(x, w):
    return ops.split(x @ ops.concatenate(w, 1), [each.shape[1] for each in w], -1)


def projections(x, q, k):
    first = ops.exp(x @ q)
    return first, x @ -k, x @ (k * 2)


def test_siblings_are_replaced_together():
    module, _ = rewrite(program(projections, [2, 5, 3], [3, 4], [3, 2]), merge_projections)
    assert names(module).count("dot_general") == 1


def test_siblings_in_xdsls_own_walker():
    module = program(projections, [2, 5, 3], [3, 4], [3, 2])
    PatternRewriteWalker(merge_projections).rewrite_module(merged := module.clone())
    assert names(merged).count("dot_general") == 1
    assert xhlo.compare(module, xhlo.parse(xhlo.to_text(merged)), engine="tensor")


def test_a_sibling_that_needs_another_is_left_out():
    module = program(lambda x, w: (x @ (x @ w), x @ -w), [3, 3], [3, 3])
    assert names(rewrite(module, merge_projections)[0]).count("dot_general") == 2


def test_several_roots():
    @rule(lambda x, y: (ops.maximum(x, y), ops.minimum(x, y)), only_for=Kind.INTEGER)
    def compare_once(x, y):
        return ops.select(below := x < y, y, x), ops.select(below, x, y)

    module = program(lambda a, b: (-ops.minimum(b, a), ops.maximum(a, b)), [3], [3], element=i32)
    assert names(rewrite(module, compare_once)[0]) == ["compare", "select", "select", "negate"]


def test_ops_of_any_dialect():
    module = program(lambda a, b: ops.make(tf.MatMulOp, a, b, transpose_a=True), [3, 3], [3, 3])
    assert bindings(lambda a, b: ops.make(tf.MatMulOp, a, b, transpose_a=True), module)
    assert not bindings(lambda a, b: ops.make(tf.MatMulOp, a, b, transpose_b=True), module)
    module = xhlo.parse("""func.func @main(%a: i32) -> i32 {
      %0 = arith.subi %a, %a : i32
      %1 = arith.addi %a, %0 : i32
      return %1 : i32
    }""")
    assert bindings(lambda x: ops.make(arith.AddiOp, ops.make(arith.SubiOp, x, x), x), module)


def test_the_remaining_operands():
    module = program(lambda a, b: ops.concatenate([-a, b, a], 0), [3], [2])
    (found,) = bindings(lambda x, rest: ops.make(mhlo.ConcatenateOp, -x, *rest), module)
    assert [x.shape for x in found["rest"]] == [(2,), (3,)]


def test_an_argument_that_is_left_out_must_have_its_default():
    module = program(lambda a: ops.pad(a, 0, [1], [1], [2]), [3])
    assert not bindings(lambda x: ops.pad(x, 0, ..., ...), module)
    assert bindings(lambda x: ops.pad(x, 0, [1], ..., ...), module)


def test_a_slip_in_a_pattern_is_named():
    with pytest.raises(TypeError, match="asks for y, which its pattern never binds"):
        rule(lambda x: -x)(lambda y: y)
    with pytest.raises(TypeError, match="must have an op at its top"):
        rule(lambda x: x)(lambda x: x)
    with pytest.raises(TypeError, match="use a guard"):
        rule(lambda x: -x if x < 0 else x)(lambda x: x)


def test_the_cost_decides_a_law_that_can_run_either_way():
    @rule(lambda x, ranges: ops.slice(ops.exp(x), ranges), if_cheaper=True)
    def slice_first(x, ranges):
        return ops.exp(ops.slice(x, ranges))

    alone = program(lambda a: ops.slice(ops.exp(a), [range(2)]), [9])
    assert names(rewrite(alone, slice_first)[0]) == ["slice", "exponential"]
    both = program(lambda a: (ops.slice(y := ops.exp(a), [range(2)]), y), [9])
    assert "no cheaper" in rewrite(both, slice_first)[1][0]


@xhlo.laws(exact_for=Kind.INTEGER)
def table(p, x, y, c: Constant):
    yield x + -x, 0
    yield x + -y, x - y
    yield -(x * c), x * -c
    yield ops.select(~p, x, y), ops.select(p, y, x)
    yield abs(-x), abs(x)


def test_a_table_uses_the_first_equation_that_fits():
    module = program(lambda x, y: (-x + x, -y + x, -(3 * x), x + y), (3,), (3,), element=i32)
    new, _ = rewrite(module, table)
    assert names(new) == ["constant", "subtract", "constant", "negate", "multiply", "add"]
    assert table.equation.startswith("x + -x = 0; x + -y = x - y; -(x * c) = x * -c; ")
    assert names(xhlo.apply(module, "apply-rules", rules=[table])) == names(new)


def test_a_table_keeps_a_scalar_predicate_and_marks_for_ties():
    def formula(s, x):
        size = abs(-x)
        mhlo.mark_ties(size.owner, "first")
        return ops.make(mhlo.SelectOp, ~(s > s * s), x, size)

    new, _ = rewrite(program(formula, (), (3,)), table, fast_math=True)
    assert names(new) == ["negate", "abs", "multiply", "compare", "select"]
