"""Seeded inputs that tell programs apart: ordinary values first, and special values after."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from xdsl.ir import Attribute

from ...dialects.core.elements import Array, Kind, bits_of, dtype_of, kind_of, value_range
from ...dialects.core.tensors import (
    element_kind,
    element_of,
    shape_of,
    size_of,
)
from ...runtime.numerics import make_complex
from .uses import Role, Use

_SPECIAL_FLOATS = -0.0, 0.0, np.nan, np.inf, -np.inf, 1.0, -1.5
_SPECIALS = len(_SPECIAL_FLOATS)
"""A prime, so that stepping through them at two different paces meets every pair."""
_NEGATIVE_ZERO, _GREATEST, _LEAST = 0, 3, 4
"""Places among the special values."""
_MOST_ORDINARY_ROUNDS = 4


class Trial(NamedTuple):
    description: str
    arrays: list[Array]
    is_special: bool = False


_Draw: TypeAlias = Callable[[int, Attribute, int], Array]
"""Given the argument's position, its element type and a count, that many real numbers."""


class _Recipe(NamedTuple):
    description: str
    draw: _Draw
    is_special: bool = False
    truth: bool | None = None
    """What booleans are, if not random. A long `and` of random ones is always false."""
    odd_one: int | None = None
    """The place of a boolean that is the opposite."""


class Sampler:
    def __init__(self, types: Sequence[Attribute], uses: Sequence[Use], seed: int = 0) -> None:
        self._types, self._uses = types, uses
        self._random = np.random.default_rng(seed)

    def trials(self, most: int) -> Iterator[Trial]:
        for recipe in itertools.islice(self._recipes(), most):
            arrays = [self._array(i, type, recipe) for i, type in enumerate(self._types)]
            yield Trial(recipe.description, arrays, recipe.is_special)

    def _recipes(self) -> Iterator[_Recipe]:
        """The smaller the tensors, the more trials it takes to try as many values."""
        yield (distinct := _Recipe("distinct values", self._distinct))
        smallest = min(filter(None, map(size_of, self._types)), default=0)
        if not smallest:
            return
        specials = "NaN, infinities, signed zeros and integer extremes"
        for i in range(math.ceil(_SPECIALS ** min(len(self._types), 2) / smallest)):
            if i < _MOST_ORDINARY_ROUNDS:
                yield _Recipe("positive values", self._positive)
            yield _Recipe(specials, self._pairs(i * smallest), is_special=True)
            if i < _MOST_ORDINARY_ROUNDS:
                yield _Recipe("a few special values among ordinary ones", self._sparse, True)
                yield _Recipe("ties and signed zeros", self._tied, is_special=True)
                yield _Recipe("large and small values", self._wide)
                yield _Recipe("signed zeros", self._zeros, is_special=True)
                yield distinct
            if i == 0:  # Only these show a reduction's initial value.
                yield _Recipe("all the least value", _everywhere(_LEAST), True, truth=False)
                yield _Recipe("all the greatest value", _everywhere(_GREATEST), True, truth=True)
                yield _Recipe("all -0.0", _everywhere(_NEGATIVE_ZERO), is_special=True)
                yield from self._lopsided()

    def _lopsided(self) -> Iterator[_Recipe]:
        if any(element_kind(x) is Kind.BOOL and size_of(x) > 1 for x in self._types):
            for truth, (end, place) in itertools.product(
                [True, False], [("first", 0), ("last", -1)]
            ):
                description = f"booleans all {str(truth).lower()} but the {end}"
                yield _Recipe(description, self._distinct, truth=truth, odd_one=place)

    def _array(self, position: int, type: Attribute, recipe: _Recipe) -> Array:
        element, count, use = element_of(type), size_of(type), self._uses[position]
        kind, draw = kind_of(element), recipe.draw
        if kind is Kind.BOOL:
            values = self._booleans(count, recipe)
        elif kind in Kind.INTEGER and use.role is Role.INDEX:
            values = self._random.permutation(max(count, use.bound))[:count] % use.bound
        elif kind in Kind.INTEGER and use.role is Role.SIZE:
            values = self._random.integers(1, 4, count)
        else:
            values = draw(position, element, count)
        if kind is Kind.COMPLEX:
            values = make_complex(values, draw(position + 3, element, count))
        with np.errstate(all="ignore"):
            values = values.astype(dtype_of(element))
        if kind in Kind.INTEGER and use.role is Role.DIVISOR:
            values[values == 0] = 1
        return values.reshape(shape_of(type))

    def _booleans(self, count: int, recipe: _Recipe) -> Array:
        if recipe.truth is None:
            return self._random.integers(0, 2, count)
        values = np.full(count, recipe.truth)
        if count and recipe.odd_one is not None:
            values[recipe.odd_one] = not recipe.truth
        return values

    def _distinct(self, position: int, element: Attribute, count: int) -> Array:
        ranks = self._random.permutation(count)
        if kind_of(element) in Kind.INTEGER:
            return (ranks - count // 3) * (position + 1) + self._random.integers(-3, 10)
        # Spaced evenly so that narrow floats stay distinct, and short so that they read well.
        spread = (ranks + self._random.uniform(0.1, 0.9, count)) * 4 / max(count, 1) - 2
        return np.round(spread, 2 + len(str(count)))

    def _positive(self, position: int, element: Attribute, count: int) -> Array:
        if kind_of(element) in Kind.INTEGER:
            return self._random.integers(1, 8, count)
        return self._random.uniform(0.05, 0.95, count)

    def _wide(self, position: int, element: Attribute, count: int) -> Array:
        if kind_of(element) in Kind.INTEGER:
            return self._random.integers(-(2**63), 2**63, count) >> self._random.integers(0, 64)
        return self._random.choice([-1, 1], count) * 2 ** self._random.uniform(-4, 4, count)

    def _tied(self, position: int, element: Attribute, count: int) -> Array:
        if kind_of(element) in Kind.INTEGER:
            return self._random.integers(-3, 4, count)
        return self._random.choice([-1, 1], count) * (self._random.integers(0, 6, count) / 2)

    def _zeros(self, position: int, element: Attribute, count: int) -> Array:
        return self._random.choice([-0.0, 0.0, -0.0], count)

    def _sparse(self, position: int, element: Attribute, count: int) -> Array:
        """So few that a sum or a maximum does not always end in NaN."""
        values, specials = self._distinct(position, element, count), _specials(element)[2:5]
        values = values.astype(specials.dtype)
        places = self._random.permutation(count)[: min(len(specials), 1 + count // 8)]
        values[places] = self._random.permutation(specials)[: len(places)]
        return values

    def _pairs(self, start: int) -> _Draw:
        def draw(position: int, element: Attribute, count: int) -> Array:
            steps = np.arange(start, start + count)
            picks = (steps + position * (steps // _SPECIALS)) % _SPECIALS
            picks[_SPECIALS**2 :] = self._random.integers(0, _SPECIALS, count)[_SPECIALS**2 :]
            return _specials(element)[picks]

        return draw


def _everywhere(which: int) -> _Draw:
    return lambda _position, element, count: np.full(count, _specials(element)[which])


def _specials(element: Attribute) -> Array:
    if kind_of(element) not in Kind.INTEGER:
        return np.array(_SPECIAL_FLOATS)
    low, high = map(int, value_range(element))
    values = 0, 1, -1 if low else high // 2 + 1, high, low, high - 1, bits_of(element)
    return np.array(values, np.int64 if low else np.uint64)
