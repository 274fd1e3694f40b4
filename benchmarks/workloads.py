"""The kernels that `kernels.py` times: a JAX function and the shapes of its f32 arguments."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np


class Workload(NamedTuple):
    kind: str
    function: Callable[..., Any]
    shapes: list[tuple[int, ...]]

    @property
    def name(self) -> str:
        shapes = dict.fromkeys("x".join(map(str, x)) for x in self.shapes if len(x) > 1)
        return f"{self.kind} {', '.join(shapes)}"

    def arguments(self) -> list[np.ndarray]:
        generator = np.random.default_rng(0)
        return [generator.standard_normal(shape, np.float32) for shape in self.shapes]


def dense(x: jax.Array, weights: jax.Array, bias: jax.Array) -> jax.Array:
    return jax.nn.relu(x @ weights + bias)


def contraction(a: jax.Array, b: jax.Array) -> jax.Array:
    return jnp.einsum("aebf,dfce->abcd", a, b)


def two_branches(p: jax.Array) -> jax.Array:
    first = jnp.exp(p.transpose(1, 0, 2)).transpose(0, 2, 1)
    return first + jnp.exp(p.transpose(2, 1, 0)).transpose(1, 0, 2)


def layer_norm(x: jax.Array, scale: jax.Array, offset: jax.Array) -> jax.Array:
    centred = x - x.mean(-1, keepdims=True)
    variance = (centred * centred).mean(-1, keepdims=True)
    return centred * jax.lax.rsqrt(variance + 1e-5) * scale + offset


def exact_gelu(x: jax.Array) -> jax.Array:
    return 0.5 * x * (1 + jax.lax.erf(x * 0.5**0.5))


def attention(q: jax.Array, k: jax.Array, v: jax.Array) -> jax.Array:
    return jax.nn.softmax(q @ k.mT / q.shape[-1] ** 0.5) @ v


def convolution(stride: int) -> Callable[..., jax.Array]:
    layout = "NHWC", "HWIO", "NHWC"
    return lambda x, kernel: jax.lax.conv_general_dilated(
        x, kernel, (stride, stride), "SAME", dimension_numbers=layout
    )


def transpose(*perm: int) -> Callable[..., jax.Array]:
    return lambda x: x.transpose(perm)


def workloads(seed: int) -> list[Workload]:
    """Each kind twice: with sizes that are multiples of 8, and with any sizes."""
    generator = np.random.default_rng(seed)

    def drawing(step: int) -> Callable[..., tuple[int, ...]]:
        return lambda *usual: tuple(
            step * max(1, round(size * generator.uniform(0.75, 1.25) / step)) for size in usual
        )

    pairs = zip(_each_kind(drawing(8)), _each_kind(drawing(1)), strict=True)
    return [workload for pair in pairs for workload in pair]


def _each_kind(near: Callable[..., tuple[int, ...]]) -> Iterator[Workload]:
    """`near` draws a size within a quarter of each that it is given."""
    m, k, n = near(768, 1024, 896)
    yield Workload("matmul", jnp.matmul, [(m, k), (k, n)])
    m, k, n = near(288, 640, 1024)
    yield Workload("dense + bias + relu", dense, [(m, k), (k, n), (n,)])
    a, b, c, d, e, f = near(*[28] * 6)
    yield Workload("aebf,dfce->abcd", contraction, [(a, e, b, f), (d, f, c, e)])
    yield Workload("two-branch transposes", two_branches, [near(160, 80, 384)])
    yield Workload("transpose 0231", transpose(0, 2, 3, 1), [near(16, 64, 56, 56)])
    yield Workload("transpose 3021", transpose(3, 0, 2, 1), [near(40, 40, 40, 48)])
    yield Workload("softmax", jax.nn.softmax, [near(1024, 1024)])
    yield Workload("softmax of short rows", jax.nn.softmax, [near(3000, 320)])
    rows, width = near(1536, 896)
    yield Workload("layer norm", layer_norm, [(rows, width), (width,), (width,)])
    yield Workload("GELU by tanh", jax.nn.gelu, [near(2048, 2048)])
    yield Workload("GELU by erf", exact_gelu, [near(1024, 3000)])
    yield Workload("attention", attention, [near(10, 160, 64)] * 3)
    height, width, inputs, outputs = near(56, 56, 64, 64)
    shapes = [(1, height, width, inputs), (3, 3, inputs, outputs)]
    yield Workload("convolution", convolution(1), shapes)
    height, width, inputs, outputs = near(56, 56, 20, 48)
    shapes = [(3, height, width, inputs), (5, 5, inputs, outputs)]
    yield Workload("convolution, stride 2", convolution(2), shapes)
