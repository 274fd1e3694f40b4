"""The gradient of what JAX lowers a function to, against `jax.vjp` of the function."""

import jax
import jax.numpy as jnp
import jax.scipy as jsp
import numpy as np
import pytest
import xla
from jax import lax
from jax_programs import flat, random
from programs import assert_all_same

import xhlo

IDS = np.int32([2, 0, 2, 9, -1])


def attention(q, k, v):
    scores = jnp.where(np.tri(4, dtype=bool), jnp.einsum("bqd,bkd->bqk", q, k), -jnp.inf)
    return jax.nn.standardize(jax.nn.gelu(jax.nn.softmax(scores) @ v, approximate=False))


def convolutions(x, w):
    x = lax.conv_general_dilated(x, w, (2, 1), [(1, 2), (-1, 3)], (1, 2), (2, 1), None, 2)
    pooled = lax.reduce_window(x, -jnp.inf, lax.max, (1, 1, 2, 2), (1, 1, 1, 2), "SAME")
    return pooled, lax.reduce_window(x, 0.0, lax.add, (1, 1, 2, 3), (1, 1, 2, 2), "SAME")


def indexing(x, u):
    at = x.at[IDS]
    taken = (
        jnp.take(x, IDS, 0, mode="fill", fill_value=0),
        x.at[IDS].get(mode="clip"),
        jnp.take_along_axis(x, x.argsort(), 1),
    )
    return *taken, at.add(u), at.max(u), x.at[IDS[:2]].set(u[:2]), x.at[1:3].multiply(u[:2])


def scans(x):
    kinds = lax.cumsum, lax.cumprod, lax.cummax, lax.cumlogsumexp
    return [kind(x, 1) for kind in kinds], x.prod(0), x.var(), jnp.sort(x), lax.top_k(x, 2)[0]


def special(x):
    p, s = jax.nn.sigmoid(x), jsp.special
    gammas = s.gammaln(p), s.digamma(p), s.polygamma(1, p + 1), s.zeta(2.0, p + 1)
    return gammas, s.erf(x), s.erfc(x), s.erfinv(p), s.i1e(x), s.logsumexp(x), jnp.sinh(x)


def activations(x):
    nn = jax.nn
    kinds = nn.relu, nn.elu, nn.silu, nn.softplus, nn.log_sigmoid, nn.hard_tanh, nn.log_softmax
    return [kind(x) for kind in kinds], jnp.copysign(x, x[::-1]), x % 0.3, jnp.hypot(x, x[0]), x**3


def recurrence(w, xs):
    def step(h, x):
        h = lax.cond(x[0] > 0, jnp.tanh, jnp.sin, h @ w + x)
        return h, h.sum()

    h, sums = lax.scan(step, xs[0], xs)
    return lax.fori_loop(0, 3, lambda i, h: jax.checkpoint(jnp.cos)(h * xs[i]), h), sums


def matrices(a, y):
    factor = jnp.linalg.cholesky(a @ a.T + jnp.eye(3))
    solved = jsp.linalg.solve_triangular(factor, y, lower=True)
    return solved, jnp.linalg.solve(a, y), jnp.linalg.slogdet(jnp.stack([a, a.T * a]))[1]


def spectra(x, z):
    return jnp.fft.irfft2(jnp.fft.rfft2(x) ** 2, x.shape), jnp.abs(jnp.fft.fft(z)) * jnp.conj(z)


def second_derivative(x, w):
    return jax.grad(lambda *xs: (convolutions(*xs)[0] ** 2).sum(), (0, 1))(x, w)


CASES = {
    attention: [random(2, 4, 3, seed=seed) for seed in range(3)],
    convolutions: [random(2, 4, 6, 5), random(6, 2, 2, 3)],
    indexing: [random(4, 3), random(5, 3)],
    scans: [random(3, 7)],
    special: [random(9)],
    activations: [random(9)],
    recurrence: [random(3, 3), random(5, 3)],
    matrices: [random(3, 3), random(3, 2)],
    spectra: [random(3, 5), random(4) + 1j * random(4, seed=1)],
    second_derivative: [random(1, 4, 6, 5) / 4, random(6, 2, 2, 3) / 4],
}


@pytest.mark.parametrize("function", CASES, ids=lambda function: function.__name__)
def test_gradient(function):
    arguments = CASES[function]
    cotangents = jax.tree.map(
        lambda y: random(*y.shape, seed=7) * (1 + 2j if y.dtype.kind == "c" else 1),
        jax.eval_shape(function, *arguments),
    )
    expected = flat(jax.jit(lambda xs, gs: jax.vjp(function, *xs)[1](gs))(arguments, cotangents))
    gradient = xhlo.grad(xhlo.from_jax(function, *arguments))
    text, given = xhlo.to_text(gradient), (*arguments, *flat(cotangents))
    runs = {e: xhlo.compile(xhlo.parse(text), engine=e).run(*given) for e in ("tensor", "vector")}
    for name, actual in (runs | {"XLA": xla.run(text, *given)}).items():
        assert_all_same(actual, expected, 2e-4, f"on {name}")


def _stable_sigmoid(x):
    small = jnp.exp(-jnp.abs(x))
    return jnp.where(x >= 0, 1, small) / (1 + small)


def smooth(x):
    """Each function beside one that JAX can differentiate, and that equals it."""
    kinds = jax.nn.softplus, jax.nn.celu, jax.nn.sigmoid, jax.nn.silu, jsp.special.log_ndtr
    pairs = [(f(x), f(x)) for f in (*kinds, lambda x: jsp.special.xlogy(x, 3.0))]
    elu = jnp.where(x > 0, x, jnp.expm1(jnp.minimum(x, 0)))
    pairs += [(_stable_sigmoid(x), jax.nn.sigmoid(x)), (elu, jax.nn.elu(x))]
    return [*pairs, (jnp.hypot(x, 1), jnp.sqrt(x * x + 1))]


@pytest.mark.parametrize("position", range(9))
def test_a_dump_of_a_smooth_function_has_its_true_derivative(position):
    x = np.float32([-89, -10, -1, 0, 1, 5, 200])
    text = jax.jit(lambda x: smooth(x)[position][0]).lower(x).as_text()
    expected = jax.jit(jax.grad(lambda x: smooth(x)[position][1].sum()))(x)
    program = xhlo.compile(xhlo.grad(xhlo.parse(text)), engine="tensor")
    np.testing.assert_allclose(program(x, np.ones_like(x)), expected, rtol=1e-3, atol=1e-7)


def test_a_half_precision_sigmoid_keeps_its_small_slopes():
    x = np.float16([-11, -9, -6, 0])  # Further out, the sigmoid itself overflows to 0.
    gradient = xhlo.grad(xhlo.parse(jax.jit(jax.nn.sigmoid).lower(x).as_text()))
    actual = xhlo.compile(gradient, engine="tensor")(x, np.ones_like(x))
    np.testing.assert_allclose(actual, 0.25 / np.cosh(np.float64(x) / 2) ** 2, 1e-2, 1e-7)


def test_a_dump_of_softplus_has_its_curvature_at_the_tie():
    x = np.float32(0)
    twice = xhlo.grad(xhlo.grad(xhlo.parse(jax.jit(jax.nn.softplus).lower(x).as_text())), 0)
    assert xhlo.compile(twice, engine="tensor")(x, 1, 1) == 0.25
