"""Segments, norms, general systems and wide resizing kernels, against eager TensorFlow."""

from itertools import product

import numpy as np
import pytest
from eager import Constant, agree, normal, reseed, run, tf

f16, f32, f64, c64, c128 = np.float16, np.float32, np.float64, np.complex64, np.complex128
i8, i32, i64 = np.int8, np.int32, np.int64
FLAGS = list(product([False, True], repeat=2))
IDS = [1, 1, 1, 2, 4, 4]

setup_function = reseed


@pytest.mark.parametrize("dtype", [f16, f32, f64, c64, i8, i32])
def test_euclidean_norm(dtype):
    for axes, keep_dims in product([[0, 2], [-2], []], [False, True]):
        x = normal(2, 3, 4, dtype=dtype)
        agree(
            "EuclideanNorm", x // 3 if dtype is i8 else x, Constant(axes, i32), keep_dims=keep_dims
        )
    agree("EuclideanNorm", normal(2, 0, dtype=dtype), 1)


def test_euclidean_norm_of_integers_wraps_around():
    agree("EuclideanNorm", i8([100, 100]), 0)


@pytest.mark.parametrize(("exclusive", "reverse"), FLAGS)
def test_cumulative_logsumexp(exclusive, reverse):
    special = f32([[-np.inf, -np.inf, 1, 1, 500, -500, np.inf, np.inf, 2]])
    for x in normal(2, 5, 3), normal(3, 4, dtype=f64), normal(2, 1, dtype=f16), special:
        agree("CumulativeLogsumexp", x, 1, exclusive=exclusive, reverse=reverse)


def test_first_version_of_top_k():
    x = normal(2, 5)
    agree("TopK", x, k=3, expected=run("TopKV2", x, 3))


def test_clip_of_complex_numbers():
    agree("ClipByValue", normal(3, 4, dtype=c64), c64(-0.5 - 1j), c64(1 + 0.25j))


def test_empty():
    for dtype in tf.float32, tf.bool:
        agree("Empty", [2, 3], dtype=dtype, init=True)


@pytest.mark.parametrize("kind", ["Sum", "Prod", "Mean", "Max", "Min"])
def test_segments(kind):
    name = f"Segment{kind}"
    for dtype in f16, f32, i32, *([] if kind in ("Max", "Min") else [c128]):
        agree(name, normal(6, 2, 3, dtype=dtype), IDS)
    agree(name, f32([np.nan, 1, 2, -np.inf, np.inf, np.inf]), Constant(IDS, i64))
    agree(name, normal(6, 2), i32(IDS), legalizes=False)
    agree(name, normal(0, 2), Constant([], i32))


@pytest.mark.parametrize("kind", ["Sum", "Mean", "SqrtN"])
def test_sparse_segments(kind):
    name, rows = f"SparseSegment{kind}", i32([3, 0, 3, 1, 2, 0])
    for dtype in f16, f32, f64:
        agree(name, normal(4, 3, dtype=dtype), rows, IDS)
        agree(f"{name}WithNumSegments", normal(4, 2, 3, dtype=dtype), rows, i64(IDS), 7)
    agree(f"{name}WithNumSegments", normal(4, 3), i32([]), i32([]), 2)


def test_dynamic_partition():
    for partitions in [[2, 0, 2], [0, 0, 2]], [0, 0], 1:
        agree("DynamicPartition", normal(2, 3, 4), partitions, num_partitions=3)
    agree("DynamicPartition", normal(3, 2), i32([1, 0, 1]), num_partitions=2, legalizes=False)


def test_unique():
    for x in i64([7, 2, 7, -1, 2]), f32([np.nan, 1, -0.0, np.nan, 0, 1]), f16([]):
        agree("Unique", x, legalizes=False)


def test_sparse_to_dense():
    agree("SparseToDense", i32([[0, 2], [1, 0]]), [2, 3], normal(2), f32(7))
    agree("SparseToDense", i32([2, 0]), [4], np.True_, np.False_, validate_indices=False)
    agree("SparseToDense", i32(2), [3], i64(5), i64(1))
    agree("SparseToDense", np.zeros((0, 2), i32), [2, 3], normal(0), f32(7))


@pytest.mark.parametrize("dtype", [f32, f64, c64, c128])
@pytest.mark.parametrize("shape", [(1, 1), (2, 3, 4, 4), (2, 0, 0)])
def test_systems_and_determinants(shape, dtype):
    cycle = np.roll(np.eye(shape[-1], dtype=dtype), 1, 0)  # So that rows must be swapped.
    a = normal(*shape, dtype=dtype) + 4 * cycle
    for adjoint in False, True:
        agree("MatrixInverse", a, adjoint=adjoint)
        agree("MatrixSolve", a, normal(*shape[:-1], 2, dtype=dtype), adjoint=adjoint)
    agree("MatrixDeterminant", a)
    agree("LogMatrixDeterminant", a)


def test_determinant_of_a_singular_matrix():
    for name in "MatrixDeterminant", "LogMatrixDeterminant":
        agree(name, f32([[1, 2], [2, 4]]))


@pytest.mark.parametrize("size", [[3, 2], [7, 20], [1, 9], [16, 4]])
def test_resizing_by_area(size):
    for dtype, align_corners in product([f32, np.uint8], [False, True]):
        agree("ResizeArea", normal(2, 7, 9, 2, dtype=dtype), size, align_corners=align_corners)


@pytest.mark.parametrize(
    "kernel",
    [
        "box",
        "gaussian",
        "keyscubic",
        "lanczos1",
        "lanczos3",
        "lanczos5",
        "mitchellcubic",
        "triangle",
    ],
)
def test_scale_and_translate(kernel):
    placements = [([3, 18], [3 / 7, 2], [0, 0]), ([6, 5], [1.3, 0.25], [-2.2, 1.4])]
    for (size, *pairs), antialias in product(placements, [False, True]):
        operands = normal(2, 7, 9, 2), size, *(Constant(pair, f32) for pair in pairs)
        agree("ScaleAndTranslate", *operands, kernel_type=kernel, antialias=antialias)


@pytest.mark.parametrize(("align_corners", "half_pixel_centers"), FLAGS[:3])
def test_gradient_of_bicubic_resizing(align_corners, half_pixel_centers):
    flags = {"align_corners": align_corners, "half_pixel_centers": half_pixel_centers}
    agree("ResizeBicubicGrad", normal(2, 3, 11, 2), normal(2, 5, 4, 2), **flags)
