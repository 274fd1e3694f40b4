"""The programs that `everyday.py` times. Each maker gives a JAX function and then its arguments."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from workloads import attention, convolution, layer_norm

Made = tuple[Any, ...]


class Sizes:
    def __init__(self, seed: int) -> None:
        self.generator = np.random.default_rng(seed)

    def near(self, *usual: int) -> list[int]:
        """Each within a quarter."""
        return [round(size * self.generator.uniform(0.75, 1.25)) for size in usual]

    def floats(self, *shape: int) -> np.ndarray:
        return self.generator.standard_normal(shape, np.float32)

    def matrix(self, *shape: int) -> np.ndarray:
        """Scaled so that a product with it keeps its operand's size."""
        return self.floats(*shape) / np.float32(np.prod(shape[:-1]) ** 0.5)

    def indices(self, limit: int, *shape: int) -> np.ndarray:
        return self.generator.integers(0, limit, shape, np.int32)


def encoder(sizes: Sizes) -> Made:
    tokens, heads, inner = sizes.near(96, 6, 800)
    width = 40 * heads

    def encode(x: Array, layers: list[list[Array]]) -> Array:
        for *projections, merge, widen, narrow, scale, offset in layers:
            split = [(x @ w).reshape(tokens, heads, -1).swapaxes(0, 1) for w in projections]
            mixed = attention(*split).swapaxes(0, 1).reshape(x.shape)
            x = layer_norm(x + mixed @ merge, scale, offset)
            x = layer_norm(x + jax.nn.silu(x @ widen) @ narrow, scale, offset)
        return x

    shapes = [*[(width, width)] * 4, (width, inner), (inner, width), (width,), (width,)]
    return encode, sizes.floats(tokens, width), [[sizes.matrix(*x) for x in shapes] for _ in "abc"]


def autoencoder_training(sizes: Sizes) -> Made:
    batch, pixels, hidden, code = sizes.near(200, 600, 300, 32)

    def error(weights: list[Array], x: Array) -> Array:
        y = x
        for w in weights:
            y = jax.nn.softplus(y @ w)
        return jnp.square(y - x).mean()

    def step(weights: list[Array], x: Array) -> list[Array]:
        return jax.tree.map(lambda w, slope: w - 50 * slope, weights, jax.grad(error)(weights, x))

    shapes = (pixels, hidden), (hidden, code), (code, hidden), (hidden, pixels)
    return step, [sizes.matrix(*shape) for shape in shapes], sizes.floats(batch, pixels)


def image_classifier(sizes: Sizes) -> Made:
    batch, side, first, second = sizes.near(4, 64, 24, 48)

    def classify(x: Array, kernels: list[Array], head: Array) -> Array:
        for kernel in kernels:
            x = jax.nn.relu(convolution(1)(x, kernel))
            x = lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")
        return jax.nn.log_softmax(x.mean((1, 2)) @ head)

    kernels = [sizes.matrix(5, 5, 3, first), sizes.matrix(3, 3, first, second)]
    return classify, sizes.floats(batch, side, side, 3), kernels, sizes.matrix(second, 100)


def gated_recurrence(sizes: Sizes) -> Made:
    steps, batch, width = sizes.near(150, 8, 96)

    def unroll(inputs: Array, gates: Array, update: Array) -> Array:
        def step(state: Array, x: Array) -> tuple[Array, Array]:
            keep, reset = jnp.split(jax.nn.sigmoid(jnp.hstack([x, state]) @ gates), 2, 1)
            state = keep * state + (1 - keep) * jnp.tanh(jnp.hstack([x, reset * state]) @ update)
            return state, state

        return lax.scan(step, jnp.zeros_like(inputs[0]), inputs)[1]

    weights = sizes.matrix(2 * width, 2 * width), sizes.matrix(2 * width, width)
    return unroll, sizes.floats(steps, batch, width), *weights


def best_path(sizes: Sizes) -> Made:
    steps, states = sizes.near(400, 60)

    def score(emissions: Array, moves: Array) -> Array:
        def step(best: Array, emitted: Array) -> tuple[Array, None]:
            return (best[:, None] + moves).max(0) + emitted, None

        return lax.scan(step, emissions[0], emissions[1:])[0]

    return score, sizes.floats(steps, states), sizes.floats(states, states)


def page_rank(sizes: Sizes) -> Made:
    pages, links = sizes.near(10_000, 80_000)

    def rank(sources: Array, targets: Array, weights: Array) -> Array:
        def spread(_: Array, ranks: Array) -> Array:
            return jnp.full(pages, 0.15).at[targets].add(0.1 * weights * ranks[sources])

        return lax.fori_loop(0, 20, spread, jnp.ones(pages))

    return rank, *sizes.indices(pages, 2, links), abs(sizes.floats(links))


def recommendations(sizes: Sizes) -> Made:
    items, width, users, history = sizes.near(20_000, 48, 24, 30)

    def recommend(table: Array, seen: Array) -> Array:
        return lax.top_k(table[seen].sum(1) @ table.T, 20)[0]

    return recommend, sizes.floats(items, width), sizes.indices(items, users, history)


def dropout(sizes: Sizes) -> Made:
    def drop(key: Array, x: Array) -> Array:
        return jnp.where(jax.random.bernoulli(key, 0.9, x.shape), x / 0.9, 0)

    return drop, sizes.indices(1000, 2).view(np.uint32), sizes.floats(*sizes.near(512, 768))


def spectrogram(sizes: Sizes) -> Made:
    frames, bands = sizes.near(300, 64)

    def analyse(sound: Array, filters: Array) -> Array:
        return jnp.log1p(abs(jnp.fft.rfft(sound * jnp.hanning(400))) ** 2 @ filters)

    return analyse, sizes.floats(frames, 400), abs(sizes.matrix(201, bands))


def game_of_life(sizes: Sizes) -> Made:
    def generation(_: Array, cells: Array) -> Array:
        around = lax.reduce_window(cells, 0, lax.add, (3, 3), (1, 1), "SAME")
        return ((around == 3) | (around == 4) & (cells == 1)).astype(cells.dtype)

    def play(cells: Array) -> Array:
        return lax.fori_loop(0, 30, generation, cells)

    return play, sizes.indices(2, *sizes.near(256, 256))


def ridge_regression(sizes: Sizes) -> Made:
    samples, features = sizes.near(2000, 200)

    def fit(x: Array, y: Array) -> Array:
        return jax.scipy.linalg.solve(x.T @ x + jnp.eye(features), x.T @ y, assume_a="pos")

    return fit, sizes.floats(samples, features), sizes.floats(samples)


def row_medians(sizes: Sizes) -> Made:
    return lambda x: jnp.median(x, 1), sizes.floats(*sizes.near(100, 1000))


MAKERS: list[Callable[[Sizes], Made]] = [
    encoder,
    autoencoder_training,
    image_classifier,
    gated_recurrence,
    best_path,
    page_rank,
    recommendations,
    dropout,
    spectrogram,
    game_of_life,
    ridge_regression,
    row_medians,
]
