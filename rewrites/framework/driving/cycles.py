"""Notices rules that do not settle, long before a budget would run out.

An op that a rewrite makes descends from the op that it matched. When one line of descent keeps
coming back to the same op on the same operands, the rules are in a cycle.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from xdsl.ir import Operation, OpResult

from ....dialects.core.errors import Error
from ....dialects.core.ops import name_of
from ..rules import NamedPattern

_UNSUSPICIOUS_GENERATIONS = 8
_RETURNS_IN_A_CYCLE = 4
_LIKENESS_DEPTH = 3
_SPARE_GENERATIONS = 1000
_REWRITES_PER_OP = 100
_MOST_RULES_SHOWN = 6


class DoesNotSettle(Error):
    def __init__(self, rules: Sequence[NamedPattern], op: Operation, how: str) -> None:
        names = ", ".join(rule.name for rule in rules)
        notes = [str(rule) for rule in rules[:_MOST_RULES_SHOWN] if rule.equation]
        super().__init__(f"the rules do not settle at '{name_of(op)}': {names} {how}", op, notes)
        self.culprit = ", ".join(sorted(rule.name for rule in rules))


@dataclass
class _Family:
    founded: int
    """How many rewrites came before its first."""
    visits: dict[Hashable, list[int]] = field(default_factory=dict)
    """For each likeness of an op, the rewrites that made one."""


class _Descent(NamedTuple):
    family: _Family
    generation: int
    born: int
    """How many rewrites came before the one that made the op."""


class CycleWatch:
    def __init__(self, op_count: int) -> None:
        self._fired: list[NamedPattern] = []
        self._descent: dict[Operation, _Descent] = {}
        # A rule may carry an op along the whole program, one step in each generation.
        self._max_generations = _SPARE_GENERATIONS + 2 * op_count
        self._max_rewrites = 2 * _SPARE_GENERATIONS + _REWRITES_PER_OP * op_count

    def record(self, rule: NamedPattern, op: Operation, offspring: Iterable[Operation]) -> None:
        now, offspring = len(self._fired), list(offspring)
        self._fired.append(rule)
        family, generation, _ = self._descent.pop(op, None) or (_Family(now), 0, now)
        self._descent.update(dict.fromkeys(offspring, _Descent(family, generation + 1, now)))
        if generation > _UNSUSPICIOUS_GENERATIONS and offspring:
            likeness = rule, self._likeness(offspring[-1], family, _LIKENESS_DEPTH)
            visits = family.visits.setdefault(likeness, [])
            visits.append(now)
            if len(visits) > _RETURNS_IN_A_CYCLE:
                rules = list(dict.fromkeys(self._fired[visits[-2] : now]))
                how = "undo each other" if len(rules) > 1 else "keeps coming back to the same op"
                raise DoesNotSettle(rules, op, how)
        if generation > self._max_generations or now > self._max_rewrites:
            recent = Counter(self._fired[-_SPARE_GENERATIONS // 2 :])
            rules = [rule for rule, _ in recent.most_common(_MOST_RULES_SHOWN)]
            how = f"still fire{'s' * (len(rules) == 1)} after {now:,} rewrites"
            raise DoesNotSettle(rules, op, how)

    def forget(self, op: Operation) -> None:
        self._descent.pop(op, None)

    def _likeness(self, op: Operation, family: _Family, depth: int) -> Hashable:
        """Ops that are older than the family count as themselves, and others by their form."""

        def of_operand(x: object) -> Hashable:
            if not (depth and isinstance(x, OpResult) and x.op in self._descent):
                return x
            is_younger = self._descent[x.op].born >= family.founded
            return (x.index, self._likeness(x.op, family, depth - 1)) if is_younger else x

        settings = frozenset(op.properties.items()), frozenset(op.attributes.items())
        uses = tuple(result.uses.get_length() for result in op.results)
        inner = sum(1 for _ in op.walk())
        return type(op), settings, op.result_types, uses, inner, *map(of_operand, op.operands)
