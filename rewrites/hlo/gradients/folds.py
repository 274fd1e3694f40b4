"""Writes a reduction as elementwise ops on whole tensors.

This is how a reduction with any body has a gradient. It never divides, so zeros do no harm.
A body that is known to be associative takes log n steps, and any other a loop that keeps the order.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

from xdsl.dialects.builtin import i64

from ....analysis.reducers import is_log_add_exp
from ....dialects import mhlo
from ....dialects.core.tensors import other_axes
from ...framework import Tensor, ops
from ..building.regions import mapped, window_totals

_Values = Sequence[Tensor]


def _in_result_types(op: mhlo.ReductionOp, values: _Values) -> list[Tensor]:
    return [ops.convert(x, y.element) for x, y in zip(values, op.results, strict=True)]


def _cut(values: _Values, axis: int, *bounds: int) -> list[Tensor]:
    return [ops.slice_axis(x, axis, *bounds) for x in values]


def _from_inits(op: mhlo.ReductionOp, totals: _Values | None) -> list[Tensor]:
    shape = op.results[0].shape
    inits = [ops.broadcast(x, shape) for x in _in_result_types(op, op.init_values)]
    return mapped(op.body, *inits, *(ops.reshape(x, shape) for x in totals)) if totals else inits


def _is_associative(op: mhlo.ReductionOp) -> bool:
    return bool(mhlo.combiners_of(op.body)) or is_log_add_exp(op.body)


def _in_order(op: mhlo.ReductionOp, count: int, terms: Callable[[Tensor], _Values]) -> list[Tensor]:
    def step(i: Tensor, *totals: Tensor) -> list[Tensor]:
        return mapped(op.body, *totals, *terms(i))

    return ops.for_loop(ops.constant(count, i64), _from_inits(op, None), step)


def reduce_as_tree(op: mhlo.ReduceOp) -> list[Tensor]:
    """Combines neighbours, which halves the length, until one element is left."""
    shape, axes = op.inputs[0].shape, sorted(op.dimensions)
    kept, length = other_axes(len(shape), axes), math.prod(shape[axis] for axis in axes)
    if not length:
        return _from_inits(op, None)
    flat, inputs = [length, *op.results[0].shape], _in_result_types(op, op.inputs)
    rows = [ops.reshape(ops.transposed(x, [*axes, *kept]), flat) for x in inputs]
    if not _is_associative(op):
        return _in_order(op, length, lambda i: [ops.read_at(x, i) for x in rows])
    while length > 1:
        even = length - length % 2
        pairs = mapped(op.body, *_cut(rows, 0, 0, even, 2), *_cut(rows, 0, 1, even, 2))
        if even < length:
            last = _cut(rows, 0, even, length)
            pairs = [ops.concatenate(parts, 0) for parts in zip(pairs, last, strict=True)]
        rows, length = pairs, (length + 1) // 2
    return _from_inits(op, rows)


def _of_each_window(op: mhlo.ReduceWindowOp, values: _Values, i: Tensor) -> _Values:
    """Element `i` of each window over values that are already padded."""
    starts: list[Tensor] = []
    for along, size in zip(op.window[::-1], op.window_dimensions[::-1], strict=True):
        starts.insert(0, i % size * along.dilation)
        i /= size
    counts = zip(op.results[0].shape, op.window, strict=True)
    ranges = [range(0, mhlo.dilated(n, along.stride), along.stride) for n, along in counts]
    sizes = [r.stop for r in ranges]
    return [ops.slice(ops.dynamic_slice(x, starts, sizes), ranges) for x in values]


def reduce_window_by_doubling(op: mhlo.ReduceWindowOp) -> list[Tensor]:
    low, high = [axis.low for axis in op.window], [axis.high for axis in op.window]
    gaps = [axis.base_dilation - 1 for axis in op.window]
    pairs = zip(op.inputs, op.init_values, strict=True)
    padded = [ops.pad(x, init, low, high, gaps) for x, init in pairs]
    values, combine = _in_result_types(op, padded), partial(mapped, op.body)
    if not _is_associative(op):
        size = math.prod(op.window_dimensions)
        return _in_order(op, size, partial(_of_each_window, op, values))
    for axis, along in reversed(list(enumerate(op.window))):
        size = op.window_dimensions[axis]
        values = window_totals(values, combine, axis, size, along.dilation, along.stride)
    return _from_inits(op, values)
