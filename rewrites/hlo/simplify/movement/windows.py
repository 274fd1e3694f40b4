"""Dynamic slices and updates. A start is clamped, so equal starts agree only for equal sizes."""

from collections.abc import Sequence
from typing import NamedTuple

from .....analysis.ranges import range_of
from .....analysis.views import View
from .....dialects import mhlo
from .....dialects.core.elements import Kind, value_range
from .....dialects.core.tensors import NotKnown, Shape, axes_across, long_axes
from ....framework import Declined, Outcome, Size, Tensor, defined_by, ops, rule
from .planning.layers import fill_of, is_plain, starts_of
from .planning.planner import SEEN_THROUGH, Planner, can_start

_Update = mhlo.DynamicUpdateSliceOp
_MOST_UPDATES_BACK = 8


class _Span(NamedTuple):
    """Where a window lies along one axis."""

    start: Size
    size: int

    def holds(self, other: "_Span") -> bool:
        """Clamping moves the larger of two windows back no further than their sizes differ."""
        if isinstance(self.start, int) and isinstance(other.start, int):
            return self.start <= other.start <= self.start + self.size - other.size
        return self.start is other.start and self.size >= other.size

    def fits(self, extent: int) -> bool:
        """Whether its start is known not to be clamped."""
        start = self.start
        return isinstance(start, int) or range_of(start).is_within(0, extent - self.size)

    def misses(self, other: "_Span") -> bool:
        if isinstance(self.start, int) and isinstance(other.start, int):
            return not -other.size < other.start - self.start < self.size
        return False


def _window(op: mhlo.SliceOp | mhlo.DynamicSliceOp | _Update) -> list[_Span]:
    if not is_plain(op):
        raise NotKnown("a shape is unknown or empty")
    if not isinstance(op, mhlo.SliceOp):
        part = op.update if isinstance(op, _Update) else op.result
        return list(map(_Span, starts_of(op), part.shape))
    if any(r.step > 1 and len(r) > 1 for r in op.ranges):
        raise NotKnown("the slice has strides")
    return [_Span(r.start, len(r)) for r in op.ranges]


def _starts(starts: Sequence[Size]) -> Sequence[Size]:
    if not can_start(starts):
        raise NotKnown("the starts do not fit one type")
    return starts


def _read(x: Tensor, window: Sequence[_Span]) -> Tensor:
    sizes = tuple(span.size for span in window)
    return (
        x if sizes == x.shape else ops.dynamic_slice(x, _starts([x.start for x in window]), sizes)
    )


def _covers(outer: Sequence[_Span], inner: Sequence[_Span], shape: Shape) -> bool:
    return all(a.size == n or a.holds(b) for a, b, n in zip(outer, inner, shape, strict=True))


def _are_apart(first: Sequence[_Span], second: Sequence[_Span]) -> bool:
    return any(map(_Span.misses, first, second))


@rule(_Update)
def drop_idle_update(op: _Update) -> Outcome:
    """update(x, u, s) = u if u is as large as x, and = x if u is what x holds there"""
    x, update = op.operand, op.update
    if update.shape == x.shape:
        return update
    if (fill := fill_of(x)) and fill == fill_of(update):
        return x
    read = update.owner
    if isinstance(read, mhlo.SliceOp | mhlo.DynamicSliceOp) and read.operand is x:
        return x if _window(read) == _window(op) else Declined("it was read from another place")
    return Declined("the update changes a part")


@rule(_Update, if_cheaper=True)
def drop_overwritten_update(op: _Update) -> Outcome:
    """update(update(x, u, s), w, t) = update(x, w, t), if w covers u, with any updates between"""
    later, x = [op], op.operand
    while (earlier := defined_by(x, _Update)) and len(later) <= _MOST_UPDATES_BACK:
        x = earlier.operand
        if _covers(_window(op), _window(earlier), x.shape):
            for update in reversed(later):
                x = ops.remake(update, x, *update.operands[1:])
            return x
        later.append(earlier)
    return Declined("it covers no earlier update")


@rule(_Update, if_cheaper=True)
def merge_updates(op: _Update) -> Outcome:
    """update(update(x, u, s), w, t) = update(x, u joined with w, min(s, t)), if together they fill
    a box and that is cheaper
    """
    later, x = list[_Update](), op.operand
    while (
        (earlier := defined_by(x, _Update)) and x.has_one_use() and len(later) < _MOST_UPDATES_BACK
    ):
        x = earlier.operand
        if not isinstance(merged := _merged(earlier, op), Declined):
            x = ops.dynamic_update_slice(x, *merged)
            for update in reversed(later):
                x = ops.remake(update, x, *update.operands[1:])
            return x
        if not _are_apart(_window(op), _window(earlier)):
            break
        later.append(earlier)
    return Declined("it fills no box with an earlier update")


def _merged(first: _Update, second: _Update) -> tuple[Tensor, Sequence[Size]] | Declined:
    starts, boxes = list[Size](), (list[range](), list[range]())
    for spans in zip(_window(first), _window(second), strict=True):
        known = [span.start for span in spans if isinstance(span.start, int)]
        if len(known) < len(spans) and spans[0] != spans[1]:
            return Declined("it is not known how they lie")
        starts.append(min(known) if known else spans[0].start)
        for box, span, at in zip(boxes, spans, known or [0, 0], strict=True):
            box.append(range(at, at + span.size))
    planner, updates = Planner(first, second), (first.update, second.update)
    pairs = zip(updates, map(tuple, boxes), strict=True)
    plan = planner.arranged([layer for x, box in pairs for layer in planner.layers(x, box)])
    return (plan.build({}), _starts(starts)) if plan else Declined("they fill no box")


@rule(mhlo.SliceOp, mhlo.DynamicSliceOp)
def read_back_update(op: mhlo.SliceOp | mhlo.DynamicSliceOp) -> Outcome:
    """slice(update(x, u, s), t) = slice(u, t - s) if it lies within u, and slice(x, t) if it
    misses u
    """
    if (update := defined_by(op.operand, _Update)) is None:
        return Declined("the operand is not an update")
    read, written = _window(op), _window(update)
    if _are_apart(read, written):
        if defined_by(update.operand, _Update) and not op.operand.has_one_use():
            return Declined("for each read to pass a chain of updates would take quadratic time")
        return ops.remake(op, update.operand, *op.operands[1:])
    inside: list[_Span] = []
    for own, other, extent in zip(read, written, op.operand.shape, strict=True):
        if other.size == extent:
            inside.append(own)
        elif other.holds(own) and isinstance(own.start, int):
            inside.append(_Span(own.start - other.start, own.size))
        elif own == other or (other.holds(own) and other.fits(extent)):
            inside.append(_Span(0, own.size))
        else:
            return Declined("it may read both the update and what is around it")
    return _read(update.update, inside)


def _clamped(span: _Span, extent: int) -> Size:
    if isinstance(start := span.start, int):
        return start
    if extent > value_range(start.element)[1]:
        raise NotKnown("a sum of starts might overflow")
    return start if span.fits(extent) else ops.clamp(0, start, extent - span.size)


@rule(mhlo.SliceOp, mhlo.DynamicSliceOp, if_cheaper=True)
def merge_dynamic_slices(op: mhlo.SliceOp | mhlo.DynamicSliceOp) -> Outcome:
    """slice(slice(x, s), t) = slice(x, clamp(s) + clamp(t)), where either is dynamic, with any
    axes of size 1 added or dropped between them, if that is cheaper
    """
    between = defined_by(op.operand, mhlo.ReshapeOp)
    inner = (between or op).operand.owner
    if not isinstance(inner, mhlo.SliceOp | mhlo.DynamicSliceOp):
        return Declined("the operand is not a slice")
    if isinstance(op, mhlo.SliceOp) and isinstance(inner, mhlo.SliceOp):
        return Declined("neither is dynamic")
    if (places := axes_across(inner.result.shape, op.operand.shape)) is None:
        return Declined("the reshape splits or merges axes")
    window, outer = _window(inner), _window(op)
    if len({x.start.element for x in window + outer if isinstance(x.start, Tensor)}) > 1:
        return Declined("the starts differ in type")
    for axis, place in places.items():
        first, second, extent = window[axis], outer[place], inner.operand.shape[axis]
        if first.size == extent:
            window[axis] = second
        elif first.size != second.size:
            if isinstance(second.start, Tensor) and extent > value_range(second.start.element)[1]:
                return Declined("the sum of the starts might overflow")
            terms = [x for x in (_clamped(first, extent), _clamped(second, first.size)) if x != 0]
            window[axis] = _Span(sum(terms[1:], terms[0]) if terms else 0, second.size)
    return ops.reshape(_read(inner.operand, window), op.result.shape)


@rule(mhlo.DynamicSliceOp, if_cheaper=True)
def slice_before_moving(op: mhlo.DynamicSliceOp) -> Outcome:
    """dynamic_slice(move(x), s) = move(dynamic_slice(x, s')), for a transpose or a broadcast, and
    dynamic_slice(iota, s) = iota + clamp(s), if that is cheaper
    """
    match move := op.operand.owner:
        case mhlo.TransposeOp():
            return ops.remake(move, _read(move.operand, move.perm.inverse.apply(_window(op))))
        case mhlo.BroadcastInDimOp():
            window, axes = _window(op), move.broadcast_dimensions
            own = long_axes(move.operand.shape)
            spans = [window[at] if axis in own else _Span(0, 1) for axis, at in enumerate(axes)]
            return ops.broadcast(_read(move.operand, spans), op.result.shape, axes)
        case mhlo.IotaOp() if op.result.kind in Kind.INTEGER:
            axis, (shape, element) = move.iota_dimension, (op.result.shape, op.result.element)
            if (extent := op.operand.shape[axis]) > value_range(element)[1]:
                return Declined("the iota wraps around")
            start = _clamped(_window(op)[axis], extent)
            first = ops.broadcast(ops.convert(ops.scalar(start, op.result), element), shape, ())
            return ops.iota(shape, axis, element) + first if shape[axis] > 1 else first
        case _:
            return Declined("the operand is not a transpose, a broadcast or an integer iota")


@rule(mhlo.DynamicSliceOp, if_cheaper=True)
def slice_known_axes_first(op: mhlo.DynamicSliceOp) -> Outcome:
    """dynamic_slice(x, s) = dynamic_slice(x[the axes whose starts are known], s'), if that makes x
    cheaper
    """
    if not isinstance(op.operand.owner, SEEN_THROUGH):
        return Declined("the operand is neither moved data nor computed elementwise")
    window, shape = _window(op), op.operand.shape
    ranges = [
        range(at, at + size) if isinstance(at, int) else range(extent)
        for (at, size), extent in zip(window, shape, strict=True)
    ]
    if tuple(map(len, ranges)) == shape:
        return Declined("no known start leaves anything out")
    if (plan := Planner(op).view(op.operand, View.part(shape, ranges))) is None:
        return Declined("there is no other way to write it")
    return _read(
        plan.build({}), [x._replace(start=0) if isinstance(x.start, int) else x for x in window]
    )


@rule(mhlo.DynamicSliceOp, after=(mhlo.ReshapeOp,))
def slice_before_reshaping(op: mhlo.DynamicSliceOp) -> Outcome:
    """dynamic_slice(reshape(x), s) = reshape(dynamic_slice(x, s')), if the reshape only adds or
    drops axes of size 1, so that the laws above find x
    """
    reshape = defined_by(op.operand, mhlo.ReshapeOp)
    if not reshape or not op.operand.has_one_use() or reshape.parent is not op.parent:
        return Declined("the reshape is needed elsewhere, or lies in another block")
    x, window = reshape.operand, _window(op)
    if (places := axes_across(x.shape, op.operand.shape)) is None:
        return Declined("the reshape splits or merges axes")
    spans = [window[places[axis]] if axis in places else _Span(0, 1) for axis in range(x.rank)]
    return ops.reshape(_read(x, spans), op.result.shape)
