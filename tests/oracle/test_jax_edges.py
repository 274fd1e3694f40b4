"""JAX programs whose answers hang on what XLA does at an edge."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from programs import FAST_ENGINES, assert_same

import xhlo


def agree(function, *arguments, tolerance=0.0):
    module, expected = xhlo.from_jax(function, *arguments), jax.jit(function)(*arguments)
    for engine in FAST_ENGINES:
        assert_same(xhlo.compile(module, engine=engine)(*arguments), expected, tolerance)


@pytest.mark.parametrize("how", ["add", "set", "max", "multiply"])
def test_a_window_over_the_edge_is_dropped_whole_and_has_no_gradient(how):
    def loss(x, update, i):
        at = getattr(x.at[jax.ds(i, 2)], how)
        return (at(update, unique_indices=True) * np.float32([1, 2, 3])).sum()

    x, update = np.float32([1, 2, 3]), np.float32([5, 7])
    module = xhlo.from_jax(loss, x, update, np.int32(0))
    run, gradient = xhlo.compile(module), xhlo.compile(xhlo.grad(module))
    for i in np.int32([1, 2]):
        value, gradients = jax.value_and_grad(loss, (0, 1))(x, update, i)
        assert_same(run(x, update, i), value)
        for actual, expected in zip(gradient(x, update, i, 1), gradients, strict=True):
            assert_same(actual, expected, 1e-6)


@pytest.mark.parametrize("reverse", [False, True])
def test_a_long_cumulative_logsumexp(reverse):
    x = np.random.default_rng(0).normal(size=(70, 3)).astype(np.float32)
    x[:5, 0], x[40, 1], x[30, 2] = -np.inf, np.inf, np.nan
    agree(lambda x: lax.cumlogsumexp(x, reverse=reverse), x, tolerance=1e-5)


def test_a_long_argmax_among_zeros_and_nans():
    x = np.random.default_rng(0).choice(np.float32([-2, -1, -0.0, 0]), (4, 70))
    x[1, [30, 50]], x[2, 60] = np.nan, 1
    agree(lambda x: jnp.argmax(x, 1), x)


def test_searchsorted_in_a_sequence_with_nan():
    rows, values = np.float32([1, np.nan, 3, 2, np.nan, 5, 0]), np.float32([0, 2.5, np.nan, 9])
    agree(lambda a, v: jnp.searchsorted(a, v) + 8 * jnp.searchsorted(a, v, "right"), rows, values)
