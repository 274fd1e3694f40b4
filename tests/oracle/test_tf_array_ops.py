"""Ops that move, select or create elements, against eager TensorFlow."""

from itertools import product

import numpy as np
import pytest
import tensorflow as tf
from eager import Constant, agree, indices, normal, pick, reseed, run
from tensorflow.compiler.tf2xla.python import xla

f32, f64, c64, i32, i64 = np.float32, np.float64, np.complex64, np.int32, np.int64

setup_function = reseed


def test_sizes():
    for shape in (), (2, 0, 3):
        for name in "Shape", "Size":
            agree(name, normal(*shape), out_type=pick(tf.int32, tf.int64))
        agree("Rank", normal(*shape))
        agree("Fill", list(shape), normal())
    agree("ShapeN", (normal(2, 3), normal()), out_type=tf.int64)
    agree("ConcatOffset", -2, (i32([2, 3, 4]), i32([2, 1, 4]), i32([2, 5, 4])))
    agree("Fill", i64([2, 3]), np.True_)
    for a, b in ([2, 1, 3], [4, 1]), ([], [1, 2]), ([1, 3], [1, 3]), ([1, 1, 0], [1, 1]), ([1], []):
        agree("BroadcastArgs", i32(a), i32(b))
        agree("BroadcastGradientArgs", a, b)
    for shape in (5,), (2, 3, 4), (0, 2):
        agree("Where", normal(*shape, dtype=bool), legalizes=False)
    agree("Where", Constant([[0, 2.5], [np.nan, 0]], f32))


@pytest.mark.parametrize(
    ("bounds", "dtype"),
    [
        ((0, 10, 3), i32),
        ((5, -6, -2), i64),
        ((3, 3, 1), i32),
        ((-(2**31), 2**31 - 1, 2**30), i32),
        ((0, 1, 0.1), f32),
        ((0.1, 0.4, 0.1), f32),
        ((1, 1.3, 0.1), f64),
        ((0.3, 2.1, 0.3), f32),
        ((2, -1, -0.7), f64),
        ((0, 3, 0.1), np.float16),
    ],
)
def test_range(bounds, dtype):
    agree("Range", *(Constant(x, dtype) for x in bounds))
    agree("Range", *map(dtype, bounds), legalizes=False)


def test_rearrangements():
    x = normal(2, 1, 3, 1)
    agree("Transpose", normal(3, 3, 3), [-1, 0, 1])
    for dtype in c64, f32:
        agree("ConjugateTranspose", normal(2, 3, 4, dtype=dtype), Constant([1, 2, 0], i64))
    agree("Reshape", x, [3, -1])
    agree("Reshape", x, i32([3, -1]))
    for shape in [0, -1], [3, -1]:
        agree("Reshape", normal(0, 2, 3), shape)
    for axis in 0, 2, -1, [-5]:
        agree("ExpandDims", x, axis)
    for axes in [], [1], [-1, 1]:
        agree("Squeeze", x, axis=axes)
    agree("BroadcastTo", x, [2, 2, 4, 3, 0])
    agree("BroadcastTo", x, [2, 2, 4, 3, 5])
    for multiples in [2, 3, 1, 1], [1, 1, 2, 2], [1, 0, 2, 1]:
        agree("Tile", x, multiples)
    for axes in [], [0, -2]:
        agree("ReverseV2", x, axes)
    for shifts, axes in (1, 0), ([-1, 7], [2, 0]), ([1, 1, 3], [-1, 2, 0]):
        agree("Roll", normal(3, 2, 4), shifts, axes)
        agree("Roll", normal(3, 2, 4), i64(shifts), axes)
    agree("InvertPermutation", i64([2, 0, 3, 1]))
    agree("InvertPermutation", [1, 2, 0])
    agree("InvertPermutation", [0])


def test_pads():
    for pairs in [[1, 2], [0, 3]], [[0, 0], [0, 0]], [[2, 0], [1, 1]]:
        agree("Pad", normal(3, 4, dtype=bool), pairs)
        agree("PadV2", normal(0, 4), Constant(pairs, i64), normal())
        for mode in "REFLECT", "SYMMETRIC":
            agree("MirrorPad", normal(3, 4), pairs, mode=mode)
    agree("MirrorPad", normal(1, 2), [[1, 1], [2, 2]], mode="SYMMETRIC")
    agree("Pad", normal(), Constant(np.zeros((0, 2), i32)))


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_joins_and_splits(axis):
    x = normal(4, 4, 4)
    agree("Pack", (x, normal(4, 4, 4)), axis=axis)
    agree("Pack", (normal(3),), axis=axis)
    agree("Unpack", x, num=4, axis=axis)
    agree("ConcatV2", (x, x.take([], axis), x.take([2], axis)), axis)
    agree("Concat", axis, (x, x.take([2], axis), x.take([], axis)))
    agree("Split", axis, x, num_split=2)
    agree("Split", axis, x, num_split=1)
    agree("SplitV", x, [1, 0, -1, 2], axis, num_split=4)


def test_slice():
    x = normal(4, 5, 6)
    for begin, size in ([1, 0, 2], [2, -1, 3]), ([4, 0, 0], [0, 1, 1]), ([0, 0, 0], [-1, 5, 6]):
        agree("Slice", x, begin, size)
        agree("Slice", x, i64(begin), Constant(size, i64))


def _masks(count):
    def mask():
        return int(indices(2**count) & indices(2**count))

    names = "begin_mask", "end_mask", "new_axis_mask", "shrink_axis_mask"
    return {name: mask() for name in names} | {"ellipsis_mask": pick(0, 1 << int(indices(count)))}


def test_strided_slices():
    x, agreed = normal(4, 5, 3, 4), 0
    while agreed < 60:
        count = pick(1, 2, 3, 4, 5)
        begin, end = (indices(12, count) - 6 for _ in range(2))
        strides, masks = [pick(1, 1, 2, -1, -2, 3) for _ in range(count)], _masks(count)
        try:
            (part,) = run("StridedSlice", x, begin, end, strides, **masks)
        except tf.errors.InvalidArgumentError:
            continue
        if part.size or agreed % 15 == 0:
            agreed += 1
            bounds = (begin, end) if agreed % 3 == 0 else (begin.tolist(), end.tolist())
            agree("StridedSlice", x, *bounds, strides, **masks)
            if agreed % 2:
                agree("StridedSliceGrad", list(x.shape), *bounds, strides, part, **masks)


def test_blocks():
    for block, margins in ([2, 3], [[1, 0], [0, 2]]), ([3], [[2, 2]]), ([1, 2, 1], [[0, 0]] * 3):
        x = normal(2, 5, 4, 3)
        agree("SpaceToBatchND", x, block, margins)
        agree("BatchToSpaceND", *run("SpaceToBatchND", x, block, margins), block, margins)
    for name, side in product(["SpaceToDepth", "DepthToSpace"], [2, 3]):
        x = normal(2, 6, 12, 4 * side**2, dtype=np.int8)
        agree(name, x, block_size=side)
        (y,) = run(name, x, block_size=side)
        x, y = (z.transpose(0, 3, 1, 2) for z in (x, y))
        agree(name, x, block_size=side, data_format="NCHW", expected=[y])
        x, y = (np.moveaxis(z.reshape(2, -1, 4, *z.shape[2:]), 2, 4) for z in (x, y))
        agree(name, x, block_size=side, data_format="NCHW_VECT_C", expected=[y])


def test_gathers():
    x = normal(2, 3, 4, 5)
    for batch, axis, own in product([0, 1, 2], [2, -1], [(), (3, 2)]):
        agree("GatherV2", x, indices(4, *x.shape[:batch], *own), axis, batch_dims=batch)
    agree("GatherV2", x, indices(3, 2, 4, dtype=i64), 1, batch_dims=-1)
    for known in 2, [1, 3], [[0, 0], [2, 2]], [3, 1, 2], [0, 0, 1], []:
        agree("GatherV2", x, known, 2)
    agree("Gather", x, indices(2, 3, 2))
    for grid, depth in product([(), (3, 2), (0,)], [0, 1, 4]):
        agree("GatherNd", x, indices(2, *grid, depth))
    agree("GatherNd", x, i64([[1, 2], [1, 3], [-1, 0]]), bad_indices_policy="IGNORE")
    for batch, sequence in (0, 2), (3, 1), (2, 3):
        lengths = indices(x.shape[sequence] + 1, x.shape[batch], dtype=pick(i32, i64))
        agree("ReverseSequence", x, lengths, seq_dim=sequence, batch_dim=batch)
    for axis in -1, 0, 1:
        agree("OneHot", indices(7, 2, 3) - 1, 5, normal(), normal(), axis=axis)
    agree("OneHot", np.uint8([3, 255]), 300, np.True_, np.False_)
    agree("OneHot", i64(1), 3, i32(4), i32(5))


@pytest.mark.parametrize("combiner", ["Update", "Add", "Sub", "Min", "Max"])
def test_tensor_scatters(combiner):
    for grid, depth, dtype in ((6,), 1, f32), ((2, 3), 2, i32), ((5,), 3, f64), ((0,), 1, f32):
        x, at = normal(2, 3, 4, dtype=dtype), indices(2, *grid, depth)
        agree("TensorScatter" + combiner, x, at, normal(*grid, *x.shape[depth:], dtype=dtype))
    at, updates = i64([[1], [3], [-1]]), normal(3, 2)
    agree("TensorScatter" + combiner, normal(3, 2), at, updates, bad_indices_policy="IGNORE")


def test_scatter_nd():
    for dtype in f32, np.float16, c64, bool:
        agree("ScatterNd", indices(3, 2, 4, 1), normal(2, 4, 5, dtype=dtype), [3, 5])
    agree("ScatterNd", indices(3, 0, 2), normal(0), [3, 5])


def test_stitch():
    agree("DynamicStitch", ([[0, 3], [1, 2]], 1, []), (normal(2, 2, 3), normal(3), normal(0, 3)))
    agree("DynamicStitch", (Constant(np.arange(70_000)[::-1], i32),), (normal(70_000),))
    agree("ParallelDynamicStitch", ([2, 0], [1]), (normal(2, 3), normal(1, 3)))


@pytest.mark.parametrize("start", [[1, 2], [-1, 9]])
def test_update_of_a_slice(start):
    x, update, start = normal(4, 6), normal(2, 3), np.int32(start)
    expected = tf.function(xla.dynamic_update_slice, jit_compile=True)(x, update, start).numpy()
    agree("XlaDynamicUpdateSlice", x, update, start, expected=[expected])


@pytest.mark.parametrize("combiner", ["Sum", "Prod", "Min", "Max"])
def test_segments(combiner):
    for ids, dtype in ((6,), f32), ((6, 2), i32), ((), np.float16):
        data = normal(6, 2, 3, dtype=dtype)
        agree("UnsortedSegment" + combiner, data, indices(5, *ids) - 1, 6)
    agree("UnsortedSegment" + combiner, normal(0, 2), indices(1, 0), 3)


def test_diagonals_that_miss_the_matrix():
    agree("MatrixDiagV3", normal(2, 0), 1, -1, -1, normal())
    for align in "LEFT_RIGHT", "RIGHT_LEFT":
        agree("MatrixDiagV3", normal(6, 2), [-2, 3], -1, -1, normal(), align=align)


def test_band_part():
    for lower, upper in (0, 0), (1, -1), (-1, 2), (-1, -1):
        agree("MatrixBandPart", normal(2, 3, 5), lower, upper)
    agree("MatrixBandPart", normal(4, 3, dtype=bool), i64(2), i64(0))


@pytest.mark.parametrize(
    ("k", "align"),
    [
        *((k, "RIGHT_LEFT") for k in (0, 2, [-1], [1, 1], [1, 2], [-2, -1])),
        *(([-2, 2], "_".join(sides)) for sides in product(["LEFT", "RIGHT"], repeat=2)),
    ],
)
def test_diagonals(k, align):
    for shape in (2, 3, 5), (4, 3):
        x, padding = normal(*shape), normal()
        agree("MatrixDiagPartV3", x, k, padding, align=align)
        packed = normal(*run("MatrixDiagPartV3", x, k, padding)[0].shape)
        agree("MatrixSetDiagV3", x, packed, k, align=align)
        sizes = pick(shape[-2:], (-1, -1), (shape[-2], -1), (-1, shape[-1]))
        agree("MatrixDiagV3", packed, k, *sizes, padding, align=align)


@pytest.mark.parametrize("shape", [(3, 3), (2, 3, 5), (2, 4, 2), (2, 0, 3)])
def test_diagonal_ops_before_v3(shape):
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


@pytest.mark.parametrize("mode", ["REFLECT", "SYMMETRIC"])
def test_mirror_pad_gradient(mode):
    agree("MirrorPadGrad", normal(7, 2, 6), [[2, 2], [0, 0], [0, 2]], mode=mode)


def test_bitcast():
    for source, target in product(["u1", "f2", "i4", "f8", "c8", "c16"], repeat=2):
        count = np.dtype(target).itemsize // np.dtype(source).itemsize
        x = normal(3, *[count] * (count > 1), dtype=source)
        agree("Bitcast", x, type=tf.as_dtype(np.dtype(target)), exact=True)
