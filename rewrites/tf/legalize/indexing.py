"""Legalization of the TensorFlow ops that read or write at computed indices."""

import math

import numpy as np
from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.base import TensorOp
from ....dialects.core.tensors import (
    dims_of,
    element_of,
    is_empty,
    other_axes,
    rank_of,
    shape_of,
    size_of,
)
from ....dialects.core.values import constant_of, is_constant
from ...framework.builder import Builder
from ...framework.ops import structured as structured_ops
from ...framework.ops.shorthand import widened
from ...framework.ops.structured import Combiner, overwrite
from ...framework.rules import Declined, Outcome
from ...hlo.expand.ties import give_ties_to_all
from ...hlo.simplify.folding import FEW_ELEMENTS, MAX_FOLDED_ELEMENTS
from .base import legalization, result_shape, zero_result
from .steps import (
    as_indices,
    narrowed,
    one_hot_mask,
    take_known,
    unless_nan,
)


@legalization(tf.GatherLike)
def legalize_gather(op: tf.GatherLike, b: Builder) -> Outcome:
    """GatherV2(x, indices) = gather(x, indices), or a slice for constant, even steps"""
    x, indices = op.operands[:2]
    axis, batch = tf.wrap_axis(op.gathered_axis(), rank_of(x)), op.batch_rank(rank_of(indices))
    if batch or None in dims_of(x) or not is_constant(indices) or size_of(indices) > FEW_ELEMENTS:
        return structured_ops.take(b, x, indices, axis, batch)
    known = np.clip(constant_of(indices).reshape(-1).astype(np.int64), 0, shape_of(x)[axis] - 1)
    return b.reshape(take_known(b, x, known, axis), result_shape(op))


@legalization(tf.GatherNdOp)
def legalize_gather_nd(op: tf.GatherNdOp, b: Builder) -> Outcome:
    """GatherNd(x, indices) = gather(x, indices), with zeros for bad indices if it ignores them"""
    *grid, depth = shape_of(op.indices)
    shape, indexed = result_shape(op), tuple(range(depth))
    dimensions = mhlo.GatherDimensions(
        offset_dims=tuple(range(len(grid), len(shape))),
        collapsed_slice_dims=indexed,
        start_index_map=indexed,
        index_vector_dim=len(grid),
    )
    sizes = [1] * depth + list(shape[len(grid) :])
    result = structured_ops.gather(b, op.params, op.indices, dimensions, sizes)
    if op.bad_indices_policy != "IGNORE":
        return result
    indices = as_indices(b, op.indices)
    limits = b.constant(shape_of(op.params)[:depth], element_of(indices))
    inside = b.and_(b.compare("GE", indices, 0), b.compare("LT", indices, limits))
    inside = b.reduce(mhlo.AndOp, inside, True, [len(grid)])
    return b.select(b.broadcast(inside, shape, range(len(grid))), result, 0)


def scatter_slices(
    b: Builder, combiner: Combiner, x: SSAValue, indices: SSAValue, updates: SSAValue, grid: int
) -> SSAValue:
    """The first `grid` axes of the indices and of the updates count the slices of `x`."""
    if is_empty(updates):
        return x
    indexed = tuple(range(rank_of(x) - (rank_of(updates) - grid)))
    dimensions = mhlo.ScatterDimensions(
        update_window_dims=tuple(range(grid, rank_of(updates))),
        inserted_window_dims=indexed,
        scatter_dims_to_operand_dims=indexed,
        index_vector_dim=grid,
    )
    if combiner not in (mhlo.AddOp, mhlo.MulOp):
        return structured_ops.scatter(b, combiner, x, indices, updates, dimensions)
    wide = widened(b, x), indices, widened(b, updates)
    return narrowed(b, structured_ops.scatter(b, combiner, *wide, dimensions), x)


_COMBINERS: dict[type[TensorOp], Combiner] = {
    tf.TensorScatterAddOp: mhlo.AddOp,
    tf.TensorScatterMaxOp: mhlo.MaxOp,
    tf.TensorScatterMinOp: mhlo.MinOp,
    tf.TensorScatterSubOp: mhlo.AddOp,
    tf.TensorScatterUpdateOp: overwrite,
    tf.UnsortedSegmentMaxOp: mhlo.MaxOp,
    tf.UnsortedSegmentMinOp: mhlo.MinOp,
    tf.UnsortedSegmentProdOp: mhlo.MulOp,
    tf.UnsortedSegmentSumOp: mhlo.AddOp,
}


@legalization(tf.TensorScatterOp)
def legalize_tensor_scatter(op: tf.TensorScatterOp, b: Builder) -> Outcome:
    """TensorScatterAdd(x, indices, updates) = scatter(add, x, indices, updates), and so on"""
    updates = b.negate(op.updates) if isinstance(op, tf.TensorScatterSubOp) else op.updates
    if (combiner := _COMBINERS[type(op)]) in (mhlo.MaxOp, mhlo.MinOp):
        updates = unless_nan(b, updates, -math.inf if combiner is mhlo.MaxOp else math.inf)
    result = scatter_slices(b, combiner, op.tensor, op.indices, updates, rank_of(op.indices) - 1)
    if isinstance(op, tf.TensorScatterUpdateOp) and result is not op.tensor:
        give_ties_to_all(result)
    return result


@legalization(tf.ScatterNdOp)
def legalize_scatter_nd(op: tf.ScatterNdOp, b: Builder) -> Outcome:
    """ScatterNd(indices, updates) = scatter(add, zeros, indices, updates)"""
    zeros = zero_result(op, b)
    return scatter_slices(b, mhlo.AddOp, zeros, op.indices, op.updates, rank_of(op.indices) - 1)


@legalization(tf.UnsortedSegmentOp)
def legalize_unsorted_segments(op: tf.UnsortedSegmentOp, b: Builder) -> Outcome:
    """UnsortedSegmentSum(x, ids) = scatter(add, zeros, ids, x), and so on"""
    empty = b.full(result_shape(op), op.empty_value, element_of(op.result))
    ids = op.segment_ids
    return scatter_slices(b, _COMBINERS[type(op)], empty, ids, op.data, rank_of(ids))


@legalization(tf.StitchOp)
def legalize_dynamic_stitch(op: tf.StitchOp, b: Builder) -> Outcome:
    """DynamicStitch(indices, data) = zeros, with each of the data scattered into it in turn"""
    result = zero_result(op, b)
    for indices, data in zip(op.indices, op.data, strict=True):
        result = scatter_slices(b, overwrite, result, indices, data, rank_of(indices))
    return result


@legalization(tf.InvertPermutationOp)
def legalize_invert_permutation(op: tf.InvertPermutationOp, b: Builder) -> Outcome:
    """InvertPermutation(p) = scatter(iota, at p)"""
    positions = b.iota(shape_of(op.x), 0, element_of(op.x))
    return scatter_slices(b, overwrite, positions, op.x, positions, 1)


@legalization(tf.OneHotOp)
def legalize_one_hot(op: tf.OneHotOp, b: Builder) -> Outcome:
    """OneHot(indices, depth, on, off) = select(indices == iota, on, off)"""
    axis = tf.wrap_axis(op.axis, rank_of(op.indices) + 1)
    mask = one_hot_mask(b, op.indices, tf.int_of(op.depth), axis)
    return b.select(mask, op.on_value, op.off_value)


@legalization(tf.ReverseSequenceOp)
def legalize_reverse_sequence(op: tf.ReverseSequenceOp, b: Builder) -> Outcome:
    """ReverseSequence(x, n) = gather(x, select(iota < n, n - 1 - iota, iota)), batch by batch"""
    shape, batch, sequence = shape_of(op.input), op.batch_dim, op.seq_dim
    axes = sorted([batch, sequence])
    grid = [shape[axis] for axis in axes]
    lengths = b.clamp(0, as_indices(b, op.seq_lengths), shape[sequence])
    last = b.broadcast(b.subtract(lengths, 1), grid, [axes.index(batch)])
    steps = b.iota(grid, axes.index(sequence), element_of(lengths))
    sources = b.select(b.compare("LE", steps, last), b.subtract(last, steps), steps)
    dimensions = mhlo.GatherDimensions(
        offset_dims=other_axes(len(shape), axes),
        collapsed_slice_dims=(sequence,),
        operand_batching_dims=(batch,),
        start_indices_batching_dims=(axes.index(batch),),
        start_index_map=(sequence,),
        index_vector_dim=2,
    )
    sizes = [1 if axis in axes else size for axis, size in enumerate(shape)]
    return structured_ops.gather(b, op.input, sources, dimensions, sizes)


@legalization(tf.WhereOp)
def legalize_where(op: tf.WhereOp, b: Builder) -> Outcome:
    """Where(c) = the positions at which c holds, for a constant c"""
    condition = constant_of(op.input)
    if condition.size > MAX_FOLDED_ELEMENTS:
        return Declined(f"the condition has more than {MAX_FOLDED_ELEMENTS} elements")
    return b.constant(np.argwhere(condition), i64)
