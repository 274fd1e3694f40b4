"""Decides which program to try next, from how the rule behaved on those before it."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import Enum, auto
from random import Random

from xdsl.ir import SSAValue

from ....dialects.core.tensors import is_empty
from .choices import Choices, Key, Made
from .drawing import Source
from .judging import Fired
from .mutations import EDITS, edge_cases, to_draw_again
from .sites import Site
from .vocabulary import members_of
from .watching import Watch

_PLAINNESS = 0.0, 0.0, 0.2, 0.5, 0.8
_FRESH = 0.15
"""This and those below are chances."""
_FROM_FIRED = 0.7
_EDITED = 0.3
_AT_AN_EDGE = 0.4
_REGRANTED = 0.3
_BARREN = 0.1
_KEPT = 48
_DEEPEST_TRAIT = 2
_RANK = Key((), "rank")
_DETAILS = "fill", "seed"
_OF_ANY_RANK = "source", "op", "number", "size"


class Novelty(Enum):
    PATH = auto()
    """The rule had never gone this way."""
    CHOICE = auto()
    """It had, but the program differs in some choice from all that led it so."""
    NONE = auto()


@dataclass
class _Behaviour:
    """One way through the rule, and the latest programs that took it."""

    depth: int
    programs: list[Made] = field(default_factory=list)
    traits: set[Hashable] = field(default_factory=set)
    ranks: set[int | None] = field(default_factory=set)
    """Those at which its edge cases have been listed."""
    count: int = 0


class Search:
    """It grants what the rule asks for, and varies the programs that took its rarer paths."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._known: dict[Hashable, _Behaviour] = {}
        self._fired: list[_Behaviour] = []
        self._declined: list[_Behaviour] = []
        self._granted: list[Made] = []
        self._edge_cases: list[Made] = []
        self._tried: set[Hashable] = set()

    def next(self) -> Choices:
        random = self._random
        plainness = random.choice(_PLAINNESS)
        if self._granted:
            return Choices(random, self._granted.pop(), plainness)
        if self._edge_cases and random.random() < _AT_AN_EDGE:
            edge_case = self._edge_cases.pop(random.randrange(len(self._edge_cases)))
            return Choices(random, edge_case, plainness)
        if not self._known or random.random() < _FRESH:
            return Choices(random, {}, plainness)
        uses_fired = self._fired and (not self._declined or random.random() < _FROM_FIRED)
        rivals = random.choices(self._fired if uses_fired else self._declined, k=3)
        behaviour = min(rivals, key=lambda x: x.count / x.depth)
        behaviour.count += 1
        made = random.choice(behaviour.programs)
        if random.random() < _EDITED and (edits := random.choice(EDITS)(made, random)):
            return Choices(random, {**made, **edits}, plainness)
        changed = to_draw_again(made, random)
        kept = {key: value for key, value in made.items() if key not in changed}
        return Choices(random, kept, plainness, changed if len(changed) <= 3 else None)

    @property
    def count(self) -> int:
        """How many valid programs there have been."""
        return len(self._tried)

    def is_new(self, choices: Choices) -> bool:
        count = len(self._tried)
        self._tried.add(tuple(choices.made.values()))
        return len(self._tried) > count

    def learn(self, made: Made, site: Site, watch: Watch, fired: Fired | None) -> Novelty:
        has_fired = fired is not None
        key = fired and not fired.failure, type(site.op), frozenset(watch.steps)
        if is_new := key not in self._known:
            self._known[key] = _Behaviour(1 + len(watch.steps))
            (self._fired if has_fired else self._declined).append(self._known[key])
        behaviour, traits = self._known[key], _traits(made)
        behaviour.count += 1
        is_unusual = not traits <= behaviour.traits
        behaviour.traits |= traits
        # Guards often hold of empty tensors, but what is bred from those shows nothing.
        is_barren = any(map(is_empty, site.paths)) and self._random.random() > _BARREN
        if is_new or ((is_unusual or not has_fired) and not is_barren):
            behaviour.programs = [*behaviour.programs[-_KEPT:], made]
        if has_fired and not is_barren and (rank := made.get(_RANK)) not in behaviour.ranks:
            behaviour.ranks.add(rank)
            self._edge_cases += [{**made, **edits} for edits in edge_cases(made)]
        if not has_fired and not self._granted and (is_new or self._random.random() < _REGRANTED):
            self._grant(made, site, watch)
        return Novelty.PATH if is_new else Novelty.CHOICE if is_unusual else Novelty.NONE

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


def _traits(made: Made) -> set[Hashable]:
    """Its choices, but for those of ops that lie too deep to matter to most rules."""
    rank = made.get(_RANK)
    return {
        (key, rank if key.label not in _OF_ANY_RANK else None, value)
        for key, value in made.items()
        if len(key.path) <= _DEEPEST_TRAIT and key.label not in _DETAILS
    }


def _can_be_drawn(source: object) -> bool:
    return isinstance(source, Source) or (isinstance(source, type) and bool(members_of(source)))
