"""Writes a reduction as elementwise ops on whole tensors.

This is how a reduction with any body has a gradient. It never divides, so zeros do no harm.
"""

import math
from collections.abc import Sequence
from functools import partial

from xdsl.ir import SSAValue

from ...dialects import mhlo
from ...dialects.core.tensors import element_of, other_axes, shape_of
from ..building.builder import Builder
from ..building.doubling import window_totals
from ..building.mapping import mapped
from ..building.shorthand import transposed

_Values = Sequence[SSAValue]


def _in_result_types(op: mhlo.ReductionOp, b: Builder, values: _Values) -> list[SSAValue]:
    return [b.convert(x, element_of(y)) for x, y in zip(values, op.results, strict=True)]


def _cut(b: Builder, values: _Values, axis: int, *bounds: int) -> list[SSAValue]:
    return [b.slice_axis(x, axis, *bounds) for x in values]


def _from_inits(op: mhlo.ReductionOp, b: Builder, totals: _Values | None) -> list[SSAValue]:
    shape = shape_of(op.results[0])
    inits = [b.broadcast(x, shape) for x in _in_result_types(op, b, op.init_values)]
    return mapped(b, op.body, *inits, *(b.reshape(x, shape) for x in totals)) if totals else inits


def reduce_as_tree(op: mhlo.ReduceOp, b: Builder) -> list[SSAValue]:
    """Combines neighbours, which halves the length, until one element is left."""
    shape, axes = shape_of(op.inputs[0]), sorted(op.dimensions)
    kept, length = other_axes(len(shape), axes), math.prod(shape[axis] for axis in axes)
    if not length:
        return _from_inits(op, b, None)
    flat = [length, *shape_of(op.results[0])]
    rows = [
        b.reshape(transposed(b, x, [*axes, *kept]), flat)
        for x in _in_result_types(op, b, op.inputs)
    ]
    while length > 1:
        even = length - length % 2
        pairs = mapped(b, op.body, *_cut(b, rows, 0, 0, even, 2), *_cut(b, rows, 0, 1, even, 2))
        if even < length:
            last = _cut(b, rows, 0, even, length)
            pairs = [b.concatenate(parts, 0) for parts in zip(pairs, last, strict=True)]
        rows, length = pairs, (length + 1) // 2
    return _from_inits(op, b, rows)


def reduce_window_by_doubling(op: mhlo.ReduceWindowOp, b: Builder) -> list[SSAValue]:
    low, high = [axis.low for axis in op.window], [axis.high for axis in op.window]
    gaps = [axis.base_dilation - 1 for axis in op.window]
    padded = [b.pad(*pair, low, high, gaps) for pair in zip(op.inputs, op.init_values, strict=True)]
    values, combine = _in_result_types(op, b, padded), partial(mapped, b, op.body)
    for axis, along in reversed(list(enumerate(op.window))):
        size = op.window_dimensions[axis]
        values = window_totals(b, values, combine, axis, size, along.dilation, along.stride)
    return _from_inits(op, b, values)
