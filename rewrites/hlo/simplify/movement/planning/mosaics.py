"""Writes layers in the cheapest way, as concatenations, pads and updates."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from ......analysis.views import Box, Run, View, grouped
from ......dialects.core.tensors import size_of
from .....framework import Tensor
from . import plans
from .layers import Layer, Paint, Strided, is_uniform, shifted
from .plans import Fill, Plan, cheapest

_MOST_CELLS = 1024
_MOST_PAINTS = 8
"""Among more than this, the search for a background would take too long."""

_Cells: TypeAlias = tuple[tuple[int, int], ...]
"""A box in the grid."""


class Grid:
    """Cuts space at every edge of some boxes."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        by_axis = zip(*(layer.box for layer in layers), strict=True)
        self.edges = [sorted({at for r in axis for at in (r.start, r.stop)}) for axis in by_axis]
        self.shape = tuple(len(edges) - 1 for edges in self.edges)
        self.is_small = math.prod(self.shape) <= _MOST_CELLS

    def painted(self, layers: Sequence[Layer]) -> tuple[np.ndarray, list[Paint]]:
        """For each cell, the position of its paint in the list, or -1."""
        labels, paints = np.full(self.shape, -1), dict[Paint, int]()
        places = [{at: i for i, at in enumerate(edges)} for edges in self.edges]
        for box, paint in layers:
            cells = (slice(at[r.start], at[r.stop]) for at, r in zip(places, box, strict=True))
            labels[tuple(cells)] = paints.setdefault(paint, len(paints))
        return labels, list(paints)

    def box(self, cells: _Cells) -> Box:
        return tuple(range(at[i], at[j]) for at, (i, j) in zip(self.edges, cells, strict=True))


Viewer: TypeAlias = Callable[[Tensor, View], Plan | None]


def arranged(layers: Sequence[Layer], viewer: Viewer) -> Plan | None:
    """The box around the layers, if they fill it. `viewer` plans a view of a value."""
    if len(layers) == 1:
        return _painting(layers[0].paint, layers[0].box, viewer)
    if not (grid := Grid(layers)).is_small:
        return None
    mosaic = _Mosaic(grid, layers, viewer)
    return None if mosaic.has_holes else mosaic.plan(tuple((0, n) for n in grid.shape))


def _painting(paint: Paint, box: Box, viewer: Viewer) -> Plan | None:
    """On a box without axes, a uniform paint gives its scalar."""
    shape = tuple(map(len, box))
    if isinstance(paint, Fill):
        return plans.filled(paint, shape)
    if isinstance(paint, Strided):
        view = paint.on(box)
        return viewer(paint.source, view) if view.located(paint.source.shape) else None
    if box and is_uniform(paint):
        scalar = _painting(paint, (), viewer)
        return scalar and plans.viewed(scalar, View.strided(shape, [0] * len(shape)))
    return plans.applied(paint.op, shape, [_painting(x, box, viewer) for x in paint.operands])


def _goes_on(paint: Paint, box: Box, only_whole: bool) -> bool:
    """Whether its source has enough elements for the box. To slice it first seldom pays."""
    spare = size_of(paint.source) - paint.on(box).distinct if isinstance(paint, Strided) else -1
    return spare == 0 if only_whole else spare >= 0


class _Mosaic:
    def __init__(self, grid: Grid, layers: Sequence[Layer], viewer: Viewer) -> None:
        self._grid, self._viewer = grid, viewer
        self._labels, self._paints = grid.painted(layers)
        self.has_holes = self._labels.min() < 0
        self._plans: dict[_Cells, Plan | None] = {}

    def plan(self, cells: _Cells) -> Plan | None:
        if cells not in self._plans:
            self._plans[cells] = cheapest(self._ways(cells))
        return self._plans[cells]

    def _ways(self, cells: _Cells) -> Iterator[Plan | None]:
        labels = self._labels[tuple(slice(*pair) for pair in cells)]
        count = len(set(labels.flat))
        if count == 1:
            yield _painting(self._paints[labels.flat[0]], self._grid.box(cells), self._viewer)
            return
        if count <= _MOST_PAINTS or labels.shape == self._labels.shape:
            for corner in dict.fromkeys([labels.flat[0], labels.flat[-1]]):
                yield self._on_background(cells, labels != corner, self._paints[corner])
        for axis, size in enumerate(labels.shape):
            if size > 1:
                yield from self._in_slabs(cells, labels, axis)

    def _in_slabs(self, cells: _Cells, labels: np.ndarray, axis: int) -> Iterator[Plan | None]:
        """Cut wherever that divides no paint."""
        rows, (first, last) = labels.swapaxes(0, axis).reshape(labels.shape[axis], -1), cells[axis]
        cuts = (np.flatnonzero((rows[1:] != rows[:-1]).all(axis=1)) + first + 1).tolist()
        slabs = [(*cells[:axis], x, *cells[axis + 1 :]) for x in pairwise([first, *cuts, last])]
        if not cuts:
            return
        parts = [part for slab in slabs if (part := self.plan(slab))]
        if len(parts) == len(slabs):
            yield plans.joined(parts, axis)
        if labels.size == len(slabs):
            yield self._as_one_view([self._paints[x] for x in labels.flat], slabs, axis)

    def _as_one_view(self, paints: list[Paint], slabs: list[_Cells], axis: int) -> Plan | None:
        """Slabs that are alike, and evenly spaced in their source, are one more run of a view."""
        strided = [x for x in paints if isinstance(x, Strided)]
        if len(strided) < len(paints) or len({x.source for x in strided}) > 1:
            return None
        views = [x.on(self._grid.box(slab)) for x, slab in zip(strided, slabs, strict=True)]
        first, step = views[0], views[1].offset - views[0].offset
        if any(x != first._replace(offset=first.offset + i * step) for i, x in enumerate(views)):
            return None
        groups, shape = grouped(first.runs, first.shape) or [], list(first.shape)
        groups[axis].insert(0, Run(len(views), step))
        shape[axis] *= len(views)
        runs = (run for group in groups for run in group)
        return self._viewer(strided[0].source, View.of(shape, runs, first.offset))

    def _on_background(self, cells: _Cells, is_other: np.ndarray, paint: Paint) -> Plan | None:
        """Pad the rest with a uniform paint, or write it into one that goes on behind it."""
        box, is_inner = self._grid.box(cells), is_other.shape != self._labels.shape
        if not is_uniform(paint) and not _goes_on(paint, box, only_whole=is_inner):
            return None
        spans = zip(cells, np.nonzero(is_other), strict=True)
        rest = tuple((at + int(x.min()), at + int(x.max()) + 1) for (at, _), x in spans)
        if rest == cells:
            return None
        behind = _painting(paint, () if is_uniform(paint) else box, self._viewer)
        if behind is None or (inner := self.plan(rest)) is None:
            return None
        place = shifted(self._grid.box(rest), (-r.start for r in box))
        if is_uniform(paint):
            return plans.padded(inner, behind, place, tuple(map(len, box)))
        return plans.updated(behind, inner, (r.start for r in place))
