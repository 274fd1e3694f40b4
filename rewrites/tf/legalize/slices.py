"""Legalization of TensorFlow's slices."""

from typing import Any, NamedTuple

from ....dialects import tf
from ....dialects.core.tensors import Shape, is_static
from ....dialects.core.values import ints_of, is_constant
from ...framework import Outcome, Size, Tensor, ops
from ..run_time_sizes import allow_for, between, choose, equal, larger, sizes_in, smaller
from ..steps import cut, entries
from .base import legalization, result_shape, result_sizes, zero_result


class _Span(NamedTuple):
    """The positions that a slice takes from one axis, at least one."""

    lowest: Size
    length: int
    step: int = 1

    @property
    def extent(self) -> int:
        return (self.length - 1) * abs(self.step) + 1


def _spans(op: tf.StridedSliceLike, whole: Shape, part: Shape) -> list[_Span]:
    begin, end, strides = op.operands[1:4]
    bounds = entries(begin), entries(end), ints_of(strides)
    sizes, lengths = iter(whole), iter(part)
    spans: list[_Span] = []
    for item in op.subscripts(len(whole), *bounds):
        if item is None:
            next(lengths)
            continue
        size = next(sizes)
        first: Any
        if isinstance(item, slice):
            first, length, step = item.start, next(lengths), item.step
        else:
            first, length, step = item, 1, 1
        back = min(step * (length - 1), 0)
        if isinstance(first, Tensor):  # A dynamic slice clamps, as TensorFlow's bounds do.
            first = ops.select(first < 0, first + size, first)
            lowest = first + back if back else first
        else:
            lowest = range(size)[first::step].start + back
        spans.append(_Span(lowest, length, step if length > 1 else 1))
    return spans


def _take(x: Tensor, spans: list[_Span]) -> Tensor:
    starts: list[Any] = [span.lowest for span in spans]
    if not all(isinstance(start, int) for start in starts):
        x = ops.dynamic_slice(x, starts, [span.extent for span in spans])
        starts = [0] * len(spans)
    ranges = [range(at, at + s.extent, abs(s.step)) for at, s in zip(starts, spans, strict=True)]
    return cut(x, ranges)


def _flipped(x: Tensor, spans: list[_Span]) -> Tensor:
    backward = [axis for axis, span in enumerate(spans) if span.step < 0]
    return ops.reverse(x, backward) if backward else x


def _has_known_shapes(op: tf.TfOp) -> bool:
    return is_static(op.operands[0]) and is_static(op.inferred_types()[0])


def _take_at_run_time(op: tf.StridedSliceOp) -> Tensor:
    """An axis with a negative stride is reversed first, and its bounds are mirrored."""
    allow_for(op.input)
    x, sizes = op.input, ops.sizes(op.input)
    items = op.subscripts(len(sizes), *map(sizes_in, op.operands[1:]))
    bounds: list[tuple[Size, Size, Size]] = []
    for axis, item in enumerate(item for item in items if item is not None):
        if not isinstance(item, slice):
            at = _from_start(item, sizes[axis])
            bounds.append((at, at + 1, 1))
            continue
        if isinstance(is_backward := item.step < 0, Tensor):
            x = ops.select(is_backward, ops.reverse(x, [axis]), x)
        elif is_backward:
            x = ops.reverse(x, [axis])
        bounds.append(_forward_bounds(item, sizes[axis], is_backward))
    x = between(x, *zip(*bounds, strict=True)) if bounds else x
    if all(isinstance(item, slice) for item in items):
        return x
    taken = iter(ops.sizes(x))
    paired = [(item, 1 if item is None else next(taken)) for item in items]
    kept = [size for item, size in paired if item is None or isinstance(item, slice)]
    return ops.reshape(x, result_sizes(op, lambda: kept))


def _from_start(index: Any, size: Size) -> Size:
    return choose(index < 0, index + size, index)


def _forward_bounds(item: Any, size: Size, is_backward: bool | Tensor) -> tuple[Size, Size, Size]:
    def position(index: Size) -> Size:
        at = larger(_from_start(index, size), -1)
        return smaller(larger(choose(is_backward, size - 1 - at, at), 0), size)

    start = 0 if item.start is None else position(item.start)
    limit = size if item.stop is None else larger(position(item.stop), start)
    return start, limit, abs(item.step)


@legalization(tf.SliceOp)
def legalize_slice(op: tf.SliceOp) -> Outcome:
    """Slice(x, begin, size) = slice(x), or dynamic_slice(x) if begin is not a constant"""
    if _has_known_shapes(op):
        return _take(op.input, list(map(_Span, entries(op.begin), result_shape(op))))
    allow_for(op.input)
    starts, counts = sizes_in(op.begin), sizes_in(op.size)
    rows = zip(starts, counts, ops.sizes(op.input), strict=True)
    return between(op.input, starts, [choose(equal(n, -1), end, at + n) for at, n, end in rows])


@legalization(tf.StridedSliceOp)
def legalize_strided_slice(op: tf.StridedSliceOp) -> Outcome:
    """StridedSlice(x) = reshape(reverse(slice(x))), reversing the axes with negative strides"""
    if not (_has_known_shapes(op) and is_constant(op.strides)):
        return _take_at_run_time(op)
    shape = result_shape(op)
    spans = _spans(op, op.input.shape, shape)
    return ops.reshape(_flipped(_take(op.input, spans), spans), shape)


@legalization(tf.StridedSliceGradOp, zero_if_empty=["dy"])
def legalize_strided_slice_grad(op: tf.StridedSliceGradOp) -> Outcome:
    """StridedSliceGrad(dy) = pad(reverse(reshape(dy)), 0), putting it where the slice was"""
    shape = result_shape(op)
    spans = _spans(op, shape, op.dy.shape)
    dy = _flipped(ops.reshape(op.dy, [span.length for span in spans]), spans)
    starts: list[Any] = [span.lowest for span in spans]
    gaps, none = [abs(span.step) - 1 for span in spans], [0] * len(spans)
    if all(isinstance(start, int) for start in starts):
        rest = [size - at - s.extent for size, at, s in zip(shape, starts, spans, strict=True)]
        return ops.pad(dy, 0, starts, rest, gaps)
    spread = ops.padded(dy, none, none, gaps)
    return ops.dynamic_update_slice(zero_result(op), spread, starts)


@legalization(tf.XlaDynamicUpdateSliceOp)
def legalize_update_slice(op: tf.XlaDynamicUpdateSliceOp) -> Outcome:
    """XlaDynamicUpdateSlice(x, update, at) = dynamic_update_slice(x, update, at[0], at[1], ...)"""
    starts = [ops.entry(op.indices, i) for i in range(op.input.rank)]
    return ops.dynamic_update_slice(op.input, op.update, starts)
