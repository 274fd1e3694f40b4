"""Legalization of TensorFlow's Bitcast and quantisation."""

from ....dialects import tf
from ....dialects.core.elements import Kind, bits_of, real_type
from ....dialects.core.tensors import size_of
from ....runtime.formulas.ranges import recode
from ...framework import Outcome, Tensor, ops
from .base import legalization, result_shape


@legalization(tf.BitcastOp)
def legalize_bitcast(op: tf.BitcastOp) -> Outcome:
    """Bitcast(x) = bitcast_convert(x), with a complex number taken as its two parts"""
    x, element = op.input, op.result.element
    from_complex, to_complex = (value.kind is Kind.COMPLEX for value in (x, op.result))
    if from_complex == to_complex:
        return ops.bitcast(x, element)
    if from_complex:
        parts = [ops.reshape(part, [*x.shape, 1]) for part in (ops.real(x), ops.imag(x))]
        x = ops.concatenate(parts, len(x.shape))
    part, shape = real_type(element), result_shape(op)
    if (count := bits_of(part) // bits_of(x.element)) > 1:
        x = ops.reshape(x, [size_of(x) // count, count])
    x = ops.reshape(ops.bitcast(x, part), [*shape, 2] if to_complex else shape)
    if not to_complex:
        return x
    return ops.make_complex(
        *(ops.reshape(ops.slice_axis(x, len(shape), i, i + 1), shape) for i in (0, 1))
    )


def _with_gradient_of(value: Tensor, finite: Tensor) -> Tensor:
    """`value`, to which `finite` adds nothing but its gradient."""
    value, frozen = (ops.make(tf.StopGradientOp, x) for x in (value, finite))
    return value + (finite - frozen)


@legalization(tf.FakeQuantLike)
def legalize_fake_quant(op: tf.FakeQuantLike) -> Outcome:
    """FakeQuant(x) = round(clamp(x) / step) * step, between bounds moved so that 0 is a level

    As in TensorFlow, the gradient is that of the clamp alone.
    """
    x, *bounds = (ops.widened(value) for value in op.operands)
    if isinstance(op, tf.FakeQuantWithMinMaxArgsOp):
        bounds = ops.scalar(op.min, x), ops.scalar(op.max, x)
    (low, high), (first, last) = bounds, op.levels
    span = high - low
    step, per_unit = span / (last - first), (last - first) / span
    zero = ops.floor(ops.clamp(first, first - low / step, last) + 0.5)
    least, most = ((level - zero) * step for level in op.levels)
    below = ops.minimum(x, _with_gradient_of(most, high))
    clamped = ops.maximum(below, _with_gradient_of(least, low))
    steps = (clamped - least) * per_unit
    level = ops.floor(steps - (zero - first) + 0.5)
    rounded = _with_gradient_of(level * step, clamped)
    is_unset = ops.equal(low, 0) & ops.equal(high, 0)
    return ops.select(is_unset, 0, rounded)


@legalization(tf.RangeCodingOp)
def legalize_range_coding(op: tf.RangeCodingOp) -> Outcome:
    """QuantizeV2(x) = round(clamp(x) * scale - offset), and Dequantize its inverse, by the mode"""
    x, *bounds = op.operands
    sizes = ops.sizes(x)
    count = [] if op.axis == -1 else [sizes[op.axis]]
    placed = count and count + [1] * (len(sizes) - 1 - op.axis)
    y, *used = recode(op, x, *(ops.reshape(bound, placed) for bound in bounds))  # pyright: ignore[reportArgumentType]
    return [y, *(ops.reshape(bound, count) for bound in used)]  # pyright: ignore[reportArgumentType, reportReturnType]
