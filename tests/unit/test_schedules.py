"""Scheduled nests give NumPy's answers on every loop engine, after a trip through text."""

import io
import re

import numpy as np
import pytest
from programs import LOOP_ENGINES, assert_same, dense_of

import xhlo
from xhlo.analysis.machine import MACHINES, BlockSizes, Machine, block_sizes
from xhlo.compiler.running import run_passes
from xhlo.rewrites.framework.driving.session import Session


def memref(shape, element):
    return f"memref<{''.join(f'{n}x' for n in shape)}{element}>"


def einsum_program(equation, sizes, element="f32", constant=None):
    """`max(einsum(a, b) + c, 0)`: a fill, a contraction and an epilogue."""
    a, b, c = equation.replace("->", ",").split(",")
    types = {x: memref([sizes[i] for i in x], element) for x in (a, b, c)}
    summed = [i for i in sizes if i in a + b and i not in c]
    add, mul, most, zero = (
        ("addi", "muli", "maxsi", "0") if "i" in element else ("addf", "mulf", "maximumf", "0.0")
    )

    def axes(letters):
        return f"({', '.join(f'%{i} < {sizes[i]}' for i in letters)})"

    def at(letters):
        return f"[{', '.join(f'%{i}' for i in letters)}] : {types[letters]}"

    weights = "%rhs" if constant is None else "%weights"
    if constant is not None:
        literal = dense_of(constant)
    return f"""
    func.func @main(%lhs: {types[a]}, %rhs: {types[b]}, %bias: {types[c]}) -> {types[c]} {{
      {"" if constant is None else f"%weights = loop.constant {literal}"}
      %total = loop.alloc : {types[c]}
      loop.nest {axes(c)} {{
        %zero = arith.constant {zero} : {element}
        loop.store %zero, %total{at(c)}
      }}
      loop.nest {axes(c)} reduce {axes(summed)} {{
        %left = loop.load %lhs{at(a)}
        %right = loop.load {weights}{at(b)}
        %product = arith.{mul} %left, %right : {element}
        %old = loop.load %total{at(c)}
        %new = arith.{add} %old, %product : {element}
        loop.store %new, %total{at(c)}
      }}
      %result = loop.alloc : {types[c]}
      loop.nest {axes(c)} {{
        %sum = loop.load %total{at(c)}
        %shift = loop.load %bias{at(c)}
        %shifted = arith.{add} %sum, %shift : {element}
        %zero = arith.constant {zero} : {element}
        %active = arith.{most} %shifted, %zero : {element}
        loop.store %active, %result{at(c)}
      }}
      return %result : {types[c]}
    }}"""


def check_einsum(equation, sizes, pipeline, engines, dtype=np.float32, is_constant=False):
    """Small whole numbers make every order of summing exact. Gives the scheduled text."""
    random = np.random.default_rng(0)
    shapes = ([sizes[i] for i in x] for x in equation.replace("->", ",").split(","))
    a, b, c = (random.integers(-4, 5, shape).astype(dtype) for shape in shapes)
    element = f"{np.dtype(dtype).kind}{8 * np.dtype(dtype).itemsize}"
    module = xhlo.parse(einsum_program(equation, sizes, element, b if is_constant else None))
    run_passes(module, pipeline, Session(log=io.StringIO()))
    text = xhlo.to_text(module)
    for engine in engines:
        actual = xhlo.compile(xhlo.parse(text), engine=engine)(a, b, c)
        assert_same(actual, np.maximum(np.einsum(equation, a, b) + c, 0).astype(dtype) + dtype(0))
    return text


@pytest.mark.parametrize(
    "pipeline",
    [
        "loop-interchange{order=2,0,1}",
        "loop-tile{sizes=2,4,3}",
        "loop-tile{sizes=4,0,3},loop-pack,loop-unroll{factors=2,3,2}",
        "loop-interchange{order=1,2,0},loop-pack{depth=1},loop-vectorize{vector-bits=128}",
        "loop-fuse-epilogues,loop-vectorize",
        "loop-tile{sizes=3,5,4},loop-optimize-contractions",
        "loop-optimize-contractions{cpu=sandybridge}",
        "loop-optimize-contractions{cpu=zen3 mr=2 nr=4 kc=3 mc=4 nc=8}",
        "loop-optimize-contractions{mr=3 nr=5 kc=4 mc=4 nc=7 pack=rows fuse=false}",
    ],
)
def test_a_schedule_keeps_the_answer_on_every_engine(pipeline):
    sizes = {"i": 7, "j": 11, "k": 5}
    text = check_einsum("ki,jk->ij", sizes, pipeline, LOOP_ENGINES)
    assert text != xhlo.to_text(xhlo.parse(einsum_program("ki,jk->ij", sizes)))


@pytest.mark.parametrize(
    ("equation", "sizes", "options", "dtype"),
    [
        ("ik,kj->ij", {"i": 67, "j": 131, "k": 45}, "", np.float32),
        ("ik,kj->ji", {"i": 37, "j": 3, "k": 19}, "vector-bits=128", np.float64),
        ("ik,jk->ij", {"i": 50, "j": 50, "k": 50}, "l2-bytes=4096", np.float32),
        ("ik,kj->ij", {"i": 1, "j": 300, "k": 41}, "l2-bytes=8192", np.float32),
        ("ik,kj->ij", {"i": 5, "j": 40, "k": 3}, "l2-bytes=1", np.float32),
        ("ik,k->i", {"i": 29, "k": 203}, "", np.float32),
        ("ki,k->i", {"i": 29, "k": 203}, "", np.int32),
        ("k,k->", {"k": 1001}, "", np.float32),
        ("bki,jbk->ijb", {"b": 3, "i": 13, "j": 21, "k": 9}, "vector-bits=256", np.int8),
        ("ikc,kc->ic", {"i": 17, "k": 3, "c": 41}, "", np.float32),
        (
            "aebf,dfce->abcd",
            dict(zip("abcdef", (3, 7, 5, 19, 4, 6), strict=True)),
            "kc=8",
            np.int64,
        ),
    ],
)
@pytest.mark.parametrize("is_constant", [False, True])
def test_contractions_of_every_form(equation, sizes, options, dtype, is_constant):
    pipeline = f"loop-optimize-contractions{{{options}}}"
    check_einsum(equation, sizes, pipeline, ["native"], dtype, is_constant)


def test_the_model_gives_the_published_block_sizes():
    assert block_sizes(MACHINES["sandybridge"], 8) == BlockSizes(4, 8, 256, 96, 2048)
    assert block_sizes(MACHINES["sandybridge"], 4) == BlockSizes(8, 8, 384, 128, 2048)
    assert block_sizes(MACHINES["zen3"], 4) == BlockSizes(8, 8, 384, 256, 2048)


def test_caches_of_two_ways_are_not_blocked_for():
    assert block_sizes(Machine(256, l1_ways=2), 8) == BlockSizes(4, 8, None, None, None)


@pytest.mark.parametrize(
    ("pipeline", "complaint"),
    [
        ("loop-interchange{order=0,0}", "'order' must be a permutation"),
        ("loop-tile{sizes=-1}", "'sizes' must not be negative"),
        ("loop-pack{depth=-1}", "'depth' must be at least 0, not -1"),
        ("loop-unroll{factors=0}", "'factors' must be positive"),
        ("loop-unroll{factors=100,100}", "product of at most 1024"),
        ("loop-vectorize{vector-bits=100}", "'vector-bits' must be a power of 2, not 100"),
        ("loop-optimize-contractions{mr=0}", "'mr' must be at least 1, not 0"),
        ("loop-optimize-contractions{nr=500}", "'nr' must be at most 256, not 500"),
        ("loop-optimize-contractions{registers=-4}", "'registers' must be at least 0, not -4"),
    ],
)
def test_bad_options_are_refused(pipeline, complaint):
    module = xhlo.parse(einsum_program("ik,kj->ij", dict.fromkeys("ijk", 600)))
    with pytest.raises(xhlo.Error, match=complaint):
        xhlo.apply(module, pipeline)


@pytest.mark.parametrize(("l1_bytes", "block"), [(1024, 3), (1 << 44, 37)])
def test_nests_fused_by_rows_keep_their_answer(l1_bytes, block):
    text = """
    func.func @main(%x: tensor<37x3x10xf32>) -> (tensor<37x3x10xf32>, tensor<37x3xf32>) {
      %least = stablehlo.constant dense<0xFF800000> : tensor<f32>
      %most = stablehlo.reduce(%x init: %least) applies stablehlo.maximum across dimensions = [2]
          : (tensor<37x3x10xf32>, tensor<f32>) -> tensor<37x3xf32>
      %top = stablehlo.reduce(%most init: %least) applies stablehlo.maximum across dimensions = [1]
          : (tensor<37x3xf32>, tensor<f32>) -> tensor<37xf32>
      %wide = stablehlo.broadcast_in_dim %top, dims = [0] : (tensor<37xf32>) -> tensor<37x3x10xf32>
      %shifted = stablehlo.subtract %x, %wide : tensor<37x3x10xf32>
      return %shifted, %most : tensor<37x3x10xf32>, tensor<37x3xf32>
    }"""
    pipeline = f"xhlo-to-loops,loop-fuse-rows{{l1-bytes={l1_bytes} l2-bytes=2048}}"
    fused = xhlo.to_text(xhlo.apply(xhlo.parse(text), pipeline))
    assert re.search(rf"\n {{6}}%\d+ = loop.alloc : memref<{block}xf32>", fused)
    x = np.random.default_rng(0).standard_normal((37, 3, 10), np.float32)
    for engine in LOOP_ENGINES:
        shifted, most = xhlo.compile(xhlo.parse(fused), engine=engine)(x)
        assert_same(shifted, x - x.max((1, 2), keepdims=True))
        assert_same(most, x.max(2))
