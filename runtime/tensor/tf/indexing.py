"""Meanings of the TensorFlow ops that read or write at computed indices.

An index out of range gets here only where TensorFlow ignores it: that read or write is dropped.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ....dialects.core.tensors import Shape
from ... import numerics
from ...combining import accumulate_at
from ...memory import require_array_fits
from ..table import arithmetic, meaning
from .reductions import unless_nan


@meaning(tf.GatherLike)
def gather(op: tf.GatherLike, params: Array, indices: Array, axis: Array | None = None) -> Array:
    along = tf.wrap_axis(0 if axis is None else axis.item(), params.ndim)
    shape = tf.all_known(op.dims_for(params.shape, indices.shape, along))
    if 0 in shape:
        return np.empty(shape, params.dtype)
    batch, indices = op.batch_rank(indices.ndim), indices.astype(np.int64)
    if batch == 0:
        return np.take(params, indices, along)
    count, length = math.prod(params.shape[:batch]), params.shape[along]
    params = params.reshape(count, math.prod(params.shape[batch:along]), length, -1)
    rows = indices.reshape(count, 1, -1, 1)
    return np.take_along_axis(params, rows, 2).reshape(shape)


def _rows(shape: Shape, indices: Array) -> tuple[Array, Array, tuple[int, int]]:
    """With an array seen as a matrix: the rows addressed, which of them exist, and its shape."""
    depth = indices.shape[-1]
    vectors = indices.reshape(math.prod(indices.shape[:-1]), depth).astype(np.int64)
    clamped = np.clip(vectors, 0, np.array(shape[:depth], np.int64) - 1)
    steps = np.array([math.prod(shape[axis + 1 : depth]) for axis in range(depth)], np.int64)
    matrix = math.prod(shape[:depth]), math.prod(shape[depth:])
    return clamped @ steps, (clamped == vectors).all(1) & (matrix[0] > 0), matrix


@meaning(tf.GatherNdOp)
def gather_nd(op: tf.GatherNdOp, params: Array, indices: Array) -> Array:
    shape = tf.all_known(tf.addressed_dims(params.shape, indices.shape))
    if 0 in shape:
        return np.empty(shape, params.dtype)
    rows, inside, matrix = _rows(params.shape, indices)
    result = params.reshape(matrix)[rows]
    if op.bad_indices_policy == "IGNORE":
        result[~inside] = 0
    return result.reshape(shape)


_Update: TypeAlias = Callable[[Array, Array, Array], object]
"""Changes some rows of a matrix in place: `(matrix, rows, values)`."""


def scatter_slices(update: _Update, target: Array, indices: Array, updates: Array) -> Array:
    tf.require_shape(updates, tf.addressed_dims(target.shape, indices.shape), "updates")
    rows, inside, matrix = _rows(target.shape, indices)
    result = target.reshape(matrix).copy()
    update(result, rows[inside], updates.reshape(len(rows), matrix[1])[inside])
    return result.reshape(target.shape)


def _keep_extremum(combiner: str, target: Array, rows: Array, values: Array) -> None:
    addresses = rows[:, None] * target.shape[1] + np.arange(target.shape[1])
    accumulate_at(combiner, target.reshape(-1), addresses.reshape(-1), values.reshape(-1))


keep_maximum, keep_minimum = partial(_keep_extremum, "maximum"), partial(_keep_extremum, "minimum")
_UPDATES: dict[type, _Update] = {
    tf.TensorScatterAddOp: np.add.at,
    tf.TensorScatterMaxOp: keep_maximum,
    tf.TensorScatterMinOp: keep_minimum,
    tf.TensorScatterSubOp: np.subtract.at,
    tf.TensorScatterUpdateOp: np.ndarray.__setitem__,
    tf.UnsortedSegmentMaxOp: keep_maximum,
    tf.UnsortedSegmentMinOp: keep_minimum,
    tf.UnsortedSegmentProdOp: np.multiply.at,
    tf.UnsortedSegmentSumOp: np.add.at,
}


@arithmetic(tf.TensorScatterOp)
def tensor_scatter(op: tf.TensorScatterOp, x: Array, indices: Array, updates: Array) -> Array:
    if isinstance(op, tf.TensorScatterMaxOp | tf.TensorScatterMinOp):
        updates = unless_nan(updates, -np.inf if isinstance(op, tf.TensorScatterMaxOp) else np.inf)
    return scatter_slices(_UPDATES[type(op)], x, indices, updates)


@arithmetic(tf.ScatterNdOp)
def scatter_nd(op: tf.ScatterNdOp, indices: Array, updates: Array, shape: Array) -> Array:
    return scatter_slices(np.add.at, np.zeros(shape.tolist(), updates.dtype), indices, updates)


@arithmetic(tf.UnsortedSegmentOp)
def unsorted_segments(op: tf.UnsortedSegmentOp, data: Array, ids: Array, count: Array) -> Array:
    empty = np.full((count.item(), *data.shape[ids.ndim :]), op.empty_value, data.dtype)
    return scatter_slices(_UPDATES[type(op)], empty, ids[..., None], data)


@meaning(tf.StitchOp)
def dynamic_stitch(op: tf.StitchOp, *operands: Array) -> Array:
    indices, data = operands[: len(op.data)], operands[len(op.data) :]
    count = max(int(at.astype(np.int64).max(initial=-1)) for at in indices) + 1
    result = np.zeros((count, *data[0].shape[indices[0].ndim :]), data[0].dtype)
    for at, rows in zip(indices, data, strict=True):
        result[at] = rows
    return result


@meaning(tf.OneHotOp)
def one_hot(op: tf.OneHotOp, indices: Array, depth: Array, on: Array, off: Array) -> Array:
    tf.require_sizes([depth.item()], "depth")
    require_array_fits([max(indices.size, 1), depth.item()], on)
    hot = np.where(indices[..., None] == np.arange(depth.item()), on, off)
    return np.moveaxis(hot, -1, op.axis)


@meaning(tf.ReverseSequenceOp)
def reverse_sequence(op: tf.ReverseSequenceOp, x: Array, lengths: Array) -> Array:
    result = x.copy()
    source, target = (np.moveaxis(y, (op.batch_dim, op.seq_dim), (0, 1)) for y in (x, result))
    for old, new, length in zip(source, target, lengths.tolist(), strict=True):
        new[:length] = old[:length][::-1]
    return result


ROWS = [
    meaning(tf.InvertPermutationOp)(lambda op, perm: np.argsort(perm).astype(perm.dtype)),
    meaning(tf.WhereOp)(lambda op, x: np.argwhere(numerics.decode(x)).astype(np.int64)),
]
