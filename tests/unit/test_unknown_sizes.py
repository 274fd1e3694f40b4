"""Specialising programs on their arguments, and the ops whose sizes are operands."""

import numpy as np
import pytest
from programs import ENGINES, LOOP_ENGINES, assert_same, check_op

import xhlo

X = np.arange(6, dtype=np.float32).reshape(2, 3)

ADD = """
func.func @main(%a: tensor<*xf32>, %b: tensor<?xf32>) -> tensor<*xf32> {
  %0 = "tf.AddV2"(%a, %b) : (tensor<*xf32>, tensor<?xf32>) -> tensor<*xf32> loc(LOCATION)
  return %0 : tensor<*xf32>
}
"""
LIBRARY = '"/env/site-packages/tensorflow/python/ops/math_ops.py":90:1'


def add(location="unknown"):
    return xhlo.parse(ADD.replace("LOCATION", location), "add.mlir")


@pytest.mark.parametrize("engine", ENGINES)
def test_one_program_takes_many_shapes(engine):
    program = xhlo.compile(add(), engine=engine)
    for a, b in (X, X[0]), (X.T, X[0, :1]), (X[0, 0], X[1]):
        assert_same(program(a, b), a + b)


@pytest.mark.parametrize(
    "location",
    [
        f'fused["AddV2:", callsite("add"("main.py":3:1) at callsite("net.py":7:1 at {LIBRARY}))]',
        f'"jit(f)/add"(callsite({LIBRARY} at callsite("net.py":7:1 at "main.py":3:1)))',
    ],
)
def test_error_names_the_innermost_line_of_the_users_python(location):
    with pytest.raises(xhlo.Error, match=r"(?s)^add.mlir:3:8: .*traced from net.py:7(\n|$)"):
        xhlo.compile(add(location))(X, X[0, :2])


def test_option_gives_argument_shapes():
    refined = xhlo.apply(add(), "tf-shape-inference{input-arg-shapes=?,1:4}")
    assert "(%arg0: tensor<?x1xf32>, %arg1: tensor<4xf32>) -> tensor<?x4xf32>" in xhlo.to_text(
        refined
    )


@pytest.mark.parametrize(
    ("shapes", "message"),
    [("2", "gives 1 shapes"), ("2:a", "'a' is not a shape"), ("2:3,4", r"cannot have shape \[3,4")],
)
def test_wrong_argument_shapes(shapes, message):
    with pytest.raises(xhlo.Error, match=message):
        xhlo.apply(add(), f"tf-shape-inference{{input-arg-shapes={shapes}}}")


@pytest.mark.parametrize("engine", ENGINES)
def test_size_from_the_value_of_an_argument(engine):
    module = xhlo.parse("""
    func.func @main(%n: tensor<i32>, %x: tensor<f32>) -> tensor<?xf32> {
      %sizes = "tf.Pack"(%n) : (tensor<i32>) -> tensor<1xi32>
      %0 = "tf.Fill"(%sizes, %x) : (tensor<1xi32>, tensor<f32>) -> tensor<?xf32>
      return %0 : tensor<?xf32>
    }""")
    program = xhlo.compile(module, engine=engine)
    for n, x in (3, 0.5), (0, 1.0), (3, 2.0), (4, 2.0):
        assert_same(program(n, x), np.full(n, x, np.float32))
    with pytest.raises(xhlo.Error, match="-1"):
        program(-1, 0.0)


def test_size_from_data_is_refused_by_name():
    module = xhlo.parse("""
    func.func @main(%x: tensor<2x3xf32>) -> tensor<?x2xi64> {
      %0 = "tf.Where"(%x) : (tensor<2x3xf32>) -> tensor<?x2xi64>
      return %0 : tensor<?x2xi64>
    }""")
    assert_same(xhlo.compile(module, engine="tensor")(X), np.argwhere(X))
    for engine in LOOP_ENGINES:
        with pytest.raises(xhlo.Error, match="tf.Where"):
            xhlo.compile(module, engine=engine)(X)


def test_branch_that_these_shapes_never_take_need_not_fit_them():
    module = xhlo.parse("""
    func.func @main(%x: tensor<*xf32>) -> tensor<*xf32> {
      %rank = "tf.Rank"(%x) : (tensor<*xf32>) -> tensor<i32>
      %0 = "tf.If"(%rank, %x) {then_branch = @square, else_branch = @same}
        : (tensor<i32>, tensor<*xf32>) -> tensor<*xf32>
      return %0 : tensor<*xf32>
    }
    func.func private @square(%x: tensor<*xf32>) -> tensor<*xf32> {
      %0 = "tf.MatMul"(%x, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
      return %0 : tensor<*xf32>
    }
    func.func private @same(%x: tensor<*xf32>) -> tensor<*xf32> {
      return %x : tensor<*xf32>
    }""")
    program = xhlo.compile(module, engine="vector")
    assert_same(program(X[1, 1]), X[1, 1])
    assert_same(program(X[:, :2]), X[:, :2] @ X[:, :2])


def test_recursive_function_is_inferred_once():
    module = xhlo.parse("""
    func.func @main(%x: tensor<2xf32>) -> tensor<*xf32> {
      %0 = "tf.PartitionedCall"(%x) {f = @again} : (tensor<2xf32>) -> tensor<*xf32>
      return %0 : tensor<*xf32>
    }
    func.func private @again(%x: tensor<*xf32>) -> tensor<*xf32> {
      %0 = "tf.Pack"(%x, %x) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
      %1 = func.call @again(%0) : (tensor<*xf32>) -> tensor<*xf32>
      return %1 : tensor<*xf32>
    }""")
    assert xhlo.to_text(xhlo.apply(module, "tf-shape-inference")).count("func.func") == 3


@pytest.mark.parametrize("engine", ENGINES)
def test_unknown_sizes_are_specialised_for_each_call(engine):
    module = xhlo.parse("""func.func @f(%a: tensor<?x?xf32>, %b: tensor<*xf32>) -> tensor<*xf32> {
      %0 = "tf.MatMul"(%a, %b) <{transpose_a = true}>
          : (tensor<?x?xf32>, tensor<*xf32>) -> tensor<*xf32>
      return %0 : tensor<*xf32>
    }""")
    before, program = xhlo.to_text(module), xhlo.compile(module, engine=engine)
    for k, m, n in (2, 3, 4), (5, 1, 2), (0, 2, 2), (2, 3, 4):
        a, b = np.arange(k * m, dtype="f").reshape(k, m), np.arange(k * n, dtype="f").reshape(k, n)
        assert_same(program(a, b), a.T @ b)
    with pytest.raises(xhlo.Error, match=r"2:12: error: 'tf.MatMul'"):
        program(np.ones((2, 3), "f"), np.ones((3, 3), "f"))
    assert xhlo.to_text(module) == before


@pytest.mark.parametrize("constants", [(), (2, 3, 4)])
def test_dynamic_pad(constants):
    amounts = np.int64([-1, 1]), np.int64([1, -2]), np.int64([1, 2])
    expected = np.int32([[9, 9, 9, 9, 9, 9], [9, 4, 9, 9, 5, 9], [9, 9, 9, 9, 9, 9]])
    arguments = [np.int32([[1, 2, 3], [4, 5, 6]]), np.int32(9), *amounts]
    check_op("mhlo.dynamic_pad", arguments, expected, constants=constants)


@pytest.mark.parametrize("constants", [(), (3,), (1, 2, 3)])
@pytest.mark.parametrize("stride", [1, 2])
def test_real_dynamic_slice(constants, stride):
    x = np.arange(24, dtype=np.float32).reshape(4, 6)
    arguments = [x, np.int32([2, 1]), np.int32([4, 6]), np.int32([1, stride])]
    check_op("mhlo.real_dynamic_slice", arguments, x[2:4, 1:6:stride], constants=constants)


@pytest.mark.parametrize("constants", [(), (3,), (1, 2, 3)])
def test_real_dynamic_slice_clamps_its_start(constants):
    x = np.arange(24, dtype=np.float32).reshape(4, 6)
    arguments = [x, np.int32([-1, 4]), np.int32([1, 8]), np.int32([1, 2])]
    check_op("mhlo.real_dynamic_slice", arguments, x[0:2, 3:6:2], constants=constants)


def test_mhlo_does_not_broadcast_sizes_that_turn_out_to_differ():
    module = xhlo.parse("""
    func.func @main(%x: tensor<?xi32>, %one: tensor<i32>, %n: tensor<1xi32>) -> tensor<?xi32> {
      %0 = stablehlo.dynamic_broadcast_in_dim %one, %n, dims = []
        : (tensor<i32>, tensor<1xi32>) -> tensor<?xi32>
      %1 = stablehlo.add %x, %0 : tensor<?xi32>
      return %1 : tensor<?xi32>
    }""")
    program = xhlo.compile(module, engine="tensor")
    assert program(np.int32([8, 9]), np.int32(1), np.int32([2])).tolist() == [9, 10]
    with pytest.raises(xhlo.Error, match=r"one shape, but got \[1\] and \[2\]"):
        program(np.int32([8]), np.int32(1), np.int32([2]))
