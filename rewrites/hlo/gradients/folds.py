"""Writes a reduction as elementwise ops on whole tensors.

This is how a reduction with any body has a gradient. It never divides, so zeros do no harm.
A body that is known to be associative takes log n steps, and any other a loop that keeps the order.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from ....analysis.reducers import is_log_add_exp
from ....dialects import mhlo
from ....dialects.core.tensors import element_of, other_axes, shape_of
from ...framework.builder import Builder
from ...framework.ops.control_flow import for_loop
from ...framework.ops.shorthand import transposed
from ...framework.ops.structured import dynamic_slice, read_at
from ..expand.doubling import window_totals
from ..expand.mapping import mapped

_Values = Sequence[SSAValue]


def _in_result_types(op: mhlo.ReductionOp, b: Builder, values: _Values) -> list[SSAValue]:
    return [b.convert(x, element_of(y)) for x, y in zip(values, op.results, strict=True)]


def _cut(b: Builder, values: _Values, axis: int, *bounds: int) -> list[SSAValue]:
    return [b.slice_axis(x, axis, *bounds) for x in values]


def _from_inits(op: mhlo.ReductionOp, b: Builder, totals: _Values | None) -> list[SSAValue]:
    shape = shape_of(op.results[0])
    inits = [b.broadcast(x, shape) for x in _in_result_types(op, b, op.init_values)]
    return mapped(b, op.body, *inits, *(b.reshape(x, shape) for x in totals)) if totals else inits


def _is_associative(op: mhlo.ReductionOp) -> bool:
    return bool(mhlo.combiners_of(op.body)) or is_log_add_exp(op.body)


def _in_order(
    op: mhlo.ReductionOp, b: Builder, count: int, terms: Callable[[Builder, SSAValue], _Values]
) -> list[SSAValue]:
    def step(b: Builder, i: SSAValue, *totals: SSAValue) -> list[SSAValue]:
        return mapped(b, op.body, *totals, *terms(b, i))

    return for_loop(b, b.constant(count, i64), _from_inits(op, b, None), step)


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
    if not _is_associative(op):
        return _in_order(op, b, length, lambda b, i: [read_at(b, x, i) for x in rows])
    while length > 1:
        even = length - length % 2
        pairs = mapped(b, op.body, *_cut(b, rows, 0, 0, even, 2), *_cut(b, rows, 0, 1, even, 2))
        if even < length:
            last = _cut(b, rows, 0, even, length)
            pairs = [b.concatenate(parts, 0) for parts in zip(pairs, last, strict=True)]
        rows, length = pairs, (length + 1) // 2
    return _from_inits(op, b, rows)


def _of_each_window(op: mhlo.ReduceWindowOp, values: _Values, b: Builder, i: SSAValue) -> _Values:
    """Element `i` of each window over values that are already padded."""
    starts: list[SSAValue] = []
    for along, size in zip(op.window[::-1], op.window_dimensions[::-1], strict=True):
        starts.insert(0, b.multiply(b.remainder(i, size), along.dilation))
        i = b.divide(i, size)
    counts = zip(shape_of(op.results[0]), op.window, strict=True)
    ranges = [range(0, mhlo.dilated(n, along.stride), along.stride) for n, along in counts]
    return [b.slice(dynamic_slice(b, x, starts, [r.stop for r in ranges]), ranges) for x in values]


def reduce_window_by_doubling(op: mhlo.ReduceWindowOp, b: Builder) -> list[SSAValue]:
    low, high = [axis.low for axis in op.window], [axis.high for axis in op.window]
    gaps = [axis.base_dilation - 1 for axis in op.window]
    padded = [b.pad(*pair, low, high, gaps) for pair in zip(op.inputs, op.init_values, strict=True)]
    values, combine = _in_result_types(op, b, padded), partial(mapped, b, op.body)
    if not _is_associative(op):
        size = math.prod(op.window_dimensions)
        return _in_order(op, b, size, partial(_of_each_window, op, values))
    for axis, along in reversed(list(enumerate(op.window))):
        size = op.window_dimensions[axis]
        values = window_totals(b, values, combine, axis, size, along.dilation, along.stride)
    return _from_inits(op, b, values)
