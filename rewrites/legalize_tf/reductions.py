"""Legalization of TensorFlow's reductions."""

import math
from functools import reduce

from xdsl.ir import SSAValue

from ...dialects import mhlo, tf
from ...dialects.elements import Kind, compute_type, integer_type, kind_of, value_range
from ...dialects.tensors import element_of
from ..builder import Builder
from ..rules import Outcome, rule


def _finish(op: tf.ReductionOp, b: Builder, reduced: SSAValue) -> SSAValue:
    reduced = b.convert(reduced, element_of(op.result))
    if not op.keep_dims:
        return reduced
    axes = op.axes
    return b.reshape(reduced, [1 if i in axes else n for i, n in enumerate(b.sizes(op.input))])


@rule(tf.SumOp)
def legalize_sum(op: tf.ReductionOp, b: Builder) -> Outcome:
    """Sum(x) = reduce(add, x, 0)"""
    if not op.axes:
        return op.input
    x = b.convert(op.input, compute_type(element_of(op.input)))
    return _finish(op, b, b.reduce(mhlo.AddOp, x, 0, op.axes))


@rule(tf.MaxOp)
def legalize_max(op: tf.ReductionOp, b: Builder) -> Outcome:
    """Max(x) = reduce(maximum, x, the least value)"""
    least, _ = value_range(element_of(op.input))
    return _finish(op, b, b.reduce(mhlo.MaxOp, op.input, least, op.axes))


@rule(tf.MeanOp)
def legalize_mean(op: tf.ReductionOp, b: Builder) -> Outcome:
    """Mean(x) = reduce(add, x, 0) / count, with integers summed in 64 bits"""
    if not op.axes:
        return op.input
    element = compute_type(element_of(op.input))
    if is_integer := (kind := kind_of(element)) in Kind.INTEGER:
        element = integer_type(64, unsigned=kind is Kind.UNSIGNED)
    total = b.reduce(mhlo.AddOp, b.convert(op.input, element), 0, op.axes)
    sizes = [size for axis, size in enumerate(b.sizes(op.input)) if axis in op.axes]
    known = b.constant(math.prod(n for n in sizes if isinstance(n, int)), element)
    count = reduce(
        b.multiply, (b.convert(n, element) for n in sizes if not isinstance(n, int)), known
    )
    return _finish(op, b, b.divide(total, b.maximum(count, 1) if is_integer else count))
