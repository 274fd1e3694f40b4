"""Lowers JAX functions to text, and compares what xhlo computes from it with JAX's own results."""

import jax
import numpy as np
from programs import assert_all_same

import xhlo


def random(*shape, seed=0, dtype=np.float32):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(dtype)


def flat(tree):
    """The arrays in the order of `@main`'s arguments or results. A key is its bits."""

    def plain(x):
        is_key = jax.dtypes.issubdtype(getattr(x, "dtype", bool), jax.dtypes.prng_key)
        return np.asarray(jax.random.key_data(x) if is_key else x)

    return [plain(x) for x in jax.tree.leaves(tree)]


def check_function(function, arguments, engines, tolerance=1e-4):
    """Gives the module that was run, and JAX's results."""
    lowered = jax.jit(function, keep_unused=True).lower(*arguments)
    module, expected = xhlo.parse(lowered.as_text()), flat(lowered.compile()(*arguments))
    loops = xhlo.apply(module, "xhlo-to-loops")
    for engine in engines:
        program = xhlo.compile(module if engine == "tensor" else loops, engine=engine)
        actual = program.run(*flat(arguments))
        assert_all_same(actual, expected, tolerance, f"on the {engine} engine")
    return module, expected
