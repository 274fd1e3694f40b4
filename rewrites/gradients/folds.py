"""Writes an op that applies a region to scalars as elementwise ops on whole tensors.

This is how a reduction with any body has a gradient. It never divides, so zeros do no harm.
"""

import math
from collections.abc import Sequence
from functools import reduce

from xdsl.ir import Region, SSAValue

from ...dialects import mhlo
from ...dialects.core.base import ConstantLike, Elementwise
from ...dialects.core.errors import name_of
from ...dialects.core.tensors import NotKnown, element_of, other_axes, shape_of, with_dims
from ...dialects.core.values import returned_by
from ..building.builder import Builder
from .shapes import transposed

_Values = Sequence[SSAValue]


def mapped(b: Builder, region: Region, *operands: SSAValue) -> list[SSAValue]:
    """The region applied at each position of the operands."""
    shape = shape_of(operands[0])
    values: dict[SSAValue, SSAValue] = dict(zip(region.block.args, operands, strict=True))

    def spread(x: SSAValue) -> SSAValue:
        return b.broadcast(values.get(x, x), shape)

    for op in list(region.ops)[:-1]:
        if isinstance(op, ConstantLike):
            b.insert(op.clone(values))
        elif isinstance(op, mhlo.BroadcastInDimOp | mhlo.ReshapeOp) and not shape_of(op.result):
            values[op.result] = spread(op.operand)
        elif isinstance(op, Elementwise) and not shape_of(op.results[0]):
            new = type(op).create(
                operands=list(map(spread, op.operands)),
                result_types=[with_dims(op.results[0], shape)],
                properties=dict(op.properties),
            )
            values[op.results[0]] = b.insert(new).results[0]
        else:
            raise NotKnown("its body has a '{}', which is not elementwise", name_of(op))
    return list(map(spread, returned_by(region)))


def _widened(op: mhlo.ReductionOp, b: Builder, values: _Values) -> list[SSAValue]:
    return [b.convert(x, element_of(y)) for x, y in zip(values, op.results, strict=True)]


def _cut(b: Builder, values: _Values, axis: int, *bounds: int) -> list[SSAValue]:
    return [b.slice_axis(x, axis, *bounds) for x in values]


def _from_inits(op: mhlo.ReductionOp, b: Builder, totals: _Values | None) -> list[SSAValue]:
    shape = shape_of(op.results[0])
    inits = [b.broadcast(x, shape) for x in _widened(op, b, op.init_values)]
    return mapped(b, op.body, *inits, *(b.reshape(x, shape) for x in totals)) if totals else inits


def reduce_as_tree(op: mhlo.ReduceOp, b: Builder) -> list[SSAValue]:
    """Combines neighbours, which halves the length, until one element is left."""
    shape, axes = shape_of(op.inputs[0]), sorted(op.dimensions)
    kept, length = other_axes(len(shape), axes), math.prod(shape[axis] for axis in axes)
    if not length:
        return _from_inits(op, b, None)
    flat = [length, *shape_of(op.results[0])]
    rows = [b.reshape(transposed(b, x, [*axes, *kept]), flat) for x in _widened(op, b, op.inputs)]
    while length > 1:
        even = length - length % 2
        pairs = mapped(b, op.body, *_cut(b, rows, 0, 0, even, 2), *_cut(b, rows, 0, 1, even, 2))
        if even < length:
            last = _cut(b, rows, 0, even, length)
            pairs = [b.concatenate(parts, 0) for parts in zip(pairs, last, strict=True)]
        rows, length = pairs, (length + 1) // 2
    return _from_inits(op, b, rows)


def reduce_window_by_doubling(op: mhlo.ReduceWindowOp, b: Builder) -> list[SSAValue]:
    """Along each axis, a window of 2n is two windows of n."""
    low, high = [axis.low for axis in op.window], [axis.high for axis in op.window]
    gaps = [axis.base_dilation - 1 for axis in op.window]
    padded = [b.pad(*pair, low, high, gaps) for pair in zip(op.inputs, op.init_values, strict=True)]
    values = _widened(op, b, padded)
    for axis in reversed(range(len(low))):
        along, size = op.window[axis], op.window_dimensions[axis]
        span = mhlo.dilated(shape_of(op.results[0])[axis], along.stride)
        parts: list[list[SSAValue]] = []
        for bit in range(size.bit_length()):
            if bit:
                half, end = along.dilation << (bit - 1), shape_of(values[0])[axis]
                halves = *_cut(b, values, axis, 0, end - half), *_cut(b, values, axis, half, end)
                values = mapped(b, op.body, *halves)
            if size >> bit & 1:
                start = size % (1 << bit) * along.dilation
                parts.append(_cut(b, values, axis, start, start + span, along.stride))
        values = reduce(lambda olds, news: mapped(b, op.body, *olds, *news), parts)
    return _from_inits(op, b, values)
