"""The kernels that `kernels.py` times: a JAX function and the shapes of its f32 arguments."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np


class Workload(NamedTuple):
    name: str
    function: Callable[..., Any]
    shapes: list[tuple[int, ...]]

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


WORKLOADS = [
    Workload("matmul 1024x1024x1024", jnp.matmul, [(1024, 1024), (1024, 1024)]),
    Workload("matmul 509x1021x773", jnp.matmul, [(509, 1021), (1021, 773)]),
    Workload("dense + bias + relu 256x1024x1024", dense, [(256, 1024), (1024, 1024), (1024,)]),
    Workload("dense + bias + relu 333x257x1001", dense, [(333, 257), (257, 1001), (1001,)]),
    Workload("contraction aebf,dfce->abcd 32", contraction, [(32,) * 4] * 2),
    Workload("contraction aebf,dfce->abcd odd", contraction, [(23, 29, 19, 31), (27, 31, 21, 29)]),
    Workload("two-branch transposes 200x100x500", two_branches, [(200, 100, 500)]),
    Workload("two-branch transposes 131x67x251", two_branches, [(131, 67, 251)]),
    Workload("transpose 0231 of 16x64x56x56", transpose(0, 2, 3, 1), [(16, 64, 56, 56)]),
    Workload("transpose 3021 of 37x41x43x47", transpose(3, 0, 2, 1), [(37, 41, 43, 47)]),
    Workload("softmax 1024x1024", jax.nn.softmax, [(1024, 1024)]),
    Workload("softmax 3001x333", jax.nn.softmax, [(3001, 333)]),
    Workload("layer norm 1024x1024", layer_norm, [(1024, 1024), (1024,), (1024,)]),
    Workload("layer norm 1999x771", layer_norm, [(1999, 771), (771,), (771,)]),
    Workload("GELU by tanh 2048x2048", jax.nn.gelu, [(2048, 2048)]),
    Workload("GELU by erf 1023x3001", exact_gelu, [(1023, 3001)]),
    Workload("attention 8x128x64", attention, [(8, 128, 64)] * 3),
    Workload("attention 12x197x61", attention, [(12, 197, 61)] * 3),
    Workload("convolution 3x3 on 56x56x64", convolution(1), [(1, 56, 56, 64), (3, 3, 64, 64)]),
    Workload("convolution 5x5/2 on 3x57x61x19", convolution(2), [(3, 57, 61, 19), (5, 5, 19, 45)]),
]
