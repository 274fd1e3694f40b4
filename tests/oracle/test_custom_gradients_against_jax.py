"""The derivatives that only JAX's tracer knows of, against `jax.vjp`."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import xla
from jax import lax
from jax_programs import flat, random
from programs import assert_all_same, assert_same

import xhlo

X = np.float32([-1.5, 0, 0.4, 2, 2, 6])


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def scale_gradient(factor, x):
    return x


scale_gradient.defvjp(lambda _, x: (x, None), lambda factor, _, g: (factor * g,))


@jax.custom_jvp
def spike(x):
    return (x > 0).astype(x.dtype)


spike.defjvp(lambda xs, ts: (spike(*xs), ts[0] / (1 + xs[0] ** 2)))


@jax.custom_vjp
def rounded(x):
    return jnp.round(x)


rounded.defvjp(lambda x: (jnp.round(x), x), lambda x, g: (g * jnp.cos(x),))


@jax.custom_vjp
def lookup(tree, ids, bound, key):
    return {"rows": tree["table"][ids] * tree["gain"], "ids": ids + 1}


def _lookup_backward(saved, g):
    tree, ids, bound, key = saved
    noisy = jnp.clip(g["rows"], -bound, bound) + jax.random.uniform(key)
    table = jnp.zeros_like(tree["table"]).at[ids].add(noisy)
    return {"table": table, "gain": g["rows"].max()}, None, None, None


lookup.defvjp(lambda *xs: (lookup(*xs), xs), _lookup_backward)


def straight_through(x):
    return x + lax.stop_gradient(jnp.round(x) - x), scale_gradient(-2, x), scale_gradient(3, x)


def trees(x):
    found = lookup({"table": x, "gain": x[3]}, jnp.int32([1, 1, 4]), x[2], jax.random.key(0))
    return found["rows"] * found["ids"]


def control_flow(x):
    def step(h, y):
        h = lax.cond(y > 0, spike, partial(scale_gradient, 0.5), h + y) + h
        return h, jax.checkpoint(rounded)(h * y)

    looped = lax.fori_loop(0, 2, lambda _, h: spike(h) * lax.stop_gradient(h) + h, x)
    return lax.scan(step, x[0], x), looped, jax.vmap(jax.jit(rounded))(x)


def kinks(x):
    choices = jnp.maximum(x, 0.4), jnp.minimum(x, x[::-1]), jnp.clip(x, 0, 2), jnp.abs(x)
    pooled = lax.reduce_window(x, -jnp.inf, lax.max, (2,), (1,), "VALID")
    ordered = x[:5].max(), pooled, lax.cummax(x), lax.cummin(x[::-1]), jnp.sort(x)
    relus = jax.nn.relu(x), jax.nn.relu6(x)
    return choices, ordered, relus, lax.clamp(0 * x, x, x[::-1] + 2), jnp.i0(x)


def implicit(x):
    solved, _ = jax.scipy.sparse.linalg.cg(lambda v: v * (2 + x * x), x, maxiter=2)
    return solved, lax.reduce(x, -jnp.inf, jnp.logaddexp, [0])


def formulas(x):
    return jax.scipy.special.i0e(x), jnp.real(jnp.sign(x + 1j)), x ** jnp.zeros(6, int)


def assert_gradient(function, module, *arguments, engine="tensor"):
    shapes = jax.eval_shape(function, *arguments)
    seeds = iter(range(100))
    cotangents = jax.tree.map(lambda y: random(*y.shape, seed=next(seeds)), shapes)
    expected = flat(jax.jit(lambda xs, gs: jax.vjp(function, *xs)[1](gs))(arguments, cotangents))
    program = xhlo.compile(xhlo.grad(module), engine=engine)
    assert_all_same(program.run(*arguments, *flat(cotangents)), expected, 1e-4)


@pytest.mark.parametrize(
    "function", [straight_through, trees, control_flow, kinks, implicit, formulas]
)
def test_gradient_after_optimising_and_printing(function):
    text = xhlo.to_text(xhlo.apply(xhlo.from_jax(function, X), "xhlo-optimize"))
    assert_gradient(function, xhlo.parse(text), X)


def test_xla_runs_a_marked_program():
    text = xhlo.to_text(xhlo.from_jax(control_flow, X))
    assert_all_same(xla.run(text, X), flat(control_flow(X)), 1e-6)


@pytest.mark.parametrize("inner", [spike, rounded, jax.nn.softplus])
def test_higher_derivatives(inner):
    def function(x):
        return jnp.sin(inner(x) * x)

    module, x, ones = xhlo.from_jax(function, X[1]), np.float32(1.3), []
    for _ in range(3):
        module, function, ones = xhlo.grad(module, 0), jax.grad(function), [*ones, 1]
        assert_same(xhlo.compile(module, engine="tensor")(x, *ones), jax.jit(function)(x), 1e-4)


def test_symbolic_sizes():
    @jax.custom_vjp
    def averaged(x):
        return x

    averaged.defvjp(lambda x: (x, None), lambda _, g: (g / g.shape[0],))

    def function(x, y):
        return averaged(jnp.concatenate([x, y])) * spike(y).sum(), jax.nn.relu(x)

    specs = [jax.ShapeDtypeStruct([n], np.float32) for n in jax.export.symbolic_shape("b, a")]
    assert_gradient(function, xhlo.from_jax(function, *specs), X, X[:2], engine="vector")


def test_marks_cost_a_forward_run_nothing():
    def function(x):
        return jax.nn.softmax(jax.nn.relu(x) + rounded(x) * jax.nn.softplus(x))

    modules = xhlo.from_jax(function, X), xhlo.parse(jax.jit(function).lower(X).as_text())
    marked, plain = ([op.name for op in xhlo.apply(x, "xhlo-to-loops").walk()] for x in modules)
    assert marked == plain
    assert "barrier" not in xhlo.to_text(xhlo.from_jax(jax.nn.relu6, X))


def test_marks_let_transposes_through():
    def function(x):
        return (jax.nn.softmax(spike(x.transpose(1, 2, 0))) * 2).transpose(2, 0, 1)

    @jax.custom_vjp
    def flip_gradient(x):
        return x

    flip_gradient.defvjp(lambda x: (x, x), lambda x, g: (g[::-1] * x,))

    def flipped(x):
        return jnp.sin(flip_gradient(x.transpose(1, 2, 0))).transpose(2, 0, 1)

    for f, x in (function, random(2, 3, 4)), (flipped, random(3, 3, 3)):
        optimized = xhlo.apply(xhlo.from_jax(f, x), "xhlo-optimize")
        assert "hlo.transpose " not in xhlo.to_text(optimized)
        assert_gradient(f, optimized, x)


def test_a_rule_that_cannot_be_traced_refuses_only_the_gradient():
    broken = jax.custom_vjp(lambda x: (x > 0) * 1.0)
    broken.defvjp(lambda x: (broken(x), None), lambda _, g: (np.asarray(g),))
    module = xhlo.from_jax(broken, X)
    assert_same(xhlo.compile(module)(X), np.float32(X > 0))
    with pytest.raises(xhlo.Error, match=r":\d+:\d+: error: .* no gradient: JAX cannot trace"):
        xhlo.grad(module)


def test_a_closed_over_value_has_no_gradient():
    def function(x, k):
        times = jax.custom_jvp(lambda x: x * k)
        times.defjvp(lambda xs, ts: (xs[0], 7 * ts[0]))
        return times(x)

    module = xhlo.from_jax(function, X, X)
    assert_same(xhlo.compile(xhlo.grad(module, 0))(X, X, X), 7 * X)
    with pytest.raises(xhlo.Error, match="closes over it"):
        xhlo.grad(module)
