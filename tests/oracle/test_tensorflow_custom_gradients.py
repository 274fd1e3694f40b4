"""The gradient of an imported function is that of `tf.GradientTape`, custom gradients included."""

import numpy as np
import pytest
import tensorflow as tf
from programs import assert_all_same
from tf_programs import dump, trace

import xhlo

X, S = np.float32([-1.5, 0.25, 0.75, 100]), np.float32([2, -3, 0.5, 4])
COTANGENT = np.float32([1, -2, 3, 0.5])
WEIGHT = tf.Variable([3.0, 5, 7, 9])


@tf.custom_gradient
def reverse(x):
    return tf.identity(x), lambda g: -g


@tf.custom_gradient
def log1pexp(x):
    e = tf.exp(x)
    return tf.math.log(1 + e), lambda g: g * (1 - 1 / (1 + e))


@tf.custom_gradient
def weighted(x):
    return x * WEIGHT, lambda g, variables: (g / variables[0], [g])


@tf.custom_gradient
def several(x, n, y):
    return (x * y, n + 1, x + y), lambda a, _, b: (a + 2 * b, None, None)


@tf.custom_gradient
def calls_itself(x):
    return 2 * x, lambda g: calls_itself(g) + 1


@tf.custom_gradient
def turned(z):
    return tf.identity(z), lambda g: g * (1 + 2j)


def scaled_by(s):
    """Only the backward function reads `s`."""
    return tf.custom_gradient(lambda y: (tf.sin(y), lambda g: g * s))


def thrice(f, x):
    return tf.while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, f(y)), (0, x))[1]


def either(f, x):
    return tf.cond(x[0] < 0, lambda: f(x), lambda: x)


def called_twice(x, s):
    inner = tf.function(lambda x, s: thrice(scaled_by(s + 1), x), autograph=False)
    return inner(inner(x, s), x)


def closure_made_earlier(x, s):
    f = scaled_by(tf.cos(s))
    return thrice(lambda y: either(f, y - 1), x)


CASES = {
    "stopped": lambda x, s: x + tf.stop_gradient(tf.round(x) - x) * s,
    "overflowing": lambda x, s: log1pexp(x),
    "variable": lambda x, s: thrice(weighted, x),
    "several results": lambda x, s: several(x, 1, s)[2] * several(s, 2, x)[0],
    "passed through": lambda x, s: tf.grad_pass_through(tf.round)(x) * s,
    "recomputed": lambda x, s: tf.recompute_grad(lambda x, s: reverse(x) * s * WEIGHT)(x, s),
    "identity in a loop": lambda x, s: thrice(reverse, x * s),
    "in a branch": lambda x, s: either(reverse, x * s),
    "in a scan": lambda x, s: tf.scan(lambda a, b: reverse(a) * b, x),
    "closure in a call": called_twice,
    "closure in a branch of a loop": closure_made_earlier,
    "calls itself": lambda x, s: calls_itself(x),
    "complex": lambda x, s: tf.math.real(turned(tf.complex(x, s)) * (3 - 1j)),
    "silu": lambda x, s: tf.nn.silu(x * s),
}


def on_a_tape(function):
    x, s = tf.constant(X), tf.constant(S)
    with tf.GradientTape() as tape:
        tape.watch([x, s])
        y = function(x, s)
    return [y, *tape.gradient(y, [x, s], tf.constant(COTANGENT), tf.UnconnectedGradients.ZERO)]


def imported(function, spec=X):
    return xhlo.from_tensorflow(tf.function(function, autograph=False), spec, spec)


@pytest.mark.parametrize("name", CASES)
def test_custom_gradient(name):
    tf.config.run_functions_eagerly(True)
    try:
        expected = on_a_tape(CASES[name])
    finally:
        tf.config.run_functions_eagerly(False)
    module = imported(CASES[name])
    assert_all_same(xhlo.compile(module, engine="vector").run(X, S), expected[:1], 1e-5)
    optimized = xhlo.parse(xhlo.to_text(xhlo.apply(module, "xhlo-optimize")))
    for program, engine in (module, "tensor"), (optimized, "vector"):
        gradient = xhlo.compile(xhlo.grad(program, keep_results=True), engine=engine)
        assert_all_same(gradient(X, S, COTANGENT), expected, 1e-5)


def test_open_sizes():
    gradient = xhlo.grad(imported(closure_made_earlier, tf.TensorSpec([None])))
    expected = on_a_tape(closure_made_earlier)[1:]
    assert_all_same(xhlo.compile(gradient, engine="vector")(X, S, COTANGENT), expected, 1e-5)


def test_override_of_an_op():
    def function(x, s):
        with tf.compat.v1.get_default_graph().gradient_override_map({"Sign": "Tanh"}):
            return tf.sign(x) * 2 + tf.abs(s)

    expected = on_a_tape(tf.function(function, autograph=False))[1:]
    gradient = xhlo.compile(xhlo.grad(imported(function)), engine="tensor")
    assert_all_same(gradient(X, S, COTANGENT), expected, 1e-5)


def refuses(module, reason, forward):
    assert_all_same(xhlo.compile(module, engine="vector").run(X, S), [forward], 1e-6)
    for program in module, xhlo.apply(module, "canonicalize,xhlo-optimize"):
        with pytest.raises(xhlo.Error, match=rf":\d+:\d+: error: .*{reason}"):
            xhlo.grad(program)


def test_gradients_that_cannot_be_taken():
    @tf.custom_gradient
    def broken(x):
        return -x, lambda g: g.numpy()

    refuses(imported(lambda x, s: broken(x)), "cannot be traced", -X)
    prevented = imported(lambda x, s: tf.raw_ops.PreventGradient(input=x, message="no") + s)
    refuses(prevented, "PreventGradient forbids it: no", X + S)
    by_s = xhlo.compile(xhlo.grad(prevented, [1]), engine="tensor")
    assert_all_same(by_s.run(X, S, COTANGENT), [COTANGENT])


def test_files_only_name_a_custom_gradient(tmp_path):
    saved = tf.Module()
    specs = [tf.TensorSpec([4])] * 2
    saved.f = tf.function(lambda x, s: thrice(reverse, x) * s, specs, autograph=False)
    tf.saved_model.save(saved, str(tmp_path / "model"))
    concrete = trace(saved.f, *specs)
    tf.io.write_graph(concrete.graph, str(tmp_path), "graph.pb", as_text=False)
    files = [xhlo.load(tmp_path / name) for name in ("model", "graph.pb")]
    for module in xhlo.parse(dump(concrete, "")), *files:
        refuses(module, "only names", X * S)
