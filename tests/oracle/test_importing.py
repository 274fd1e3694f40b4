"""Programs that come straight from TensorFlow and JAX, and from the files that TensorFlow saves."""

import inspect
import re
from functools import partial

import jax
import jax.numpy as jnp
import keras
import numpy as np
import pytest
import tensorflow as tf
from programs import assert_all_same
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

import xhlo
from xhlo import from_jax, from_tensorflow, load

RNG = np.random.default_rng(1)
X, W = (RNG.normal(size=shape).astype(np.float32) for shape in [(4, 3), (3, 3)])
IDS = np.int32([2, 0, 2, 1])


def check(module, arguments, expected, entry=None):
    for engine in "tensor", "vector":
        results = xhlo.compile(module, entry, engine).run(*arguments)
        assert_all_same(results, tf.nest.flatten(expected), 1e-5, f"on the {engine} engine")


class Model(tf.Module):
    def __init__(self):
        self.weights, self.shift, self.calls = tf.Variable(W), tf.constant(W[0]), tf.Variable(0)

    @tf.function(input_signature=[tf.TensorSpec([None, 3]), tf.TensorSpec([None], tf.int32)])
    def __call__(self, x, ids):
        for _ in tf.range(2):
            x = tf.tanh(x @ self.weights) + self.shift
        return x - tf.gather(self.weights, ids), tf.shape(self.weights)

    @tf.function(input_signature=[])
    def count(self):
        return self.calls.assign_add(1)


@pytest.fixture(scope="module")
def two_towers():
    keras.utils.set_random_seed(0)
    inputs = [keras.Input((3,)), keras.Input((3,))]
    left, right = (keras.layers.Dense(2, "relu")(x) for x in inputs)
    return keras.Model(inputs, keras.layers.Dropout(0.5)(left - right))


def test_python_function_with_an_open_size():
    module = from_tensorflow(lambda x, w: tf.nn.relu(x @ w), tf.TensorSpec([None, 3]), W)
    check(module, [X[:2], W], np.maximum(X[:2] @ W, 0))


def test_tf_function_with_variables_and_a_signature():
    model = Model()
    check(from_tensorflow(model.__call__), [X, IDS], model(X, IDS))


def test_keras_model_runs_for_inference(two_towers):
    for examples in (), (X, X):
        check(from_tensorflow(two_towers, *examples), [X, -X], two_towers([X, -X]))


def test_keras_model_with_nested_inputs():
    a, b, c = (keras.Input((3,), name=name) for name in "zya")
    for layout in {"z": a, "y": b, "a": c}, {"z": [a, b], "a": {"a": c}}:
        model, leaves = keras.Model(layout, a * b - c), [X, X + 1, X * X]
        nested = tf.nest.pack_sequence_as(layout, leaves)
        for examples in (), leaves, [nested]:
            check(from_tensorflow(model, *examples), leaves, model(nested))


def spoiled_by_folding(x):
    """TensorFlow's standard pipeline gets each of these wrong."""
    return (
        tf.floor(x / 41.0),
        tf.range(0.0, 1.0, 0.01) * x[0],
        tf.where(~(tf.sqrt(x) > 0), 0.0, x),
        tf.maximum(x, np.zeros((2, 3), np.float32)),
        tf.square(tf.complex(0.0, x) - tf.complex(x, 0.0) * 0),
    )


def test_importing_folds_nothing(tmp_path):
    x, v1 = np.float32([41, 82, -164]), tf.compat.v1
    saved = tf.Module()
    saved.f = tf.function(spoiled_by_folding, [tf.TensorSpec([3])], autograph=False)
    tf.saved_model.save(saved, str(tmp_path / "object"))
    tf.io.write_graph(saved.f.get_concrete_function().graph, str(tmp_path), "g.pb", as_text=False)
    with tf.Graph().as_default(), v1.Session() as session:
        fed = v1.placeholder(tf.float32, [3])
        outputs = dict(zip("abcde", spoiled_by_folding(fed), strict=True))
        v1.saved_model.simple_save(session, str(tmp_path / "session"), {"x": fed}, outputs)
    expected = spoiled_by_folding(tf.constant(x))
    for module in from_tensorflow(saved.f), load(tmp_path / "object"), load(tmp_path / "g.pb"):
        check(module, [x], expected)
    module = load(tmp_path / "session")
    keys = re.findall(r'index_path = \["([a-e])"', xhlo.to_text(module))
    check(module, [x], [expected["abcde".index(key)] for key in keys])


def test_constants_of_ops_that_only_tensorflow_has():
    def function(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = tf.reduce_prod(x * tf.signal.kaiser_window(3), 0)
        return tape.gradient(y, x)

    check(from_tensorflow(function, X), [X], function(tf.constant(X)))


def test_checks_that_no_result_needs_are_imported():
    def function(x):
        tf.Assert(x[0, 0] < 100, [x])
        tf.debugging.check_numerics(x, "input")
        return -x

    assert {"tf.Assert", "tf.CheckNumerics"} <= {
        op.name for op in from_tensorflow(function, X).walk()
    }


def test_gradient_of_a_loop_over_variables():
    layer = keras.layers.GRU(2)
    layer(X[None])

    @tf.function
    def step(x):
        with tf.GradientTape() as tape:
            y = layer(x)
        return tape.gradient(y, layer.trainable_weights)

    for _ in range(2):  # Importing leaves the function as it was.
        check(from_tensorflow(step, X[None]), [X[None]], step(X[None]))


def test_seeds_that_advance_in_inference(tmp_path):
    model = keras.Sequential([keras.Input((4, 3)), keras.layers.LSTM(2, dropout=0.5)])
    model.export(str(tmp_path), verbose=False)
    for module in from_tensorflow(model), load(tmp_path):
        check(module, [X[None]], model(X[None]))


def test_random_numbers_get_advice():
    with pytest.raises(xhlo.Error, match="training=False"):
        xhlo.compile(from_tensorflow(lambda x: tf.nn.dropout(x, 0.5), X))(X)


def test_state_that_cannot_be_frozen_is_an_error():
    with pytest.raises(xhlo.Error, match="'tf.AssignAddVariableOp' op does more than read"):
        from_tensorflow((_model := Model()).count)
    table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer([1], [2]), 0)
    with pytest.raises(xhlo.Error, match="such as a lookup table"):
        from_tensorflow(table.lookup, IDS)


def test_error_names_the_python_line():
    def product(x, y):
        return tf.matmul(x, y)

    module = from_tensorflow(product, tf.TensorSpec([None, None]), tf.TensorSpec([None, None]))
    line = inspect.getsourcelines(product)[1] + 1
    with pytest.raises(xhlo.Error, match=rf"test_importing\.py:{line}:\d+: error"):
        xhlo.compile(module)(X, X)


def test_failure_to_trace_is_an_error():
    with pytest.raises(xhlo.Error, match="tensorflow cannot trace the function: .*3 and 4"):
        from_tensorflow(lambda x: x @ x, X)
    with pytest.raises(xhlo.Error, match="jax cannot trace the function"):
        from_jax(lambda x: x @ x, X)


def test_jax_function_keeps_unused_arguments_and_large_constants():
    table = RNG.normal(size=(3, 5000)).astype(np.float32)

    def function(x, unused):
        return jax.nn.softmax(x @ jnp.asarray(table)), x.T

    check(from_jax(function, X, W), [X, W], function(X, W))


def test_saved_model_of_a_module(tmp_path):
    tf.saved_model.save(model := Model(), str(tmp_path))
    module = load(tmp_path)
    check(module, [X, IDS], model(X, IDS))
    with pytest.raises(xhlo.Error, match="is a variable"):
        xhlo.compile(module, "count")


def test_saved_model_of_a_keras_model(tmp_path, two_towers):
    two_towers.export(str(tmp_path), verbose=False)
    check(load(tmp_path / "saved_model.pb"), [X, -X], two_towers([X, -X]))


def test_saved_model_of_a_session(tmp_path):
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [None, 3])
        y = x @ tf.Variable(W) + v1.Variable(W[0], use_resource=False)
        session.run(v1.global_variables_initializer())
        v1.saved_model.simple_save(session, str(tmp_path / "model"), {"x": x}, {"y": y})
    check(load(tmp_path / "model"), [X], X @ W + W[0])


@pytest.mark.parametrize("name", ["frozen.pb", "frozen.pbtxt"])
def test_frozen_graph(tmp_path, name):
    concrete = (model := Model()).__call__.get_concrete_function()
    graph = convert_variables_to_constants_v2(concrete, lower_control_flow=False).graph
    tf.io.write_graph(graph, str(tmp_path), name, as_text=name.endswith("txt"))
    check(load(tmp_path / name), [X, IDS], model(X, IDS))


@pytest.mark.parametrize("name", ["frozen.pb", "saved_model.pb"])
def test_damaged_file_is_an_error(tmp_path, name):
    (tmp_path / name).write_bytes(b"\xff not a model")
    with pytest.raises(xhlo.Error, match="tensorflow cannot read"):
        load(tmp_path / name)


def test_jax_function_with_static_named_and_unused_arguments():
    @partial(jax.jit, static_argnums=1, static_argnames="reverses")
    def function(x, count, unused, *, scale, reverses):
        return (x[::-1] if reverses else x)[:count] * scale

    program = xhlo.compile(from_jax(function, X, 1, W, scale=2.0, reverses=True))
    np.testing.assert_array_equal(program(X, W, 3.0), X[-1:] * 3)


@pytest.mark.parametrize("pipeline", ["dce", "xhlo-to-loops"])
def test_jax_function_takes_the_wide_arrays_that_jax_narrowed(pipeline):
    x, n = np.float64([1, 2]), np.int64([3, 4])
    program = xhlo.compile(xhlo.apply(from_jax(lambda x, n: x * n, x, n), pipeline))
    assert program(x, n).tolist() == program(np.float32(x), np.int32(n)).tolist() == [3, 8]
    with pytest.raises(xhlo.Error, match="is not a value of type i32"):
        program(x, n << 40)


def test_jax_function_has_no_hidden_arguments():
    ref = jax.new_ref(jnp.ones(()))
    with pytest.raises(xhlo.Error, match="uses a Ref from outside"):
        from_jax(lambda x: x + ref[...], X)
    with pytest.raises(xhlo.Error, match="has an ordered effect"):
        from_jax(lambda x: jax.debug.print("{}", x, ordered=True) or x, X)
