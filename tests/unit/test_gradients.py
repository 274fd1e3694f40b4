"""`xhlo.grad` as its users see it: signatures, ties, the ops that it makes, and training."""

import runpy
from collections import Counter
from itertools import product

import numpy as np
import pytest
from pages import ROOT
from programs import assert_all_same, assert_same, check, function, one_op

import xhlo

X = np.float32([-1, 0, 2, 2])
G = np.float32([1, 2, 4, 8])
VECTOR = "tensor<4xf32>"


def check_gradients(text, arguments, cotangent, expected, /, **options):
    gradient = xhlo.grad(xhlo.parse(text), **options)
    check(xhlo.to_text(gradient), [*arguments, cotangent], expected, 1e-6)


@pytest.mark.parametrize(("flip_a", "flip_b"), list(product([False, True], repeat=2)))
@pytest.mark.parametrize("sizes", [(3, 5, 7), (4, 4, 4)])
def test_the_gradient_of_matmul_is_two_products(flip_a, flip_b, sizes):
    (m, k, n), rng = sizes, np.random.default_rng(0)
    a, b, g = (np.float32(rng.integers(-4, 5, shape)) for shape in [(m, k), (k, n), (m, n)])
    arguments = [a.T if flip_a else a, b.T if flip_b else b]
    flags = f"transpose_a = {flip_a}, transpose_b = {flip_b}".lower()
    module = xhlo.parse(one_op("tf.MatMul", arguments, [g], flags))
    optimized = xhlo.apply(xhlo.grad(module), "xhlo-optimize")
    names = Counter(op.name for op in optimized.walk() if op.name.startswith("mhlo."))
    assert names == {"mhlo.dot_general": 2}
    expected = [b @ g.T if flip_a else g @ b.T, g.T @ a if flip_b else a.T @ g]
    assert_all_same(xhlo.compile(optimized)(*arguments, g), expected, 1e-6)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Relu", [0, 0, 4, 8]), ("Abs", [-1, 0, 4, 8]), ("StopGradient", [0, 0, 0, 0])],
)
def test_kinks_and_stops(name, expected):
    check_gradients(one_op(f"tf.{name}", [X], [X]), [X], G, [np.float32(expected)])


def test_a_tie_goes_to_the_first_operand():
    zeros, expected = np.zeros_like(X), np.float32([[0, 2, 4, 8], [1, 0, 0, 0]])
    check_gradients(one_op("tf.Maximum", [X, zeros], [X]), [X, zeros], G, list(expected))


def test_equal_maxima_share():
    arguments, g = [X, np.int32(0)], np.float32(6)
    text = one_op("tf.Max", arguments, [g], constants=[1])
    check_gradients(text, arguments, g, [np.float32([0, 0, 3, 3])])


def test_many_equal_maxima_share_in_half_precision():
    arguments, g = [np.ones(4096, np.float16), np.int32(0)], np.float16(4096)
    check_gradients(one_op("tf.Max", arguments, [g], constants=[1]), arguments, g, arguments[:1])


def test_options_choose_the_arguments_and_keep_the_results():
    text = one_op("mhlo.multiply", [X, G], [X])
    check_gradients(text, [X, G], G, [X * G], arguments=1)
    check_gradients(text, [X, G], G, [X * G, X * G, G * G], arguments=[1, 0], keep_results=True)


def test_the_module_is_left_as_it_is():
    module = xhlo.parse(one_op("tf.Tanh", [X], [X]))
    before = xhlo.to_text(module)
    xhlo.grad(module)
    assert xhlo.to_text(module) == before


def test_a_second_derivative():
    twice = xhlo.grad(xhlo.grad(xhlo.parse(one_op("tf.Sin", [X], [X]))), 0)
    assert_same(xhlo.compile(twice)(X, G, G), -np.sin(X) * G * G, 1e-6)


def test_the_second_derivative_of_pooling_follows_the_first_of_equal_maxima():
    x, g = np.ones([1, 2, 3, 1], np.float32), np.ones([1, 1, 2, 1], np.float32)
    window = 'ksize = [1, 2, 2, 1], strides = [1, 1, 1, 1], padding = "VALID"'
    once = xhlo.to_text(xhlo.grad(xhlo.parse(one_op("tf.MaxPool", [x], [g], window))))
    seed = np.arange(1, 7, dtype=np.float32).reshape(x.shape)
    check_gradients(once, [x, g], seed, [seed[:, :1, :2]], arguments=1)


def test_a_long_chain_needs_no_deep_stack():
    lines = [f"%{i + 1} = mhlo.negate %{i or 'a'} : {VECTOR}" for i in range(1500)]
    text = function("\n".join([*lines, f"%r = mhlo.negate %1500 : {VECTOR}"]), [X], [X])
    assert_same(xhlo.compile(xhlo.grad(xhlo.parse(text)), engine="tensor")(X, G), -G)


def test_a_tf_op_that_is_not_defined_is_named():
    with pytest.raises(xhlo.Error, match=r":2:\d+: error: 'tf.Mystery' op has no gradient"):
        xhlo.grad(xhlo.parse(one_op("tf.Mystery", [X], [X])))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (2, "takes 2 arguments, so has no number 2"),
        (-1, "has no number -1"),
        (1, "must be float or complex to have a gradient, but is tensor<i32>"),
        ([], "no float or complex argument"),
        ("x", "arguments must be positions, but got 'x'"),
    ],
)
def test_bad_choices_of_arguments(arguments, message):
    module = xhlo.parse(one_op("tf.Max", [X, np.int32(0)], [np.float32(0)], constants=[1]))
    with pytest.raises(xhlo.Error, match=message):
        xhlo.grad(module, arguments)


def test_a_lowered_program_is_refused():
    lowered = xhlo.apply(xhlo.parse(one_op("tf.Sin", [X], [X])), "xhlo-to-loops")
    with pytest.raises(xhlo.Error, match="take the gradient before lowering"):
        xhlo.grad(lowered)


def test_training_lowers_the_loss():
    losses = list(runpy.run_path(str(ROOT / "examples/train_mlp.py"))["train"]())
    assert losses[0] > 0.5
    assert losses[-1] < 0.05
