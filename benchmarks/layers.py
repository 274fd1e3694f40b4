"""Counts the layers that xhlo recognises or folds in three pretrained models, and checks outputs.

It needs `pip install huggingface_hub safetensors`, and downloads 480 MB of weights.
"""

import time
from collections import Counter
from collections.abc import Iterator

import round_trip  # It sets the number of cores, so it comes before JAX.
from timing import print_table

# isort: split
import jax
import jax.numpy as jnp
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

import xhlo

Weights = dict[str, np.ndarray]

LEFTOVERS = "mhlo.rsqrt", "mhlo.exponential", "mhlo.tanh", "mhlo.erf", "chlo.erfc"
"""One of these is in every norm, softmax and GELU."""


def weights_of(model: str) -> Weights:
    saved = load_file(hf_hub_download(model, "model.safetensors"))
    return {name: x for name, x in saved.items() if x.dtype.kind == "f"}


def gpt2(weights: Weights, ids: jax.Array) -> jax.Array:
    """The last hidden state of DistilGPT2."""

    def affine(name: str, x: jax.Array, product: round_trip.Function = jnp.matmul) -> jax.Array:
        scale, shift = (weights[f"transformer.{name}.{part}"] for part in ("weight", "bias"))
        return product(x, scale) + shift

    def normalized(name: str, x: jax.Array) -> jax.Array:
        return affine(name, jax.nn.standardize(x, epsilon=1e-5), jnp.multiply)

    x = weights["transformer.wte.weight"][ids] + weights["transformer.wpe.weight"][: ids.shape[1]]
    for name in (f"h.{i}" for i in range(6)):
        joined = affine(f"{name}.attn.c_attn", normalized(f"{name}.ln_1", x))
        q, k, v = (part.reshape(*ids.shape, 12, 64) for part in jnp.split(joined, 3, -1))
        mixed = jax.nn.dot_product_attention(q, k, v, is_causal=True)
        x += affine(f"{name}.attn.c_proj", mixed.reshape(x.shape))
        hidden = jax.nn.gelu(affine(f"{name}.mlp.c_fc", normalized(f"{name}.ln_2", x)))
        x += affine(f"{name}.mlp.c_proj", hidden)
    return normalized("ln_f", x)


def resnet18(weights: Weights, x: jax.Array) -> jax.Array:
    def layer(convolution: str, norm: str, x: jax.Array, stride: int = 1) -> jax.Array:
        kernel = weights[f"{convolution}.weight"]
        padding = [(kernel.shape[-1] // 2,) * 2] * 2
        x = jax.lax.conv_general_dilated(x, kernel, (stride, stride), padding)
        parts = "running_mean", "running_var", "weight", "bias"
        mean, variance, scale, shift = (weights[f"{norm}.{p}"][:, None, None] for p in parts)
        return (x - mean) * jax.lax.rsqrt(variance + 1e-5) * scale + shift

    x = jax.nn.relu(layer("conv1", "bn1", x, 2))
    padding = (0, 0), (0, 0), (1, 1), (1, 1)
    x = jax.lax.reduce_window(x, -jnp.inf, jax.lax.max, (1, 1, 3, 3), (1, 1, 2, 2), padding)
    for name in (f"layer{i}.{j}" for i in range(1, 5) for j in range(2)):
        shrinks = f"{name}.downsample.0.weight" in weights
        y = jax.nn.relu(layer(f"{name}.conv1", f"{name}.bn1", x, 1 + shrinks))
        x = layer(f"{name}.downsample.0", f"{name}.downsample.1", x, 2) if shrinks else x
        x = jax.nn.relu(x + layer(f"{name}.conv2", f"{name}.bn2", y))
    return x.mean((2, 3)) @ weights["fc.weight"].T + weights["fc.bias"]


def models() -> Iterator[tuple[str, round_trip.Function, tuple[object, ...]]]:
    random = np.random.default_rng(0)
    ids = random.integers(1000, 30000, (2, 32), np.int32)
    mask = np.arange(32) < np.array([[20], [32]])
    yield "MiniLM", round_trip.embed, (weights_of(round_trip.MODEL), ids, mask)
    yield "DistilGPT2", gpt2, (weights_of("distilbert/distilgpt2"), ids)
    frozen, image = weights_of("timm/resnet18.a1_in1k"), random.standard_normal((1, 3, 224, 224))
    yield "ResNet18", lambda x: resnet18(frozen, x), (image.astype(np.float32),)


def row(title: str, model: round_trip.Function, arguments: tuple[object, ...]) -> list[object]:
    module, start = xhlo.from_jax(model, *arguments), time.process_time()
    module = xhlo.apply(module, "xhlo-recognize,xhlo-optimize", fast_math=True)
    seconds = time.process_time() - start
    main = next(iter(module.ops))
    counts = Counter(getattr(op, "name_", op.name) for op in main.walk())
    layers = [counts[f"xhlo.{name}"] for name in ("layer_norm", "gelu", "attention")]
    results = xhlo.compile(module)(*jax.tree.leaves(arguments))
    apart = round_trip.distance(results, jax.jit(model)(*arguments))
    assert apart < 1e-4, f"the outputs of {title} differ by {apart:.1e}"
    left = sum(counts[name] for name in LEFTOVERS)
    return [title, *layers, left, counts["mhlo.multiply"], f"{apart:.0e}", seconds]


if __name__ == "__main__":
    titles = (
        "Layer norms",
        "GELUs",
        "Attentions",
        "Left over",
        "Multiplies",
        "Difference",
        "Seconds",
    )
    print_table(["Model", *titles], (row(*x) for x in models()))
