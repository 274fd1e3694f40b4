"""Ordinary JAX functions, called as their users call them."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax, nn
from jax.scipy import linalg, ndimage, signal, special, stats
from jax_programs import check_function, random

ENGINES = ["tensor", "vector"]
X, V = random(4, 6), random(6)
N = np.int32([3, 0, 5, 3, 1, 3])


def on(x, module, names):
    return [getattr(module, name)(x) for name in names.split()]


def square(x):
    return x @ x.T + jnp.eye(4)


def collatz(n):
    def step(state):
        n, count = state
        return lax.cond(n % 2 == 0, lambda: n // 2, lambda: 3 * n + 1), count + 1

    return lax.while_loop(lambda state: state[0] > 1, step, (n, 0))


FUNCTIONS = {
    "activations": lambda x, v, n: on(
        x, nn, "relu6 gelu silu softplus sigmoid log_sigmoid elu selu mish glu standardize softmax"
    ),
    "trigonometry": lambda x, v, n: on(
        x / 4, jnp, "tan arcsin arccos arctan sinh cosh arcsinh arctanh sinc exp2 cbrt rint"
    ),
    "special": lambda x, v, n: (
        on(jnp.abs(x) / 4, special, "erf erfc erfinv gammaln digamma logit ndtri i0e i1e entr"),
        special.logsumexp(x, 1),
        special.xlogy(x, x * x),
        stats.norm.logcdf(x),
    ),
    "incomplete_gamma": lambda x, v, n: special.gammainc(jnp.abs(v), jnp.abs(x)),
    "statistics": lambda x, v, n: (
        on(x, jnp, "var median ptp nanmean argmax argmin cov corrcoef count_nonzero"),
        jnp.percentile(x, 30, axis=1),
        jnp.histogram(v, 4),
        jnp.bincount(n, length=6),
    ),
    "running": lambda x, v, n: (
        on(v, jnp, "cumsum cumprod diff gradient unwrap trapezoid"),
        lax.cummax(x, 1, reverse=True),
        lax.cumlogsumexp(x),
        lax.associative_scan(jnp.add, x),
    ),
    "order": lambda x, v, n: (
        on(x, jnp, "sort argsort"),
        jnp.lexsort((v, n)),
        jnp.searchsorted(jnp.sort(v), x),
        jnp.unique(n, size=4, return_counts=True),
        jnp.nonzero(n, size=5),
        lax.top_k(x, 2),
        lax.approx_min_k(x, 2),
        jnp.interp(x, jnp.sort(v), v),
    ),
    "indexing": lambda x, v, n: (
        x[:, n],
        x[n[:2] - 4, None, ::-2],
        x.at[n, 1].get(mode="fill", fill_value=9),
        x.at[1, n].add(v),
        x.at[:, n].max(0.5),
        jax.ops.segment_sum(v, n, 4),
        nn.one_hot(n, 5),
        lax.dynamic_update_slice(x, v[None, :2], (n[0], n[2])),
        jnp.repeat(v, n, total_repeat_length=9),
    ),
    "shapes": lambda x, v, n: (
        on(x, jnp, "tril diag trace rot90 flip"),
        [jnp.pad(x, 2, mode) for mode in ("reflect", "edge", "wrap", "mean")],
        jnp.roll(x, n[0], 1),
        jnp.kron(x[:2, :3], x),
        jnp.meshgrid(v, v[:2]),
        jnp.tile(v, (2, 2)),
    ),
    "empty": lambda x, v, n: (x[:0].sum(0), x[:, :0] @ x[:0], jnp.append(v[:0], v), x[:, n[:0]]),
    "integers": lambda x, v, n: (
        divmod(n - 4, 3),
        jnp.gcd(n * 6, 4),
        n**n,
        (n << 3) ^ ~n >> 1,
        jnp.bitwise_count(n),
        jnp.packbits(x > 0),
        jnp.frexp(x),
        x.view(jnp.uint8),
    ),
    "control_flow": lambda x, v, n: (
        jax.vmap(collatz)(n + 2),
        collatz(n[0]),
        lax.switch(n[4], [jnp.sin, jnp.cos, jnp.abs], x),
        lax.fori_loop(1, 6, lambda i, v: v.at[i].add(v[i - 1]), v),
        lax.map(jnp.cumsum, x, batch_size=3),
        jax.grad(lambda x: jax.checkpoint(jnp.sin)(lax.stop_gradient(x) * x).sum())(x),
        lax.composite(jnp.tanh, "my.tanh")(x),
    ),
    "derivatives": lambda x, v, n: (
        jax.hessian(lambda v: nn.logsumexp(x @ v))(v),
        jax.grad(lambda x: (jnp.sort(x)[:, n] * v).sum() + x.max() + x.prod())(x),
    ),
    "linear_algebra": lambda x, v, n: (
        on(square(x), jnp.linalg, "inv det slogdet norm"),
        linalg.lu(x),
        linalg.cho_solve(linalg.cho_factor(square(x)), x),
        linalg.expm(square(x) / 9),
        jnp.linalg.matrix_power(square(x) / 9, 3),
        jax.scipy.sparse.linalg.cg(square(x), v[:4])[0],
        jnp.einsum("ij,kj,k->ik", x, x, v[:4]),
    ),
    "signals": lambda x, v, n: (
        on(x, jnp.fft, "fft2 rfft irfft fftshift"),
        jax.scipy.fft.dct(x),
        jnp.convolve(v, v[:3]),
        signal.correlate2d(x, x[:2, :3], "same"),
        ndimage.map_coordinates(x, [v, v + 1], 1),
        jax.image.resize(x, (6, 4), "cubic"),
        lax.conv_transpose(x[None], jnp.stack([x.T, -x.T]), (2,), "SAME"),
    ),
    "complex": lambda x, v, n: on(x + 1j * v, jnp, "abs angle sqrt exp log tanh sign conj sort"),
    "low_precision": lambda x, v, n: (
        [x.astype(t) * 3 for t in (jnp.bfloat16, jnp.float8_e4m3fn, jnp.int8)],
        lax.reduce_precision(x, 5, 3),
        jnp.dot(n.astype(jnp.int8), x.T.astype(jnp.int8), preferred_element_type=jnp.int32),
    ),
    "distributions": lambda x, v, n: (
        jax.random.categorical(key := jax.random.key(n[0]), x),
        jax.random.truncated_normal(key, -1, 1, (3,)),
        jax.random.choice(key, v, (3,), replace=False),
        jax.random.bits(jax.random.key(n[0], impl="rbg"), (5,)),
    ),
    "rejection_sampling": lambda x, v, n: jax.random.gamma(jax.random.key(1), jnp.abs(v[:3])),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_function(name):
    check_function(FUNCTIONS[name], (X, V, N), ENGINES)
