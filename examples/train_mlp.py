"""Trains a small network to tell two rings apart, with gradients that xhlo derives and runs."""

from collections.abc import Iterator

import numpy as np

import xhlo

NETWORK = """
!points = tensor<128x2xf32>
!hidden = tensor<128x16xf32>
!logits = tensor<128x2xf32>

func.func @loss(%w1: tensor<2x16xf32>, %b1: tensor<16xf32>, %w2: tensor<16x2xf32>,
                %b2: tensor<2xf32>, %x: !points, %labels: tensor<128xi32>) -> tensor<f32> {
  %0 = "tf.MatMul"(%x, %w1) : (!points, tensor<2x16xf32>) -> !hidden
  %1 = "tf.BiasAdd"(%0, %b1) : (!hidden, tensor<16xf32>) -> !hidden
  %2 = "tf.Relu"(%1) : (!hidden) -> !hidden
  %3 = "tf.MatMul"(%2, %w2) : (!hidden, tensor<16x2xf32>) -> !logits
  %4 = "tf.BiasAdd"(%3, %b2) : (!logits, tensor<2xf32>) -> !logits
  %5:2 = "tf.SparseSoftmaxCrossEntropyWithLogits"(%4, %labels)
      : (!logits, tensor<128xi32>) -> (tensor<128xf32>, !logits)
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %6 = "tf.Mean"(%5#0, %axis) : (tensor<128xf32>, tensor<i32>) -> tensor<f32>
  return %6 : tensor<f32>
}
"""


def rings(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    labels, angles = np.arange(128, dtype=np.int32) % 2, rng.uniform(0, 2 * np.pi, 128)
    radii = 1 + labels + rng.normal(0, 0.1, 128)
    return (radii * [np.cos(angles), np.sin(angles)]).T.astype(np.float32), labels


def train(steps: int = 300, rate: float = 0.3) -> Iterator[float]:
    """Gradient descent. Yields the loss before each step."""
    rng = np.random.default_rng(0)
    points, labels = rings(rng)
    weights = [np.float32(rng.normal(0, 0.5, shape)) for shape in [(2, 16), 16, (16, 2), 2]]
    step = xhlo.compile(xhlo.grad(xhlo.parse(NETWORK), range(4), keep_results=True))
    for _ in range(steps):
        loss, *gradients = step(*weights, points, labels, 1.0)  # 1 is the loss's own cotangent.
        weights = [w - rate * g for w, g in zip(weights, gradients, strict=True)]
        yield float(loss)


if __name__ == "__main__":
    for number, loss in enumerate(train()):
        if number % 50 == 0:
            print(f"step {number:3}: loss {loss:.3f}")
