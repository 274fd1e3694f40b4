"""Takes a pretrained MiniLM from JAX through `xhlo-optimize` and back, and runs both under XLA.

It needs `pip install huggingface_hub safetensors`, and downloads 90 MB of weights.
"""

import argparse
import time
from collections.abc import Callable

from timing import add_cpu_time_flag, clock_for, interleaved, machine, print_table, use_cores

use_cores(1)

import jax
import jax.numpy as jnp
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

import xhlo

Function = Callable[..., jax.Array]

MODEL, LAYERS, HEADS = "sentence-transformers/all-MiniLM-L6-v2", 6, 12
SENTENCES, TOKENS = 4, 64


def embed(weights: dict[str, jax.Array], ids: jax.Array, mask: jax.Array) -> jax.Array:
    """A unit vector for each sentence: BERT's encoder, and the mean over the tokens."""

    def dense(name: str, x: jax.Array) -> jax.Array:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normalized(name: str, x: jax.Array) -> jax.Array:
        x = (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + 1e-12)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def attended(name: str, x: jax.Array) -> jax.Array:
        q, k, v = (
            dense(f"{name}.{part}", x).reshape(*x.shape[:2], HEADS, -1).transpose(0, 2, 1, 3)
            for part in ("query", "key", "value")
        )
        scores = jnp.where(mask[:, None, None], q @ k.mT / np.sqrt(q.shape[-1]), -1e9)
        return (jax.nn.softmax(scores) @ v).transpose(0, 2, 1, 3).reshape(x.shape)

    words, places, types = (
        weights[f"embeddings.{x}_embeddings.weight"] for x in ("word", "position", "token_type")
    )
    x = normalized("embeddings", words[ids] + places[: ids.shape[1]] + types[0])
    for name in (f"encoder.layer.{i}" for i in range(LAYERS)):
        with jax.named_scope(name):
            y = dense(f"{name}.attention.output.dense", attended(f"{name}.attention.self", x))
            x = normalized(f"{name}.attention.output", x + y)
            y = jax.nn.gelu(dense(f"{name}.intermediate.dense", x), approximate=False)
            x = normalized(f"{name}.output", x + dense(f"{name}.output.dense", y))
    total = (x * mask[..., None]).sum(1)
    return total / jnp.linalg.norm(total, axis=-1, keepdims=True)


def gradient_of(model: Function) -> Function:
    """By every weight, of a loss that pushes the sentences apart."""

    def loss(*arguments: object) -> jax.Array:
        vectors = model(*arguments)
        return ((vectors @ vectors.T) ** 2).sum()

    return jax.grad(loss)


def distance(ours: object, theirs: object) -> float:
    """The largest difference, as a part of the largest value."""
    a, b = (np.concatenate([np.ravel(x) for x in jax.tree.leaves(y)]) for y in (ours, theirs))
    return float(abs(a - b).max() / abs(b).max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_cpu_time_flag(parser)
    clock = clock_for(parser.parse_args().cpu_time)
    saved = load_file(hf_hub_download(MODEL, "model.safetensors"))
    weights = {name: jnp.asarray(x) for name, x in saved.items() if x.dtype.kind == "f"}
    random = np.random.default_rng(0)
    ids = random.integers(1000, 30000, (SENTENCES, TOKENS), np.int32)
    mask = np.arange(TOKENS) < random.integers(TOKENS // 2, TOKENS, (SENTENCES, 1))
    arguments = weights, jnp.asarray(ids), jnp.asarray(mask)

    start = time.process_time()
    returned = xhlo.to_jax(xhlo.apply(xhlo.from_jax(embed, *arguments), "xhlo-optimize"))
    print(f"{machine()}; importing and optimising took {time.process_time() - start:.1f} s\n")

    def row(title: str, transformed: Callable[[Function], Function]) -> list[object]:
        ours, theirs = (jax.jit(transformed(model)) for model in (returned, embed))
        apart = distance(ours(*arguments), theirs(*arguments))
        assert apart < 1e-4, f"the {title} differ by {apart:.1e}"
        runs = {
            name: lambda f=f: jax.block_until_ready(f(*arguments))
            for name, f in (("ours", ours), ("theirs", theirs))
        }
        seconds = interleaved(runs, 31, clock)
        return [title, f"{apart:.0e}", seconds["theirs"] * 1e3, seconds["ours"] / seconds["theirs"]]

    rows = (row(*x) for x in (("outputs", lambda model: model), ("gradients", gradient_of)))
    print_table(["MiniLM", "Difference", "Original, ms", "Returned / original"], rows)


if __name__ == "__main__":
    main()
