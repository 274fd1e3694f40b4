"""Seeded inputs that tell programs apart, the most telling first."""

import copy
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from xdsl.ir import Attribute

from ....dialects.core.elements import Array, Kind, dtype_of, finfo
from ....dialects.core.tensors import dims_agree, element_kind, element_of, shape_of, size_of
from ....runtime.numerics import make_complex
from . import numbers
from .hints import Hints
from .uses import Role

_SPECIALS = len(numbers.SPECIAL_FLOATS)
"""A prime, so that stepping through them at two different paces meets every pair."""
_HALVES = 0, 1, -1, 0.5, -0.5, 2, 1.5, -1.5, 2.5, -2.5
_MOST_ORDINARY_ROUNDS = 4
_MOST_BORROWED = 8
"""How many landmarks that do not lead to an argument are tried for it all the same."""
_MOST_UNIFORM_ROUNDS = 4
_MOST_TENSORS = 3
_LARGEST_SIZING = 128


class Trial(NamedTuple):
    description: str
    arrays: list[Array]
    is_special: bool = False
    tamer: "Callable[[], Trial] | None" = None
    """Draws it again with safer indices and divisors, for a program that refuses these."""


class _Argument:
    def __init__(self, position: int, type: Attribute, hints: Hints) -> None:
        self.position, self.shape, self.size = position, shape_of(type), size_of(type)
        self.kind, self.dtype, self.use = element_kind(type), dtype_of(element_of(type)), hints.use
        self.is_integer = self.kind in Kind.INTEGER
        self.role = hints.use.role if self.is_integer else Role.DATA
        self.is_divisor = self.is_integer and hints.use.is_divisor
        self.most_caution = len(self.use.bounds) + 1 if self.role is Role.INDEX else self.is_divisor
        self.tensors = [x for x in hints.tensors if dims_agree(x.shape, self.shape[-x.ndim :])]
        # No two libraries agree on complex numbers that overflow, so those get no extremes.
        dtype = self.dtype if self.kind in Kind.REAL else np.dtype(float)
        self.specials = numbers.specials(dtype)
        own = numbers.held(hints.landmarks, dtype)
        others = [x for x in numbers.held(hints.other_landmarks, dtype) if x not in own]
        others = others[:_MOST_BORROWED]
        found = [*own, *numbers.neighbours(own, dtype), *others, *numbers.held(_HALVES, dtype)]
        found = list(dict.fromkeys([*found, *numbers.neighbours(others, dtype)]))
        near, far = [x for x in found if numbers.is_moderate(x)], self.specials.tolist()
        if self.kind in Kind.REAL:
            far = [x for x in found if not numbers.is_moderate(x)]
            far = dict.fromkeys([*far, *numbers.extremes(dtype, hints.dtypes)])
        else:
            own = [x for x in own if numbers.is_moderate(x)]
        choices = [*own, *numbers.neighbours(own[:2] or [0], dtype)] * hints.use.picks_a_branch
        self.choices = numbers.as_array(dict.fromkeys(choices), dtype)
        self.own, self.near, self.far = (numbers.as_array(x, dtype) for x in (own, near, far))

    def imaginary_part(self) -> Self:
        part = copy.copy(self)
        part.position, part.near = self.position + 3, np.roll(self.near, 3)
        return part

    def rounds(self, pool: Array) -> int:
        """How many trials it takes to try each of the values."""
        is_drawn = self.size and self.kind in Kind.NUMBER and self.role is not Role.SIZE
        return math.ceil(len(pool) / self.size) if is_drawn else 0


_Draw: TypeAlias = Callable[[_Argument], Array]
"""A real number for each element."""


class _Recipe(NamedTuple):
    description: str
    draw: _Draw
    is_special: bool = False
    is_wild: bool = False
    """Whether indices are drawn like any other number, and so may be out of range."""
    truth: bool | None = None
    """What booleans are, if not random. A long `and` of random ones is always false."""
    odd_one: int | None = None
    """The place of a boolean that is the opposite."""


class Sampler:
    """Draws values of static types. It never sees a program, but only hints."""

    def __init__(self, types: Sequence[Attribute], hints: Sequence[Hints], seed: int = 0) -> None:
        pairs = zip(types, hints, strict=True)
        self._arguments = [_Argument(i, *pair) for i, pair in enumerate(pairs)]
        self._random = np.random.default_rng(seed)

    def trials(self, most: int) -> Iterator[Trial]:
        """No more than `most`, and then those that it takes to enter every branch."""
        recipes = itertools.chain(itertools.islice(self._recipes(), most), self._branches())
        return map(self._trial, recipes)

    # Which sets of inputs there are

    def _recipes(self) -> Iterator[_Recipe]:
        """The kinds take turns, so that any budget has some of each."""
        yield _Recipe("distinct values", self._distinct)
        if smallest := min((x.size for x in self._arguments if x.size), default=0):
            rounds = math.ceil(_SPECIALS ** min(len(self._arguments), 2) / smallest)
            kinds = (
                self._ordinary(min(rounds, _MOST_ORDINARY_ROUNDS)),
                (self._special(i * smallest) for i in range(rounds)),
                self._sweep("the program's own numbers and their neighbours", False),
                self._sweep("values that overflow, underflow or round", True),
                self._uniform(),
            )
            yield from filter(None, itertools.chain(*itertools.zip_longest(*kinds)))

    def _branches(self) -> Iterator[_Recipe]:
        def draw(place: int, x: _Argument) -> Array:
            if len(x.choices):
                return np.full(x.size, x.choices[place % len(x.choices)])
            return self._distinct(x)

        count = max((len(x.choices) for x in self._arguments), default=0)
        for i in range(count):
            truth = [False, True, None][min(i, 2)]
            yield _Recipe("chosen to enter a branch", partial(draw, i), is_wild=True, truth=truth)

    def _ordinary(self, rounds: int) -> Iterator[_Recipe]:
        for _ in range(rounds):
            yield _Recipe("positive values", self._positive)
            yield _Recipe("ties and signed zeros", self._tied, is_special=True)
            yield _Recipe("a few special values among ordinary ones", self._sparse, True)
            yield _Recipe("large and small values", self._wide, is_wild=True)
            yield _Recipe("values of any magnitude", self._vast, is_special=True, is_wild=True)
            yield _Recipe("signed zeros", self._zeros, is_special=True)
            yield _Recipe("distinct values", self._distinct)

    def _special(self, start: int) -> _Recipe:
        description = "NaN, infinities, signed zeros and integer extremes"
        return _Recipe(description, partial(self._pairs, start), True, is_wild=True)

    def _sweep(self, description: str, is_far: bool) -> Iterator[_Recipe]:
        """All arguments go through their values in step. Then they meet at random."""

        def draw(round: int, is_in_step: bool, x: _Argument) -> Array:
            pool = x.far if is_far and (is_in_step or self._random.random() < 0.7) else x.near
            if is_far and not is_in_step and round % 3 == 0 and x.kind is Kind.FLOAT:
                pool = np.array([x.far.max(), x.far.min()])  # These overflow in some orders only.
            picks = self._random.integers(0, len(pool), x.size)
            if is_in_step:
                count = min(x.size, len(pool))
                picks[:count] = (np.arange(count) + round * x.size) % len(pool)
            return pool[picks]

        rounds = max(x.rounds(x.far if is_far else x.near) for x in self._arguments)
        for i in range(rounds):
            yield _Recipe(description, partial(draw, i, True), is_far, is_wild=True)
        for i in range(rounds // 2 + 1 if rounds and len(self._arguments) > 1 else 0):
            yield _Recipe(description, partial(draw, i, False), is_far, is_wild=True)

    def _uniform(self) -> Iterator[_Recipe]:
        """Only these show a reduction's initial value, or bring its result to a threshold."""

        def special(place: int) -> _Draw:
            return lambda x: np.full(x.size, x.specials[place])

        def landmark(place: int) -> _Draw:
            return lambda x: np.full(x.size, x.own[place % len(x.own)] if len(x.own) else 1)

        def tensor(place: int, x: _Argument) -> Array:
            if place >= len(x.tensors):
                return self._distinct(x)
            return np.broadcast_to(x.tensors[place].real, x.shape).reshape(-1)

        for i in range(min(max(len(x.tensors) for x in self._arguments), _MOST_TENSORS)):
            yield _Recipe("equal to a constant", partial(tensor, i), is_special=True)
        yield _Recipe("all the least value", special(numbers.LEAST), True, truth=False)
        yield _Recipe("all the greatest value", special(numbers.GREATEST), True, truth=True)
        yield _Recipe("all -0.0", special(numbers.NEGATIVE_ZERO), is_special=True)
        if any(x.kind is Kind.BOOL and x.size > 1 for x in self._arguments):
            ends = [("first", 0), ("last", -1)]
            for truth, (end, place) in itertools.product([True, False], ends):
                description = f"booleans all {str(truth).lower()} but the {end}"
                yield _Recipe(description, self._distinct, truth=truth, odd_one=place)
        count = max((len(x.own) for x in self._arguments if x.size > 1), default=0)
        for i in range(min(count, _MOST_UNIFORM_ROUNDS)):
            yield _Recipe("all one of the program's own numbers", landmark(i), is_special=True)

    # One set of inputs

    def _trial(self, recipe: _Recipe, caution: int = 0) -> Trial:
        """With more `caution` divisors are not 0, and indices keep to ever shorter axes."""
        arrays = [self._array(x, recipe, caution) for x in self._arguments]
        can_be_tamed = any(caution < x.most_caution for x in self._arguments)
        tamer = partial(self._trial, recipe, caution + 1) if can_be_tamed else None
        return Trial(recipe.description, arrays, recipe.is_special, tamer)

    def _array(self, x: _Argument, recipe: _Recipe, caution: int) -> Array:
        if x.kind is Kind.BOOL:
            values = self._booleans(x.size, recipe)
        elif x.role is Role.SIZE:
            values = self._random.integers(1, 4, x.size)
        elif x.role is Role.INDEX and x.use.is_promised and x.size > 1:
            values = np.sort(self._indices(x.size, min(x.use.bounds)))
        elif x.role is Role.INDEX and (caution or not recipe.is_wild):
            values = self._in_range(x, caution)
        else:
            values = recipe.draw(x)
        if x.use.may_size_a_result and x.kind in Kind.REAL:
            limit, size = max(_LARGEST_SIZING, 2 * max(x.use.bounds)), abs(values.astype(float))
            is_vast = np.isfinite(size) & (size != 0) & ((size > limit) | (size < 1 / limit))
            values = np.where(is_vast, 1, values)
        if x.kind is Kind.COMPLEX:
            values = make_complex(values, recipe.draw(x.imaginary_part()))
        with np.errstate(all="ignore"):
            values = values.astype(x.dtype)
        if caution and x.is_divisor:
            values[values == 0] = 1
        return values.reshape(x.shape)

    def _booleans(self, count: int, recipe: _Recipe) -> Array:
        if recipe.truth is None:
            return self._random.integers(0, 2, count)
        values = np.full(count, recipe.truth)
        if count and recipe.odd_one is not None:
            values[recipe.odd_one] = not recipe.truth
        return values

    def _in_range(self, x: _Argument, caution: int) -> Array:
        """Which axis they index is not known. It may be one for each place in their last axis."""
        bounds = x.use.bounds
        if caution <= 1 and x.shape and 1 < x.shape[-1] <= len(bounds):
            columns = [self._indices(x.size // x.shape[-1], n) for n in bounds[: x.shape[-1]]]
            return np.stack(columns, axis=-1)
        longest_first = sorted(bounds, reverse=True)
        return self._indices(x.size, longest_first[min(max(caution - 1, 0), len(bounds) - 1)])

    def _indices(self, count: int, bound: int) -> Array:
        """As few alike as can be."""
        return self._random.choice(max(count, bound), count, replace=False) % bound

    # The values of one argument

    def _distinct(self, x: _Argument) -> Array:
        ranks = self._random.permutation(count := x.size)
        if x.is_integer:
            return (ranks - count // 3) * (x.position + 1) + self._random.integers(-3, 10)
        # Spaced evenly so that narrow floats stay distinct, and short so that they read well.
        spread = (ranks + self._random.uniform(0.1, 0.9, count)) * 4 / max(count, 1) - 2
        return np.round(spread, 2 + len(str(count)))

    def _positive(self, x: _Argument) -> Array:
        if x.is_integer:
            return self._random.integers(1, 8, x.size)
        return self._random.uniform(0.05, 0.95, x.size)

    def _wide(self, x: _Argument, low: float = -4, high: float = 4) -> Array:
        if x.is_integer:
            return self._random.integers(-(2**63), 2**63, x.size) >> self._random.integers(0, 64)
        return self._signs(x) * 2 ** self._random.uniform(low, high, x.size)

    def _vast(self, x: _Argument) -> Array:
        if x.is_integer:
            shifts = self._random.integers(64 - 8 * x.dtype.itemsize, 64, x.size)
            return self._random.integers(-(2**63), 2**63, x.size) >> shifts
        if x.kind is not Kind.FLOAT:
            return self._wide(x)
        info = finfo(x.dtype)
        return self._wide(x, math.log2(info.smallest_subnormal), math.log2(info.max))

    def _tied(self, x: _Argument) -> Array:
        if x.is_integer:
            return self._random.integers(-3, 4, x.size)
        return self._signs(x) * (self._random.integers(0, 6, x.size) / 2)

    def _signs(self, x: _Argument) -> Array:
        return self._random.integers(0, 2, x.size) * 2 - 1

    def _zeros(self, x: _Argument) -> Array:
        return np.where(self._random.integers(0, 3, x.size), -0.0, 0.0)

    def _sparse(self, x: _Argument) -> Array:
        """So few that a sum or a maximum does not always end in NaN."""
        values, specials = self._distinct(x).astype(x.specials.dtype), x.specials[2:5]
        places = self._random.permutation(x.size)[: min(len(specials), 1 + x.size // 8)]
        values[places] = self._random.permutation(specials)[: len(places)]
        return values

    def _pairs(self, start: int, x: _Argument) -> Array:
        steps = np.arange(start, start + min(x.size, _SPECIALS**2))
        picks = (steps + x.position * (steps // _SPECIALS)) % _SPECIALS
        rest = self._random.integers(0, _SPECIALS, x.size - len(picks))
        return x.specials[np.concatenate([picks, rest])]
