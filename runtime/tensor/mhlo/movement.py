"""Meanings of the MHLO ops that move elements."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import other_axes, require, shape_of, with_dims
from ...memory import require_array_fits
from ..table import meaning, result_dtype


def _broadcast(x: Array, axes: Sequence[int], shape: Sequence[int]) -> Array:
    ordered = x.transpose(Permutation.sorting(axes))
    return np.broadcast_to(np.expand_dims(ordered, other_axes(len(shape), axes)), shape)


def padded(
    x: Array, value: Array, low: Sequence[int], high: Sequence[int], gaps: Sequence[int]
) -> Array:
    """Negative edge padding cuts elements off."""
    sizes, sources, targets = [], [], []
    for size, before, after, gap in zip(x.shape, low, high, gaps, strict=True):
        step, total = gap + 1, before + size + max(size - 1, 0) * gap + after
        first = max(0, -(before // step))
        count = max(0, min(size, (total - 1 - before) // step + 1) - first)
        start = before + first * step
        sizes.append(total)
        sources.append(slice(first, first + count))
        targets.append(slice(start, start + count * step, step))
    require_array_fits(sizes, x)
    result = np.full(sizes, value, x.dtype)
    result[tuple(targets)] = x[tuple(sources)]
    return result


@meaning(mhlo.BroadcastInDimOp, mhlo.DynamicBroadcastInDimOp)
def broadcast_in_dim(op: Any, x: Array, sizes: Array | None = None) -> Array:
    shape = shape_of(op.result) if sizes is None else sizes.tolist()
    return _broadcast(x, op.broadcast_dimensions, shape)


@meaning(mhlo.ReverseOp)
def reverse(op: mhlo.ReverseOp, x: Array) -> Array:
    return np.flip(x, op.dimensions)


@meaning(mhlo.SliceOp)
def strided_slice(op: mhlo.SliceOp, x: Array) -> Array:
    return x[tuple(slice(r.start, r.stop, r.step) for r in op.ranges)]


@meaning(mhlo.PadOp)
def pad(op: mhlo.PadOp, x: Array, value: Array) -> Array:
    return padded(x, value, op.edge_padding_low, op.edge_padding_high, op.interior_padding)


@meaning(mhlo.IotaOp, mhlo.DynamicIotaOp)
def iota(op: mhlo.IotaOp | mhlo.DynamicIotaOp, sizes: Array | None = None) -> Array:
    shape, axis = shape_of(op.result) if sizes is None else sizes.tolist(), op.iota_dimension
    dtype = result_dtype(op)
    if 0 in shape:  # The counted axis may still be too long to make.
        return np.empty(shape, dtype)
    require_array_fits(shape, np.empty(0, dtype))
    return _broadcast(np.arange(shape[axis]).astype(dtype), [axis], shape)


@meaning(mhlo.DynamicReshapeOp)
def dynamic_reshape(op: mhlo.DynamicReshapeOp, x: Array, shape: Array) -> Array:
    require((shape >= 0).all(), "has negative sizes {}", shape.tolist())
    return x.reshape(shape.tolist())


@meaning(mhlo.DynamicPadOp)
def dynamic_pad(op: mhlo.DynamicPadOp, x: Array, value: Array, *amounts: Array) -> Array:
    lists = [amount.tolist() for amount in amounts]
    mhlo.padded_dims(with_dims(op.operand, x.shape), *lists)
    return padded(x, value, *lists)


@meaning(mhlo.RealDynamicSliceOp)
def real_dynamic_slice(op: mhlo.RealDynamicSliceOp, x: Array, *bounds: Array) -> Array:
    ranges = mhlo.clamped_ranges(with_dims(op.operand, x.shape), *(y.tolist() for y in bounds))
    return x[tuple(slice(r.start, r.stop, r.step) for r in ranges)]


@meaning(mhlo.SetDimensionSizeOp)
def set_dimension_size(op: mhlo.SetDimensionSizeOp, x: Array, size: Array) -> Array:
    """The specification leaves open what a longer axis holds: here, zeros."""
    require(size >= 0, "has the negative size {}", int(size))
    none = [0] * x.ndim
    high = [int(size) - n if axis == op.dimension else 0 for axis, n in enumerate(x.shape)]
    return padded(x, np.zeros((), x.dtype), none, high, none)


ROWS = [
    meaning(mhlo.TransposeOp)(lambda op, x: x.transpose(op.perm)),
    meaning(mhlo.ReshapeOp)(lambda op, x: x.reshape(shape_of(op.result))),
    meaning(mhlo.BroadcastOp)(lambda op, x: np.broadcast_to(x, op.broadcast_sizes + x.shape)),
    meaning(mhlo.ConcatenateOp)(lambda op, *inputs: np.concatenate(inputs, op.dimension)),
    meaning(mhlo.GetDimensionSizeOp)(lambda op, x: np.array(x.shape[op.dimension], np.int32)),
]
