"""Control flow, lists and unknown sizes, in each form of dump, against TensorFlow."""

from functools import cache

import keras
import numpy as np
import pytest
import tensorflow as tf
from programs import assert_all_same
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
from tensorflow.python.ops import list_ops
from tf_programs import dump, specs_like, trace

import xhlo

RNG = np.random.default_rng(0)
X, W = (RNG.normal(size=shape).astype(np.float32) for shape in [(4, 3), (3, 3)])
FORMS = {
    "islands": "",
    "coarse islands": "func.func(tf-executor-island-coarsening)",
    "functional": "tf-standard-pipeline",
    "regions": "tf-standard-pipeline,tf-functional-control-flow-to-regions,inline",
}


def traced(function, arguments, shapes=None):
    return trace(function, *specs_like(arguments, shapes))


@cache
def traced_with_open_rows(function):
    return traced(function, (X, np.int32(0)), [[None, 3], []])


def parsed(concrete, form="functional"):
    return xhlo.parse(dump(concrete, FORMS[form]))


def check(module, concrete, calls, engines=("tensor", "vector")):
    for engine in engines:
        program = xhlo.compile(module, engine=engine)
        for arguments in calls:
            expected = tf.nest.flatten(concrete(*map(tf.constant, arguments)))
            assert_all_same(program.run(*arguments), expected, 1e-5, f"on the {engine} engine")


def branches_in_a_loop(x, n):
    def step(i, h):
        h = tf.cond(i % 2 == 0, lambda: tf.tanh(h @ W), lambda: h + x)
        return i + 1, tf.switch_case(i - 1, [lambda: -h, lambda: h * h, lambda: h + 1])

    return tf.while_loop(lambda i, _: i < n, step, (0, x))


def nested_loops_and_calls(x, n):
    @tf.function(autograph=False)
    def inner(h):
        return tf.while_loop(lambda j, _: j < 2, lambda j, g: (j + 1, tf.sin(g) + h), (0, h))[1]

    looped = tf.while_loop(lambda i, _: i < n, lambda i, h: (i + 1, inner(h)), (0, x))[1]
    return inner(tf.transpose(looped))


def checks(x, n):
    with tf.control_dependencies([tf.debugging.assert_greater(n, -1, message="negative")]):
        x, n = tf.identity_n([tf.debugging.check_numerics(x, "not finite"), n])
        return tf.ensure_shape(x, [None, 3]) * tf.compat.v1.placeholder_with_default(2.0, []), n


def scan_and_map(x, n):
    sums = tf.scan(lambda total, row: tf.sin(total) + row, x, reverse=True)
    return tf.map_fn(
        lambda row: (row[::-1] * tf.cast(n, tf.float32), tf.argmax(row)),
        sums,
        fn_output_signature=(tf.float32, tf.int64),
    )


def tensor_array(x, n):
    array = tf.TensorArray(tf.float32, 6, clear_after_read=False)
    array = array.scatter([5, 0, 2, 1], x).write(3, x[0] * 2)
    return array.stack(), array.gather([2, 5]), array.read(n), array.concat(), array.size()


def stack_of_rows(x, n):
    def push(i, rows):
        return i + 1, list_ops.tensor_list_push_back(rows, x[i % 4] * 2)

    rows = list_ops.empty_tensor_list([3], tf.float32, max_num_elements=8)
    rows = tf.while_loop(lambda i, _: i < n + 2, push, (0, rows))[1]
    rows, last = list_ops.tensor_list_pop_back(rows, tf.float32)
    longer = tf.raw_ops.TensorListResize(input_handle=rows, size=7)
    stacked = list_ops.tensor_list_stack(longer, tf.float32)
    shape = list_ops.tensor_list_element_shape(rows, tf.int32)
    return last, list_ops.tensor_list_length(rows), stacked, shape


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "function",
    [branches_in_a_loop, nested_loops_and_calls, checks, scan_and_map, tensor_array, stack_of_rows],
)
def test_every_form_of_a_dump(function, form):
    calls = [(X, np.int32(n)) for n in (0, 5)]
    concrete = traced_with_open_rows(function)
    check(parsed(concrete, form), concrete, calls)


@pytest.mark.parametrize("form", ["islands", "functional"])
@pytest.mark.parametrize("function", [branches_in_a_loop, scan_and_map])
def test_legalization_alone_leaves_no_tf_op(function, form):
    concrete = traced(function, arguments := (X, np.int32(3)))
    text = xhlo.to_text(xhlo.apply(parsed(concrete, form), "xla-legalize-tf"))
    assert '"tf.' not in text and "tf_executor" not in text
    check(xhlo.parse(text), concrete, [arguments], ["tensor"])


def test_recurrent_layers_of_any_batch_and_length():
    keras.utils.set_random_seed(0)
    layers = [
        keras.layers.Bidirectional(keras.layers.LSTM(2, return_sequences=True)),
        keras.layers.GRU(3, return_sequences=True),
        keras.layers.SimpleRNN(2),
    ]
    model = keras.Sequential([keras.Input((None, 3)), *layers])
    concrete = traced(model, [X], [[None, None, 3]])
    frozen = convert_variables_to_constants_v2(concrete, lower_control_flow=False)
    check(parsed(frozen), concrete, [(X[None],), (np.stack([W, -W]),)])


def sizes_from_values(x, n, perm, limit):
    tiled = tf.tile(tf.transpose(x, perm), [n, 1])
    return tf.range(n), tiled, tf.cumsum(x, perm[0]), tf.range(0.0, limit, 0.5), x[:n]


def test_loop_engines_specialise_on_values_that_give_sizes():
    calls = [
        (X, np.int32(n), np.int32(perm), np.float32(limit))
        for n, perm, limit in [(2, [1, 0], 2.2), (3, [0, 1], 1.0), (2, [1, 0], 0.7)]
    ]
    concrete = traced(sizes_from_values, calls[0])
    check(parsed(concrete), concrete, calls)


def growing_loop(x, n):
    shapes = tf.TensorShape([]), tf.TensorShape([None, 3])
    return tf.while_loop(
        lambda i, _: i < n, lambda i, h: (i + 1, tf.concat([h, x], 0)), (0, x), shapes
    )[1]


def growing_list(x, n):
    rows = tf.TensorArray(tf.float32, 0, dynamic_size=True, infer_shape=False)
    rows = tf.while_loop(lambda i, _: i < n, lambda i, r: (i + 1, r.write(i, x[:i])), (0, rows))[1]
    return rows.concat()


def scatter_past_the_end(x, n):
    rows = tf.TensorArray(tf.float32, 2, dynamic_size=True, element_shape=[3])
    return rows.scatter([3, 0, 2, 1], x).stack()


def branches_of_other_shapes(x, n):
    rows = tf.cond(n > 1, lambda: x, lambda: x[:2, 0])
    return rows, tf.reduce_sum(tf.switch_case(n, [lambda: x[:1], lambda: x, lambda: x[1:]]), 0)


def sum_of_prefixes(x, n):
    return tf.while_loop(
        lambda i, _: i < n, lambda i, total: (i + 1, total + tf.reduce_sum(x[:i] ** 2)), (0, 0.0)
    )


@pytest.mark.parametrize(
    "function",
    [growing_loop, growing_list, scatter_past_the_end, branches_of_other_shapes, sum_of_prefixes],
)
def test_loop_engines_specialise_on_the_way_through_control_flow(function):
    calls = [(X, np.int32(n)) for n in (1, 3)]
    concrete = traced(function, calls[0])
    check(parsed(concrete), concrete, calls)


def positives(x):
    return tf.reduce_sum(tf.cast(x > 0, tf.int32))


@pytest.mark.parametrize(
    ("function", "named"),
    [
        (lambda x, n: tf.where(x > 0), "tf.Where"),
        (lambda x, n: growing_loop(x, positives(x)), "mhlo.while"),
        (lambda x, n: growing_list(x, positives(x)), "tf.TensorListReserve"),
    ],
)
def test_sizes_that_depend_on_data_run_on_tensor_only(function, named):
    concrete = traced(function, arguments := (X, np.int32(3)))
    check(parsed(concrete), concrete, [arguments], ["tensor"])
    with pytest.raises(xhlo.Error, match=named):
        xhlo.compile(parsed(concrete), engine="vector")(*arguments)


def _gradient(function, x):
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    return tape.gradient(y, x)


def gradient_of_a_scan(x, n):
    return _gradient(lambda h: tf.scan(lambda total, row: tf.sin(total) * row, h), x)


def gradient_of_branches(x, n):
    def inner(h):
        return tf.switch_case(n - 1, [lambda: tf.exp(h) * h, lambda: tf.sin(h @ W) * h])

    return _gradient(lambda h: tf.cond(n > 0, lambda: inner(h), lambda: tf.sin(h * 2) * h), x)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("function", [gradient_of_branches, gradient_of_a_scan])
def test_gradients_of_control_flow_reach_loops(function, form):
    calls = [(X, np.int32(n)) for n in range(3)]
    concrete = traced_with_open_rows(function)
    check(parsed(concrete, form), concrete, calls)


def test_gradient_of_nested_maps_has_lists_of_lists():
    def nested(x):
        return tf.map_fn(lambda row: tf.map_fn(lambda y: tf.sin(y) * row[0], row), x)

    concrete = traced(lambda x: _gradient(nested, x), [X])
    check(parsed(concrete, "islands"), concrete, [(X,)], ["tensor"])


def test_variables_get_advice():
    weights = tf.Variable(W)
    module = parsed(traced(lambda x: x @ weights, [X]))
    for attempt in xhlo.compile, lambda module: xhlo.apply(module, "xhlo-to-loops"):
        with pytest.raises(xhlo.Error, match="convert_variables_to_constants_v2"):
            attempt(module)


@pytest.mark.parametrize("form", ["islands", "functional"])
def test_switch_and_merge_get_advice(form):
    frozen = convert_variables_to_constants_v2(traced(branches_in_a_loop, [X, np.int32(1)]))
    with pytest.raises(xhlo.Error, match="lower_control_flow=False"):
        xhlo.compile(parsed(frozen, form))
