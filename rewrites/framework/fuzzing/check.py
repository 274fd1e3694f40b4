"""`check_rule`: runs programs on which a rule fires, before and after it."""

import sys
import warnings
from collections import Counter
from collections.abc import Hashable, Iterator
from random import Random
from typing import Any

import numpy as np
from xdsl.pattern_rewriter import RewritePattern

from ....dialects.core.errors import Error, UsageError, counted
from ....dialects.core.structure import structure_of
from ....dialects.core.tensors import element_of, is_static, is_tensor, size_of
from ....dialects.text.reader import parse
from ..checking.verdicts import Same, Unchecked, Verdict
from ..library import rules_named
from ..loading import load_rules
from ..rules import NamedPattern, Rule, root_names
from .choices import Choices, Key, Made
from .judging import Fault, Fired, Inputs, Judge, count_of_inputs, function_of
from .search import Novelty, Search
from .sites import Site, Sites
from .watching import Watch

_TRIES_PER_PROGRAM = 25
_FEW_TRIALS = 8
_ALL_TRIALS = sys.maxsize
_THOROUGH_SHARE = 5
"""At most one program in this many gets all of the checker's inputs, or every value."""
_ENOUGH = 50
_ROUTINE_SHARE = 0.25
"""Once there have been enough, only this share is run of the programs that bring nothing new."""
_MOST_SHRINKS = 200
_REDRAWS = 30
_TRIALS_TO_SHRINK = 24
"""A smaller tensor needs more sets of inputs to meet the same values."""


class NeverFired(Error):
    """There is no program on which the rule could be checked."""


def check_rule(
    rule: RewritePattern | type[RewritePattern] | str, *, programs: int = 300, seed: int = 0
) -> int:
    """Check a rule on up to so many programs that are made for it, and return their number.

    It takes a rule, an xDSL pattern, or the name of a rule of the library. A wrong rule raises
    `Miscompile`, and one that cannot be made to fire raises `Error`.
    """
    if programs < 1:
        raise UsageError(f"programs must be at least 1, but got {programs}")
    found = rules_named([rule], []) if isinstance(rule, str) else load_rules(rule)
    if len(found) != 1:
        raise UsageError(f"check_rule takes one rule, but got {len(found)}")
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return _Check(found[0], programs, seed).run()


class _Check:
    def __init__(self, rule: NamedPattern, programs: int, seed: int) -> None:
        self._rule, self._programs, self._random = rule, programs, Random(seed)
        self._sites, self._judge, self._search = Sites(rule), Judge(rule), Search(self._random)
        self._checked, self._thorough = 0, 0
        self._seen: set[Hashable] = set()
        self._unchecked = Counter[str]()
        self._crash: tuple[Made, Inputs, Fault] | None = None
        """It is reported only if no program shows a wrong value."""

    def run(self) -> int:
        self._try_examples()
        for _ in range(self._programs * _TRIES_PER_PROGRAM):
            if self._checked + self._unchecked.total() // 4 >= self._programs:
                break
            self._try(self._search.next())
        if self._crash:
            raise self._smallest(*self._crash).error()
        if not self._checked:
            raise self._never_fired()
        return self._checked

    def _try_examples(self) -> None:
        rule = self._rule
        for number, text in enumerate(rule.examples if isinstance(rule, Rule) else (), 1):
            module, has_fired = parse(text, f"example {number} of {rule.name}"), False
            for place, op in enumerate(module.walk()):
                copy = module.clone() if isinstance(op, rule.roots) else None
                if copy and (fired := self._judge.apply(Site(copy, list(copy.walk())[place]))):
                    verdict = self._judge.verdict(Site(module, op), fired, Inputs(0, _ALL_TRIALS))
                    if isinstance(verdict, Fault):
                        raise verdict.error()
                    has_fired = True
                    self._tally(verdict)
            if not has_fired:
                raise Error(f"rule {rule.name} does not fire on its example {number}")

    def _try(self, choices: Choices) -> None:
        site = self._sites.draw(choices)
        if site is None or not self._search.is_new(choices):
            return
        with Watch(self._sites.vocabulary.code) as watch:
            fired = self._judge.apply(site)
        made, works = choices.made, fired is not None and not fired.failure
        novelty = self._search.learn(made, site, watch, fired)
        if fired is None or (fired.failure and self._crash):
            return
        is_routine = novelty is Novelty.NONE and works and self._checked >= _ENOUGH
        if is_routine and self._random.random() > _ROUTINE_SHARE:
            return
        before = self._replay(made)
        if before is None or not self._is_first(structure_of(before.module)):
            return
        ops = list(function_of(before).body.ops)
        elements = tuple(element_of(x) for op in ops for x in op.operands if is_tensor(x))
        is_novel = self._is_first((type(before.op), frozenset(elements))) or novelty is Novelty.PATH
        trials = _ALL_TRIALS if is_novel and self._can_be_thorough() else _FEW_TRIALS
        self._assess(made, before, fired, trials)
        if works and (count := count_of_inputs(function_of(before))):
            formula = tuple(x for key, x in made.items() if key.label in ("number", "op"))
            if self._is_first((formula, elements)) and self._can_be_thorough():
                self._try_every_value({**made, Key((), "shape"): (count,)})

    def _can_be_thorough(self) -> bool:
        self._thorough += 1
        return self._thorough <= self._programs // _THOROUGH_SHARE

    def _try_every_value(self, made: Made) -> None:
        """The same program, on a tensor that has room for them."""
        before, site = self._replay(made), self._replay(made)
        if before and site and (fired := self._judge.apply(site)) and not fired.is_inexact:
            self._assess(made, before, fired, 1)

    def _assess(self, made: Made, before: Site, fired: Fired, trials: int) -> None:
        inputs = Inputs(self._random.getrandbits(16), trials)
        verdict = self._judge.verdict(before, fired, inputs)
        if not isinstance(verdict, Fault):
            self._tally(verdict)
        elif verdict.is_wrong_value:
            raise self._smallest(made, inputs, verdict).error()
        else:
            self._crash = self._crash or (made, inputs, verdict)

    def _tally(self, verdict: Verdict) -> None:
        self._checked += isinstance(verdict, Same)
        if isinstance(verdict, Unchecked):
            self._unchecked[verdict.reason] += 1

    def _is_first(self, key: Hashable) -> bool:
        count = len(self._seen)
        self._seen.add(key)
        return len(self._seen) > count

    def _replay(self, made: Made) -> Site | None:
        return self._sites.draw(Choices(self._random, made))

    def _smallest(self, made: Made, inputs: Inputs, fault: Fault) -> Fault:
        """Takes plainer choices, one at a time, for as long as the rule stays wrong."""
        tried: set[Hashable] = set()
        inputs = inputs._replace(trials=max(inputs.trials, _TRIALS_TO_SHRINK))
        while len(tried) < _MOST_SHRINKS:
            self._sites.draw(whole := Choices(self._random, made))
            for key, value, plainness in self._plainer(whole, tried):
                choices = Choices(self._random, whole.made | {key: value}, plainness)
                if smaller := self._same_fault(choices, inputs, fault):
                    made, fault = choices.made, smaller
                    break
            else:
                break
        return fault

    def _plainer(self, whole: Choices, tried: set[Hashable]) -> Iterator[tuple[Key, Any, float]]:
        """With another rank, axes are drawn anew, and the plainest seldom show the fault."""
        for key, value in whole.plainer():
            if (key, value) not in tried:
                tried.add((key, value))
                yield key, value, 1.0
                yield from [(key, value, 0.0)] * (_REDRAWS if key.label == "rank" else 0)

    def _same_fault(self, choices: Choices, inputs: Inputs, fault: Fault) -> Fault | None:
        """If the program shows it too, and is no larger."""
        site = self._sites.draw(choices)
        if site is None or _weight(site) > _weight(fault.before):
            return None
        if (fired := self._judge.apply(site)) and (before := self._replay(choices.made)):
            found = self._judge.verdict(before, fired, inputs)
            if isinstance(found, Fault) and found.is_wrong_value == fault.is_wrong_value:
                return found
        return None

    def _never_fired(self) -> NeverFired:
        rule, hint = self._rule, "give it a program on which it does: @rule(..., examples=[text])"
        if self._unchecked:
            reason = self._unchecked.most_common(1)[0][0]
            return NeverFired(f"rule {rule.name} fires, but could not be checked: {reason}")
        tried = counted(self._search.count, "program")
        message = f"rule {rule.name} did not fire on any of {tried} made for {root_names(rule)}"
        return NeverFired(message, None, [hint])


def _weight(site: Site) -> tuple[int, int]:
    ops = list(site.module.walk())
    values = [*function_of(site).args, *(x for op in ops for x in op.results)]
    return len(ops), sum(size_of(x) for x in values if is_static(x))
