"""On NaN, infinities, zeros and poles, a tf op gives one of TensorFlow's own two answers."""

import itertools

import numpy as np
import pytest
import tensorflow as tf
from eager import Constant, agree

INF, NAN = np.inf, np.nan
FEW = np.float32([NAN, 0, 1, -2, INF, -INF])
TRIPLES = np.float32(list(itertools.product(FEW, repeat=3)))
WITH_A_NUMBER = TRIPLES[np.isfinite(TRIPLES).any(1)]
COMPLEX = np.complex64([complex(*z) for z in itertools.product([0, 0.3, -7, INF], repeat=2)])
ROW = {"ksize": [1, 1, 3, 1], "strides": [1, 1, 3, 1], "padding": "VALID"}
PLACES = np.arange(len(TRIPLES), dtype=np.int32)[:, None]
IMAGE = np.float32([1, 2, 3, 4, 5, INF, *range(10)]).reshape(1, 4, 4, 1)

AS_THE_KERNEL = [
    ("ArgMax", [TRIPLES, 1], {}),
    ("ArgMin", [TRIPLES, 1], {}),
    ("Cast", [np.float32([-200, -1, -0.5, 3])], {"DstT": tf.uint8}),
    ("Cast", [np.float32([-1e10, -1, 3e9])], {"DstT": tf.uint32}),
    ("Cast", [np.float64([1 + 2**-11 + 2**-30])], {"DstT": tf.float16}),
    ("Cast", [np.int32([2**24 + 2**16 + 1])], {"DstT": tf.bfloat16}),
    ("ClipByValue", list(TRIPLES.T), {}),
    ("CumulativeLogsumexp", [TRIPLES, 1], {}),
    ("Digamma", [np.float32([0, -0.0, -1, 1, INF, NAN])], {}),
    ("Lgamma", [np.float64([-1.7e308, -1, 0, 1.7e308])], {}),
    ("LogMatrixDeterminant", [np.float32([np.diag(x) for x in TRIPLES[:, :2]])], {}),
    ("MatrixDeterminant", [np.float32([np.diag(x) for x in TRIPLES[:, :2]])], {}),
    ("MaxPool", [WITH_A_NUMBER.reshape(-1, 1, 3, 1)], ROW),
    ("Mean", [np.float32([[-0.0], [1]]), 1], {}),
    (
        "ScaleAndTranslate",
        [IMAGE, [7, 8], Constant([1.75, 2], "f"), Constant([0, 0], "f")],
        {"kernel_type": "box"},
    ),
    ("Sign", [COMPLEX], {}),
    ("SquaredDifference", [np.complex64([0.1 + 0.7j, 1e30 - 3j]), np.complex64(0)], {}),
    ("Sum", [np.float32([[-0.0], [1]]), 1], {"keep_dims": True}),
    ("TensorScatterMax", [TRIPLES[:, 0], PLACES, TRIPLES[:, 1]], {}),
    ("TensorScatterMin", [TRIPLES[:, 0], PLACES, TRIPLES[:, 1]], {}),
]
AS_XLA = [
    ("Cast", {"x": np.float32([NAN, 300, 1e10, INF, -INF])}, {"DstT": tf.uint8}),
    ("Cast", {"x": np.float32([NAN, 1e10, -1e10, INF])}, {"DstT": tf.int32}),
    ("MaxPool", {"input": np.float32([NAN, NAN, NAN, -INF, -INF, -INF]).reshape(2, 1, 3, 1)}, ROW),
    ("Sign", {"x": np.float32([-0.0, 0])}, {}),
]


@pytest.mark.parametrize(("name", "operands", "attributes"), AS_THE_KERNEL)
def test_as_the_eager_kernel(name, operands, attributes):
    agree(name, *operands, exact=name in ("Cast", "Mean", "Sum"), **attributes)


@pytest.mark.parametrize(("name", "operands", "attributes"), AS_XLA)
def test_as_xla_where_the_two_disagree(name, operands, attributes):
    op = getattr(tf.raw_ops, name)
    compiled = tf.function(lambda xs: op(**xs, **attributes), jit_compile=True, autograph=False)
    expected = compiled(operands).numpy()
    agree(name, *operands.values(), expected=[expected], exact=True, **attributes)
