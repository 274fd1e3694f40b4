"""The paths that `vector` takes only on large nests, forced here with small blocks."""

import numpy as np
import pytest
from programs import ANY_ZERO, assert_same, function, one_op

import xhlo
from xhlo.analysis import sums
from xhlo.runtime.loops.vector import operations, schedule, tiling


@pytest.fixture(autouse=True, params=[60, 1000, tiling.BLOCK_ITERATIONS])
def _block_size(request, monkeypatch):
    for name in "BLOCK_ITERATIONS", "_PACKED_ELEMENTS":
        monkeypatch.setattr(tiling, name, request.param)
    for name in "_FEWEST_ROWS", "LONG_SUM_OF_PRODUCTS":
        monkeypatch.setattr(tiling, name, request.param // 10)
    monkeypatch.setattr(operations, "_WORTH_A_DETOUR", 2)
    monkeypatch.setattr(schedule, "_LONG_SLICE", 4)
    monkeypatch.setattr(sums, "LONG_SUM", 4)


def draw(*shape, dtype=np.float32):
    """Small whole numbers, whose sums are exact in any order."""
    return np.random.default_rng(shape).integers(-4, 5, shape).astype(dtype)


def check_vector(text, arguments, expected):
    actual = xhlo.compile(xhlo.parse(text), engine="vector")(*arguments)
    assert_same(actual, expected, ANY_ZERO)


@pytest.mark.parametrize("shape", [(7, 11, 13), (16, 128, 8), (9, 9, 9)])
@pytest.mark.parametrize("perm", [(1, 2, 0), (2, 0, 1), (2, 1, 0), (1, 0, 2)])
def test_transposes(shape, perm):
    arguments = draw(*shape), np.int32(perm)
    expected = arguments[0].transpose(perm)
    check_vector(one_op("tf.Transpose", arguments, [expected], constants=[1]), arguments, expected)


@pytest.mark.parametrize("dtype", [np.float32, np.int16, np.complex64])
@pytest.mark.parametrize("axes", [(0,), (1,), (2,), (0, 2), (1, 2), (0, 1, 2)])
def test_sums(axes, dtype):
    arguments = draw(37, 3, 41, dtype=dtype), np.int32(axes)
    expected = np.asarray(arguments[0].sum(axes, dtype))
    check_vector(one_op("tf.Sum", arguments, [expected], constants=[1]), arguments, expected)


@pytest.mark.parametrize(
    "equation",
    ["ij,jk->ik", "ji,kj->ki", "ij,j->i", "ij,ij->i", "ij,ij->j", "bij,bjk->kbi", "ijb,jb->ib"],
)
def test_products(equation):
    sizes = {"b": 3, "i": 17, "j": 43, "k": 5}
    arguments = [draw(*map(sizes.get, labels)) for labels in equation.split("->")[0].split(",")]
    expected = np.einsum(equation, *arguments)
    text = one_op("mhlo.einsum", arguments, [expected], f'einsum_config = "{equation}"')
    check_vector(text, arguments, expected)


@pytest.mark.parametrize(
    ("op", "equation"),
    [("Conv2D", "nhwcij,ijco->nhwo"), ("DepthwiseConv2dNative", "nhwcij,ijco->nhwco")],
)
def test_convolutions(op, equation):
    x, kernel = draw(2, 11, 13, 5), draw(3, 2, 5, 4)
    windows = np.lib.stride_tricks.sliding_window_view(x, (3, 2), (1, 2))[:, ::2]
    expected = np.einsum(equation, windows, kernel).reshape(2, 5, 12, -1)
    properties = 'strides = [1, 2, 1, 1], padding = "VALID"'
    check_vector(one_op(f"tf.{op}", [x, kernel], [expected], properties), [x, kernel], expected)


def test_a_temporary_is_reused_only_after_its_last_reader():
    a, b = draw(23, 31), draw(31, 23)
    body = """
        %t = stablehlo.transpose %b, dims = [1, 0] : (tensor<31x23xf32>) -> T
        %s = stablehlo.add %a, %t : T
        %square = stablehlo.multiply %s, %s : T
        %larger = stablehlo.maximum %square, %t : T
        %less = stablehlo.compare LT, %s, %a : (T, T) -> tensor<23x31xi1>
        %chosen = stablehlo.select %less, %larger, %s : tensor<23x31xi1>, T
        %r = stablehlo.subtract %chosen, %square : T"""
    body = body.replace(" T", " tensor<23x31xf32>").replace("(T", "(tensor<23x31xf32>")
    s = a + b.T
    expected = np.where(s < a, np.maximum(s * s, b.T), s) - s * s
    check_vector(function(body, [a, b], [a]), [a, b], expected)


def test_the_last_of_several_stores_to_an_element_wins():
    text = """func.func @main(%at: memref<9x50xi32>, %x: memref<9x50xf32>) -> memref<9xf32> {
      %out = loop.alloc : memref<9xf32>
      loop.nest reduce (%i < 50, %j < 9) {
        %n = loop.load %at[%j, %i] : memref<9x50xi32>
        %k = arith.index_cast %n : i32 to index
        %v = loop.load %x[%j, %i] : memref<9x50xf32>
        loop.store %v, %out[%k] : memref<9xf32>
      }
      return %out : memref<9xf32>
    }"""
    at, x = draw(9, 50, dtype=np.int32) + 4, np.arange(450, dtype=np.float32).reshape(9, 50)
    last = dict(zip(at.T.flat, x.T.flat, strict=True))
    check_vector(text, [at, x], np.float32([last[k] for k in range(9)]))


def test_a_row_is_finished_before_the_next_is_made_from_it():
    text = """func.func @main(%x: memref<3x150xf32>) -> memref<3x150xf32> {
      %r = loop.alloc : memref<3x150xf32>
      loop.nest (%k < 3, %i < 150) {
        %v = loop.load %x[%k, %i] : memref<3x150xf32>
        loop.store %v, %r[%k, %i] : memref<3x150xf32>
      }
      loop.nest reduce (%k < 2) parallel (%i < 150) {
        %v = loop.load %r[%k, 149 - %i] : memref<3x150xf32>
        loop.store %v, %r[%k + 1, %i] : memref<3x150xf32>
      }
      return %r : memref<3x150xf32>
    }"""
    x = draw(3, 150)
    check_vector(text, [x], np.stack([x[0], x[0, ::-1], x[0]]))
