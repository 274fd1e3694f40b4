"""Finds the other roots of a pattern that has several, starting from the values that they share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue

from ..placing import why_not_together
from .calls import Call
from .nodes import Pattern, Variable, Wrapper
from .search import Found, Scope
from .views import Placed

ROOTS = object()
"""The key under which the roots are found, in the order of the rule's results."""
_MOST_VIEWS = 3


def _depth(pattern: Pattern) -> int:
    """No root is more steps than this above one of its variables."""
    parts = pattern.walk()
    sees_views = any(hasattr(part, "setting") for part in parts)
    return sum(isinstance(part, Call) for part in parts) * (1 + _MOST_VIEWS * sees_views)


def _above(shared: Iterable[Any], pattern: Pattern, beside: Operation) -> list[Operation]:
    """The ops of the root's block that could be the top of the pattern."""
    sources = (x.value if isinstance(x, Placed) else x for x in shared)
    level, seen = [x for x in sources if isinstance(x, SSAValue)], dict[Operation, None]()
    for _ in range(_depth(pattern)):
        users = [use.operation for x in level for use in x.uses if use.operation not in seen]
        seen |= dict.fromkeys(users)
        level = [x for user in users for x in user.results]
    kinds = pattern.kinds()
    return [
        op for op in seen if op.parent is beside.parent and op.results and isinstance(op, kinds)
    ]


def _names(pattern: Pattern) -> list[str]:
    return list(dict.fromkeys(x.name for x in pattern.walk() if isinstance(x, Variable)))


def _inputs(found: Found, names: Iterable[str]) -> list[SSAValue]:
    held = (x.value if isinstance(x := found.get(name), Placed) else x for name in names)
    listed = (x for value in held for x in (value if isinstance(value, tuple) else [value]))
    return [x for x in listed if isinstance(x, SSAValue)]


@dataclass(eq=False, repr=False)
class Together(Pattern):
    """Each of the roots shares a variable with those before it."""

    roots: Sequence[Pattern]

    def parts(self) -> Sequence[object]:
        return self.roots

    def kinds(self) -> tuple[type[Operation], ...]:
        return self.roots[0].kinds()

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        for more in self.roots[0].match(x, scope, found):
            yield from self._onward([x.owner], scope, more)

    def _onward(self, roots: list[Operation], scope: Scope, found: Found) -> Iterator[Found]:
        if len(roots) == len(self.roots):
            yield found | {ROOTS: roots}
            return
        pattern = self.roots[len(roots)]
        shared = _inputs(found, _names(pattern))
        others = [op for op in _above(shared, pattern, roots[0]) if op not in roots]
        if not others:
            scope.search.miss(found, None, "no other op is `{}`", pattern)
        for op in others:
            for more in pattern.match(op.results[0], scope, found):
                yield from self._onward([*roots, op], scope, more)

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.roots))})"


@dataclass(eq=False, repr=False)
class Siblings(Wrapper):
    """All the matches that agree on some variables. Each other variable stands for a list."""

    sharing: Sequence[Variable]
    at_least: int

    def match(self, x: Any, scope: Scope, found: Found) -> Iterator[Found]:
        shared = [variable.name for variable in self.sharing]
        own = [name for name in _names(self.inner) if name not in shared]
        for first in self.inner.match(x, scope, found):
            common = {key: first[key] for name in shared for key in (name, (name,))}
            matches = {x.owner: first}
            for op in _above(_inputs(first, shared), self.inner, x.owner):
                if op not in matches and (match := self._sibling(op, scope, common)):
                    inputs = [x for m in (*matches.values(), match) for x in _inputs(m, own)]
                    if not why_not_together([*matches, op], inputs):
                        matches[op] = match
            if len(matches) < self.at_least:
                complaint = "it has {} siblings of the {} that it needs"
                scope.search.miss(first, None, complaint, len(matches) - 1, self.at_least - 1)
                continue
            merged = {key: x for match in matches.values() for key, x in match.items()} | first
            lists = {name: [match.get(name) for match in matches.values()] for name in own}
            yield merged | lists | {ROOTS: list(matches)}

    def _sibling(self, op: Operation, scope: Scope, common: Found) -> Found | None:
        return next(self.inner.match(op.results[0], scope, common), None)

    def __str__(self) -> str:
        return f"siblings({self.inner}, sharing={', '.join(map(str, self.sharing))})"
