"""Legalization of TensorFlow's Bitcast and simulated quantisation."""

from xdsl.ir import SSAValue

from ....dialects import tf
from ....dialects.core.elements import Kind, bits_of, real_type
from ....dialects.core.tensors import element_kind, element_of, shape_of, size_of
from ...framework.builder import Builder
from ...framework.ops.shorthand import widened
from ...framework.rules import Outcome
from .base import legalization, result_shape
from .steps import (
    narrowed,
)


@legalization(tf.BitcastOp)
def legalize_bitcast(op: tf.BitcastOp, b: Builder) -> Outcome:
    """Bitcast(x) = bitcast_convert(x), with a complex number taken as its two parts"""
    x, element = op.input, element_of(op.result)
    from_complex, to_complex = (element_kind(value) is Kind.COMPLEX for value in (x, op.result))
    if from_complex == to_complex:
        return b.bitcast(x, element)
    if from_complex:
        parts = [b.reshape(part, [*shape_of(x), 1]) for part in (b.real(x), b.imag(x))]
        x = b.concatenate(parts, len(shape_of(x)))
    part, shape = real_type(element), result_shape(op)
    if (count := bits_of(part) // bits_of(element_of(x))) > 1:
        x = b.reshape(x, [size_of(x) // count, count])
    x = b.reshape(b.bitcast(x, part), [*shape, 2] if to_complex else shape)
    if not to_complex:
        return x
    return b.make_complex(
        *(b.reshape(b.slice_axis(x, len(shape), i, i + 1), shape) for i in (0, 1))
    )


def _with_gradient_of(b: Builder, value: SSAValue, finite: SSAValue) -> SSAValue:
    """`value`, to which `finite` adds nothing but its gradient."""
    value, frozen = (b.make(tf.StopGradientOp, x) for x in (value, finite))
    return b.add(value, b.subtract(finite, frozen))


@legalization(tf.FakeQuantLike)
def legalize_fake_quant(op: tf.FakeQuantLike, b: Builder) -> Outcome:
    """FakeQuant(x) = round(clamp(x) / step) * step, between bounds moved so that 0 is a level

    As in TensorFlow, the gradient is that of the clamp alone.
    """
    x, *bounds = (widened(b, value) for value in op.operands)
    if isinstance(op, tf.FakeQuantWithMinMaxArgsOp):
        bounds = b.scalar(op.min, x), b.scalar(op.max, x)
    (low, high), (first, last) = bounds, op.levels
    span = b.subtract(high, low)
    step, per_unit = b.divide(span, last - first), b.divide(last - first, span)
    zero = b.floor(b.add(b.clamp(first, b.subtract(first, b.divide(low, step)), last), 0.5))
    least, most = (b.multiply(b.subtract(level, zero), step) for level in op.levels)
    below = b.minimum(x, _with_gradient_of(b, most, high))
    clamped = b.maximum(below, _with_gradient_of(b, least, low))
    steps = b.multiply(b.subtract(clamped, least), per_unit)
    level = b.floor(b.add(b.subtract(steps, b.subtract(zero, first)), 0.5))
    rounded = _with_gradient_of(b, b.multiply(level, step), clamped)
    is_unset = b.and_(b.compare("EQ", low, 0), b.compare("EQ", high, 0))
    return narrowed(b, b.select(is_unset, 0, rounded), op.result)
