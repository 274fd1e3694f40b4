"""The shortest chain of ops for a view: a slice, a reversal, then a transpose or a broadcast.

Each is left out if it can be, and so are the reshapes between them.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from ......analysis.views import Run, View, grouped
from ......dialects.core.tensors import Shape, dims_of
from .....framework import Tensor, ops


class Step(NamedTuple):
    function: Callable[..., Tensor]
    settings: tuple[Any, ...]
    written: int
    """How many elements it writes."""


Steps: TypeAlias = tuple[Step, ...]


@lru_cache(4096)
def spelled(view: View, source: Shape) -> Steps | None:
    """There is no chain for windows that overlap, nor for a diagonal."""
    moving = sorted((run for run in view.runs if run.stride), key=lambda run: -abs(run.stride))
    corner = view.offset + sum(min(run.stride, 0) * (run.size - 1) for run in moving)
    taken = View.of([run.size for run in moving], (Run(n, abs(s)) for n, s, _ in moving), corner)
    if len({abs(run.stride) for run in moving}) < len(moving):
        return None
    dense = {run: math.prod(taken.shape[i + 1 :]) for i, run in enumerate(moving)}
    signed = [Run(x.size, x.stride and dense[x] * (1 if x.stride > 0 else -1)) for x in view.runs]
    rest = View.of(view.shape, signed, sum(max(-x.stride, 0) * (x.size - 1) for x in signed))
    chains = (
        (*first, *last)
        for first, shape in _slicings(taken, source, [view.shape, *_in_source_order(rest)])
        for last in _reorderings(rest, shape)
    )
    return min(chains, key=lambda steps: (sum(x.written for x in steps), len(steps)), default=None)


def _reshape(old: Shape, new: Shape) -> Steps:
    return () if old == new else (Step(ops.reshape, (new,), 0),)


def _slicings(taken: View, source: Shape, goals: Sequence[Shape]) -> Iterator[tuple[Steps, Shape]]:
    """Ways to be left with just the elements that are taken, and the shape that they then have."""
    total = math.prod(source)
    if taken.runs == View.whole(source).runs and not taken.offset:
        yield (), source
        return
    frames = (_frame(taken._replace(shape=goal), total) for goal in (*goals, taken.shape))
    for frame in dict.fromkeys([source, *frames]):
        if frame is None or (found := taken.located(frame)) is None:
            continue
        starts, runs = found
        if len(along := {run.axis: run for run in runs}) == len(runs):
            steps = [along.get(axis, Run(1, 1)) for axis in range(len(frame))]
            pairs = zip(starts, steps, strict=True)
            ranges = tuple(range(at, at + (n - 1) * step + 1, step) for at, (n, step, _) in pairs)
            slicing = Step(ops.slice, (ranges,), taken.size)
            yield (*_reshape(source, frame), slicing), tuple(map(len, ranges))


def _frame(taken: View, total: int) -> Shape | None:
    """A shape of `total` elements, a slice of which may have the very shape of the view."""
    if taken.size != taken.distinct or not taken.runs or (strides := taken.strides) is None:
        return None
    frame, last = list[int](), min(filter(None, strides))
    for stride in strides:
        unit = total if not stride else 1 if stride == last else stride
        if total % unit:
            return None
        frame.append(total // unit)
        total = unit
    return tuple(frame)


def _in_source_order(view: View) -> Iterator[Shape]:
    """Shapes for the source, in which each axis moves as a whole."""
    if (groups := grouped(view.runs, view.shape)) is not None:
        runs = sorted((run for group in groups for run in group), key=lambda x: -abs(x.stride))
        sizes = tuple(run.size for run in runs if run.stride)
        if view.size == view.distinct:
            yield (1,) * view.shape.count(1) + sizes
        yield sizes
    yield tuple(x.size for x in sorted(view.runs, key=lambda x: -abs(x.stride)) if x.stride)


def _reorderings(view: View, source: Shape) -> Iterator[Steps]:
    """Ways to write a view that reads all of its source."""
    if view == View.whole(view.shape):
        yield _reshape(source, view.shape)
        return
    own = [view.shape] * (view.size == view.distinct)
    for frame in dict.fromkeys([source, *own, *_in_source_order(view)]):
        runs = found[1] if (found := view.located(frame)) else None
        if runs is None or any(x.axis is not None and x.size != frame[x.axis] for x in runs):
            continue
        steps = _reshape(source, frame)
        if flipped := tuple(sorted(x.axis for x in runs if x.stride < 0 and x.axis is not None)):
            steps += (Step(ops.reverse, (flipped,), view.distinct),)
        order = [run.axis for run in runs]
        if None not in order and order == sorted(order):  # pyright: ignore[reportArgumentType]
            yield steps + _reshape(frame, view.shape)
            continue
        plain = tuple(run.size for run in runs)
        for shape in view.shape, plain, (1,) * frame.count(1) + plain:
            if placing := _placing(frame, runs, shape):
                yield (*steps, placing, *_reshape(shape, view.shape))


def _placing(frame: Shape, runs: Sequence[Run], shape: Shape) -> Step | None:
    """The one transpose or broadcast that takes the axes of the frame to those of the shape."""
    if (groups := grouped(runs, shape)) is None:
        return None
    places, spare = dict[int, int](), list[int]()
    for place, group in enumerate(groups):
        if all(run.axis is None for run in group):
            spare.append(place)
        elif len(group) == 1 and (axis := group[0].axis) is not None and axis not in places:
            places[axis] = place
        else:
            return None
    if len(places) + len(spare) < len(frame):
        return None
    for axis in range(len(frame)):
        if axis not in places:  # It has size 1, and stays in order if it can.
            places[axis] = next((x for x in spare if x > places.get(axis - 1, -1)), spare[0])
            spare.remove(places[axis])
    size = math.prod(shape)
    if size == math.prod(frame) and not spare:
        return Step(ops.transpose, (tuple(sorted(places, key=places.__getitem__)),), size)
    return Step(ops.broadcast, (shape, tuple(places[axis] for axis in range(len(frame)))), size)


def written_out(x: Tensor, steps: Steps) -> Tensor:
    for step in steps:
        x = step.function(x, *step.settings)
    return x


def _tight(r: range) -> range:
    """The same positions, with a limit just past the last."""
    return range(r.start, r[-1] + 1, r.step if len(r) > 1 else 1) if r else range(0)


def take(x: Tensor, ranges: Sequence[range]) -> Tensor:
    return x if tuple(map(len, ranges)) == dims_of(x) else ops.slice(x, list(map(_tight, ranges)))
