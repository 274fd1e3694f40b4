"""Writes networks with random weights: NAME.mlir, and NAME.npz with TensorFlow's answer."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

MODELS = "resnet50", "mobilenet_v2", "transformer"


def _transformer(keras: Any) -> Any:
    layers, width = keras.layers, 256
    x = tokens = keras.Input((128, width))
    for _ in range(4):
        normal = layers.LayerNormalization()(x)
        x = x + layers.MultiHeadAttention(4, width // 4)(normal, normal)
        hidden = layers.Dense(4 * width, "gelu")(layers.LayerNormalization()(x))
        x = x + layers.Dense(width)(hidden)
    return keras.Model(tokens, x)


def _network(keras: Any, name: str, rng: np.random.Generator) -> Any:
    keras.utils.set_random_seed(0)
    if name == "transformer":
        model = _transformer(keras)
    else:
        kind = keras.applications.ResNet50 if name == "resnet50" else keras.applications.MobileNetV2
        model = kind(weights=None, classifier_activation=None)
    # Fresh biases and scales are zeros and ones, which any compiler would fold away.
    for weight in model.trainable_weights:
        if weight.name in ("bias", "beta", "gamma"):
            weight.assign(rng.uniform(0.4, 0.9, weight.shape))
    # One batch sets the statistics, and so keeps the activations from vanishing.
    for layer in model.layers:
        if hasattr(layer, "momentum"):
            layer.momentum = 0.0
    model(rng.normal(size=(2, *model.input_shape[1:])).astype(np.float32), training=True)
    return model


def export(name: str, folder: Path) -> None:
    import keras
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

    rng = np.random.default_rng(0)
    model = _network(keras, name, rng)
    x = rng.normal(size=(1, *model.input_shape[1:])).astype(np.float32)
    traced = tf.function(lambda x: model(x, training=False)).get_concrete_function(x)
    frozen = convert_variables_to_constants_v2(traced, lower_control_flow=False)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.mlir").write_text(tf.mlir.experimental.convert_function(frozen))
    np.savez(folder / f"{name}.npz", in0=x, out0=traced(tf.constant(x)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", nargs="+", choices=MODELS)
    settings = parser.parse_args()
    for name in settings.models:
        export(name, settings.folder)


if __name__ == "__main__":
    main()
