"""Batch norms fold and projections merge, by the library and by the rules in examples/."""

from collections import Counter

import numpy as np
import pytest
from jax import lax
from pages import ROOT

import xhlo

RANDOM = np.random.default_rng(0)


def weights(*shape):
    return RANDOM.uniform(0.5, 1.5, shape).astype(np.float32)


def ops_after(function, shape, example=None):
    """How many there are of each, once the rewritten function is seen to give JAX's results."""
    x = RANDOM.normal(size=shape).astype(np.float32)
    passes = "xhlo-prepare,apply-rules,canonicalize" if example else "xhlo-optimize"
    rules = [str(ROOT / f"examples/{example}.py")] if example else []
    module = xhlo.apply(xhlo.from_jax(function, x), passes, rules=rules, fast_math=True)
    (result,) = xhlo.compile(module, engine="tensor").run(x)
    np.testing.assert_allclose(result, function(x), rtol=1e-4, atol=1e-4)
    return Counter(op.name.removeprefix("mhlo.") for op in module.walk())


@pytest.mark.parametrize("example", [None, "merge_projections"])
def test_projections_merge(example):
    q, k, v = weights(16, 4), weights(16, 4), weights(16, 6)

    def attend(x):
        return lax.tanh((x @ q) @ (x @ k).T / 64) @ (x @ v)

    assert ops_after(attend, (5, 16), example)["dot_general"] == 3


@pytest.mark.parametrize("example", [None, "fold_batch_norm"])
def test_a_batch_norm_folds(example):
    kernel, (mean, variance, scale, shift) = weights(3, 3, 4, 20), weights(4, 20)

    def layer(x):
        y = lax.conv_general_dilated(
            x, kernel, (1, 1), "SAME", None, None, ("NHWC", "HWIO", "NHWC")
        )
        return (y - mean) * (scale * lax.rsqrt(variance + 1e-5)) + shift

    counts = ops_after(layer, (2, 6, 5, 4), example)
    assert (counts["multiply"], counts["subtract"], counts["add"]) == (0, 0, 1)


def test_a_norm_folds_into_a_grouped_convolution_with_features_first():
    kernel, (bias, mean, variance, scale, shift) = weights(20, 2, 3, 3), weights(5, 20, 1, 1)

    def layer(x):
        y = lax.conv_general_dilated(x, kernel, (2, 1), "SAME", feature_group_count=2) + bias
        return (y - mean) / lax.sqrt(variance + 1e-5) * scale + shift

    counts = ops_after(layer, (2, 4, 6, 5))
    assert [counts[name] for name in ("multiply", "divide", "subtract", "add")] == [0, 0, 0, 1]
