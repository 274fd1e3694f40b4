"""A program is a function of its choices, so changing a few of them gives a program nearby."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple, TypeAlias, TypeVar

T = TypeVar("T")

Path: TypeAlias = tuple[Hashable, ...]
"""The way from the root op to one of the values beneath it."""

_RARITY = 0.1
_ECHOES = 0.2
"""How often a choice repeats an earlier one. Guards ask for such coincidences."""


class Key(NamedTuple):
    """Each op numbers its own choices, so that a change in one op leaves the others alone."""

    path: Path
    label: str
    number: int = 0


Made: TypeAlias = Mapping[Key, Any]


class Choices:
    """Repeats the `given` choices that still fit, and draws the rest.

    The first option is always the plainest, and `plainness` is the chance that it is simply taken.
    A choice that is `changed` avoids the value that it had.
    """

    def __init__(
        self,
        random: Random,
        given: Made | None = None,
        plainness: float = 1.0,
        changed: Made | None = None,
    ) -> None:
        self._random, self._plainness = random, plainness
        self._given, self._changed = given or {}, changed or {}
        self._earlier = defaultdict[str, list[Any]](list)
        self.made: dict[Key, Any] = {}
        self._options: dict[Key, Sequence[Any]] = {}

    def pick(
        self, key: Key, options: Sequence[T], rare: Sequence[T] = (), *, is_open: bool = False
    ) -> T:
        """If it `is_open`, the value that is given need not be among the options."""
        value: Any = self._given.get(key)
        if key not in self._given or not (is_open or value in options or value in rare):
            value = self._draw(key, options, rare)
        self.made[key], self._options[key] = value, options
        self._earlier[key.label].append(value)
        return value

    def plainer(self) -> Iterator[tuple[Key, Any]]:
        """For each choice, the first few options that come before the one that was taken."""
        for key, options in self._options.items():
            for value in list(dict.fromkeys(options))[:3]:
                if value == self.made[key]:
                    break
                yield key, value

    def _draw(self, key: Key, options: Sequence[T], rare: Sequence[T]) -> T:
        random = self._random
        if key in self._changed:
            options = [x for x in options if x != self._changed[key]] or rare or options
        elif random.random() < self._plainness:
            return options[0]
        earlier = self._earlier[key.label] if random.random() < _ECHOES else ()
        if echoes := [x for x in earlier if x in options or x in rare]:
            return random.choice(echoes)
        return random.choice(rare if rare and random.random() < _RARITY else options)
