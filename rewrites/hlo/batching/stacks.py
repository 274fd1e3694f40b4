"""Several values of one shape, held in one tensor."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from ....dialects import mhlo
from ....dialects.core.tensors import is_static, other_axes
from ....dialects.core.values import splat_of
from ...framework import Tensor, defined_by, ops

T = TypeVar("T")


def inserted(items: Sequence[T], position: int, item: T) -> tuple[T, ...]:
    return (*items[:position], item, *items[position:])


def before_reshapes(x: Tensor) -> Tensor:
    while (inner := defined_by(x, mhlo.ReshapeOp)) and is_static(inner.operand):
        x = inner.operand
    return x


def reshaped(x: Tensor, shape: Sequence[int]) -> Tensor:
    return x if x.shape == tuple(shape) else ops.reshape(before_reshapes(x), shape)


def sliced(x: Tensor, ranges: Sequence[range]) -> Tensor:
    return x if tuple(map(len, ranges)) == x.shape else ops.slice(x, ranges)


@dataclass(frozen=True)
class Stack:
    """Its members lie along `axis` of `value`, and each is yet to be reshaped to `shape`.

    Putting that off keeps the axes of size 1, which slices leave behind, from costing anything.
    """

    value: Tensor
    axis: int
    shape: tuple[int, ...]

    @staticmethod
    def along(value: Tensor, axis: int) -> "Stack":
        return Stack(value, axis, value.shape[:axis] + value.shape[axis + 1 :])

    @property
    def count(self) -> int:
        return self.value.shape[self.axis]

    def places_in(self, shape: Sequence[int]) -> list[int]:
        """Where the stacking axis can stand in members of this shape, without moving any data."""
        before = math.prod(self.value.shape[: self.axis])
        return [i for i in range(len(shape) + 1) if math.prod(shape[:i]) == before]

    @property
    def place(self) -> int:
        """One such place in its own shape."""
        is_plain = self.value.shape == inserted(self.shape, self.axis, self.count)
        return self.axis if is_plain else self.places_in(self.shape)[0]

    def at(self, axis: int) -> Tensor:
        """`np.stack(members, axis)`"""
        if axis in self.places_in(self.shape):
            return reshaped(self.value, inserted(self.shape, axis, self.count))
        rest = other_axes(len(self.shape) + 1, [self.place])
        return ops.transpose(self.at(self.place), inserted(rest, axis, self.place))

    def joined(self, axis: int) -> Tensor:
        """`np.concatenate(members, axis)`"""
        shape = [size * self.count if i == axis else size for i, size in enumerate(self.shape)]
        return reshaped(self.at(axis), shape)

    def with_shape(self, shape: Sequence[int]) -> "Stack":
        if self.places_in(shape):
            return Stack(self.value, self.axis, tuple(shape))
        return Stack(self.at(0), 0, tuple(shape))

    def members(self) -> list[Tensor]:
        if (axis := self.places_in(self.shape)[0]) < len(self.shape):
            return ops.split(self.joined(axis), [self.shape[axis]] * self.count, axis)
        parts = ops.split(self.value, [1] * self.count, self.axis)
        return [ops.reshape(part, self.shape) for part in parts]


Batch: TypeAlias = Stack | Tensor
"""A plain value stands for members that are all the same."""


def _repeated(x: Tensor, shape: Sequence[int], axis: int) -> Tensor:
    if (number := splat_of(x)) is not None:
        return ops.constant(number, x.element, shape)
    axes = other_axes(len(shape), [axis])
    return ops.broadcast(reshaped(x, [shape[i] for i in axes]), shape, axes)


def as_stack(x: Batch, count: int, axis: int = 0) -> Stack:
    """The axis matters only if the value has to be repeated."""
    if isinstance(x, Stack):
        return x
    return Stack.along(_repeated(x, inserted(x.shape, axis, count), axis), axis)


def laid_out_like(model: Stack, x: Batch) -> Tensor:
    """A tensor whose elements pair off with those of `model.value`."""
    if isinstance(x, Stack):
        return reshaped(x.at(model.place), model.value.shape)
    return _repeated(x, model.value.shape, model.axis)


def stack_of_slices(
    x: Tensor, first: Sequence[range], axis: int, step: int, count: int
) -> Stack | None:
    """Slices that each lie `step` further along an axis, if they are rows or adjoin."""
    ranges, shape, width = list(first), tuple(map(len, first)), len(first[axis])
    if width > 1 and abs(step) != width * first[axis].step:
        return None
    start, stride = first[axis].start + min(step, 0) * (count - 1), abs(step) // width
    ranges[axis] = range(start, start + stride * (count * width - 1) + 1, stride)
    value = sliced(x, ranges)
    if width > 1:
        value = reshaped(value, inserted(shape, axis, count))
    return Stack(value if step > 0 else ops.reverse(value, [axis]), axis, shape)
