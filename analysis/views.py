"""Any chain of reshapes, transposes, broadcasts, slices and reversals, as one strided view.

An indexing map can say more, but a view is made of a few integers: it composes in microseconds,
and two chains that read the same elements have equal views. No shape here has a size of 0.
"""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import mul
from typing import NamedTuple, TypeAlias

from xdsl.ir import Operation

from ..dialects import mhlo
from ..dialects.core.tensors import Shape

Box: TypeAlias = tuple[range, ...]
"""A range of step 1 on each axis."""


class Run(NamedTuple):
    """A loop over elements. It steps through the flat source, or else along one `axis` of it."""

    size: int
    stride: int
    axis: int | None = None


@lru_cache(4096)
def strides_of(shape: Shape) -> Shape:
    """Those of a tensor in row-major order, with 0 on the axes of size 1."""
    return tuple(math.prod(shape[axis + 1 :]) * (size > 1) for axis, size in enumerate(shape))


def dot(index: Iterable[int], strides: Iterable[int]) -> int:
    return sum(map(mul, index, strides))


def grouped(runs: Sequence[Run], shape: Shape) -> list[list[Run]] | None:
    """The runs that make up each axis, cut where an axis ends, if their sizes allow that."""
    pending, groups = list(reversed(runs)), list[list[Run]]()
    for size in shape:
        groups.append([])
        while size > 1:
            run = pending.pop()
            if size % run.size:
                if run.size % size:
                    return None
                pending.append(rest := run._replace(size=run.size // size))
                run = Run(size, run.stride * rest.size, run.axis)
            groups[-1].append(run)
            size //= run.size
    return groups


def _reach(start: int, runs: Iterable[Run]) -> tuple[int, int]:
    """The least and the greatest position."""
    spans = [run.stride * (run.size - 1) for run in runs]
    return start + sum(min(x, 0) for x in spans), start + sum(max(x, 0) for x in spans)


def _steps_between(low: int, high: int, run: Run) -> range:
    """The steps of the run that have gone from `low` to `high` positions, inclusive."""
    if run.stride < 0:
        low, high = -high, -low
    stride = abs(run.stride)
    return range(max(-(-low // stride), 0), min(high // stride + 1, run.size))


class View(NamedTuple):
    """Its elements, in row-major order, are those that the nested runs visit from `offset` on."""

    shape: Shape
    runs: tuple[Run, ...]
    offset: int

    @staticmethod
    def of(shape: Iterable[int], runs: Iterable[Run], offset: int = 0) -> "View":
        """The one form that has the fewest runs."""
        merged: list[Run] = []
        for size, stride, _ in runs:
            if size > 1:
                continues = merged and merged[-1].stride == size * stride
                merged.append(Run(size * merged.pop().size if continues else size, stride))
        return View(tuple(shape), tuple(merged), offset)

    @staticmethod
    def strided(shape: Sequence[int], strides: Iterable[int], offset: int = 0) -> "View":
        return View.of(shape, map(Run, shape, strides), offset)

    @staticmethod
    def whole(shape: Sequence[int]) -> "View":
        return View.of(shape, [Run(math.prod(shape), 1)])

    @staticmethod
    def transposed(shape: Shape, order: Sequence[int]) -> "View":
        return View.strided([shape[i] for i in order], (strides_of(shape)[i] for i in order))

    @staticmethod
    def part(shape: Shape, ranges: Sequence[range]) -> "View":
        strides = strides_of(shape)
        steps = (r.step * stride for r, stride in zip(ranges, strides, strict=True))
        return View.strided([*map(len, ranges)], steps, dot((r.start for r in ranges), strides))

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def distinct(self) -> int:
        """How many elements it reads."""
        return math.prod(run.size for run in self.runs if run.stride)

    @property
    def strides(self) -> Shape | None:
        """A stride for each axis, unless an axis is made of several runs."""
        groups = grouped(self.runs, self.shape)
        if groups is None or any(len(group) > 1 for group in groups):
            return None
        return tuple(group[0].stride if group else 0 for group in groups)

    def located(self, source: Shape) -> tuple[Shape, tuple[Run, ...]] | None:
        """Its first index in a source of this shape, and its runs along the axes of that.

        There are none if it leaves the source, or if a run wraps around an axis unevenly.
        """
        return _located(self, source)

    def reach(self, source: Shape) -> Box:
        """A box of its source that holds all that it reads."""
        if (found := self.located(source)) is None:
            return tuple(map(range, source))
        starts, runs = found
        spans = (_reach(at, (x for x in runs if x.axis == i)) for i, at in enumerate(starts))
        return tuple(range(low, high + 1) for low, high in spans)

    def then(self, source: Shape, strides: Sequence[int], offset: int) -> "View | None":
        """The view of what its source is a view of, by these strides from this offset."""
        if (found := self.located(source)) is None:
            return None
        starts, runs = found
        steps = (Run(n, 0 if axis is None else step * strides[axis]) for n, step, axis in runs)
        return View.of(self.shape, steps, offset + dot(starts, strides))

    def within(self, source: Shape, box: Box) -> "list[tuple[Box, View]] | None":
        """The box of it that reads a box of its source, and that as a view of the latter alone.

        The list is empty if it reads none of it, and `None` if what does is not a box.
        """
        found = self.located(source)
        if found is None or (groups := grouped(found[1], self.shape)) is None:
            return None
        starts, own, is_box = list(found[0]), list(map(range, self.shape)), True
        for axis, wanted in enumerate(box):
            runs = [run for group in groups for run in group if run.axis == axis]
            low, high = _reach(starts[axis], runs)
            if low in wanted and high in wanted:
                continue
            if high < wanted.start or low >= wanted.stop:
                return []
            runs.remove(major := max(runs, key=lambda run: abs(run.stride)))
            low, high = _reach(starts[axis], runs)
            if not (steps := _steps_between(wanted.start - high, wanted[-1] - low, major)):
                return []
            at = next((i for i, group in enumerate(groups) if group[:1] == [major]), None)
            if at is None or steps != _steps_between(wanted.start - low, wanted[-1] - high, major):
                is_box = False
                continue
            inner = self.shape[at] // major.size
            own[at] = range(steps.start * inner, steps.stop * inner)
            groups[at][0] = major._replace(size=len(steps))
            starts[axis] += steps.start * major.stride
        if not is_box:
            return None
        strides, runs = strides_of(tuple(map(len, box))), (x for group in groups for x in group)
        flat = (Run(n, 0 if axis is None else step * strides[axis]) for n, step, axis in runs)
        offset = dot((start - r.start for start, r in zip(starts, box, strict=True)), strides)
        return [(tuple(own), View.of(map(len, own), flat, offset))]

    def inverse(self, source: Shape) -> "tuple[Box, View] | None":
        """If it reads each element of a box of its source once, the box as a view of itself."""
        if (found := self.located(source)) is None or self.distinct < self.size:
            return None
        starts, runs = found
        own = strides_of(tuple(run.size for run in runs))
        box, back = list[range](), list[Run]()
        for axis, start in enumerate(starts):
            along = [(x, n) for x, n in zip(runs, own, strict=True) if x.axis == axis]
            along.sort(key=lambda pair: -abs(pair[0].stride))
            sizes = tuple(run.size for run, _ in along)
            if tuple(abs(run.stride) for run, _ in along) != strides_of(sizes):
                return None
            low, high = _reach(start, (run for run, _ in along))
            box.append(range(low, high + 1))
            back += [Run(run.size, n if run.stride > 0 else -n) for run, n in along]
        return tuple(box), View.of(map(len, box), back, -_reach(0, back)[0])

    def before(self, op: Operation) -> "View | None":
        """Given a view of the result of a `RearrangeOp`, the same elements of its operand."""
        assert isinstance(op, mhlo.RearrangeOp)
        if isinstance(op, mhlo.ReshapeOp):
            return self
        return self.then(op.result.shape, *_strides_and_offset(op))


@lru_cache(4096)
def _located(view: View, source: Shape) -> tuple[Shape, tuple[Run, ...]] | None:
    if not 0 <= view.offset < math.prod(source):
        return None
    units = strides_of(source)
    starts = tuple(unit and view.offset // unit % n for unit, n in zip(units, source, strict=True))
    runs, pending = list[Run](), list(reversed(view.runs))
    while pending:
        size, stride, _ = run = pending.pop()
        if stride:
            if (
                axis := next((i for i, n in enumerate(units) if 0 < n <= abs(stride)), None)
            ) is None:
                return None
            step, rest = divmod(stride, units[axis])
            fitting = source[axis] // abs(step)
            if rest:
                return None
            if abs(step) * (size - 1) >= source[axis]:  # It goes on along the axis before.
                if fitting < 2 or size % fitting:
                    return None
                pending += Run(fitting, stride), Run(size // fitting, stride * fitting)
                continue
            run = Run(size, step, axis)
        runs.append(run)
    for axis, size in enumerate(source):
        low, high = _reach(starts[axis], (run for run in runs if run.axis == axis))
        if low < 0 or high >= size:
            return None
    return starts, tuple(runs)


def _strides_and_offset(op: mhlo.RearrangeOp) -> tuple[Sequence[int], int]:
    shape = op.operand.shape
    strides = strides_of(shape)
    match op:
        case mhlo.TransposeOp():
            return op.perm.apply(strides), 0
        case mhlo.BroadcastInDimOp():
            moved = dict(zip(op.broadcast_dimensions, strides, strict=True))
            return [moved.get(axis, 0) for axis in range(op.result.rank)], 0
        case mhlo.BroadcastOp():
            return (0,) * len(op.broadcast_sizes) + strides, 0
        case mhlo.SliceOp():
            return list(map(mul, strides, op.strides)), dot(op.start_indices, strides)
        case _:
            assert isinstance(op, mhlo.ReverseOp)
            return reversal(shape, op.dimensions)


def reversal(shape: Shape, axes: Sequence[int]) -> tuple[Sequence[int], int]:
    """Its strides and its offset."""
    strides = strides_of(shape)
    signed = [-stride if axis in axes else stride for axis, stride in enumerate(strides)]
    return signed, sum((shape[axis] - 1) * strides[axis] for axis in axes)
