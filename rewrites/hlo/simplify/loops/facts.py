"""What is known of a loop before it runs: its indices, and the windows that they select.

The integers that follow from its counters are worked out for every trip. So no form of index is
special, and wrap-around and clamping are exact.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from xdsl.ir import Operation, SSAValue

from .....analysis.trip_counts import counters_of, trip_count
from .....dialects import mhlo
from .....dialects.core.elements import Array, Kind
from .....dialects.core.ops import captured_by, returned_by
from .....dialects.core.tensors import (
    NotKnown,
    dims_if_ranked,
    element_of,
    is_static,
    is_tensor,
    size_of,
)
from .....dialects.core.values import defined_by, splat_of
from ....framework import Tensor
from ..evaluation import evaluate
from ..movement.indexed import known_indices
from .bodies import is_outside
from .integers import wrapped

MOST_TRIPS = 1 << 17
"""A longer loop is treated like one whose count is not known."""
SPARE_ELEMENTS = 1 << 20
"""All trips together may fill this many elements, or as many as the loop's largest tensor has."""

Start: TypeAlias = Array | Tensor
"""Where a window begins on one axis: its clamped place on each trip, if that is known."""


@dataclass(frozen=True, eq=False)
class Window:
    """The part of a tensor that an op reads or writes on each trip."""

    starts: Sequence[Start]
    shape: tuple[int, ...]

    def moves_along(self) -> dict[int, Array]:
        known = ((i, x) for i, x in enumerate(self.starts) if isinstance(x, np.ndarray))
        return {axis: x for axis, x in known if x.min() < x.max()}

    def is_same(self, other: "Window") -> bool:
        return self.shape == other.shape and all(map(_are_equal, self.starts, other.starts))

    def last_visits(self) -> Array | None:
        """The last trip to each of its places, in their order, if no two places overlap."""
        moving = self.moves_along()
        overlaps = (np.diff(np.unique(x)).min() < self.shape[axis] for axis, x in moving.items())
        if not moving or any(overlaps):
            return None
        places = np.stack(list(moving.values()), 1)
        return len(places) - 1 - np.unique(places[::-1], axis=0, return_index=True)[1]

    def never_meets_earlier(self, other: "Window") -> bool:
        """Whether it surely avoids all that the other window covered on earlier trips."""
        if self.is_same(other) and (visits := self.last_visits()) is not None:
            return len(visits) == len(next(iter(self.moves_along().values())))
        axes = zip(self.starts, self.shape, other.starts, other.shape, strict=True)
        return any(_stays_ahead(*axis) for axis in axes)


def _are_equal(x: Start, y: Start) -> bool:
    return x is y or (isinstance(x, np.ndarray) and isinstance(y, np.ndarray) and (x == y).all())


def _stays_ahead(starts: Start, width: int, others: Start, other_width: int) -> bool:
    if not (isinstance(starts, np.ndarray) and isinstance(others, np.ndarray)):
        return False
    lows, highs = np.minimum.accumulate(others), np.maximum.accumulate(others) + other_width
    return bool(((starts[1:] >= highs[:-1]) | (starts[1:] + width <= lows[:-1])).all())


class LoopFacts:
    def __init__(self, op: mhlo.WhileOp) -> None:
        self.op, self.block = op, op.body.block
        self.news: Sequence[Any] = returned_by(op.body)
        self.count = trip_count(op)
        self.is_counted = self.count is not None and 0 < self.count <= MOST_TRIPS
        self.counters = {x.position: x for x in counters_of(op)} if self.is_counted else {}
        self.all_trips: Array = np.arange((self.is_counted and self.count) or 1)

    @cached_property
    def numbers(self) -> dict[SSAValue, Array]:
        """For each integer or boolean scalar that follows from counters, its value on each trip."""
        numbers: dict[SSAValue, Array] = {}
        for position, start, step in self.counters.values():
            if start is not None:
                steps = self.all_trips.astype(np.uint64) * np.uint64(step % (1 << 64))
                x = self.block.args[position]
                numbers[x] = wrapped(steps + np.uint64(start % (1 << 64)), element_of(x))
        for op in self.block.ops:
            if any(x in numbers for x in op.operands) and _gives_one_integer(op):
                with suppress(NotKnown):
                    numbers[op.results[0]] = self._on_each_trip(op, numbers)
        return {x: each for x, each in numbers.items() if dims_if_ranked(x) == ()}

    def _on_each_trip(self, op: Any, numbers: Mapping[SSAValue, Array]) -> Array:
        def each(x: SSAValue) -> Array:
            if (known := numbers.get(x, splat_of(x))) is None:
                raise NotKnown("an operand does not follow from the counters")
            return np.broadcast_to(known, self.all_trips.shape)

        if isinstance(op, mhlo.ReshapeOp):
            return each(op.operand)
        if isinstance(op, mhlo.DynamicSliceOp):  # It looks the index up in a table.
            pairs = zip(op.start_indices, op.operand.shape, strict=True)
            places = tuple(_clamped(each(x), size - 1) for x, size in pairs)
            if places and is_outside(self.op, op.operand):
                return known_indices(op.operand)[places]
        elif isinstance(results := evaluate(op, list(map(each, op.operands))), list):
            return results[0]
        raise NotKnown("it cannot be worked out")

    @cached_property
    def most_elements(self) -> int:
        sizes = (size_of(x) for x in captured_by(self.op) if is_tensor(x) and is_static(x))
        return max([SPARE_ELEMENTS, *sizes])

    def window_of(self, op: mhlo.DynamicSliceOp | mhlo.DynamicUpdateSliceOp) -> Window:
        shape = (op.result if isinstance(op, mhlo.DynamicSliceOp) else op.update).shape
        rooms = [whole - part for whole, part in zip(op.operand.shape, shape, strict=True)]
        return Window(list(map(self._start, op.start_indices, rooms)), shape)

    def _start(self, x: Tensor, room: int) -> Start:
        if (known := self.numbers.get(x, splat_of(x)) if room else np.zeros((), int)) is None:
            return x
        return np.broadcast_to(_clamped(known, room), self.all_trips.shape)

    def writes_to(self, position: int) -> list[mhlo.DynamicUpdateSliceOp]:
        """The updates that make the state's next value, in order, if nothing else does."""
        writes, x = list[mhlo.DynamicUpdateSliceOp](), self.news[position]
        while write := defined_by(x, mhlo.DynamicUpdateSliceOp):
            writes.append(write)
            x = write.operand
        return writes[::-1] if x is self.block.args[position] else []

    @cached_property
    def untouched_reads(self) -> dict[SSAValue, Tensor]:
        """The slices of the state that no earlier trip has written, and so what they read."""
        return dict(self._untouched_reads()) if self.is_counted else {}

    def _untouched_reads(self) -> Iterator[tuple[SSAValue, Tensor]]:
        for old, init in zip(self.block.args, self.op.operands, strict=True):
            reads = [x for use in old.uses if isinstance(x := use.operation, mhlo.DynamicSliceOp)]
            if reads and old.type == init.type and (writes := self.writes_to(old.index)):
                windows = list(map(self.window_of, writes))
                for read in reads:
                    if all(map(self.window_of(read).never_meets_earlier, windows)):
                        yield read.result, init


def _gives_one_integer(op: Operation) -> bool:
    if not isinstance(op, mhlo.ElementwiseOp | mhlo.ReshapeOp | mhlo.DynamicSliceOp):
        return False
    return is_static(op.result) and size_of(op.result) == 1 and op.result.kind in Kind.BITS


def _clamped(starts: Array, room: int) -> Array:
    wide = starts.astype(np.uint64 if starts.dtype == np.uint64 else np.int64)
    return np.clip(wide, 0, room).astype(np.int64)
