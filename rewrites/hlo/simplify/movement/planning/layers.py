"""Reads pads, concatenations and updates as layers: boxes that are painted one over another."""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

from xdsl.ir import Attribute, Operation

from ......analysis.views import Box, View, dot, grouped, strides_of
from ......dialects import mhlo
from ......dialects.core.elements import by_identity, is_quantized
from ......dialects.core.tensors import Shape, is_static, size_of
from ......dialects.core.values import defined_by, splat_of
from .....framework import Size, Tensor
from .plans import Fill
from .spelling import spelled

JOINS = mhlo.ConcatenateOp, mhlo.PadOp, mhlo.DynamicUpdateSliceOp
_LONGEST_TRAIL = 8
_MOST_INNER_PIECES = 4


class Strided(NamedTuple):
    """Holds the element `origin + index · strides` of the flat source at each index."""

    source: Tensor
    strides: Shape
    origin: int

    def on(self, box: Box) -> View:
        offset = self.origin + dot((r.start for r in box), self.strides)
        return View.strided([*map(len, box)], self.strides, offset)


class Applied(NamedTuple):
    op: mhlo.ElementwiseOp
    operands: "tuple[Paint, ...]"


Paint: TypeAlias = Fill | Strided | Applied


class Layer(NamedTuple):
    box: Box
    paint: Paint


def is_uniform(paint: Paint) -> bool:
    if isinstance(paint, Applied):
        return all(map(is_uniform, paint.operands))
    return isinstance(paint, Fill) or not any(paint.strides)


def whole(shape: Iterable[int]) -> Box:
    return tuple(map(range, shape))


def shifted(box: Box, by: Iterable[int]) -> Box:
    return tuple(range(r.start + n, r.stop + n) for r, n in zip(box, by, strict=True))


def is_plain(op: Operation) -> bool:
    """Whether its values have known shapes and some elements, and are not quantised."""
    return all(_is_plain(x.type) for x in (*op.operands, *op.results))


@by_identity
def _is_plain(type: Attribute) -> bool:
    return is_static(type) and size_of(type) > 0 and not is_quantized(type)


def fill_of(x: Tensor) -> Fill | None:
    return None if (number := splat_of(x)) is None else Fill(number.tobytes(), x.element)


def starts_of(op: mhlo.DynamicSliceOp | mhlo.DynamicUpdateSliceOp) -> list[Size]:
    """Where the window starts. A number has been clamped already, but a value has not."""
    window = op.result if isinstance(op, mhlo.DynamicSliceOp) else op.update
    starts: list[Size] = []
    for start, extent, size in zip(op.start_indices, op.operand.shape, window.shape, strict=True):
        known = 0 if size == extent else splat_of(start)
        starts.append(start if known is None else min(max(int(known), 0), extent - size))
    return starts


def placements(op: object, meeting: Box | None = None) -> list[tuple[Tensor, Box | None]] | None:
    """Where a join puts each operand, in the order of painting. A scalar goes everywhere.

    Those that miss the box `meeting` may be left out.
    """
    match op:
        case mhlo.ConcatenateOp():
            axis = op.dimension
            spans = pairwise(accumulate((x.shape[axis] for x in op.inputs), initial=0))
            wanted = (meeting or whole(op.result.shape))[axis]
            return [
                (x, shifted(whole(x.shape), (at * (i == axis) for i in range(x.rank))))
                for x, (at, end) in zip(op.inputs, spans, strict=True)
                if at < wanted.stop and wanted.start < end
            ]
        case mhlo.PadOp():
            shape = op.operand.shape
            if not any(gap and n > 1 for gap, n in zip(op.interior_padding, shape, strict=True)):
                inside = shifted(whole(shape), op.edge_padding_low)
                return [(op.padding_value, None), (op.operand, inside)]
        case mhlo.DynamicUpdateSliceOp():
            starts = [at for at in starts_of(op) if isinstance(at, int)]
            if len(starts) == op.result.rank:
                inside = shifted(whole(op.update.shape), starts)
                return [(op.operand, whole(op.result.shape)), (op.update, inside)]
    return None


def anything(_: Operation) -> bool:
    return True


def trail(x: Tensor, view: View, passes: Callable[[Operation], bool]) -> list[tuple[Tensor, View]]:
    """The same elements, as a view of each value that `x` is a rearrangement of."""
    stops = [(x, view)]
    while isinstance(op := x.owner, mhlo.RearrangeOp) and len(stops) < _LONGEST_TRAIL:
        if not (passes(op) and is_plain(op)) or (earlier := view.before(op)) is None:
            break
        stops.append((x := op.operand, view := earlier))
    return stops


def repeated_axes(x: Tensor) -> set[int]:
    """Those along which its elements do not change."""
    source, view = trail(x, View.whole(x.shape), anything)[-1]
    if splat_of(source) is not None:
        return set(range(x.rank))
    if iota := defined_by(x, mhlo.IotaOp):
        return set(range(x.rank)) - {iota.iota_dimension}
    groups = grouped(view.runs, view.shape) or []
    return {axis for axis, group in enumerate(groups) if not any(run.stride for run in group)}


def read_layers(
    x: Tensor,
    view: View,
    box: Box,
    deepest: int,
    passes: Callable[[Operation], bool],
    is_wide: bool = True,
) -> list[Layer] | None:
    """The layers of a view of `x` that is put in a box, through at most so many nested joins.

    Only the outermost may have many pieces, and only if `is_wide`. So a concatenation that grows by
    one piece at a time is not read again for each.
    """

    def read(x: Tensor, view: View, box: Box, depth: int) -> list[Layer] | None:
        stops = trail(x, view, passes)
        x, view = stops[-1]
        if fill := fill_of(x):
            return [Layer(box, fill)]
        is_open = isinstance(op := x.owner, JOINS) and depth and passes(op) and is_plain(op)
        if is_open and (layers := read_join(x, view, box, depth - 1)):
            return layers
        paint = next(filter(None, (_strided(x, view, box) for x, view in reversed(stops))), None)
        return paint and [Layer(box, paint)]

    def read_join(joined: Tensor, view: View, box: Box, depth: int) -> list[Layer] | None:
        layers, shape = list[Layer](), joined.shape
        repeated = whole(view.shape), View.strided(view.shape, [0] * len(box))
        placed = placements(joined.owner, view.reach(shape)) or ()
        if len(placed) > _MOST_INNER_PIECES and not (is_wide and depth + 1 == deepest):
            return None
        for x, place in placed:
            if (parts := [repeated] if place is None else view.within(shape, place)) is None:
                return None
            for own, part in parts:
                if (more := read(x, part, shifted(own, (r.start for r in box)), depth)) is None:
                    return None
                layers = more if part.shape == view.shape else layers + more
        return layers

    return read(x, view, box, deepest)


def _strided(x: Tensor, view: View, box: Box) -> Strided | None:
    if (strides := view.strides) is None or spelled(view, x.shape) is None:
        return None
    # A slice that is one element thick has the same paint as its neighbours in the source.
    own = strides_of(x.shape)
    if len(own) == len(box) and View.strided(view.shape, own, view.offset) == view:
        strides = own
    return Strided(x, strides, view.offset - dot((r.start for r in box), strides))


def rejoined(layers: Iterable[Layer], forward_only: bool) -> list[Layer]:
    """Neighbours that read on through one source become one layer."""
    done: list[Layer] = []
    for layer in layers:
        while done and (both := next(_unions(done[-1], layer, forward_only), None)):
            layer = both
            done.pop()
        done.append(layer)
    return done


def _unions(first: Layer, second: Layer, forward_only: bool) -> Iterator[Layer]:
    (a, p), (b, q) = first, second
    if not (isinstance(p, Strided) and isinstance(q, Strided) and p.source is q.source):
        return
    axes = [axis for axis, r in enumerate(a) if r != b[axis]]
    if len(axes) != 1 or a[axis := axes[0]].stop != b[axis].start:
        return
    box, start = (*a[:axis], range(a[axis].start, b[axis].stop), *a[axis + 1 :]), p.on(a).offset
    step = (q.on(b).offset - start) // len(a[axis])
    if step > 0 or not forward_only:
        strides = (*p.strides[:axis], step, *p.strides[axis + 1 :])
        both = _strided(p.source, View.strided([*map(len, box)], strides, start), box)
        if both and both.on(a) == p.on(a) and both.on(b) == q.on(b):
            yield Layer(box, both)
