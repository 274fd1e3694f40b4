"""The decompositions that JAX and TensorFlow leave to LAPACK and Eigen."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.lax import linalg
from jax_programs import check_function, flat, random
from programs import assert_all_same

import xhlo

ENGINES = "tensor", "auto"


def matrices(*shape, dtype):
    parts = random(2, *shape, dtype=np.float64)
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def phased(vectors):
    """An eigenvector or a singular vector is determined only up to its phase."""
    return vectors * jnp.sign(vectors[..., :1, :]).conj()


def of_any_matrix(a):
    u, s, vh = jnp.linalg.svd(a, full_matrices=False)
    whole, _, _ = linalg.svd(a, algorithm=linalg.SvdAlgorithm.QR)
    packed, taus = jnp.linalg.qr(a, "raw")
    return (
        *(jnp.linalg.qr(a, mode) for mode in ("reduced", "complete")),
        linalg.qr(a, pivoting=True),
        linalg.ormqr(packed.mT, taus, a, transpose=True),
        linalg.ormqr(packed.mT, taus, a.mT, left=False),
        (phased(u), s, (u * s[..., None, :]) @ vh, whole @ whole.mT.conj()),
        (jnp.linalg.svdvals(a), jnp.linalg.pinv(a)),
    )


def of_square_matrix(a):
    hermitian = (linalg.eigh(a, lower=x, symmetrize_input=False) for x in (True, False))
    values, left, right = linalg.eig(a)
    order = jnp.argsort(values.real + values.imag / 7)[..., None, :]
    general = [jnp.take_along_axis(x, order, -1) for x in (values[..., None, :], left, right)]
    below, above = a[..., 0].at[..., 0].set(0), a[..., 2].at[..., -1].set(0)
    return (
        [(phased(vectors), values) for vectors, values in hermitian],
        (general[0], *map(phased, general[1:])),
        linalg.hessenberg(a),
        [linalg.tridiagonal(a + a.mT.conj(), lower=x) for x in (True, False)],
        linalg.tridiagonal_solve(below, a[..., 1], above, a[..., :2]),
    )


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
@pytest.mark.parametrize(
    ("function", "shape"),
    [(of_any_matrix, (2, 5, 3)), (of_any_matrix, (3, 4)), (of_square_matrix, (2, 5, 5))],
)
def test_as_jax(function, shape, dtype):
    with jax.enable_x64():
        tolerance = 1e-3 if dtype == np.float32 else 1e-9
        check_function(function, [matrices(*shape, dtype=dtype)], ENGINES, tolerance)


def test_only_the_matrix_that_has_no_answer_gives_nan():
    a = np.stack([np.full((3, 3), np.nan, np.float32), random(3, 3)])

    def function(a):
        singular = linalg.tridiagonal_solve(*[jnp.zeros(3)] * 3, a[1])
        return jnp.linalg.svdvals(a), jnp.linalg.eigvalsh(a), abs(jnp.linalg.eigvals(a)), singular

    check_function(function, [a], ENGINES)


def test_imported_gradients_are_jaxs():
    def function(a):
        u, s, _ = jnp.linalg.svd(a, full_matrices=False)
        values, vectors = jnp.linalg.eigh(a)
        below, above = a[0].at[0].set(0), a[2].at[-1].set(0)
        solved = linalg.tridiagonal_solve(below, a[1], above, a)
        parts = u**2 * s, vectors**2 * values, *jnp.linalg.qr(a), abs(jnp.linalg.eigvals(a)), solved
        return sum(jnp.sin(x).sum() for x in parts)

    module, expected = xhlo.from_jax(function, a := random(4, 4)), flat(jax.grad(function)(a))
    assert_all_same(xhlo.compile(xhlo.grad(module)).run(a, 1), expected, 1e-3)
    assert_all_same(flat(jax.grad(xhlo.to_jax(module))(a)), expected, 1e-3)


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
def test_as_tensorflow(dtype):
    import eager

    for shape in (2, 5, 3), (3, 4), (2, 0):
        for full in False, True:
            eager.agree("Qr", a := matrices(*shape, dtype=dtype), full_matrices=full)
            eager.agree("Svd", a, full_matrices=full, compared=1)
    eager.agree("SelfAdjointEigV2", matrices(2, 4, 4, dtype=dtype), compared=1)


@pytest.mark.parametrize("engine", ENGINES)
def test_tensorflows_vectors_but_for_their_phases(engine):
    import tensorflow as tf

    def function(a):
        _, u, v = tf.linalg.svd(a)
        unwanted = tf.linalg.svd(a, compute_uv=False), tf.linalg.eigvalsh(a[:3])
        vectors = (x * tf.math.conj(tf.sign(x[:1])) for x in (u, v, tf.linalg.eigh(a[:3])[1]))
        return *vectors, *unwanted

    program = xhlo.compile(
        xhlo.from_tensorflow(function, a := matrices(5, 3, dtype=np.complex64)), engine=engine
    )
    assert_all_same(program.run(a), [x.numpy() for x in function(a)], 1e-4)
