"""What fusion leaves for the engines: how many nests and buffers, and which subscripts."""

import numpy as np
import pytest
from graphs import Graph, random_graph
from programs import assert_all_same, check

import xhlo
from xhlo.analysis.nests import Nest
from xhlo.dialects import loop
from xhlo.rewrites.loops.lowering.plan import MAX_DEPTH


def lowered(program, engines=("scalar", "vector")):
    """The program after fusion and lowering alone, having checked what it computes."""
    text, arguments, results = program
    fused = xhlo.parse(xhlo.to_text(xhlo.apply(xhlo.parse(text), "dce,mhlo-fuse")))
    module = xhlo.apply(fused, "mhlo-lower-to-loops")
    for form, engine in (fused, "tensor"), *((module, engine) for engine in engines):
        outputs = xhlo.compile(form, engine=engine).run(*arguments)
        assert_all_same(outputs, results, 1e-9)
    return module


def count(module, name):
    return sum(op.name == name for op in module.walk())


def accesses(module):
    nests = [Nest(op) for op in module.walk() if isinstance(op, loop.NestOp)]
    return [access for nest in nests for access in nest.accesses.values()]


def test_a_chain_with_every_kind_of_view_is_one_nest_with_linear_subscripts():
    g = Graph()
    x = g.apply("sin", g.transpose(g.slice(g.argument(4, 9, 5), 1, 1, 7, 2), 1, 2, 0))
    x = g.apply("add", x, g.broadcast(g.argument(5), (3, 5, 4), [1]))
    x = g.reshape(g.apply("maximum", g.reverse(x, 2), g.iota((3, 5, 4), 0)), 15, 2, 2)
    module = lowered(g.finish(g.apply("add", x, g.iota((15, 2, 2), 0))))
    assert (count(module, "loop.nest"), count(module, "loop.alloc")) == (1, 1)
    assert all(x.is_linear for access in accesses(module) for x in access.subscripts)


def test_a_producer_read_through_one_map_is_computed_once():
    g = Graph()
    x = g.apply("exp", g.argument(2, 3, 4))
    left = g.transpose(g.apply("abs", g.transpose(x, 1, 0, 2)), 0, 2, 1)
    right = g.transpose(g.apply("negative", g.transpose(x, 2, 1, 0)), 1, 0, 2)
    module = lowered(g.finish(g.apply("subtract", left, right)))
    assert (count(module, "loop.nest"), count(module, "math.exp")) == (1, 1)


@pytest.mark.parametrize(("name", "nests"), [("exp", 2), ("negative", 1)])
def test_only_a_cheap_producer_is_computed_for_each_of_two_maps(name, nests):
    g = Graph()
    x = g.apply(name, g.argument(3, 3, 3))
    module = lowered(g.finish(g.apply("add", x, g.transpose(x, 1, 2, 0))))
    assert count(module, "loop.nest") == nests


@pytest.mark.parametrize(("name", "nests"), [("exp", 2), ("negative", 1)])
def test_only_a_cheap_producer_is_computed_under_a_broadcast(name, nests):
    g = Graph()
    bias = g.broadcast(g.apply(name, g.argument(3)), (4, 3), [1])
    assert count(lowered(g.finish(g.apply("add", g.argument(4, 3), bias))), "loop.nest") == nests


@pytest.mark.parametrize("has_producer", [False, True])
def test_a_broadcast_that_is_also_returned_is_not_read_back(has_producer):
    g = Graph()
    row = g.argument(3)
    wide = g.broadcast(g.apply("negative", row) if has_producer else row, (4, 3), [1])
    module = lowered(g.finish(wide, g.apply("sin", wide)))
    loads = [op for op in module.walk() if isinstance(op, loop.LoadOp)]
    assert [len(op.indices) for op in loads] == [1, 1]


def test_a_reduction_takes_its_producers_and_splits_its_axes():
    g = Graph()
    x = g.reshape(g.apply("exp", g.transpose(g.argument(2, 3, 4), 2, 0, 1)), 4, 6)
    module = lowered(g.finish(g.sum(x, 1)))
    assert count(module, "loop.alloc") == 1
    assert all(x.is_linear for access in accesses(module) for x in access.subscripts)


def test_a_product_reads_buffers_and_its_epilogue_is_the_next_nest():
    g = Graph()
    x = g.transpose(g.apply("negative", g.argument(3, 4)), 1, 0)
    product = g.dot(x, g.slice(g.argument(3, 7), 1, 2, 7), ([1], [0]))
    module = lowered(g.finish(g.apply("sin", g.apply("abs", product))))
    (nest,) = [op for op in module.walk() if isinstance(op, loop.NestOp) and Nest(op).reduced]
    assert {op.name for op in nest.body.ops if op.dialect_name() != "loop"} == {
        "arith.mulf",
        "arith.addf",
    }
    assert count(module, "loop.alloc") == 3


def test_a_bare_reshape_is_a_view():
    g = Graph()
    module = lowered(g.finish(g.reshape(g.apply("sin", g.reshape(g.argument(4, 6), 6, 4)), 24)))
    assert (count(module, "loop.view"), count(module, "loop.nest")) == (2, 1)


def test_a_reshape_that_no_split_makes_linear_is_read_from_a_buffer():
    g = Graph()
    x = g.reshape(g.transpose(g.argument(6, 4), 1, 0), 6, 4)
    module = lowered(g.finish(g.apply("sin", x)))
    assert all(access.address.is_linear for access in accesses(module))


def test_a_long_chain_is_cut_into_nests_of_bounded_depth():
    g = Graph()
    x = g.argument(3)
    for _ in range(5 * MAX_DEPTH):
        x = g.apply("sin", x)
    assert count(lowered(g.finish(x)), "loop.nest") == 5


def test_a_repeated_stencil_does_not_grow_exponentially():
    g = Graph()
    x = g.argument(40)
    for size in range(40, 10, -1):
        x = g.apply("maximum", g.slice(x, 0, 0, size - 1), g.slice(x, 0, 1, size))
    assert count(lowered(g.finish(x)), "arith.maximumf") <= 3 * 30


def test_a_fusion_from_elsewhere_may_hold_anything():
    depth = 30 * MAX_DEPTH
    chain = "".join(f"%n{i + 1} = mhlo.negate %n{i} : tensor<2x2xf32>\n" for i in range(depth))
    text = f"""
    func.func @main(%a: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>) {{
      %r:2 = "mhlo.fusion"(%a) ({{
      ^bb0(%x: tensor<2x2xf32>):
        %n0 = "mhlo.dot"(%x, %x) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
        {chain}
        mhlo.return %n{depth}, %x : tensor<2x2xf32>, tensor<2x2xf32>
      }}) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>)
      return %r#0, %r#1 : tensor<2x2xf32>, tensor<2x2xf32>
    }}"""
    a = np.array([[1, 2], [3, 4]], np.float32)
    check(text, [a], [a @ a, a], engines=["tensor", "vector"])


@pytest.mark.parametrize("seed", range(40))
def test_random_graphs_keep_their_values_and_get_strided_accesses(seed):
    module = lowered(random_graph(seed, 14), ["vector"])
    assert all(access.address.is_linear for access in accesses(module))
