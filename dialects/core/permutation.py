"""The algebra of axis permutations."""

from collections.abc import Sequence
from typing import TypeVar

from .tensors import Dim

T = TypeVar("T")


class Permutation(tuple[int, ...]):
    """Result axis `i` is operand axis `self[i]`."""

    __slots__ = ()

    @staticmethod
    def identity(rank: int) -> "Permutation":
        return Permutation(range(rank))

    @staticmethod
    def swap_last_two(rank: int) -> "Permutation":
        return Permutation([*range(rank - 2), rank - 1, rank - 2])

    @staticmethod
    def sorting(keys: Sequence[int]) -> "Permutation":
        """The permutation that puts `keys` in ascending order."""
        return Permutation(sorted(range(len(keys)), key=keys.__getitem__))

    @property
    def is_valid(self) -> bool:
        return sorted(self) == list(range(len(self)))

    @property
    def is_identity(self) -> bool:
        return self == tuple(range(len(self)))

    @property
    def inverse(self) -> "Permutation":
        return Permutation.sorting(self)

    def apply(self, items: Sequence[T]) -> tuple[T, ...]:
        """Reorder what is listed by operand axis, so that it is listed by result axis."""
        return tuple(items[axis] for axis in self)

    def then(self, second: Sequence[int]) -> "Permutation":
        """The one transpose that equals this one followed by `second`."""
        return Permutation(self[axis] for axis in second)

    def moves_only_unit_axes(self, dims: Sequence[Dim]) -> bool:
        """Whether transposing an operand of this shape leaves every element in its place."""
        moved = [axis for axis in self if dims[axis] != 1]
        return moved == sorted(moved)


SWAP = Permutation([1, 0])
