"""xhlo's gradients against `tf.GradientTape`, above all at ties, kinks and zeros."""

import inspect

import numpy as np
import pytest
import tensorflow as tf
from differences import like
from programs import assert_all_same
from tf_programs import dump, trace

import xhlo

raw, rng = tf.raw_ops, np.random.default_rng(0)


def normal(*shape, dtype=np.float32):
    return like(np.zeros(shape, dtype), rng)


def tied(*shape):
    return rng.integers(-1, 2, shape).astype(np.float32)


KINKS = np.float32([-100, -6, -1, -0.5, -0.0, 0, 0.5, 1, 2, 6, 7, 100])
PAIRS = [x.ravel() for x in np.meshgrid(*[np.float32([-2, -1, 0, 1, 2, 3])] * 2)]
SPECIAL = np.float32([0, -0.0, 2, np.inf, np.nan])
POSITIVE = np.float32([0.1, 0.5, 1, 2, 3, 7.5, 8, 30])
UNIT = np.float32([-0.99, -0.5, 0, 0.25, 0.9, 0.999])
COMPLEX = [normal(2, 3, 3, dtype=np.complex64) for _ in range(2)]
IMAGE, IDS = normal(2, 6, 5, 4), [2, 0, 2, 1, 2]


def each(names, *arguments):
    def call(name):
        op = getattr(raw, name)
        return lambda *xs: op(**dict(zip(inspect.signature(op).parameters, xs, strict=False)))

    dtype = arguments[0].dtype
    return {f"{name} of {dtype}": (call(name), *arguments) for name in names.split()}


def _lstm_like(xs, w):
    return tf.scan(lambda h, x: tf.tanh(h @ w + x), xs, tf.zeros([2, 3]))


def spoiled(x):
    """With an infinity of each sign."""
    x.flat[[0, -2]] = np.inf, -np.inf
    return x


def _batch_norm(x, scale, mean, is_training):
    statistics = {"mean": mean, "variance": mean * mean, "exponential_avg_factor": 0.3}
    y, *moments = raw.FusedBatchNormV3(
        x=x, scale=scale, offset=scale, is_training=is_training, **statistics
    )
    return y + moments[0] * moments[1]


def _positive_definite(x):
    return x @ tf.linalg.adjoint(x) + tf.eye(3, dtype=x.dtype)


CASES = {
    **each("Relu Relu6 LeakyRelu Elu Selu Softplus Softsign Abs Sign Square Neg", KINKS),
    **each("Sigmoid Tanh Erf Erfc Atan Asinh Sin Cos Floor Round Softmax LogSoftmax", KINKS),
    **each("Sqrt Rsqrt Log Log1p Reciprocal", np.abs(KINKS)),
    **each("Lgamma Digamma", np.float32([*POSITIVE, -0.3, -2.5])),
    **each("Acos Asin Atanh Erfinv Tan Sinh Cosh Expm1", UNIT),
    **each("Acosh", POSITIVE + 1),
    **each("Maximum Minimum Pow SquaredDifference DivNoNan MulNoNan", *PAIRS),
    **each("Xlogy Xlog1py FloorMod Atan2 RealDiv", PAIRS[0], np.abs(PAIRS[1]) + 0.75),
    **each("SqrtGrad RsqrtGrad ReciprocalGrad", np.abs(PAIRS[1]) + 0.75, PAIRS[0]),
    **each("Exp Log Sqrt Tanh Sigmoid Sin Square Conj Real Imag Angle ComplexAbs", COMPLEX[0]),
    **each("Mul RealDiv Pow BatchMatMulV2", *COMPLEX),
    **each("FFT IFFT2D", COMPLEX[0]),
    "abs of complex zero": (tf.abs, np.complex64([0, 1j, 3 - 4j])),
    "complex": (tf.complex, normal(3), normal(3)),
    "casts": (lambda x: tf.cast(tf.cast(x, tf.complex64) * 1j, tf.complex128), normal(3)),
    "unchosen sqrt": (lambda x: tf.where(x > 0, tf.sqrt(x) + tf.math.rsqrt(x), x), KINKS),
    "maximum with zero": (lambda x: tf.maximum(x, 0) + 3 * tf.minimum(0.0, x), KINKS),
    "relu twice": (lambda x: tf.nn.relu(tf.nn.relu(x)) + tf.maximum(x, x), KINKS),
    "clip_by_value": (tf.clip_by_value, tied(30), tied(30) - 1, tied(30) + 1),
    "ClipByValue": (lambda x: raw.ClipByValue(t=x, clip_value_min=0, clip_value_max=6), KINKS),
    "powers": (lambda x: x**2 + x**1 + x**3 + 2**x, KINKS[1:-1]),
    "zeroth powers": (lambda x: x**0, SPECIAL),
    "powers of special bases": (tf.pow, *np.meshgrid(SPECIAL, np.float32([0, 1, 2]))),
    "stop_gradient": (lambda x: x + tf.stop_gradient(tf.round(x) - x) * x, KINKS),
    "extremes": (lambda x: tf.reduce_max(x, [0, 2]) + tf.reduce_min(x), tied(3, 4, 2)),
    "extremes of infinities": (tf.reduce_max, np.float32([-np.inf] * 4)),
    "products with zeros": (lambda x: tf.reduce_prod(x, 1), tied(9, 3) * normal(9, 3)),
    "masked softmax": (tf.nn.softmax, np.float32([[1, 1, -np.inf], [0, -1e9, 0]])),
    "scans": (lambda x: tf.cumsum(x, 1, True, True) + tf.math.cumprod(x), normal(5, 3)),
    "max_pool": (lambda x: tf.nn.max_pool2d(x, [2, 3], [1, 2], "SAME"), tied(2, 5, 6, 2)),
    "avg_pool": (lambda x: tf.nn.avg_pool2d(x, [2, 3], [1, 2], "SAME"), IMAGE),
    "top_k": (lambda x: tf.math.top_k(x, 3).values, tied(4, 6)),
    "conv": (lambda x, w: tf.nn.conv2d(x, w, [2, 3], "SAME"), IMAGE, normal(3, 2, 4, 5)),
    "dilated conv": (
        lambda x, w: tf.nn.atrous_conv2d(x, w, 2, "VALID"),
        IMAGE,
        normal(3, 2, 4, 5),
    ),
    "depthwise conv": (
        lambda x, w: tf.nn.depthwise_conv2d(x, w, [1, 2, 2, 1], "SAME"),
        IMAGE,
        normal(3, 2, 4, 2),
    ),
    "transposed conv": (
        lambda x, w: tf.nn.conv2d_transpose(x, w, [2, 12, 10, 3], 2),
        IMAGE,
        normal(3, 2, 3, 4),
    ),
    "batch norm": (
        lambda *xs: tf.compat.v1.nn.fused_batch_norm(*xs)[0],
        IMAGE,
        normal(4),
        normal(4),
    ),
    "lrn": (lambda x: tf.nn.lrn(x, 1), IMAGE),
    "resize": (lambda x: tf.image.resize(x, [4, 9]) + tf.image.resize(x, [4, 9], "nearest"), IMAGE),
    "cross entropies": (
        lambda x, p: (
            tf.nn.sparse_softmax_cross_entropy_with_logits(IDS, x)
            + tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(p), x)
        ),
        tied(5, 3),
        normal(5, 3),
    ),
    "sigmoid cross entropy": (tf.nn.sigmoid_cross_entropy_with_logits, tied(9), tied(9)),
    "gathers": (lambda x: tf.gather(x, IDS, axis=1) * tf.gather_nd(x, [[0, 1]] * 5), normal(2, 3)),
    "segments": (
        lambda x: tf.math.unsorted_segment_sum(x, [2, 0, -1, 1, 2], 3),
        normal(5, 2),
    ),
    "segment maxima": (lambda x: tf.math.unsorted_segment_max(x, IDS, 3), tied(5, 4)),
    "scatters": (
        lambda x, u: (
            tf.tensor_scatter_nd_update(x, [[2], [0]], u)
            * tf.tensor_scatter_nd_sub(x, [[1], [1]], u)
            * tf.tensor_scatter_nd_max(x, [[1], [1]], u)
        ),
        tied(3, 6),
        tied(2, 6),
    ),
    "movement": (
        lambda x: tf.pad(
            tf.tile(x[:, ::-2, 1:, 0], [1, 2, 1]), [[0, 0], [1, 2], [2, 0]], "REFLECT"
        ),
        IMAGE,
    ),
    "einsum": (lambda x, y: tf.einsum("bij,bkj->kbi", x, y), *COMPLEX),
    "real transforms": (lambda x: tf.signal.irfft(tf.signal.rfft(x) ** 2), normal(2, 8)),
    "cholesky": (tf.linalg.cholesky, _positive_definite(COMPLEX[0]).numpy()),
    "triangular_solve": (
        lambda a, y: tf.linalg.triangular_solve(_positive_definite(a), y, adjoint=True),
        *COMPLEX,
    ),
    "cond": (lambda x: tf.cond(x[0] < 0, lambda: tf.nn.relu(x), lambda: x * x), KINKS),
    "while_loop": (
        lambda x: tf.while_loop(lambda i, y: i < 3, lambda i, y: (i + 1, tf.sin(y) * x), (0, x))[1],
        normal(3),
    ),
    "stop in a loop": (
        lambda x: tf.while_loop(
            lambda i, y, z: i < 3,
            lambda i, y, z: (i + 1, y * z, tf.stop_gradient(z)),
            (0, x, tf.sin(x)),
        )[1],
        normal(3),
    ),
    "scan": (_lstm_like, normal(4, 2, 3), normal(3, 3)),
    "statistics in training": (lambda *xs: _batch_norm(*xs, True), IMAGE, normal(4), normal(4)),
    "statistics in inference": (lambda *xs: _batch_norm(*xs, False), IMAGE, normal(4), normal(4)),
    "max_pool3d": (
        lambda x: tf.nn.max_pool3d(x, [2, 1, 3], [1, 1, 2], "SAME"),
        tied(1, 3, 2, 4, 2) + tied(1, 3, 2, 4, 2) * 4e-6,
    ),
    "transposed max_pool": (
        lambda x: tf.transpose(
            tf.nn.max_pool2d(tf.transpose(x, [0, 2, 1, 3]), 2, 1, "SAME"), [0, 2, 1, 3]
        ),
        tied(2, 4, 5, 2),
    ),
    "infinite weights": (
        lambda x, w: tf.nn.conv2d(x, w, [2, 1], "SAME"),
        IMAGE,
        spoiled(normal(3, 2, 4, 2)),
    ),
    "infinite weights, transposed": (
        lambda x, w: tf.nn.conv2d_transpose(x, w, [1, 5, 5, 2], 2, "VALID"),
        normal(1, 2, 2, 2),
        spoiled(normal(3, 3, 2, 2)),
    ),
    "fills": (
        lambda x, c: tf.pad(x, [[1, 0]], constant_values=c) * tf.one_hot(1, 3, c, -c),
        normal(2),
        normal(),
    ),
    "updates to one position": (
        lambda x, u: tf.tensor_scatter_nd_update(x, [[1], [1]], u),
        normal(3),
        normal(2),
    ),
    "labels that do not add up to 1": (
        tf.nn.softmax_cross_entropy_with_logits,
        np.abs(tied(5, 3)),
        normal(5, 3),
    ),
    "norm of zeros": (lambda x: tf.math.reduce_euclidean_norm(x, 1), np.float32([[0, 0], [3, 4]])),
}


def tape_gradients(function, arguments):
    xs = list(map(tf.constant, arguments))
    with tf.GradientTape() as tape:
        tape.watch(xs)
        y = function(*xs)
    cotangent = like(y.numpy(), np.random.default_rng(1))
    found = tape.gradient(y, xs, tf.constant(cotangent), tf.UnconnectedGradients.ZERO)
    return cotangent, [tf.convert_to_tensor(g).numpy() for g in found]


def traced(function, *examples):
    """As it was written: TensorFlow's standard pipeline turns Maximum(x, 0) into Relu."""
    return xhlo.parse(dump(trace(function, *examples), pipeline=""))


@pytest.mark.parametrize("name", CASES)
def test_gradient(name):
    """Simplifying the program first changes nothing."""
    function, *arguments = CASES[name]
    cotangent, expected = tape_gradients(function, arguments)
    module = traced(function, *map(tf.constant, arguments))
    for passes, engine in {
        "xla-legalize-tf": "tensor",
        "xla-legalize-tf,canonicalize": "tensor",
        "xhlo-optimize": "vector",
    }.items():
        program = xhlo.compile(xhlo.apply(module, f"{passes},mhlo-differentiate"), engine=engine)
        assert_all_same(program.run(*arguments, cotangent), expected, 1e-4, f"after {passes}")


def test_xdivy_at_zero():
    """That of x / y, where TensorFlow 2.22 loses the slope by x."""
    x, y, ones = np.float32([[0, 2, 0], [0.5, 4, 0], [1, 1, 1]])
    gradient = xhlo.grad(traced(tf.math.xdivy, *map(tf.constant, (x, y))))
    expected = np.float32([[2, 0.25, 0], [-0.0, -0.125, 0]])
    assert_all_same(xhlo.compile(gradient, engine="tensor")(x, y, ones), list(expected))


@pytest.mark.parametrize(
    ("function", "image", "kernel"),
    [
        (
            lambda x, w: tf.nn.conv3d(x, w, [1, 2, 1, 2, 1], "SAME"),
            (1, 3, 3, 3, 2),
            (3, 2, 3, 2, 2),
        ),
        (lambda x, w: tf.nn.conv2d_transpose(x, w, [1, 6, 6, 2], 2), (1, 3, 3, 2), (3, 3, 2, 2)),
        (lambda x, w: tf.nn.conv2d_transpose(x, w, [1, 3, 3, 2], 1), (1, 3, 3, 2), (3, 3, 2, 2)),
    ],
)
def test_an_infinite_cotangent_meets_no_padding(function, image, kernel):
    """In xhlo's gradient, and in the ops of TensorFlow's own."""

    def backward(x, w, cotangent):
        with tf.GradientTape() as tape:
            tape.watch([x, w])
            y = function(x, w)
        return tape.gradient(y, [x, w], cotangent)

    arguments = [normal(*image), normal(*kernel)]
    arguments.append(spoiled(normal(*function(*arguments).shape)))
    tensors = list(map(tf.constant, arguments))
    for module in xhlo.grad(traced(function, *tensors[:2])), traced(backward, *tensors):
        for engine in "tensor", "vector":
            actual = xhlo.compile(module, engine=engine)(*arguments)
            assert_all_same(actual, backward(*tensors), 1e-4, engine)


def test_ties_of_a_3d_pool_in_a_batch_of_unknown_size():
    function, x = CASES["max_pool3d"]
    cotangent, expected = tape_gradients(function, [x])
    gradient = xhlo.grad(traced(function, tf.TensorSpec([None, *x.shape[1:]])))
    assert_all_same(xhlo.compile(gradient, engine="vector").run(x, cotangent), expected, 1e-4)


def test_a_batch_of_unknown_size():
    def network(x, kernel, weights):
        x = tf.nn.max_pool2d(tf.nn.relu(tf.nn.conv2d(x, kernel, 1, "SAME")), 2, 2, "VALID")
        x = tf.reshape(x, [tf.shape(x)[0], -1])
        x = tf.concat([x, tf.square(x)[:, 1:4]], 1)
        return tf.nn.softmax((x - tf.reduce_mean(x, 0) / 2) @ weights)

    weights = normal(3, 3, 4, 2) / 4, normal(15, 3) / 4
    gradient = xhlo.grad(
        traced(network, tf.TensorSpec([None, 6, 5, 4]), *map(tf.constant, weights))
    )
    for engine, batch in ("tensor", 3), ("vector", 1), ("vector", 2):
        arguments = normal(batch, 6, 5, 4), *weights
        cotangent, expected = tape_gradients(network, arguments)
        actual = xhlo.compile(gradient, engine=engine)(*arguments, cotangent)
        assert_all_same(actual, expected, 1e-4)
