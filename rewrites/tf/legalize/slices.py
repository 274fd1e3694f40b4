"""Legalization of TensorFlow's slices."""

from typing import Any, NamedTuple

from ....dialects import tf
from ....dialects.core.tensors import Shape
from ....dialects.core.values import ints_of
from ...framework import Outcome, Size, Tensor, ops
from ..steps import cut, entries
from .base import legalization, result_shape, zero_result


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


@legalization(tf.SliceOp)
def legalize_slice(op: tf.SliceOp) -> Outcome:
    """Slice(x, begin, size) = slice(x), or dynamic_slice(x) if begin is not a constant"""
    return _take(op.input, list(map(_Span, entries(op.begin), result_shape(op))))


@legalization(tf.StridedSliceOp)
def legalize_strided_slice(op: tf.StridedSliceOp) -> Outcome:
    """StridedSlice(x) = reshape(reverse(slice(x))), reversing the axes with negative strides"""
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
