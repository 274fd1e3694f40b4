"""What TensorFlow's kernels demand of their operands' values, or else they raise.

A row is NumPy code. On arrays it checks them, on traced values it builds guards, and on constants
and unknowns it proves that the op cannot fail. What shapes alone decide is left to the verifier.
"""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from ..core.elements import Kind
from ..core.tensors import element_kind, is_static
from . import (
    elementwise,
    encodings,
    graph_nodes,
    indexing,
    matrices,
    nn,
    searches,
    segments,
    slices,
)
from .base import TfOp, wrap_axis
from .checking import PRECONDITIONS, Checks

_row = PRECONDITIONS.row
_MOST_SUMMARIZED = 16


def _distinct(x: Any) -> Any:
    """A splat is checked on one element."""
    is_splat = isinstance(x, np.ndarray) and x.size > 1 and not any(x.strides)
    return x.flat[0] if is_splat else x


def _has_zero(sizes: Iterable[Any]) -> Any:
    return reduce(or_, (size == 0 for size in sizes), False)


def _below(c: Checks, what: str, x: Any, size: Any, unless: Any = False) -> None:
    x = _distinct(x)
    fits = (x >= 0) & (x < size) & (size > 0)  # An empty axis fails whatever the index is.
    c.require(fits | unless, f"has {what}, which is not in [0, {{}})", x, size)


def _not_negative(c: Checks, what: str, x: Any, unless: Any = False) -> None:
    x = _distinct(x)
    c.require((x >= 0) | unless, f"has {what}, which is negative", x)


def _entries(vector: Any) -> list[Any]:
    return [vector[i] for i in range(vector.shape[0])]


def _address(c: Checks, indices: Any, sizes: Iterable[Any]) -> None:
    """The last axis of `indices` runs along the first of the sizes."""
    for axis, size in zip(range(indices.shape[-1]), sizes, strict=False):
        _below(c, f"index {{}} on axis {axis}", indices[..., axis], size)


# Checks that the program asks for


@_row(graph_nodes.AssertOp)
def _assert(op: graph_nodes.AssertOp, c: Checks, condition: Any, *data: Any) -> None:
    wanted = 3 if op.summarize is None else op.summarize
    most = wanted if 0 <= wanted < _MOST_SUMMARIZED else _MOST_SUMMARIZED
    complaint, quoted = "failed:", list[Any]()
    for x in data:
        shown = min(x.size, most) if x.size else 0
        quoted += [x.reshape(-1)[i] for i in range(shown)]
        complaint += f" [{' '.join(['{}'] * shown)}{'' if shown == x.size else '...'}]"
    c.require(condition, complaint.removesuffix(":"), *quoted)


@_row(graph_nodes.CheckNumericsOp, graph_nodes.CheckNumericsV2Op)
def _check_numerics(op: Any, c: Checks, x: Any) -> None:
    if element_kind(op.input) is Kind.FLOAT:
        x = _distinct(x)
        c.require(np.isfinite(x), "found {}: {}", x, op.message or "")


@_row(encodings.QuantizeV2Op)
def _quantize(op: TfOp, c: Checks, _: Any, low: Any, high: Any) -> None:
    c.require(
        (low <= high) | (low != low) | (high != high),
        "has the maximum {}, below the minimum {}",
        high,
        low,
    )


# Integer arithmetic


@_row(
    elementwise.DivOp,
    elementwise.FloorDivOp,
    elementwise.FloorModOp,
    elementwise.InvOp,
    elementwise.ModOp,
    elementwise.RealDivOp,
    elementwise.ReciprocalOp,
    elementwise.TruncateDivOp,
    elementwise.TruncateModOp,
)
def _divide(op: TfOp, c: Checks, *operands: Any) -> None:
    if element_kind(op.operands[0]) in Kind.INTEGER:
        is_idle = _has_zero(operands[0].shape)
        c.require((_distinct(operands[-1]) != 0) | is_idle, "divides an integer by zero")


@_row(elementwise.PowOp)
def _power(op: TfOp, c: Checks, x: Any, exponent: Any) -> None:
    if element_kind(op.operands[0]) is Kind.SIGNED:
        _not_negative(c, "the integer exponent {}", exponent, _has_zero(x.shape))


# Indices


@_row(indexing.GatherLike)
def _gather(op: TfOp, c: Checks, params: Any, indices: Any, axis: Any = None) -> None:
    sizes = list(params.shape)
    size = sizes.pop(0 if axis is None else wrap_axis(axis.item(), len(sizes)))
    _below(c, "index {}", indices, size, _has_zero(sizes))


@_row(indexing.GatherNdOp, indexing.TensorScatterOp)
def _address_tensor(op: Any, c: Checks, x: Any, indices: Any, *_: Any) -> None:
    is_empty = is_static(op.operands[0]) and 0 in x.shape
    if op.bad_indices_policy != "IGNORE" or is_empty:
        _address(c, indices, x.shape)


@_row(indexing.ScatterNdOp)
def _scatter_nd(op: indexing.ScatterNdOp, c: Checks, indices: Any, _: Any, shape: Any) -> None:
    if op.bad_indices_policy != "IGNORE":
        _address(c, indices, _entries(shape))


@_row(segments.SparseToDenseOp)
def _sparse_to_dense(op: segments.SparseToDenseOp, c: Checks, at: Any, shape: Any, *_: Any) -> None:
    at = at.reshape(op.as_matrix(at.shape))
    _address(c, at, _entries(shape))
    if op.validate_indices:
        rises: Any = False
        for axis in reversed(range(at.shape[1])):
            old, new = at[:-1, axis], at[1:, axis]
            rises = (old < new) | (old == new) & rises
        c.require(rises | (at.shape[0] < 2), "has indices that repeat, or are out of order")


@_row(indexing.StitchOp)
def _stitch(op: indexing.StitchOp, c: Checks, *operands: Any) -> None:
    for indices in operands[: len(op.indices)]:
        _not_negative(c, "index {}", indices)


@_row(segments.DynamicPartitionOp)
def _partition(op: TfOp, c: Checks, _: Any, partitions: Any) -> None:
    _below(c, "partition {}", partitions, len(op.results))


@_row(indexing.InvertPermutationOp)
def _invert_permutation(op: TfOp, c: Checks, x: Any) -> None:
    _below(c, "index {}", x, x.shape[0])
    ordered = np.sort(x)
    c.require(ordered[1:] != ordered[:-1], "has index {} more than once", ordered[1:])


@_row(indexing.ReverseSequenceOp)
def _reverse_sequence(op: indexing.ReverseSequenceOp, c: Checks, x: Any, lengths: Any) -> None:
    _below(c, "length {}", lengths, x.shape[op.seq_dim] + 1)


@_row(nn.SparseSoftmaxCrossEntropyWithLogitsOp)
def _cross_entropy(op: TfOp, c: Checks, features: Any, labels: Any) -> None:
    _below(c, "label {}", labels, features.shape[-1])


@_row(searches.DenseBincountOp)
def _bincount(op: TfOp, c: Checks, bins: Any, *_: Any) -> None:
    _not_negative(c, "bin {}", bins)


# Segments


@_row(indexing.UnsortedSegmentOp)
def _unsorted_segments(op: TfOp, c: Checks, data: Any, ids: Any, count: Any) -> None:
    """A row with a negative id is left out."""
    count, is_idle = count.reshape(()), _has_zero(data.shape[ids.ndim :])
    c.require((ids < count) | is_idle, "has segment id {}, but only {} segments", ids, count)


@_row(segments.SegmentOp)
def _segments(op: TfOp, c: Checks, _: Any, ids: Any) -> None:
    _not_negative(c, "segment id {}", ids)
    c.require(ids[:-1] <= ids[1:], "has segment id {} after a greater one", ids[1:])


@_row(segments.SparseSegmentOp)
def _sparse_segments(op: TfOp, c: Checks, data: Any, at: Any, ids: Any, count: Any = None) -> None:
    _below(c, "index {}", at, data.shape[0])
    _segments.function(op, c, data, ids)
    if count is not None:
        _below(c, "segment id {}", ids, count)


# Slices


@_row(slices.SliceOp)
def _slice(op: TfOp, c: Checks, x: Any, begin: Any, size: Any) -> None:
    for extent, start, count in zip(x.shape, _entries(begin), _entries(size), strict=False):
        fits = (start >= 0) & (start <= extent) & (count <= extent - start)
        c.require(fits, "cannot take size {} at {} from an axis of {}", count, start, extent)


@_row(slices.StridedSliceLike)
def _strided_slice(op: slices.StridedSliceLike, c: Checks, x: Any, begin: Any, *_: Any) -> None:
    if not op.shrink_axis_mask:  # The bounds of a range are clamped.
        return
    sizes = x.shape if isinstance(op, slices.StridedSliceOp) else _entries(x)
    places = range(begin.shape[0])
    items = op.subscripts(len(sizes), places, places, [1] * len(places))
    for place, size in zip((item for item in items if item is not None), sizes, strict=True):
        if isinstance(place, int):
            at = begin[place]
            fits = (at >= -size) & (at < size) & (size > 0)
            c.require(fits, "index {} is outside an axis of {}", at, size)


# Matrices


@_row(matrices.MatrixBandPartOp)
def _band_part(op: TfOp, c: Checks, x: Any, lower: Any, upper: Any) -> None:
    *_, rows, columns = x.shape
    c.require(lower <= rows, "has num_lower {}, but only {} rows", lower, rows)
    c.require(upper <= columns, "has num_upper {}, but only {} columns", upper, columns)


@_row(matrices.MatrixInverseOp, matrices.MatrixSolveOp)
def _solve(op: matrices.MatrixInverseOp, c: Checks, *operands: Any) -> None:
    """TensorFlow's search for the least pivot passes over any NaN but a first one."""
    if all(map(int, operands[-1].shape)):
        first = operands[0][..., 0, 0]
        is_regular = c.is_regular(operands[0], adjoint=op.adjoint) & (first == first)
        c.require(is_regular, "has a matrix that is not invertible")
