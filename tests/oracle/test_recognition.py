"""Layers as JAX, Keras and people spell them, and what only looks like them."""

import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tensorflow as tf
from jax import lax, nn
from pages import ROOT

import xhlo
from xhlo.dialects import mhlo

X, ROW, SQUARE, HEADS = (2, 5, 12), (12,), (6, 6), (2, 5, 3, 4)
CAUSAL = np.tri(5, dtype=bool)


def mean(x, axis=-1):
    return x.mean(axis, keepdims=True)


def flax_norm(x, scale, shift):
    wide = x.astype(jnp.float32)
    variance = jnp.maximum(0, mean(wide * wide) - jnp.square(mean(wide)))
    return ((wide - mean(wide)) * (lax.rsqrt(variance + 1e-6) * scale) + shift).astype(x.dtype)


def llama_norm(x, scale):
    wide = x.astype(jnp.float32)
    return scale * (wide * lax.rsqrt(mean(wide**2) + 1e-6)).astype(x.dtype)


def tanh_gelu(x, cubic=0.044715):
    return 0.5 * x * (1 + jnp.tanh(0.7978845608 * x * (1 + cubic * x * x)))


def by_heads(q, k, v, finish=lambda scores: scores / 2, axis=-1):
    q, k, v = (x.transpose(0, 2, 1, 3) for x in (q, k, v))
    return nn.softmax(finish(q @ k.swapaxes(-1, -2)), axis) @ v


def by_einsum(q, k, v, bias):
    weights = nn.softmax(jnp.einsum("bqhd,bkhd->bhqk", q / jnp.sqrt(4.0), k) + bias)
    return jnp.einsum("bhqk,bkhd->bqhd", weights, v)


JAX = {
    "layer_norm": [
        (lambda x: nn.standardize(x), X),
        (
            lambda x, g, b: (x - mean(x)) / jnp.sqrt(x.var(-1, keepdims=True) + 1e-5) * g + b,
            X,
            ROW,
            ROW,
        ),
        (lambda x, b: b + (x - mean(x)) * (mean((x - mean(x)) ** 2) + 1e-3) ** -0.5, X, ROW),
        (lambda x, y: (nn.standardize(x + y, (0, 2)), mean(x + y, (0, 2))), X, X),
        (lambda x, g: nn.standardize(x, 0) * g[:, None], SQUARE, (6,)),
        (lambda x: nn.standardize(x), (1, 1, 8)),
        (flax_norm, X, ROW, ROW),
    ],
    "rms_norm": [
        (llama_norm, X, ROW),
        (lambda x, g: x / jnp.sqrt(jnp.sum(x * x, -1)[..., None] / 12 + 1e-6) * (1 + g), X, ROW),
    ],
    "gelu": [
        (nn.gelu, X),
        (lambda x, b: nn.gelu(x + b, approximate=False), X, ROW),
        (lambda x: x * (lax.erf(x / math.sqrt(2)) + 1) / 2, X),
        (tanh_gelu, X),
    ],
    "softmax": [
        (nn.softmax, X),
        (lambda x: nn.softmax(x, 0, where=np.tri(6, dtype=bool)), SQUARE),
        (lambda x: jnp.exp(x) / jnp.exp(x).sum(1, keepdims=True), X),
        (lambda x: jnp.exp(nn.log_softmax(x)), X),
        (lambda q, k, v: by_heads(q, k, v, axis=-2), HEADS, HEADS, HEADS),
    ],
    "attention": [
        (by_heads, HEADS, HEADS, HEADS),
        (by_heads, (1, 1, 3, 4), (1, 5, 3, 4), (1, 5, 3, 2)),
        (lambda *x: by_heads(*x, lambda s: jnp.where(CAUSAL, s * 0.3, -1e9)), HEADS, HEADS, HEADS),
        (by_einsum, HEADS, HEADS, HEADS, (5, 5)),
        (lambda *x: nn.dot_product_attention(*x, is_causal=True), (2, 5, 6, 4), HEADS, HEADS),
        (lambda x: nn.softmax(x @ x.T) @ x, SQUARE),
    ],
    None: [
        (lambda x: (x - x.mean(-1)) * lax.rsqrt(x.var(-1, keepdims=True) + 1e-5), SQUARE),
        (lambda x: (x - mean(x)) * lax.rsqrt(x.var(-1) + 1e-5), SQUARE),
        (lambda x: (x - mean(x)) * lax.rsqrt(x.var(-1, keepdims=True, ddof=1) + 1e-5), X),
        (lambda x: (x - mean(x)) / (x.std(-1, keepdims=True) + 1e-2), X),
        (lambda x, y: x * lax.rsqrt(mean(y * y) + 1e-6), X, X),
        (lambda x: x * lax.rsqrt(lax.stop_gradient(mean(x * x)) + 1e-6), X),
        (lambda x: tanh_gelu(x, 0.0447), X),
        (lambda x, y: 0.5 * y * (1 + lax.erf(x * 0.5**0.5)), X, X),
        (lambda x: jnp.exp(x) / jnp.exp(x).sum(1), SQUARE),
    ],
}


def drawn(shapes, dtype=np.float32):
    random = np.random.default_rng(0)
    return [random.standard_normal(shape).astype(dtype) for shape in shapes]


def layers_in(module):
    return [op.name_ for op in module.walk() if isinstance(op, mhlo.CompositeOp)]


def check(module, name, arguments, expected, tolerance=2e-5):
    found = xhlo.apply(module, "xhlo-recognize,xhlo-optimize")
    assert layers_in(found) == ([f"xhlo.{name}"] if name else [])
    results = xhlo.compile(found, engine="vector").run(*arguments)
    for actual, wanted in zip(results, jax.tree.leaves(expected), strict=True):
        np.testing.assert_allclose(np.float32(actual), np.float32(wanted), tolerance, tolerance)
    return found


@pytest.mark.parametrize(
    ("name", "function", "shapes"),
    [(name, function, shapes) for name, cases in JAX.items() for function, *shapes in cases],
)
def test_jax(name, function, shapes):
    arguments = drawn(shapes)
    check(xhlo.from_jax(function, *arguments), name, arguments, jax.jit(function)(*arguments))


@pytest.mark.parametrize(
    ("name", "function", "shapes"),
    [
        ("layer_norm", flax_norm, [X, ROW, ROW]),
        ("rms_norm", llama_norm, [X, ROW]),
        ("gelu", nn.gelu, [X]),
        ("softmax", nn.softmax, [X]),
        ("attention", nn.dot_product_attention, [HEADS] * 3),
    ],
)
def test_narrow_floats(name, function, shapes):
    arguments = drawn(shapes, jnp.bfloat16)
    expected = jax.jit(function)(*arguments)
    check(xhlo.from_jax(function, *arguments), name, arguments, expected, tolerance=2**-5)


def test_gradients_are_kept():
    def block(x, g):
        return nn.gelu(by_heads(*[nn.standardize(x) * g] * 3))

    arguments = drawn([HEADS, (4,)])
    found = xhlo.apply(xhlo.from_jax(block, *arguments), "xhlo-recognize")
    assert layers_in(found) == ["xhlo.layer_norm", "xhlo.attention", "xhlo.gelu"]
    result, pull_back = jax.vjp(block, *arguments)
    actual = xhlo.compile(xhlo.grad(found), engine="tensor")(*arguments, np.ones_like(result))
    for ours, theirs in zip(actual, pull_back(jnp.ones_like(result)), strict=True):
        np.testing.assert_allclose(ours, theirs, 1e-4, 1e-4)


def moments_norm(x):
    average, variance = tf.nn.moments(x, [2], keepdims=True)
    return tf.nn.batch_normalization(x, average, variance, x[0, 0], x[0, 1], 1e-3)


def keras_attention():
    layer = tf.keras.layers.MultiHeadAttention(3, 4)
    return lambda x: layer(x, x, use_causal_mask=True)


TENSORFLOW = [
    ("layer_norm", lambda: moments_norm),
    ("layer_norm", lambda: tf.keras.layers.LayerNormalization(gamma_initializer="normal")),
    ("layer_norm", lambda: tf.keras.layers.LayerNormalization(1)),
    ("rms_norm", lambda: tf.keras.layers.RMSNormalization()),
    ("gelu", lambda: tf.nn.gelu),
    ("gelu", lambda: lambda x: tf.nn.gelu(x, approximate=True)),
    ("softmax", lambda: lambda x: tf.nn.softmax(x, 1)),
    ("attention", lambda: lambda x: tf.nn.softmax(tf.matmul(x, x, transpose_b=True) / 3) @ x),
    ("attention", keras_attention),
]


@pytest.mark.parametrize(("name", "make"), TENSORFLOW)
def test_tensorflow(name, make):
    layer, (x,) = make(), drawn([X])
    expected = np.asarray(layer(x))
    check(xhlo.from_tensorflow(tf.function(lambda x: layer(x)), x), name, [x], expected)


def test_the_example_finds_a_layer_norm():
    def norm(x, g, b):
        return (x - mean(x)) * lax.rsqrt(mean((x - mean(x)) ** 2) + 1e-5) * g + b

    module = xhlo.from_jax(norm, *(arguments := drawn([X, ROW, ROW])))
    found = xhlo.apply(
        module, "apply-rules", rules=ROOT / "examples/find_layer_norm.py", check=True
    )
    assert layers_in(found) == ["my.layer_norm"]
    np.testing.assert_allclose(xhlo.compile(found)(*arguments), norm(*arguments), 1e-5, 1e-5)


def test_the_example_dialect_takes_a_leaky_relu():
    (x,), rules = drawn([X]), xhlo.extend(ROOT / "examples/own_dialect.py")
    found = xhlo.apply(xhlo.from_jax(nn.leaky_relu, x), ["inline", *rules], check=True)
    assert "nn.leaky_relu" in xhlo.to_text(found)
    for module in found, xhlo.apply(found, "nn-lower{by-maximum}", check=True):
        np.testing.assert_array_equal(xhlo.compile(module)(x), nn.leaky_relu(x))
