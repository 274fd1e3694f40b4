"""Convolutions, pools, normalization, resizing and fake quantisation, against eager TensorFlow."""

from itertools import product

import numpy as np
import pytest
import tensorflow as tf
from eager import agree, indices, normal, pick, reseed, run
from programs import assert_all_same, one_op

import xhlo

CORNERS = [{}, {"align_corners": True}, {"half_pixel_centers": True}]

setup_function = reseed


def channels_first(x):
    return np.moveaxis(x, -1, 1)


def _reordered(values, width=1):
    """A list with `width` entries for each axis, with the channels moved first."""
    return [*values[:width], *values[-width:], *values[width:-width]]


def in_both_formats(name, operands, images, expected, **attributes):
    """`images` are the positions of the operands, and -1 for the result, that have a format."""
    agree(name, *operands, expected=[expected], **attributes)
    operands = [
        x if i not in images else _reordered(x) if isinstance(x, list) else channels_first(x)
        for i, x in enumerate(operands)
    ]
    moved = {
        key: _reordered(value, 2 if key == "explicit_paddings" else 1)
        for key, value in attributes.items()
        if isinstance(value, list)
    }
    moved["data_format"] = "NCHW" if expected.ndim == 4 else "NCDHW"
    expected = channels_first(expected) if -1 in images else expected
    agree(name, *operands, expected=[expected], **attributes | moved)


def _steps(rank, *choices):
    return [1, *(pick(*choices) for _ in range(rank)), 1]


def _padding(kind, most=2):
    margins = [0, 0, *indices(most + 1, 4).tolist(), 0, 0]
    return {"padding": kind} | ({"explicit_paddings": margins} if kind == "EXPLICIT" else {})


def _convolve(x, w, strides, dilations, padding, explicit_paddings=None):
    """From TensorFlow's plainest convolution, since its CPU kernels lack many combinations."""
    for axis, step in enumerate(dilations[1:-1]):
        spread = np.eye(step * w.shape[axis], dtype=np.float32)[: 1 - step or None, ::step]
        w = tf.experimental.numpy.moveaxis(tf.tensordot(spread, w, [1, axis]), 0, axis)
    if explicit_paddings:
        x, padding = tf.pad(x, np.reshape(explicit_paddings, (-1, 2))), "VALID"
    groups = x.shape[-1] // w.shape[-2]
    convolve = tf.nn.conv2d if len(strides) == 4 else tf.nn.conv3d
    parts = zip(tf.split(x, groups, -1), tf.split(w, groups, -1), strict=True)
    return tf.concat([convolve(*part, strides, padding) for part in parts], -1)


CONVOLUTIONS = [
    *product(["Conv2D"], [1, 2], ["SAME", "VALID", "EXPLICIT"]),
    *product(["DepthwiseConv2dNative"], [3], ["SAME", "VALID", "EXPLICIT"]),
    *product(["Conv3D"], [1], ["SAME", "VALID"]),
]


@pytest.mark.parametrize("dilated", [False, True])
@pytest.mark.parametrize(("name", "groups", "padding"), CONVOLUTIONS)
def test_convolution(name, groups, padding, dilated):
    rank, suffix = (3, "V2") if name == "Conv3D" else (2, "")
    window, is_depthwise = [pick(1, 2, 3) for _ in range(rank)], name.startswith("Depthwise")
    x = normal(2, *[7, 8, 5][:rank], groups if is_depthwise else 2 * groups)
    w = normal(*window, *((groups, pick(1, 2)) if is_depthwise else (2, 3 * groups)))
    options = {"strides": _steps(rank, 1, 2, 3), "dilations": _steps(rank, 1 + dilated)}
    options |= _padding(padding)
    with tf.GradientTape() as tape:
        tape.watch(inputs := [tf.constant(x), tf.constant(w)])
        filter = tf.reshape(inputs[1], [*window, 1, -1]) if is_depthwise else inputs[1]
        y = _convolve(inputs[0], filter, **options)
    dy = normal(*y.shape)
    dx, dw = (z.numpy() for z in tape.gradient(y, inputs, tf.constant(dy)))
    in_both_formats(name, [x, w], [0, -1], y.numpy(), **options)
    operands = [list(x.shape), w, dy]
    in_both_formats(f"{name}BackpropInput{suffix}", operands, [0, 2, -1], dx, **options)
    in_both_formats(f"{name}BackpropFilter{suffix}", [x, list(w.shape), dy], [0, 2], dw, **options)


def test_convolution_kernels():
    options = {"strides": [1, 2, 2, 1], "padding": "SAME"}
    for dtype in np.float16, np.float64, np.int32:
        agree("Conv2D", normal(1, 5, 4, 2, dtype=dtype), normal(2, 3, 2, 3, dtype=dtype), **options)
    x, w = normal(2, 6, 7, 4), normal(3, 2, 2, 6)
    agree("Conv2D", x, w, strides=[1, 2, 1, 1], dilations=[1, 2, 3, 1], padding="SAME")
    agree("Conv2D", x[:, :2], w, strides=[1, 1, 1, 1], padding="VALID")
    agree("DepthwiseConv2dNative", x[..., :2], w, **options)
    agree("Conv2DBackpropInput", [6, 7], w, normal(2, 3, 4, 6), **options)
    agree("Conv2DBackpropFilter", x[:0], [3, 2, 4, 6], normal(0, 3, 4, 6), **options)


@pytest.mark.parametrize(
    ("name", "padding"),
    [
        *product(["MaxPool", "AvgPool", "MaxPool3D", "AvgPool3D"], ["SAME", "VALID"]),
        ("MaxPool", "EXPLICIT"),
    ],
)
def test_pool(name, padding):
    rank = 3 if name.endswith("3D") else 2
    for sizes in [(2, 3), (1, 4)][: 1 if padding == "EXPLICIT" else 2]:
        x = normal(2, *[5, 8, 4][:rank], 3) - 2
        options = {"ksize": _steps(rank, *sizes), "strides": _steps(rank, 1, 2, 3)}
        options |= _padding(padding, 1)
        (y,) = run(name, x, **options)
        in_both_formats(name, [x], [0, -1], y, **options)
        operands = [x, y, normal(*y.shape)] if "Max" in name else [list(x.shape), normal(*y.shape)]
        (dx,) = run(name + "Grad", *operands, **options)
        in_both_formats(name + "Grad", operands, [0, 1, 2, -1], dx, **options)
        if "Max" in name:
            ties = np.round(x)
            (best,) = run(name, ties, **options)
            agree(name + "Grad", ties, best, normal(*y.shape), **options)


def test_pool_corners():
    options = {"ksize": [1, 2, 3, 1], "strides": [1, 1, 2, 1], "padding": "SAME"}
    agree("MaxPool", normal(1, 3, 4, 2, dtype=np.int8), **options)
    agree("AvgPool", normal(1, 3, 4, 2, dtype=np.float16), **options)
    agree("MaxPool", normal(1, 2, 2, 6), ksize=[1, 1, 1, 3], strides=[1, 1, 1, 3], padding="VALID")
    tied = indices(2, 1, 4, 5, 2).astype(np.float32)
    (y,) = run("MaxPool", tied, **options)
    agree("MaxPoolGrad", tied, y, normal(*y.shape), **options)


def test_a_window_may_overhang_by_less_than_two_strides():
    x, window = normal(1, 1, 5, 1), [1, 4, 2, 1]
    options = {"strides": [1, 2, 1, 1], "padding": "VALID"}
    agree("Conv2D", x, normal(4, 2, 1, 1), **options)
    agree("MaxPool", x, ksize=window, **options)
    agree("AvgPool", x, ksize=window, **options)
    agree("ExtractImagePatches", x, ksizes=window, rates=[1] * 4, **options)


def test_biases_and_softmaxes():
    for layout, dtype in ("NHWC", np.int32), ("NCHW", np.float32):
        agree("BiasAdd", normal(3, 3, 3, dtype=dtype), normal(3, dtype=dtype), data_format=layout)
        agree("BiasAddGrad", normal(3, 3, 3, dtype=dtype), data_format=layout)
    agree("L2Loss", normal(2, 3))
    agree("LRN", normal(1, 2, 3, 4))
    agree("LRN", normal(2, 1, 2, 7), depth_radius=2, bias=2.0, alpha=0.25, beta=0.75)
    agree("BiasAddV1", normal(2, 3), normal(3))
    agree("BiasAddGrad", normal(0, 3))
    for dtype in np.float32, np.float16:
        logits = normal(3, 5, dtype=dtype) * dtype(4)
        for name in "Softmax", "LogSoftmax":
            agree(name, logits)
        agree("SoftmaxCrossEntropyWithLogits", logits, abs(normal(3, 5, dtype=dtype)))
        agree("SparseSoftmaxCrossEntropyWithLogits", logits, indices(5, 3, dtype=np.int64))
    agree("SoftmaxCrossEntropyWithLogits", normal(1, 5), abs(normal(3, 1)))
    agree("SparseSoftmaxCrossEntropyWithLogits", np.float32([[-np.inf, 2, 90]]), np.int32([1]))


@pytest.mark.parametrize(("training", "rate"), [(False, 1.0), (True, 1.0), (True, 0.25)])
@pytest.mark.parametrize(
    ("version", "layout", "dtype"),
    [
        ("", "NHWC", np.float32),
        ("V2", "NCHW", np.float16),
        ("V3", "NCHW", np.float32),
        ("V3", "NDHWC", np.float32),
        ("V3", "NCDHW", np.float16),
    ],
)
def test_batch_norm(version, layout, dtype, training, rate):
    x, known = normal(*[3] * len(layout), dtype=dtype), 0 if training and rate == 1 else 3
    scale, offset, mean, variance = normal(3), normal(3), normal(known), abs(normal(known)) + 0.1
    options = {"epsilon": 0.01, "data_format": layout, "is_training": training}
    operands = x, scale, offset, mean, variance
    name, compared = "FusedBatchNorm" + version, 5 if training else 3
    agree(name, *operands, compared=compared, exponential_avg_factor=rate, **options)
    if version == "V3" and (training or layout.endswith("C")):
        *_, saved_mean, saved_variance, scratch = run(name, *operands, **options)
        statistics = (saved_mean, saved_variance) if training else (mean, variance)
        dy = normal(*x.shape, dtype=dtype)
        agree("FusedBatchNormGradV3", dy, x, scale, *statistics, scratch, compared=3, **options)


@pytest.mark.parametrize("corners", CORNERS)
@pytest.mark.parametrize("name", ["ResizeBilinear", "ResizeNearestNeighbor"])
def test_resize(name, corners):
    for size in [8, 18], [2, 3], [7, 5], [1, 11], [4, 6], [41, 1]:
        x = normal(2, 4, 6, 2, dtype=pick(np.float32, np.uint8, np.float64))
        agree(name, x, size, **corners)


def test_resizing_to_the_same_size_keeps_special_values():
    x = np.float32([1, np.inf, -0.0, np.nan]).reshape(1, 2, 2, 1)
    agree("ResizeBilinear", x, [2, 2], exact=True)


def test_batch_norm_gradients_before_v3():
    x, vector = normal(2, 3, 4, 5), normal(5)
    for name in "FusedBatchNormGrad", "FusedBatchNormGradV2":
        agree(
            name, normal(2, 3, 4, 5), x, vector, -vector, vector**2, is_training=False, compared=3
        )


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
def test_computed_windows_and_patches(padding):
    x, window = normal(2, 7, 6, 3), ([1, 3, 2, 1], [1, 2, 1, 1])
    (y,) = run("MaxPoolV2", x, *window, padding=padding)
    agree("MaxPoolV2", x, *window, padding=padding)
    agree("MaxPoolV2", x, *map(np.int32, window), padding=padding, legalizes=False)
    agree("MaxPoolGradV2", x, y, normal(*y.shape), *window, padding=padding)
    for rates in [1, 1, 1, 1], [1, 2, 3, 1]:
        ksizes, strides = window
        agree(
            "ExtractImagePatches", x, ksizes=ksizes, strides=strides, rates=rates, padding=padding
        )


@pytest.mark.parametrize("corners, size", list(product(CORNERS, [[9, 3], [1, 10], [4, 5]])))
def test_bicubic_and_gradients_of_resizing(corners, size):
    x, dy = normal(2, 4, 5, 2), normal(2, *size, 2)
    agree("ResizeBicubic", x, size, **corners)
    agree("ResizeBilinearGrad", dy, x, **corners)
    agree("ResizeNearestNeighborGrad", dy, [4, 5], **corners)


@pytest.mark.parametrize("bits, narrow", [(8, False), (3, True)])
def test_fake_quantisation(bits, narrow):
    x, settings = 3 * normal(20, 4), {"num_bits": bits, "narrow_range": narrow}
    low, high = np.float32([[-6, -1.25, 0.5, -4], [6, 2, 3, -1]])
    for bounds in zip(low, high, strict=True):
        given = dict(zip(("min", "max"), map(float, bounds), strict=True))
        agree("FakeQuantWithMinMaxArgs", x, **given, **settings)
        agree("FakeQuantWithMinMaxVars", x, *bounds, **settings)
    agree("FakeQuantWithMinMaxVars", x, np.float32(0), np.float32(0), **settings)
    agree("FakeQuantWithMinMaxVarsPerChannel", x, low, high, **settings)
    agree("FakeQuantWithMinMaxVarsPerChannel", x, high, low, **settings)


def test_fake_quantisation_passes_gradients_straight_through():
    name, arguments = "FakeQuantWithMinMaxVars", [3 * normal(20), np.float32(-1.25), np.float32(2)]
    dy = normal(20)
    module = xhlo.apply(
        xhlo.parse(one_op(f"tf.{name}", arguments, [dy])), "xla-legalize-tf,mhlo-differentiate"
    )
    results = xhlo.compile(module, engine="tensor").run(*arguments, dy)
    assert_all_same(results[-3:], run(f"{name}Gradient", dy, *arguments), 1e-5)
