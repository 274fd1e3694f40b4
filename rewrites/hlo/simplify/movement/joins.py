"""What is always simpler about concatenations and pads."""

import math
from collections.abc import Sequence
from operator import add

from .....analysis.views import View
from .....dialects import mhlo
from .....dialects.core.tensors import size_of
from ....framework import Declined, Outcome, Tensor, defined_by, ops, rule
from ....framework.outcomes import unless_dearer
from .planning.layers import Layer, Strided, anything, is_plain, read_layers, rejoined, whole
from .planning.spelling import spelled, take, written_out

Ints = Sequence[int]

_MAX_FLATTENED = 64
"""Without a limit, flattening a chain of concatenations would take quadratic time."""


def _in_one_step(layers: Sequence[Layer]) -> Outcome:
    (box, paint), *others = layers
    if others:
        return Declined("it is made of several pieces")
    if not isinstance(paint, Strided):
        return ops.constant(paint.number, paint.element, [*map(len, box)])  # pyright: ignore[reportAttributeAccessIssue]
    steps = spelled(paint.on(box), paint.source.shape)
    if steps is None or len(steps) > 1:
        return Declined("its one piece takes several ops")
    return written_out(paint.source, steps)


@rule(mhlo.SliceOp)
def slice_of_concatenate(op: mhlo.SliceOp) -> Outcome:
    """concatenate(..., x, ...)[r] = x[r - the offset of x], if r lies within x, and likewise for
    the operand and the update of a dynamic_update_slice
    """
    join = op.operand.owner
    if not isinstance(join, mhlo.ConcatenateOp | mhlo.DynamicUpdateSliceOp) or not size_of(
        op.result
    ):
        return Declined("the operand is not a concatenate or an update, or the slice is empty")
    view = View.part(op.operand.shape, op.ranges)
    layers = read_layers(op.operand, view, whole(view.shape), 1, lambda x: x is join)
    if not layers or not isinstance(paint := layers[0].paint, Strided):
        return _in_one_step(layers) if layers else Declined("it is made of several pieces")
    if paint.source is op.operand:
        return Declined("it is not known where the pieces lie")
    if isinstance(paint.source.owner, mhlo.DynamicUpdateSliceOp) and not op.operand.has_one_use():
        return Declined("for each read to pass a whole chain of updates would take quadratic time")
    return _in_one_step(layers)


def _meeting(a: range, b: range) -> range:
    """The positions in `a` of the numbers that `b` has too."""
    period = b.step // math.gcd(a.step, b.step)
    if (b.start - a.start) % (divisor := b.step // period) or not b:
        return range(0)
    phase = (b.start - a.start) // divisor * pow(a.step // divisor, -1, period)
    least = max(0, -((a.start - b.start) // a.step))
    return range(
        least + (phase - least) % period, min(len(a), (b[-1] - a.start) // a.step + 1), period
    )


@rule(
    lambda x, v, lows, highs, gaps, ranges: ops.slice(ops.pad(x, v, lows, highs, gaps), ranges),
    equation="pad(x, v)[r] = x[r'], broadcast(v) or, if that is cheaper, pad(x[r'], v)",
)
def slice_of_pad(
    x: Tensor, v: Tensor, lows: Sequence[int], gaps: Sequence[int], ranges: Sequence[range]
) -> Outcome:
    axes, shape = zip(x.shape, lows, gaps, strict=True), list(map(len, ranges))
    placed = [range(low, low + size * (gap + 1), gap + 1) for size, low, gap in axes]
    places = list(map(_meeting, ranges, placed))
    if not all(map(len, places)):
        return ops.broadcast(v, shape, ())
    part = take(x, list(map(_meeting, placed, ranges)))
    if list(map(len, places)) == shape:
        return part
    high = [size - 1 - r[-1] for size, r in zip(shape, places, strict=True)]
    interior = [r.step - 1 if len(r) > 1 else 0 for r in places]
    return unless_dearer(ops.pad(part, v, [r.start for r in places], high, interior))


@rule(mhlo.ConcatenateOp)
def flatten_concatenate(op: mhlo.ConcatenateOp) -> Outcome:
    """concatenate(concatenate(x, y), z) = concatenate(x, y, z) and concatenate(x) = x"""
    axis, inputs = op.dimension, list[Tensor]()
    for x in op.inputs:
        inner = defined_by(x, mhlo.ConcatenateOp)
        is_nested = inner is not None and inner.dimension == axis and x.has_one_use()
        if inner and is_nested and len(op.inputs) + len(inner.inputs) <= _MAX_FLATTENED:
            inputs += inner.inputs
        else:
            inputs.append(x)
    if len(inputs) > 1 and inputs == list(op.inputs):
        return Declined("no operand is a concatenate that only this op uses")
    return ops.concatenate(inputs, axis)


@rule(mhlo.ConcatenateOp)
def rejoin_slices(op: mhlo.ConcatenateOp) -> Outcome:
    """concatenate(x[i:j], x[j:k]) = x[i:k], and likewise for any moved pieces of one value that
    make up a slice, a reversal, a transpose or a broadcast of it
    """
    if not all(isinstance(x.owner, mhlo.RearrangeOp) for x in op.inputs) or not is_plain(op):
        return Declined("the operands are not moved data of known shape")
    view = View.whole(op.result.shape)
    layers = read_layers(op.result, view, whole(view.shape), 1, anything) or []
    return _in_one_step(rejoined(layers, forward_only=False))


@rule(
    lambda x, v, lows, highs: ops.pad(x, v, lows, highs),
    when=lambda lows, highs: max((*lows, *highs), default=0) <= 0,
    equation="pad(x) = x[r], if it adds no elements",
)
def pad_without_padding_is_slice(x: Tensor, lows: Sequence[int], highs: Sequence[int]) -> Outcome:
    if not any((*lows, *highs)):
        return x
    axes = zip(x.shape, lows, highs, strict=True)
    return take(x, [range(-low, size + high) for size, low, high in axes])


@rule(
    lambda x, v, a, b, gaps, c, d: ops.pad(ops.pad(x, v, a, b, gaps), v, c, d),
    when=lambda a, b: min((*a, *b), default=0) >= 0,
)
def merge_pads(x: Tensor, v: Tensor, a: Ints, b: Ints, gaps: Ints, c: Ints, d: Ints) -> Outcome:
    return ops.pad(x, v, [*map(add, a, c)], [*map(add, b, d)], gaps)
