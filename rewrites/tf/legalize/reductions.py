"""Legalization of TensorFlow's reductions and scans."""

import math
from collections.abc import Callable
from functools import partial

from xdsl.dialects.builtin import f64, i32, i64

from ....dialects import mhlo, tf
from ....dialects.core.elements import Kind, compute_type, integer_type, kind_of
from ....dialects.core.tensors import dims_of, other_axes
from ...framework import Outcome, Tensor, ops
from ..run_time_sizes import allow_for, demand
from ..steps import combiner_of, identity_of, product, unless_nan
from .base import legalization


def _finish(op: tf.ReductionOp, reduced: Tensor) -> Tensor:
    reduced = ops.convert(reduced, op.result.element)
    if not op.keep_dims:
        return reduced
    axes = op.axes
    return ops.reshape(reduced, [1 if i in axes else n for i, n in enumerate(ops.sizes(op.input))])


def _combines_nothing(op: tf.ReductionOp) -> bool:
    """TensorFlow then copies the operand, so a -0.0 is not added to 0.0."""
    return all(dims_of(op.input)[axis] == 1 for axis in op.axes)


def _without_axes(op: tf.ReductionOp) -> Tensor:
    if op.keep_dims or not op.axes:
        return op.input
    return ops.reshape(op.input, [n for i, n in enumerate(ops.sizes(op.input)) if i not in op.axes])


@legalization(tf.AllOp, tf.AnyOp, tf.MaxOp, tf.MinOp, tf.ProdOp, tf.SumOp)
def legalize_reduction(op: tf.ReductionOp) -> Outcome:
    """Sum(x) = reduce(add, x, 0), and so on"""
    if _combines_nothing(op):
        return _without_axes(op)
    combiner = combiner_of(op)
    x = ops.widened(op.input) if combiner in (mhlo.AddOp, mhlo.MulOp) else op.input
    return _finish(op, ops.reduce(combiner, x, identity_of(combiner, x), op.axes))


@legalization(tf.MeanOp)
def legalize_mean(op: tf.ReductionOp) -> Outcome:
    """Mean(x) = reduce(add, x, 0) / count, with integers summed in 64 bits"""
    if _combines_nothing(op):
        return _without_axes(op)
    axes, element = op.axes, compute_type(op.input.element)
    if is_integer := (kind := kind_of(element)) in Kind.INTEGER:
        element = integer_type(64, unsigned=kind is Kind.UNSIGNED)
    summed = ops.total(ops.convert(op.input, element), axes)
    count = product([n for axis, n in enumerate(ops.sizes(op.input)) if axis in axes], element)
    return _finish(op, summed / (ops.maximum(count, 1) if is_integer else count))


@legalization(tf.EuclideanNormOp)
def legalize_euclidean_norm(op: tf.ReductionOp) -> Outcome:
    """EuclideanNorm(x) = sqrt(reduce(add, x * conj(x), 0)), with the root of an integer in f64"""
    x, kind = ops.widened(op.input), op.input.kind
    squares = x * ops.conjugate(x)
    summed = ops.total(ops.real(squares) if kind is Kind.COMPLEX else squares, op.axes)
    if kind in Kind.INTEGER:
        summed = ops.convert(ops.convert(summed, op.input.element), f64)
    # The same value, but at 0 the gradient is TensorFlow's 0 and not NaN.
    return _finish(op, ops.select(ops.equal(summed, 0), 0, ops.sqrt(summed)))


@legalization(tf.ArgExtremumOp)
def legalize_arg_extremum(op: tf.ArgExtremumOp) -> Outcome:
    """ArgMax(x) = the least position at which x is max(x), with -inf for NaN"""
    x, axis, sizes, combiner = op.input, op.axis, ops.sizes(op.input), combiner_of(op)
    if isinstance(length := sizes[axis], Tensor):
        allow_for(x)
        demand(op, length > 0, "has an empty axis {}", axis)
    x = unless_nan(x, identity_of(combiner, x))
    best = ops.reduce(combiner, x, identity_of(combiner, x), [axis])
    wins = ops.equal(x, ops.broadcast(best, sizes, other_axes(len(sizes), [axis])))
    element = i32 if isinstance(length, Tensor) or length < 2**31 else i64
    positions = ops.broadcast(ops.iota([length], 0, element), sizes, [axis])
    return ops.reduce(mhlo.MinOp, ops.select(wins, positions, length), length, [axis])


def _log_add_exp(x: Tensor, y: Tensor) -> Tensor:
    """Selects, because at a tie maximum and minimum would both give their gradient to `x`."""
    is_greater = x > y
    high, low = ops.select(is_greater, x, y), ops.select(is_greater, y, x)
    is_one_infinity = ops.equal(x, y) & ~ops.is_finite(x)
    return high + ops.log1p(ops.exp(ops.select(is_one_infinity, 0, low - high)))


@legalization(tf.ScanOp)
def legalize_scan(op: tf.ScanOp) -> Outcome:
    """Cumsum(x) = x plus itself shifted by 1, that plus itself shifted by 2, then by 4, ..."""
    x, combiner = ops.widened(op.x), combiner_of(op)
    axis = tf.wrap_axis(tf.int_of(op.axis), x.rank)
    (length,) = tf.all_known([dims_of(x)[axis]])

    def shifted(x: Tensor, distance: int, identity: float) -> Tensor:
        low = [distance * (i == axis) * (-1 if op.reverse else 1) for i in range(x.rank)]
        return ops.pad(x, identity, low, [-n for n in low])

    def scanned(x: Tensor, combine: Callable[..., Tensor], identity: float) -> Tensor:
        for step in range(steps):
            x = combine(shifted(x, 1 << step, identity), x)
        return x

    steps, is_log = max(length - 1, 1).bit_length(), isinstance(op, tf.CumulativeLogsumexpOp)
    identity = -math.inf if is_log else identity_of(combiner, x)
    if op.exclusive:
        x = shifted(x, 1, identity)
    if is_log:
        # NaN counts as the total before it, so it doubles all the terms before it.
        gain = scanned(ops.convert(ops.is_nan(x), x.element), ops.add, 0) * math.log(2)
        return scanned(unless_nan(x, identity) - gain, _log_add_exp, identity) + gain
    x = scanned(x, partial(ops.make, combiner), identity)
    meets_padding = op.exclusive or length < 1 << steps
    if not meets_padding and combiner is mhlo.AddOp and x.kind in Kind.INEXACT:
        x = x + 0  # The last sum must start from 0.0 too, in case all its terms are -0.0.
    return x
