"""Random numbers. The counter-based generators give XLA's bits in XLA's order."""

import math
from functools import cache
from typing import Any

import numpy as np

from ..dialects.core.elements import Array, Kind, bits_of, element_for
from ..dialects.core.tensors import Shape
from .numerics import decode, kind_for

_LOW = 2**32 - 1
_THREEFRY_ROTATIONS = (13, 15, 26, 6), (17, 29, 16, 24)
_THREEFRY_PARITY = 0x1BD11BDA
_PHILOX_MULTIPLIERS = 0xD2511F53, 0xCD9E8D57
_PHILOX_KEY_STEPS = 0x9E3779B9, 0xBB67AE85


def _halves(x: Array) -> tuple[Array, Array]:
    return x.astype(np.uint32), (x >> 32).astype(np.uint32)


def _threefry(key: int, counter: int, count: int) -> Array:
    """Threefry-2x32-20: two words for each value of the counter."""
    keys = key & _LOW, key >> 32, (key & _LOW) ^ (key >> 32) ^ _THREEFRY_PARITY
    x, y = _halves(np.arange(count, dtype=np.uint64) + counter)
    x += keys[0]
    y += keys[1]
    for step in range(1, 6):
        for rotation in _THREEFRY_ROTATIONS[(step - 1) % 2]:
            x += y
            y = (y << rotation | y >> (32 - rotation)) ^ x
        x += keys[step % 3]
        y += (keys[(step + 1) % 3] + step) & _LOW
    return np.stack([x, y], axis=1)


def _philox(key: int, counter: int, count: int) -> Array:
    """Philox-4x32-10: four words for each value of the counter."""
    high, low = divmod(counter, 2**64)
    lows = np.arange(count, dtype=np.uint64) + low
    a, b, c, d = *_halves(lows), *_halves((lows < low).astype(np.uint64) + high)
    keys = [key & _LOW, key >> 32]
    for _ in range(10):
        a_low, a_high = _halves(a.astype(np.uint64) * _PHILOX_MULTIPLIERS[0])
        c_low, c_high = _halves(c.astype(np.uint64) * _PHILOX_MULTIPLIERS[1])
        a, b, c, d = c_high ^ b ^ keys[0], c_low, a_high ^ d ^ keys[1], a_low
        keys = [(k + step) & _LOW for k, step in zip(keys, _PHILOX_KEY_STEPS, strict=True)]
    return np.stack([a, b, c, d], axis=1)


def _threefry_words(key: int, counter: int, shape: Shape) -> tuple[Array, int]:
    """A counter's two words are neighbours along the first even axis, or else the longest."""
    sizes = list(shape or [1])
    axis = next((i for i, n in enumerate(sizes) if n % 2 == 0), sizes.index(max(sizes)))
    before, pairs, after = sizes[:axis], (sizes[axis] + 1) // 2, sizes[axis + 1 :]
    outer, inner = math.prod(before), math.prod(after)
    words = _threefry(key, counter, outer * pairs * inner).reshape(outer, pairs, inner, 2)
    in_order = words.swapaxes(2, 3).reshape(outer, 2 * pairs, inner)
    return in_order[:, : sizes[axis]], outer * pairs * inner


def generate(algorithm: str, state: Array, shape: Shape, dtype: np.dtype[Any]) -> list[Array]:
    """The next state, and the bits. DEFAULT is Philox, as it is in XLA on a CPU."""
    key, *counters = np.ascontiguousarray(state).view(np.uint64).tolist()
    size, width = math.prod(shape), bits_of(element_for(dtype))
    # With a short state, Philox takes the key as the upper half of its counter.
    upper = counters[1] if len(counters) > 1 else key
    counter = counters[0] + (upper << 64)
    if algorithm != "THREE_FRY":
        used = -(-size * max(width, 32) // 128)
        words = _philox(key, counter, used).reshape(-1)
        bits = (words.view(np.uint64) if width == 64 else words)[:size]
    elif width == 64:
        bits, used = _threefry(key, counters[0], size).view(np.uint64), size
    else:
        bits, used = _threefry_words(key, counters[0], shape)
    high, low = divmod((counter + used) % 2**128, 2**64)
    next_state = np.array([key, low, high][: 1 + len(counters)], np.uint64).view(state.dtype)
    output = (bits & (2**width - 1)).astype(f"u{dtype.itemsize}").view(dtype)
    return [next_state, output.reshape(shape)]


@cache
def _hidden_generator() -> "np.random.Generator":
    """Seeded, so that a command prints the same numbers each time that it is run."""
    return np.random.default_rng(0)


def sample(distribution: str, a: Array, b: Array, shape: Shape) -> Array:
    generator, dtype = _hidden_generator(), a.dtype
    if kind_for(dtype) is not Kind.FLOAT:
        low, high = int(a), max(int(b), int(a) + 1)
        return generator.integers(low, high, shape, decode(a).dtype).astype(dtype)
    low, high = float(a), float(b)
    if distribution == "NORMAL":
        return np.asarray(low + high * generator.standard_normal(shape)).astype(dtype)
    share = generator.random(shape)
    x = np.asarray(low * (1 - share) + high * share).astype(dtype)
    return np.where((x < b) & (x >= a), x, a)  # Rounding can reach the open end.
