"""Whole JAX programs: xhlo gets JAX's answers, and XLA gets them from what xhlo prints."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import xla
from jax import export, lax
from jax.scipy import linalg
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jax_programs import check_function, flat, random
from pages import ROOT
from programs import ENGINES, FAST_ENGINES, assert_all_same

import xhlo

LIT = ROOT / "tests/lit"


def training_step(layers, x, labels):
    def loss(layers):
        h = x
        for w, b in layers[:-1]:
            h = jax.nn.relu(h @ w + b)
        logits = h @ layers[-1][0] + layers[-1][1]
        return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[:, None], 1).mean()

    value, gradients = jax.value_and_grad(loss)(layers)
    return value, jax.tree.map(lambda p, g: p - 0.1 * g, layers, gradients)


def attention(q, k, v):
    return jax.nn.dot_product_attention(q, k, v, is_causal=True)


def convolution_net(x, first, second, dense):
    def loss(first):
        layout = ("NHWC", "HWIO", "NHWC")
        h = lax.conv_general_dilated(x, first, (1, 1), "SAME", dimension_numbers=layout)
        h = lax.reduce_window(jax.nn.gelu(h), -jnp.inf, lax.max, *[(1, 2, 2, 1)] * 2, "VALID")
        h = lax.conv_general_dilated(h, second, (2, 1), "SAME", dimension_numbers=layout)
        return jnp.tanh(h.mean((1, 2)) @ dense).sum()

    return jax.value_and_grad(loss)(first)


def recurrent_net(w, xs):
    def loss(w):
        _, ys = lax.scan(lambda h, x: (jnp.tanh(h @ w + x),) * 2, jnp.zeros(len(w)), xs)
        return (ys**2).sum(), ys

    return jax.value_and_grad(loss, has_aux=True)(w)


def solvers(a, b):
    spd = a @ a.conj().swapaxes(-1, -2) + jnp.eye(a.shape[-1])
    factor = jnp.linalg.cholesky(spd)
    return (
        jnp.linalg.solve(a, b),
        factor,
        jnp.linalg.cholesky(-spd),
        linalg.solve_triangular(factor, b, lower=True, trans="C"),
        linalg.solve_triangular(spd, b, unit_diagonal=True),
    )


def sampling(key):
    a, b, c, d = jax.random.split(key, 4)
    return (
        jax.random.normal(a, (3, 5)),
        jax.random.randint(b, (7,), 0, 10),
        jax.random.permutation(c, 9),
        jax.random.bernoulli(d, 0.3, (6,)),
        jax.random.fold_in(key, 5),
    )


def sharded(x):
    mesh, rows = Mesh(np.array(jax.devices()[:1]), ["x"]), PartitionSpec("x")
    x = lax.with_sharding_constraint(x * 2, NamedSharding(mesh, rows))
    return jax.shard_map(jnp.sin, mesh=mesh, in_specs=rows, out_specs=rows)(x)


PROGRAMS = {
    "training_step": (
        training_step,
        [(random(5, 7), random(7)), (random(7, 3), random(3))],
        random(4, 5),
        np.int32([2, 0, 1, 2]),
    ),
    "attention": (attention, *(random(2, 5, 3, 4, seed=i) for i in range(3))),
    "convolution_net": (
        convolution_net,
        random(2, 6, 4, 3),
        random(3, 2, 3, 4) / 3,
        random(2, 2, 4, 5) / 3,
        random(5, 2),
    ),
    "scan": (recurrent_net, random(4, 4) / 2, random(6, 4)),
    "solve": (solvers, random(2, 4, 4), random(2, 4, 3)),
    "complex_solve": (solvers, random(3, 3) + 1j * random(3, 3, seed=1), random(3, 2) + 1j),
    "random": (sampling, jax.random.key(7)),
    "sharding": (sharded, random(4, 3)),
}


def printed_forms(module):
    for conversion in "stablehlo-legalize-to-hlo", "hlo-legalize-to-stablehlo":
        converted = xhlo.apply(module, conversion)
        yield from (xhlo.to_text(converted, generic) for generic in (False, True))


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name):
    function, *arguments = PROGRAMS[name]
    module, expected = check_function(function, arguments, ENGINES)
    optimized = xhlo.apply(module, "xhlo-optimize")
    for text in *printed_forms(module), *printed_forms(optimized):
        xla.verify(text)
    mhlo, _, stablehlo, _ = printed_forms(optimized)
    for text in mhlo, stablehlo:
        assert_all_same(xla.run(text, *flat(arguments)), expected, 1e-4, "on XLA")


@pytest.mark.parametrize("name", ["dialects/mhlo/control_flow.mlir", "dialects/sdy.mlir"])
def test_upstream_prints_what_we_print(name):
    mhlo, generic_mhlo, stablehlo, generic_stablehlo = printed_forms(xhlo.load(LIT / name))
    for custom, generic in (mhlo, generic_mhlo), (stablehlo, generic_stablehlo):
        upstream = xla.verify(generic)
        assert xla.verify(custom) == upstream
        assert xhlo.to_text(xhlo.parse(upstream)).split() == custom.split()


SYMBOLIC = {
    "dense": lambda x: jax.nn.softmax(x @ jnp.ones((4, 3)) + x.mean(0)[:3]).reshape(-1),
    "slices": lambda x: (
        x[1:],
        x[::2, ::-1],
        jnp.pad(x, ((len_of(x), 1), (0, 0))),
        jnp.concatenate([x, jnp.arange(len_of(x))[:, None] * x]),
        lax.dynamic_slice(x, (jnp.argmax(x[0]), 1), (len_of(x) - 1, 2)),
    ),
    "windows": lambda x: (
        jnp.cumsum(x, 0),
        lax.reduce_window(x, -jnp.inf, lax.max, (len_of(x), 2), (1, 1), "SAME"),
    ),
    "top_k": lambda x: (lax.top_k(x.T, len_of(x) - 1), lax.approx_max_k(x.T, len_of(x) - 1)),
    "random": lambda x: (
        lax.rng_bit_generator(jnp.arange(4, dtype="uint32"), x.shape),
        jax.random.uniform(jax.random.key(1), x.shape),
    ),
    "loops": lambda x: (
        lax.scan(lambda total, row: (total + row, total), x[0], x),
        lax.cond(x.sum() > 0, jnp.sin, lambda y: y / len_of(y), x),
    ),
    "solve": lambda x: jnp.linalg.solve(x[:, :, None] * x[:, None] + jnp.eye(4), x[..., None]),
}


def len_of(x):
    return x.shape[0]


def exported(function):
    shape = export.symbolic_shape("b, 4", constraints=["b >= 2"])
    return export.export(jax.jit(function))(jax.ShapeDtypeStruct(shape, np.float32))


@pytest.mark.parametrize("name", SYMBOLIC)
def test_symbolic_batch(name):
    artifact = exported(SYMBOLIC[name])
    module = xhlo.parse(artifact.mlir_module())
    for text in printed_forms(module):
        xla.verify(text)
    programs = {engine: xhlo.compile(module, engine=engine) for engine in FAST_ENGINES}
    for x in random(2, 4), random(5, 4):
        expected = flat(artifact.call(x))
        for engine, program in programs.items():
            assert_all_same(program.run(x), expected, 1e-4, f"on the {engine} engine")


def test_from_jax_reads_symbolic_sizes_from_the_arguments():
    example = jax.ShapeDtypeStruct(export.symbolic_shape("b, 4"), np.float32)
    program = xhlo.compile(xhlo.from_jax(lambda x, unused: x.mean(0), example, 1.0))
    for x in random(2, 4), random(5, 4):
        assert_all_same(program.run(x, 1.0), [x.mean(0)], 1e-6)


def test_gradient_of_a_scan_over_a_symbolic_batch():
    def recurrence(x):
        return lax.scan(lambda h, column: (jnp.tanh(h + column), h), x[:, 0], x.T)[1]

    gradient = xhlo.grad(xhlo.parse(exported(recurrence).mlir_module()))
    x, g = random(5, 4), random(4, 5)
    expected = flat(jax.vjp(recurrence, x)[1](g))
    for engine in FAST_ENGINES:
        assert_all_same(xhlo.compile(gradient, engine=engine).run(x, g), expected, 1e-4)


def test_a_shape_that_breaks_a_constraint_is_refused():
    program = xhlo.compile(xhlo.parse(exported(lambda x: x[2:]).mlir_module()))
    with pytest.raises(xhlo.Error, match=r"Expected 'b - 2' to be greater or equal to 0.*found -1"):
        program(random(1, 4))
