"""Finds that several values are computed alike, and computes them side by side."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from xdsl.ir import Operation, OpResult

from ....dialects import mhlo
from ....dialects.core.ops import are_equivalent
from ....dialects.core.values import dense_of
from ...framework import Tensor, ops
from .rows import batch, can_batch
from .stacks import Batch, Stack, as_stack, inserted, reshaped, stack_of_slices

Lanes: TypeAlias = tuple[Tensor, ...]
"""Values of one type."""

_DEEPEST = 32


class Run(NamedTuple):
    """Slices of one value, each `step` further along an axis than the last."""

    source: Tensor
    first: Sequence[range]
    axis: int
    step: int
    length: int

    @staticmethod
    def leading(source: Tensor, slices: Sequence[Sequence[range]]) -> "Run | None":
        """The longest that the slices begin with, if it has at least two."""
        first, second = slices[0], slices[:2][-1]
        moved = [i for i, (r, s) in enumerate(zip(first, second, strict=True)) if r != s]
        if len(moved) != 1:
            return None
        axis, length = moved[0], 1
        r, step = first[axis], second[axis].start - first[axis].start
        for ranges in islice(slices, 1, None):
            shifted = range(r.start + step * length, r.stop + step * length, r.step)
            if list(ranges) != [*first[:axis], shifted, *first[axis + 1 :]]:
                break
            length += 1
        return Run(source, first, axis, step, length) if length > 1 else None

    @property
    def is_tiling(self) -> bool:
        """Whether they are rows, or adjoin."""
        r = self.first[self.axis]
        return len(r) == 1 or abs(self.step) == len(r) * r.step

    def stack(self) -> Stack:
        stack = stack_of_slices(*self)
        assert stack is not None
        return stack


def run_of(lanes: Lanes) -> Run | None:
    slices: list[Any] = [x.owner for x in lanes]
    if not all(isinstance(x, mhlo.SliceOp) and x.operand is slices[0].operand for x in slices):
        return None
    run = Run.leading(slices[0].operand, [x.ranges for x in slices])
    return run if run and run.length == len(lanes) and run.is_tiling else None


def are_same(lanes: Lanes) -> bool:
    first, constant = lanes[0], dense_of(lanes[0])
    return all(x is first or (constant is not None and dense_of(x) == constant) for x in lanes)


def are_alike(a: Operation, b: Operation) -> bool:
    """Whether they differ in nothing but the values of their operands."""
    return (
        type(a) is type(b)
        and (a.operand_types, a.result_types) == (b.operand_types, b.result_types)
        and (a.properties, a.attributes) == (b.properties, b.attributes)
        and all(map(are_equivalent, a.regions, b.regions))
    )


def columns_of(lanes: Lanes) -> list[Lanes] | None:
    """The lanes of each operand, if these are the same result of like ops."""
    first = lanes[0]
    if not isinstance(first, OpResult) or not first.op.operands:
        return None
    for x in lanes[1:]:
        if not (isinstance(x, OpResult) and x.index == first.index and are_alike(first.op, x.op)):
            return None
    if not can_batch(first.op):
        return None
    return list(zip(*(x.owner.operands for x in lanes), strict=True))  # pyright: ignore[reportAttributeAccessIssue]


class Stacker:
    def __init__(self, most_elements: int) -> None:
        self._most_elements = most_elements
        self._batches: dict[Lanes, Batch] = {}
        self._regular: dict[Lanes, bool] = {}

    def is_regular(self, lanes: Lanes, depth: int = _DEEPEST) -> bool:
        """Whether they can be stacked without copying them one by one."""
        if lanes not in self._regular:
            is_at_hand = are_same(lanes) or run_of(lanes) is not None
            columns = None if is_at_hand or not depth else columns_of(lanes)
            is_made = columns is not None and all(self.is_regular(x, depth - 1) for x in columns)
            self._regular[lanes] = is_at_hand or is_made
        return self._regular[lanes]

    def batch(self, lanes: Lanes, depth: int = _DEEPEST) -> Batch:
        if lanes in self._batches:
            pass
        elif are_same(lanes):
            self._batches[lanes] = lanes[0]
        elif run := run_of(lanes):
            self._batches[lanes] = run.stack()
        elif (columns := columns_of(lanes)) and self._pays(lanes, columns, depth):
            operands = [self.batch(x, depth - 1) for x in columns]
            owners: list[Any] = [x.owner for x in lanes]
            is_shared = not any(isinstance(x, Stack) for x in operands)
            first = owners[0]
            results = first.results if is_shared else batch(first, operands, self._most_elements)
            self._batches |= zip(
                zip(*(x.results for x in owners), strict=True), results, strict=True
            )
        else:
            self._batches[lanes] = _copied(lanes)
        return self._batches[lanes]

    def stack(self, lanes: Lanes, axis: int = 0) -> Stack:
        return as_stack(self.batch(lanes), len(lanes), axis)

    def _pays(self, lanes: Lanes, columns: Sequence[Lanes], depth: int) -> bool:
        """Copying one operand is no worse than copying the results, if the ops then die."""
        copied = {x for x in columns if not self.is_regular(x)}
        return not copied or (
            depth > 0 and len(copied) == 1 and all(x.has_one_use() for x in lanes)
        )


def _copied(lanes: Lanes) -> Stack:
    shape = lanes[0].shape
    axis = shape.index(1) if 1 in shape else 0
    joined = ops.concatenate([reshaped(x, shape or [1]) for x in lanes], axis)
    if shape and shape[axis] > 1:
        joined = ops.reshape(joined, inserted(shape, 0, len(lanes)))
    return Stack(joined, axis, shape)
