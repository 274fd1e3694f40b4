"""Legalization of TensorFlow's reductions and scans."""

import math
from collections.abc import Callable
from functools import partial

from xdsl.dialects.builtin import f64, i32, i64
from xdsl.ir import SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.base import TensorOp
from ....dialects.core.elements import Kind, compute_type, integer_type, kind_of, value_range
from ....dialects.core.tensors import dims_of, element_kind, element_of, other_axes, rank_of
from ...framework.builder import Builder
from ...framework.ops.shorthand import total, widened
from ...framework.rules import Outcome
from .base import legalization
from .steps import (
    narrowed,
    product,
    unless_nan,
)

_COMBINERS: dict[type[TensorOp], type[TensorOp]] = {
    tf.AllOp: mhlo.AndOp,
    tf.AnyOp: mhlo.OrOp,
    tf.ArgMaxOp: mhlo.MaxOp,
    tf.ArgMinOp: mhlo.MinOp,
    tf.CumprodOp: mhlo.MulOp,
    tf.CumsumOp: mhlo.AddOp,
    tf.CumulativeLogsumexpOp: mhlo.MaxOp,  # For its identity.
    tf.MaxOp: mhlo.MaxOp,
    tf.MinOp: mhlo.MinOp,
    tf.ProdOp: mhlo.MulOp,
    tf.SumOp: mhlo.AddOp,
}


def identity_of(combiner: type[TensorOp], x: SSAValue) -> float:
    if combiner in (mhlo.MaxOp, mhlo.MinOp):
        least, greatest = value_range(element_of(x))
        return least if combiner is mhlo.MaxOp else greatest
    return int(combiner in (mhlo.MulOp, mhlo.AndOp))


def _finish(op: tf.ReductionOp, b: Builder, reduced: SSAValue) -> SSAValue:
    reduced = narrowed(b, reduced, op.result)
    if not op.keep_dims:
        return reduced
    axes = op.axes
    return b.reshape(reduced, [1 if i in axes else n for i, n in enumerate(b.sizes(op.input))])


def _combines_nothing(op: tf.ReductionOp) -> bool:
    """TensorFlow then copies the operand, so a -0.0 is not added to 0.0."""
    return all(dims_of(op.input)[axis] == 1 for axis in op.axes)


def _without_axes(op: tf.ReductionOp, b: Builder) -> SSAValue:
    if op.keep_dims or not op.axes:
        return op.input
    return b.reshape(op.input, [n for i, n in enumerate(b.sizes(op.input)) if i not in op.axes])


@legalization(tf.AllOp, tf.AnyOp, tf.MaxOp, tf.MinOp, tf.ProdOp, tf.SumOp)
def legalize_reduction(op: tf.ReductionOp, b: Builder) -> Outcome:
    """Sum(x) = reduce(add, x, 0), and so on"""
    if _combines_nothing(op):
        return _without_axes(op, b)
    combiner = _COMBINERS[type(op)]
    x = widened(b, op.input) if combiner in (mhlo.AddOp, mhlo.MulOp) else op.input
    return _finish(op, b, b.reduce(combiner, x, identity_of(combiner, x), op.axes))


@legalization(tf.MeanOp)
def legalize_mean(op: tf.ReductionOp, b: Builder) -> Outcome:
    """Mean(x) = reduce(add, x, 0) / count, with integers summed in 64 bits"""
    if _combines_nothing(op):
        return _without_axes(op, b)
    axes, element = op.axes, compute_type(element_of(op.input))
    if is_integer := (kind := kind_of(element)) in Kind.INTEGER:
        element = integer_type(64, unsigned=kind is Kind.UNSIGNED)
    summed = total(b, b.convert(op.input, element), axes)
    count = product(b, [n for axis, n in enumerate(b.sizes(op.input)) if axis in axes], element)
    return _finish(op, b, b.divide(summed, b.maximum(count, 1) if is_integer else count))


@legalization(tf.EuclideanNormOp)
def legalize_euclidean_norm(op: tf.ReductionOp, b: Builder) -> Outcome:
    """EuclideanNorm(x) = sqrt(reduce(add, x * conj(x), 0)), with the root of an integer in f64"""
    x, kind = widened(b, op.input), element_kind(op.input)
    squares = b.multiply(x, b.conjugate(x))
    summed = total(b, b.real(squares) if kind is Kind.COMPLEX else squares, op.axes)
    if kind in Kind.INTEGER:
        summed = b.convert(narrowed(b, summed, op.input), f64)
    # The same value, but at 0 the gradient is TensorFlow's 0 and not NaN.
    return _finish(op, b, b.select(b.compare("EQ", summed, 0), 0, b.sqrt(summed)))


@legalization(tf.ArgExtremumOp)
def legalize_arg_extremum(op: tf.ArgExtremumOp, b: Builder) -> Outcome:
    """ArgMax(x) = the least position at which x is max(x), with -inf for NaN"""
    x, axis, sizes, combiner = op.input, op.axis, b.sizes(op.input), _COMBINERS[type(op)]
    (length,) = tf.all_known([dims_of(x)[axis]])
    x = unless_nan(b, x, identity_of(combiner, x))
    best = b.reduce(combiner, x, identity_of(combiner, x), [axis])
    wins = b.compare("EQ", x, b.broadcast(best, sizes, other_axes(len(sizes), [axis])))
    positions = b.broadcast(b.iota([length], 0, i32 if length < 2**31 else i64), sizes, [axis])
    first = b.reduce(mhlo.MinOp, b.select(wins, positions, length), length, [axis])
    return narrowed(b, first, op.result)


def _log_add_exp(b: Builder, x: SSAValue, y: SSAValue) -> SSAValue:
    """Selects, because at a tie maximum and minimum would both give their gradient to `x`."""
    is_greater = b.compare("GT", x, y)
    high, low = b.select(is_greater, x, y), b.select(is_greater, y, x)
    is_one_infinity = b.and_(b.compare("EQ", x, y), b.not_(b.is_finite(x)))
    return b.add(high, b.log1p(b.exp(b.select(is_one_infinity, 0, b.subtract(low, high)))))


@legalization(tf.ScanOp)
def legalize_scan(op: tf.ScanOp, b: Builder) -> Outcome:
    """Cumsum(x) = x plus itself shifted by 1, that plus itself shifted by 2, then by 4, ..."""
    x, combiner = widened(b, op.x), _COMBINERS[type(op)]
    axis = tf.wrap_axis(tf.int_of(op.axis), rank_of(x))
    (length,) = tf.all_known([dims_of(x)[axis]])

    def shifted(x: SSAValue, distance: int, identity: float) -> SSAValue:
        low = [distance * (i == axis) * (-1 if op.reverse else 1) for i in range(rank_of(x))]
        return b.pad(x, identity, low, [-n for n in low])

    def scanned(x: SSAValue, combine: Callable[..., SSAValue], identity: float) -> SSAValue:
        for step in range(steps):
            x = combine(shifted(x, 1 << step, identity), x)
        return x

    steps, identity = max(length - 1, 1).bit_length(), identity_of(combiner, x)
    if op.exclusive:
        x = shifted(x, 1, identity)
    if isinstance(op, tf.CumulativeLogsumexpOp):
        # NaN counts as the total before it, so it doubles all the terms before it.
        doublings = scanned(b.convert(b.compare("NE", x, x), element_of(x)), b.add, 0)
        gain = b.multiply(doublings, math.log(2))
        terms = b.subtract(unless_nan(b, x, identity), gain)
        x = b.add(scanned(terms, partial(_log_add_exp, b), identity), gain)
    else:
        x = scanned(x, partial(b.make, combiner), identity)
    meets_padding = op.exclusive or length < 1 << steps
    if not meets_padding and combiner is mhlo.AddOp and element_kind(x) in Kind.INEXACT:
        x = b.add(x, 0)  # The last sum must start from 0.0 too, in case all its terms are -0.0.
    return narrowed(b, x, op.result)
