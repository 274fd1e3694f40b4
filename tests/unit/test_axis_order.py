"""The transpose optimiser keeps values, never loses, and comes close to the best there is."""

import io

import exhaustive
import numpy as np
import pytest
from exhaustive import elements_moved, fewest_moved
from graphs import Graph, Node, random_graph
from programs import assert_all_same
from xdsl.dialects.builtin import i32

import xhlo
from xhlo import ops
from xhlo.compiler.running import run_passes
from xhlo.dialects import mhlo
from xhlo.dialects.core.permutation import Permutation
from xhlo.dialects.core.tensors import shape_of
from xhlo.rewrites.framework.driving.session import Session
from xhlo.rewrites.hlo.transposes.views import transposes_among

PASS = "mhlo-optimize-transposes"


def optimized(program, passes=PASS):
    text, arguments, results = program
    before = xhlo.parse(text)
    after = xhlo.apply(before, passes)
    outputs = xhlo.compile(after, engine="tensor").run(*arguments)
    assert_all_same(outputs, results, 1e-9)
    assert elements_moved(after) <= elements_moved(before)
    return after


def around(build, shape, perm):
    """The op between transposes that cancel. What it computes comes from running it as it is."""
    g, perm = Graph(), Permutation(perm)
    x = g.transpose(g.argument(*perm.inverse.apply(shape)), *perm)
    with g.b:
        value = ops.transpose(build(g, x.value), perm.inverse)
    text, arguments, _ = g.finish(Node(value, None))
    return text, arguments, xhlo.compile(xhlo.parse(text), engine="tensor").run(*arguments)


def starts():
    return [ops.constant(np.int32(n)) for n in (1, 0, 2, 1)]


def vectors(g, x, count):
    return [g.b.exp(g.argument(shape_of(x)[1]).value) for _ in range(count)]


def convolve(g, x):
    kernel = g.transpose(g.argument(2, 1, 3, 2 * shape_of(x)[3]), 2, 0, 1, 3).value
    numbers = mhlo.ConvDimensions.of("b01f", "01io", "b01f")
    return ops.convolution(
        x, kernel, numbers, padding=[(1, 2), (0, 1)], strides=[2, 1], feature_groups=shape_of(x)[3]
    )


def pool_gradient(g, x):
    window = [1, 1, 2, 1]
    return ops.select_and_scatter(x, ops.reduce_window(mhlo.AddOp, x, 0, window), window)


OPS = {
    "select": lambda g, x: ops.select(x > 0, x, 2),
    "convert": lambda g, x: ops.convert(x, i32),
    "slice": lambda g, x: ops.slice_axis(ops.slice_axis(x, 2, 1, 4, 2), 1, 1, 2),
    "pad": lambda g, x: ops.pad(x, 7, [1, 0, -1, 2], [0, 2, 1, 0], [0, 1, 0, 2]),
    "reverse": lambda g, x: ops.reverse(x, [1, 2]),
    "concatenate": lambda g, x: ops.concatenate([x, ops.slice_axis(x, 2, 0, 1)], 2),
    "sort": lambda g, x: ops.sort([x, -x], -2, "LT")[1],
    "iota": lambda g, x: x + ops.iota(shape_of(x), 1, x.type.element_type),
    "constant": lambda g, x: x + g.constant(*shape_of(x)).value,
    "dynamic_slice": lambda g, x: ops.dynamic_slice(x, starts(), [1, 2, 2, 3]),
    "dynamic_update_slice": lambda g, x: ops.dynamic_update_slice(
        x, ops.slice_axis(-x, 2, 0, 2), starts()
    ),
    "reduce_window": lambda g, x: ops.reduce_window(
        mhlo.MaxOp,
        x,
        -9,
        [1, 2, 3, 1],
        strides=[1, 1, 2, 1],
        padding=[(0, 0), (1, 0), (0, 2), (0, 0)],
    ),
    "select_and_scatter": pool_gradient,
    "batch_norm": lambda g, x: ops.make(
        mhlo.BatchNormInferenceOp, x, *vectors(g, x, 4), epsilon=0.1, feature_index=1
    ),
    "batch_norm_training": lambda g, x: ops.make(
        mhlo.BatchNormTrainingOp, x, *vectors(g, x, 2), epsilon=0.1, feature_index=1
    ),
    "reduce": lambda g, x: ops.broadcast(
        ops.reduce(mhlo.MaxOp, x, -9, [1]), shape_of(x), [0, 2, 3]
    ),
    "reshape": lambda g, x: ops.reshape(
        ops.reverse(ops.reshape(x, [*shape_of(x)[:2], 2, 2, shape_of(x)[3]]), [2]), shape_of(x)
    ),
    "convolution": convolve,
}


@pytest.mark.parametrize("name", OPS)
def test_a_permutation_passes_through(name):
    for shape in (2, 3, 4, 5), (4, 4, 4, 4), (1, 3, 4, 3):
        for perm in (0, 2, 3, 1), (2, 0, 3, 1):
            assert elements_moved(optimized(around(OPS[name], shape, perm))) == 0


def test_axes_that_break_ties_keep_their_order():
    def gradient(g, x):
        window = [2, 2, 1]
        ties = ops.make(mhlo.CeilOp, x)
        return ops.select_and_scatter(ties, ops.reduce_window(mhlo.AddOp, x, 0, window), window)

    assert elements_moved(optimized(around(gradient, (4, 4, 4), (1, 0, 2)))) > 0
    assert elements_moved(optimized(around(gradient, (4, 4, 4), (1, 2, 0)))) == 0


def test_attention_needs_no_transpose():
    g = Graph()
    x = g.argument(2, 5, 12)
    q, k, v = (g.transpose(g.reshape(x, 2, 5, 3, 4), 0, 2, 1, 3) for _ in range(3))
    heads = [0, 1], [0, 1]
    mixed = g.dot(g.apply("sin", g.dot(q, k, ([3], [3]), heads)), v, ([3], [2]), heads)
    merged = g.reshape(g.transpose(mixed, 0, 2, 1, 3), 2, 5, 12)
    assert elements_moved(optimized(g.finish(g.dot(merged, g.argument(12, 7), ([2], [0]))))) == 0


def test_two_branches_that_read_alike_become_one_nest():
    g = Graph()
    p = g.argument(20, 10, 50)
    left = g.transpose(g.apply("exp", g.transpose(p, 1, 0, 2)), 0, 2, 1)
    right = g.transpose(g.apply("exp", g.transpose(p, 2, 1, 0)), 1, 0, 2)
    module = optimized(g.finish(g.apply("add", left, right)), "xhlo-optimize")
    names = [op.name for op in module.walk()]
    assert (names.count("mhlo.exponential"), names.count("mhlo.transpose")) == (1, 1)
    names = [op.name for op in xhlo.apply(module, "xhlo-to-loops").walk()]
    assert [names.count(name) for name in ("loop.nest", "loop.alloc", "math.exp")] == [1, 1, 1]


def test_a_long_chain_ends_with_one_transpose():
    g = Graph()
    x = g.argument(2, 3, 4)
    for _ in range(601):
        x = g.transpose(g.apply("sin", x), 1, 2, 0)
    assert elements_moved(optimized(g.finish(x))) == 24


def test_many_transposes_give_way_to_one_of_a_shared_value():
    g = Graph()
    x, shared = g.argument(3, 3), g.argument(3, 3)
    for _ in range(50):
        x = g.apply("add", g.apply("sin", g.dot(x, shared, ([0], [0]))), shared)
        x = g.apply("maximum", g.transpose(x, 1, 0), shared)
    assert elements_moved(optimized(g.finish(x))) == 9


@pytest.mark.parametrize("first", range(0, 100, 20))
def test_random_graphs_keep_their_values_and_the_report_explains_each_transpose(first):
    for seed in range(first, first + 20):
        module, session = optimized(random_graph(seed, 16)), Session(log=io.StringIO())
        run_passes(module, PASS + "{report}", session)
        transposes = sum(isinstance(op, mhlo.TransposeOp) for op in module.walk())
        broadcasts = (op for op in module.walk() if isinstance(op, mhlo.BroadcastInDimOp))
        reordering = sum(transposes_among([op]) != [] for op in broadcasts)
        assert 0 <= len(session.log.getvalue().splitlines()) - 1 - transposes <= reordering


def test_the_gap_to_an_exhaustive_search_is_small():
    found, best = [], []
    for seed in range(100):
        text, arguments, results = random_graph(seed, 12, exhaustive.KINDS, exhaustive.SHAPES)
        module = xhlo.apply(xhlo.parse(text), "dce,cse")
        found.append(elements_moved(optimized((xhlo.to_text(module), arguments, results))))
        best.append(fewest_moved(module, at_most=found[-1]))
    misses = sum(a > b for a, b in zip(found, best, strict=True))
    print(f"{sum(found)} elements against {sum(best)}; above the least on {misses} graphs")
    assert sum(found) <= 1.02 * sum(best)
    assert misses <= 3
