"""Decides which program to try next, from how the rule behaved on those before it."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from random import Random

from xdsl.ir import SSAValue

from .choices import Choices, Key, Made
from .drawing import Source
from .sites import Site
from .vocabulary import members_of
from .watching import Watch

_PLAINNESS = 0.0, 0.0, 0.2, 0.5, 0.8
_FRESH = 0.15
_FROM_FIRED = 0.7
_KEPT = 16
_FORM = "source", "root", "op", "number", "formula", "comparison_direction", "combiner"
"""The labels of the choices that say which formula a program computes."""


@dataclass
class _Behaviour:
    """One way through the rule, and the latest programs that took it."""

    depth: int
    programs: list[Made] = field(default_factory=list)
    count: int = 0


class Search:
    """It grants what the rule asks for, and varies the programs that took its rarer paths."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._known: dict[Hashable, _Behaviour] = {}
        self._fired: list[_Behaviour] = []
        self._declined: list[_Behaviour] = []
        self._granted: list[Made] = []
        self._tried: set[Hashable] = set()

    def next(self) -> Choices:
        random = self._random
        plainness = random.choice(_PLAINNESS)
        if self._granted:
            return Choices(random, self._granted.pop(), plainness)
        if not self._known or random.random() < _FRESH:
            return Choices(random, {}, plainness)
        uses_fired = self._fired and (not self._declined or random.random() < _FROM_FIRED)
        rivals = random.choices(self._fired if uses_fired else self._declined, k=3)
        behaviour = min(rivals, key=lambda x: x.count / x.depth)
        behaviour.count += 1
        made = random.choice(behaviour.programs)
        changed = self._to_change(made)
        kept = {key: value for key, value in made.items() if key not in changed}
        is_local = len(changed) <= 3
        return Choices(random, kept, plainness, changed if is_local else None)

    def _to_change(self, made: Made) -> Made:
        random, draw = self._random, self._random.random()
        if draw < 0.25:
            return {key: value for key, value in made.items() if key.label not in _FORM}
        if draw < 0.35:
            return {key: value for key, value in made.items() if random.random() < 0.3}
        by_label = defaultdict[str, list[Key]](list)  # So that many sizes do not crowd out a type.
        for key in made:
            by_label[key.label].append(key)
        lists = random.choices(list(by_label.values()), k=random.choice((1, 1, 2, 3)))
        return {key: made[key] for key in map(random.choice, lists)}

    @property
    def count(self) -> int:
        """How many valid programs there have been."""
        return len(self._tried)

    def is_new(self, choices: Choices) -> bool:
        count = len(self._tried)
        self._tried.add(tuple(choices.made.values()))
        return len(self._tried) > count

    def learn(self, made: Made, site: Site, watch: Watch, *, has_fired: bool) -> bool:
        """Returns whether the rule had never behaved so."""
        key = has_fired, type(site.op), frozenset(watch.steps)
        if is_novel := key not in self._known:
            self._known[key] = _Behaviour(1 + len(watch.steps))
            (self._fired if has_fired else self._declined).append(self._known[key])
        behaviour = self._known[key]
        behaviour.count += 1
        behaviour.programs = [*behaviour.programs[-_KEPT:], made]
        if not has_fired and not self._granted and (is_novel or self._random.random() < 0.3):
            self._grant(made, site, watch)
        return is_novel

    def _grant(self, made: Made, site: Site, watch: Watch) -> None:
        """One wish at a time, and then all at once, as a rule may ask before it looks."""
        wishes = {
            (Key(site.paths[value], "source"), source): None
            for value, source in watch.wishes
            if isinstance(value, SSAValue) and value in site.paths and _can_be_drawn(source)
        }
        unmet = [(key, source) for key, source in wishes if made.get(key) is not source]
        if unmet:
            self._granted.append({**made, **dict([self._random.choice(unmet)])})
        if len(unmet) > 1:
            self._granted.append({**made, **dict(self._random.sample(unmet, len(unmet)))})


def _can_be_drawn(source: object) -> bool:
    return isinstance(source, Source) or (isinstance(source, type) and bool(members_of(source)))
