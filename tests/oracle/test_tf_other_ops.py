"""Older versions of ops, searches, encodings and image gradients, against eager TensorFlow."""

from itertools import product

import numpy as np
import pytest
from eager import Constant, agree, indices, normal, reseed, run, tf
from programs import assert_same, one_op

import xhlo

setup_function = reseed
CORNERS = [{}, {"align_corners": True}, {"half_pixel_centers": True}]


@pytest.mark.parametrize("shape", [(3, 3), (2, 3, 5), (2, 4, 2), (2, 0, 3)])
def test_older_diagonals(shape):
    x = normal(*shape)
    (diagonal,) = run("MatrixDiagPart", x)
    agree("MatrixDiagPart", x, exact=True)
    agree("MatrixDiag", diagonal, exact=True)
    agree("MatrixSetDiag", x, -diagonal, exact=True)
    agree("Diag", diagonal, exact=True)
    agree("DiagPart", normal(*diagonal.shape * 2), exact=True)
    if x.size:
        fill = np.float32(7)
        (band,) = run("MatrixDiagPartV2", x, [-1, 1], fill)
        agree("MatrixDiagPartV2", x, [-1, 1], fill)
        agree("MatrixSetDiagV2", x, -band, [-1, 1])
        agree("MatrixDiagV2", band, [-1, 1], *shape[-2:], fill)


def test_older_concat_and_batch_norm_gradients():
    agree("Concat", 1, (normal(2, 3), normal(2, 1), normal(2, 0)))
    x, vector = normal(2, 3, 4, 5), normal(5)
    for name in "FusedBatchNormGrad", "FusedBatchNormGradV2":
        agree(
            name, normal(2, 3, 4, 5), x, vector, -vector, vector**2, is_training=False, compared=3
        )


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
def test_windows(padding):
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
def test_resizing(corners, size):
    x, dy = normal(2, 4, 5, 2), normal(2, *size, 2)
    agree("ResizeBicubic", x, size, **corners)
    agree("ResizeBilinearGrad", dy, x, **corners)
    agree("ResizeNearestNeighborGrad", dy, [4, 5], **corners)


@pytest.mark.parametrize("mode", ["REFLECT", "SYMMETRIC"])
def test_mirror_pad_gradient(mode):
    agree("MirrorPadGrad", normal(7, 2, 6), [[2, 2], [0, 0], [0, 2]], mode=mode)


def test_special_functions():
    x = np.float64([0.25, 1, 2.5, 40])
    agree("Zeta", np.float64([[1.5], [2], [7]]), x)
    agree("Polygamma", np.float64([[0], [1], [4]]), x)
    agree("NextAfter", x[:, None], x, exact=True)
    for dtype in np.int8, np.uint16, np.int64:
        agree("PopulationCount", normal(9, dtype=dtype))


def test_cross():
    for dtype in np.float32, np.int32:
        agree("Cross", normal(3, 2, 3, dtype=dtype), normal(3, 2, 3, dtype=dtype))


@pytest.mark.parametrize("length", [0, 1, 4, 7])
def test_searches(length):
    rows = np.sort(normal(2, length, dtype=np.int32)).astype(np.float32)
    values = np.float32([[np.nan, np.inf, -np.inf, *range(-9, 10)]] * 2)
    agree("LowerBound", rows, values)
    agree("UpperBound", rows, values, out_type=tf.int64)
    agree("Bucketize", values, boundaries=rows[0].tolist())
    agree("Bucketize", normal(9, dtype=np.int64), boundaries=(rows[0] + 0.5).tolist())


def test_in_top_k():
    x = np.float32([[1, 3, 3, 2]] * 6 + [[9, 0, 0, np.nan], [9, 0, 0, -np.inf]])
    for k in range(4):
        agree("InTopKV2", x, np.int32([0, 1, 2, 3, 4, -1, 0, 0]), k)


@pytest.mark.parametrize("shape", [(9,), (3, 6)])
def test_bincount(shape):
    bins = indices(6, *shape)
    agree("DenseBincount", bins, 4, normal(*shape))
    for binary in False, True:
        agree("DenseBincount", bins, 4, Constant([], np.int32), binary_output=binary)


def test_bitcast():
    for source, target in product(["u1", "f2", "i4", "f8", "c8", "c16"], repeat=2):
        count = np.dtype(target).itemsize // np.dtype(source).itemsize
        x = normal(3, *[count] * (count > 1), dtype=source)
        agree("Bitcast", x, type=tf.as_dtype(np.dtype(target)), exact=True)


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


def test_fake_quantisation_passes_gradients_straight_through():
    name, arguments = "FakeQuantWithMinMaxVars", [3 * normal(20), np.float32(-1.25), np.float32(2)]
    dy = normal(20)
    module = xhlo.apply(
        xhlo.parse(one_op(f"tf.{name}", arguments, [dy])), "xla-legalize-tf,mhlo-differentiate"
    )
    results = xhlo.compile(module, engine="tensor").run(*arguments, dy)
    for actual, expected in zip(results[-3:], run(f"{name}Gradient", dy, *arguments), strict=True):
        assert_same(actual, expected, 1e-5)
