"""Meanings of the ops that read or write at positions which are data."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from xdsl.ir import Region

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ....dialects.core.ops import returned_by
from ....dialects.core.tensors import Shape
from ...combining import accumulate_at
from ..interpreter import Frame
from ..table import control, meaning
from .reductions import as_taken_by, combiner_names


def strided_view(x: Array, shape: Sequence[int], strides: Sequence[int]) -> Array:
    """`as_strided`, also for the dtypes that NumPy's array interface cannot name."""
    return as_strided(x.view(f"V{x.itemsize}"), shape, strides, writeable=False).view(x.dtype)


def _clamped(indices: Array, low: int, high: int) -> Array:
    if indices.dtype == np.uint64:
        indices = np.minimum(indices, np.uint64(high))
    return np.minimum(np.maximum(indices.astype(np.int64, copy=False), low), high)


def _starts(axes: mhlo.SliceAxes, indices: Array) -> tuple[tuple[int, ...], dict[int, Array]]:
    """The grid's shape, and where slices start on each operand axis along which they move."""
    vectors = indices[None] if axes.vector == indices.ndim else np.moveaxis(indices, axes.vector, 0)
    grid = vectors.shape[1:]
    positions = np.indices(grid, sparse=True) if axes.operand_batch else ()
    pairs = zip(axes.operand_batch, axes.grid_batch, strict=True)
    batches = {axis: positions[grid_axis] for axis, grid_axis in pairs}
    return grid, dict(zip(axes.indexed, vectors, strict=True)) | batches


@meaning(mhlo.GatherOp, mhlo.DynamicGatherOp)
def gather(op: Any, x: Array, indices: Array, given: Array | None = None) -> Array:
    axes, sizes = op.axes, op.slice_sizes if given is None else given.tolist()
    mhlo.require_slice_fits(sizes, x.shape)
    grid, starts = _starts(axes, indices)
    window = [sizes[axis] for axis in axes.operand_window]
    shape = (*grid, *window)
    if x.size == 0 or 0 in shape:
        slices = np.zeros(shape, x.dtype)
    else:
        room = {axis: x.shape[axis] - max(sizes[axis], 1) for axis in starts}
        strides = [x.strides[axis] for axis in (*starts, *axes.operand_window)]
        every_slice = strided_view(x, [n + 1 for n in room.values()] + window, strides)
        at = (_clamped(start, 0, room[axis]) for axis, start in starts.items())
        slices = every_slice[(*at, ...)]
        slices = slices if slices.shape == shape else np.broadcast_to(slices, shape)
    return slices.transpose(axes.grid_first(len(shape)).inverse)


@meaning(mhlo.TorchIndexSelectOp)
def torch_index_select(op: mhlo.TorchIndexSelectOp, x: Array, index: Array) -> Array:
    axis, batch = op.axis, op.batch_rank
    shape = x.shape[:axis] + index.shape[batch:] + x.shape[axis + 1 :]
    if x.size == 0:
        return np.zeros(shape, x.dtype)
    flat = [*index.shape[:batch], *[1] * (x.ndim - batch)]
    flat[axis] = math.prod(index.shape[batch:])
    positions = _clamped(index.reshape(flat), 0, x.shape[axis] - 1)
    return np.take_along_axis(x, positions, axis).reshape(shape)


def combine_at(
    frame: Frame, body: Region, totals: Sequence[Array], addresses: Array, terms: Sequence[Array]
) -> None:
    """For each `i` in order, combine `terms[i]` into `totals[addresses[i]]`. All are vectors."""
    names, pairs = combiner_names(body), list(zip(totals, terms, strict=True))
    if returned_by(body) == tuple(body.block.args[len(totals) :]):
        for total, term in pairs:
            total[addresses] = term
        return
    if names:
        for name, (total, term) in zip(names, pairs, strict=True):
            accumulate_at(name, total, addresses, term)
        return
    # Round `k` takes the `k`th term of each address, so that no round writes an address twice.
    order = np.argsort(addresses, kind="stable")
    _, firsts, counts = np.unique(addresses[order], return_index=True, return_counts=True)
    while len(firsts):
        now = order[firsts]
        olds, news = [total[addresses[now]] for total in totals], [term[now] for term in terms]
        results = frame.run_elementwise(body, *olds, *news)
        for total, result in zip(totals, results, strict=True):
            total[addresses[now]] = result
        firsts, counts = firsts[counts > 1] + 1, counts[counts > 1] - 1


def _addresses(
    axes: mhlo.SliceAxes, indices: Array, shape: Shape, updates: Shape
) -> tuple[Array, Array]:
    """For updates of shape `[grid..., window...]`, the flat addresses and which windows fit."""
    grid, starts = _starts(axes, indices)
    window = updates[len(grid) :]
    offsets = dict(zip(axes.operand_window, np.indices(window, sparse=True), strict=True))
    addresses, inside = np.zeros(grid + (1,) * len(window), np.int64), np.array(True)
    for axis, size in enumerate(shape):
        position = offsets.get(axis, np.array(0))
        if axis in starts:
            start = _clamped(starts[axis], -1, size)[(..., *[None] * len(window))]
            inside = inside & (start >= 0) & (start + position.max() < size)
            position = position + start
        addresses = addresses * size + position
    return np.broadcast_to(addresses, updates), inside


@control(mhlo.ScatterOp)
def scatter(op: mhlo.ScatterOp, frame: Frame, *operands: Array) -> list[Array]:
    count, axes, body = len(op.inputs), op.axes, op.update_computation
    inputs, updates = as_taken_by(body, operands[:count]), as_taken_by(body, operands[count + 1 :])
    updates = [x.transpose(axes.grid_first(x.ndim)) for x in updates]
    if inputs[0].size == 0 or updates[0].size == 0:
        return inputs
    shape = inputs[0].shape
    addresses, inside = _addresses(axes, operands[count], shape, updates[0].shape)
    if not inside.all():
        inside = np.broadcast_to(inside, addresses.shape)
        addresses, updates = addresses[inside], [x[inside] for x in updates]
    totals = [x.flatten() for x in inputs]
    combine_at(frame, body, totals, addresses.reshape(-1), [x.reshape(-1) for x in updates])
    return [total.reshape(shape) for total in totals]


def _box(shape: Sequence[int], starts: Sequence[Array], sizes: Sequence[int]) -> tuple[slice, ...]:
    mhlo.require_slice_fits(sizes, shape)
    limits = zip(starts, shape, sizes, strict=True)
    firsts = [min(max(int(start), 0), extent - size) for start, extent, size in limits]
    return tuple(slice(first, first + size) for first, size in zip(firsts, sizes, strict=True))


@meaning(mhlo.DynamicSliceOp)
def dynamic_slice(op: mhlo.DynamicSliceOp, x: Array, *starts: Array) -> Array:
    return x[_box(x.shape, starts, op.slice_sizes)]


@meaning(mhlo.DynamicUpdateSliceOp)
def dynamic_update_slice(
    op: mhlo.DynamicUpdateSliceOp, x: Array, update: Array, *starts: Array
) -> Array:
    result = x.copy()
    result[_box(x.shape, starts, update.shape)] = update
    return result
