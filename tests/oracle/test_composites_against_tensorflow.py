"""--tf-lift-composites writes the text that TensorFlow's quantiser writes."""

import numpy as np
import pytest
import tensorflow as tf
from tf_programs import dump, trace

import xhlo

# Each has the shapes of its two operands, and gives five channels.
PRODUCTS = {
    "matmul": (lambda x, w: tf.matmul(x, w, transpose_b=True), [2, 3], [5, 3]),
    "batch_matmul": (lambda x, w: tf.matmul(x, w, adjoint_a=True), [4, 3, 2], [1, 3, 5]),
    "conv2d": (lambda x, w: tf.nn.conv2d(x, w, [1, 2], "SAME"), [1, 4, 6, 3], [2, 2, 3, 5]),
}
ACTIVATIONS = {"none": lambda x: x, "relu": tf.nn.relu, "relu6": tf.nn.relu6, "tanh": tf.tanh}


def lifted(function, *shapes, dtype=tf.float32):
    """By xhlo and by TensorFlow, both as xhlo prints them."""
    text = dump(trace(function, *(tf.TensorSpec(shape, dtype) for shape in shapes)))
    theirs = tf.mlir.experimental.run_pass_pipeline(
        text, "quant-lift-quantizable-spots-as-functions"
    )
    ours = xhlo.apply(xhlo.parse(text), "tf-lift-composites")
    return xhlo.to_text(ours), xhlo.to_text(xhlo.parse(theirs))


@pytest.mark.parametrize("dtype", [tf.float32, tf.float64], ids=["f32", "f64"])
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("has_bias", [False, True], ids=["plain", "bias"])
@pytest.mark.parametrize("name", PRODUCTS)
def test_each_chain(name, has_bias, activation, dtype):
    product, *shapes = PRODUCTS[name]

    def layer(x, w, b):
        y = product(x, w)
        return ACTIVATIONS[activation](tf.nn.bias_add(y, b) if has_bias else y)

    ours, theirs = lifted(layer, *shapes, [5], dtype=dtype)
    assert f"@composite_{name}" in theirs
    assert ours == theirs


def test_a_network_is_numbered_and_ordered_alike():
    def network(x, k, w, b):
        x = tf.nn.conv2d(x, k, 1, "SAME", data_format="NCHW")
        for _ in range(2):
            x = tf.nn.relu6(tf.nn.bias_add(tf.nn.conv2d(x, k, 1, "VALID"), b))
        x = tf.reduce_max(x, [1, 2])
        for _ in range(3):
            x = tf.nn.relu(tf.nn.bias_add(tf.matmul(x, w), b))
        return x

    ours, theirs = lifted(network, [None, 3, 5, 3], [2, 2, 3, 3], [3, 3], [3])
    assert theirs.count("tf.PartitionedCall") == 5
    assert ours == theirs


def test_a_shared_product_is_computed_once_where_tensorflow_computes_it_twice():
    def shared(x, w):
        return (y := tf.matmul(x, w)), tf.nn.relu(y)

    ours, theirs = lifted(shared, [2, 3], [3, 5])
    assert (ours.count('"tf.MatMul"'), theirs.count('"tf.MatMul"')) == (1, 2)
    x, w = (np.random.default_rng(0).normal(size=s).astype("f") for s in ([2, 3], [3, 5]))
    np.testing.assert_allclose(xhlo.compile(xhlo.parse(ours))(x, w), shared(x, w), atol=1e-5)
    assert "tf.PartitionedCall" not in tf.mlir.experimental.run_pass_pipeline(ours, "inline")
