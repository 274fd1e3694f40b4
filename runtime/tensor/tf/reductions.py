"""Meanings of TensorFlow's reductions and scans."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array, element_for, value_range
from ... import combining, numerics
from ..table import arithmetic, result_dtype

_WIDEST = {"i": np.int64, "u": np.uint64, "f": np.float64, "c": np.complex128}
_SCANS: dict[type, np.ufunc] = {
    tf.CumprodOp: np.multiply,
    tf.CumsumOp: np.add,
    tf.CumulativeLogsumexpOp: np.logaddexp,
}


def unless_nan(x: Array, other: float) -> Array:
    """Some kernels keep the best so far unless a comparison beats it, which NaN never does."""
    return np.where(np.isnan(x), other, x) if x.dtype.kind == "f" else x


def _sum(x: Array, axes: tuple[int, ...]) -> Array:
    return x.sum(axes, _WIDEST[x.dtype.kind], keepdims=True)


def _mean(x: Array, axes: tuple[int, ...]) -> Array:
    total, count = np.asarray(_sum(x, axes)), math.prod(x.shape[axis] for axis in axes)
    if x.dtype.kind in "iu":
        count = max(count, 1)  # The mean of no integers is 0.
    return numerics.divide(total, np.array(count, total.dtype))


def _extremum(combiner: str, x: Array, axes: tuple[int, ...]) -> Array:
    if x.size:
        return combining.reduce(combiner, x, axes)
    shape = [1 if axis in axes else size for axis, size in enumerate(x.shape)]
    least, greatest = value_range(element_for(x.dtype))
    return np.full(shape, least if combiner == "maximum" else greatest, x.dtype)


_REDUCTIONS: dict[type[tf.ReductionOp], Callable[[Array, tuple[int, ...]], Array]] = {
    tf.AllOp: partial(np.all, keepdims=True),
    tf.AnyOp: partial(np.any, keepdims=True),
    tf.MaxOp: partial(_extremum, "maximum"),
    tf.MeanOp: _mean,
    tf.MinOp: partial(_extremum, "minimum"),
    tf.ProdOp: lambda x, axes: x.prod(axes, x.dtype, keepdims=True),
    tf.SumOp: _sum,
}


@arithmetic(*_REDUCTIONS)
def reduction(op: tf.ReductionOp, x: Array, indices: Array) -> Array:
    axes = tf.reduced_axes(indices.reshape(-1).tolist(), x.ndim)
    if any(x.shape[axis] != 1 for axis in axes):  # A lone -0.0 is not added to anything.
        x = _REDUCTIONS[type(op)](x, axes)
    return x if op.keep_dims else x.squeeze(axes)


@arithmetic(tf.EuclideanNormOp)
def euclidean_norm(op: tf.ReductionOp, x: Array, indices: Array) -> Array:
    """The sum of integers wraps around in their own type, and its root is rounded down."""
    axes = tf.reduced_axes(indices.reshape(-1).tolist(), x.ndim)
    total = np.asarray(np.real(_sum(x * x.conj(), axes)))
    if x.dtype.kind in "iu":
        total = total.astype(result_dtype(op)).astype(np.float64)
    norm = numerics.convert(np.asarray(np.sqrt(total)), x.dtype)
    return norm if op.keep_dims else norm.squeeze(axes)


@arithmetic(tf.ArgExtremumOp)
def arg_extremum(op: tf.ArgExtremumOp, x: Array, axis: Array) -> Array:
    """NaN loses to everything."""
    find, worst = (np.argmax, -np.inf) if isinstance(op, tf.ArgMaxOp) else (np.argmin, np.inf)
    return find(unless_nan(x, worst), tf.wrap_axis(axis.item(), x.ndim))


@arithmetic(tf.ScanOp)
def scan(op: tf.ScanOp, x: Array, along: Array) -> Array:
    axis, order = tf.wrap_axis(along.item(), x.ndim), -1 if op.reverse else 1
    combine = _SCANS[type(op)]
    dtype = x.dtype if combine is np.multiply else _WIDEST[x.dtype.kind]
    terms = np.moveaxis(x, axis, 0)[::order]
    first = np.full((1, *terms.shape[1:]), combine.identity, x.dtype)
    totals = combine.accumulate(terms := np.concatenate([first, terms]), 0, dtype)
    if combine is np.logaddexp and np.isnan(terms).any():  # NaN counts as the total before it.
        for i, term in enumerate(terms[1:]):
            totals[i + 1] = combine(totals[i], np.where(np.isnan(term), totals[i], term))
    return np.moveaxis((totals[:-1] if op.exclusive else totals[1:])[::order], 0, axis)
