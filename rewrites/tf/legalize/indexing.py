"""Legalization of the TensorFlow ops that read or write at computed indices."""

from functools import reduce

import numpy as np
from xdsl.dialects.builtin import i32, i64

from ....dialects import mhlo, tf
from ....dialects.core.tensors import dims_of, other_axes, size_of
from ....dialects.core.values import constant_of, is_constant
from ...framework import Declined, Outcome, Size, Tensor, ops
from ...hlo.simplify.folding import FEW_ELEMENTS, MAX_FOLDED_ELEMENTS
from ..run_time_sizes import (
    allow_for,
    count_of_rows,
    larger,
    part_of_axis,
    sizes_in,
    sizes_of,
    smaller,
    times,
)
from ..steps import (
    as_indices,
    combiner_of,
    identity_of,
    one_hot_mask,
    scatter_slices,
    take_known,
    unless_nan,
)
from .base import legalization, result_shape, result_sizes


@legalization(tf.GatherLike)
def legalize_gather(op: tf.GatherLike) -> Outcome:
    """GatherV2(x, indices) = gather(x, indices), or a slice for constant, even steps"""
    x, indices = op.operands[:2]
    axis, batch = tf.wrap_axis(op.gathered_axis(), x.rank), op.batch_rank(indices.rank)
    if batch or None in dims_of(x) or not is_constant(indices) or size_of(indices) > FEW_ELEMENTS:
        return ops.take(x, indices, axis, batch)
    known = np.clip(constant_of(indices).reshape(-1).astype(np.int64), 0, x.shape[axis] - 1)
    return ops.reshape(take_known(x, known, axis), result_shape(op))


@legalization(tf.GatherNdOp)
def legalize_gather_nd(op: tf.GatherNdOp) -> Outcome:
    """GatherNd(x, indices) = gather(x, indices), with zeros for bad indices if it ignores them"""
    (*grid, depth), limits = sizes_of(op.indices), sizes_of(op.params)
    if isinstance(depth, Tensor):
        return Declined("the length of an index is unknown")
    shape, indexed = grid + limits[depth:], tuple(range(depth))
    dimensions = mhlo.GatherDimensions(
        offset_dims=tuple(range(len(grid), len(shape))),
        collapsed_slice_dims=indexed,
        start_index_map=indexed,
        index_vector_dim=len(grid),
    )
    sizes = [smaller(n, 1) if isinstance(n, Tensor) else 1 for n in limits[:depth]] + limits[depth:]
    result = ops.gather(op.params, op.indices, dimensions, sizes)
    if op.bad_indices_policy != "IGNORE":
        return result
    indices = as_indices(op.indices)
    ends = ops.convert(ops.shape_vector(limits[:depth]), indices.element)
    inside = ops.reduce(mhlo.AndOp, (indices >= 0) & (indices < ends), True, [len(grid)])
    return ops.select(ops.broadcast(inside, shape, range(len(grid))), result, 0)


@legalization(tf.TensorScatterOp)
def legalize_tensor_scatter(op: tf.TensorScatterOp) -> Outcome:
    """TensorScatterAdd(x, indices, updates) = scatter(add, x, indices, updates), and so on"""
    updates = -op.updates if isinstance(op, tf.TensorScatterSubOp) else op.updates
    combiner = ops.overwrite if isinstance(op, tf.TensorScatterUpdateOp) else combiner_of(op)
    if combiner in (mhlo.MaxOp, mhlo.MinOp):
        updates = unless_nan(updates, identity_of(combiner, updates))
    result = scatter_slices(combiner, op.tensor, op.indices, updates, op.indices.rank - 1)
    if combiner is ops.overwrite and result is not op.tensor:
        mhlo.give_ties_to_all(result)
    return result


@legalization(tf.ScatterNdOp)
def legalize_scatter_nd(op: tf.ScatterNdOp) -> Outcome:
    """ScatterNd(indices, updates) = scatter(add, zeros, indices, updates)"""
    zeros = ops.full(result_sizes(op, op.shape), 0, op.result.element)
    return scatter_slices(mhlo.AddOp, zeros, op.indices, op.updates, op.indices.rank - 1)


@legalization(tf.UnsortedSegmentOp)
def legalize_unsorted_segments(op: tf.UnsortedSegmentOp) -> Outcome:
    """UnsortedSegmentSum(x, ids) = scatter(add, zeros, ids, x), and so on"""
    rank = op.segment_ids.rank
    shape = result_sizes(op, lambda: sizes_in(op.num_segments) + ops.sizes(op.data)[rank:])
    empty = ops.full(shape, op.empty_value, op.result.element)
    return scatter_slices(combiner_of(op), empty, op.segment_ids, op.data, rank)


@legalization(tf.StitchOp)
def legalize_dynamic_stitch(op: tf.StitchOp) -> Outcome:
    """DynamicStitch(indices, data) = zeros, with each of the data scattered into it in turn"""

    def sizes() -> list[Size]:
        count = reduce(ops.maximum, map(count_of_rows, op.indices))
        return [count, *ops.sizes(op.data[0])[op.indices[0].rank :]]

    result = ops.full(result_sizes(op, sizes), 0, op.result.element)
    for indices, data in zip(op.indices, op.data, strict=True):
        result = scatter_slices(ops.overwrite, result, indices, data, indices.rank)
    return result


@legalization(tf.InvertPermutationOp)
def legalize_invert_permutation(op: tf.InvertPermutationOp) -> Outcome:
    """InvertPermutation(p) = scatter(iota, at p)"""
    positions = ops.iota(op.x.shape, 0, op.x.element)
    return scatter_slices(ops.overwrite, positions, op.x, positions, 1)


@legalization(tf.OneHotOp)
def legalize_one_hot(op: tf.OneHotOp) -> Outcome:
    """OneHot(indices, depth, on, off) = select(indices == iota, on, off)"""
    axis = tf.wrap_axis(op.axis, op.indices.rank + 1)
    mask = one_hot_mask(op.indices, sizes_in(op.depth)[0], axis)
    return ops.select(mask, op.on_value, op.off_value)


@legalization(tf.ReverseSequenceOp)
def legalize_reverse_sequence(op: tf.ReverseSequenceOp) -> Outcome:
    """ReverseSequence(x, n) = gather(x, select(iota < n, n - 1 - iota, iota)), batch by batch"""
    shape, batch, sequence = op.input.shape, op.batch_dim, op.seq_dim
    axes = sorted([batch, sequence])
    grid = [shape[axis] for axis in axes]
    lengths = ops.clamp(0, as_indices(op.seq_lengths), shape[sequence])
    last = ops.broadcast(lengths - 1, grid, [axes.index(batch)])
    steps = ops.iota(grid, axes.index(sequence), lengths.element)
    sources = ops.select(steps <= last, last - steps, steps)
    dimensions = mhlo.GatherDimensions(
        offset_dims=other_axes(len(shape), axes),
        collapsed_slice_dims=(sequence,),
        operand_batching_dims=(batch,),
        start_indices_batching_dims=(axes.index(batch),),
        start_index_map=(sequence,),
        index_vector_dim=2,
    )
    sizes = [1 if axis in axes else size for axis, size in enumerate(shape)]
    return ops.gather(op.input, sources, dimensions, sizes)


@legalization(tf.WhereOp)
def legalize_where(op: tf.WhereOp) -> Outcome:
    """Where(c) = the positions, sorted so that those where c holds come first, and cut off there"""
    if is_constant(op.input) and size_of(op.input) <= MAX_FOLDED_ELEMENTS:
        return ops.constant(np.argwhere(constant_of(op.input)), i64)
    allow_for(op.input)
    sizes = ops.sizes(op.input)
    holds = ops.convert(ops.not_equal(ops.reshape(op.input, [size := times(*sizes)]), 0), i32)
    count = ops.total(holds)
    _, order = ops.sort([holds, ops.iota([size], 0)], 0, "GT")
    flat, columns = ops.reshape(part_of_axis(order, 0, 0, count), [count, 1]), list[Tensor]()
    for size in reversed(sizes[1:]):
        columns.insert(0, flat % larger(size, 1))
        flat = flat / larger(size, 1)
    return ops.concatenate([flat, *columns], 1) if sizes else ops.full([count, 0], 0, i64)
