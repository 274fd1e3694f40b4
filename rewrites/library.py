"""The library's rules, by topic and by name."""

from collections.abc import Iterable
from functools import cache

from ..dialects.core.discovery import collect
from ..dialects.core.errors import UsageError, suggestion
from .rules import NamedPattern, Rule


@cache
def rules_in(*topics: str) -> list[Rule]:
    """The rules of packages or modules of `rewrites`, such as `canonicalize.transposes`."""
    found = (rule for topic in topics for rule in collect(f"{__package__}.{topic}", Rule))
    return list(dict.fromkeys(found))


@cache
def all_rules() -> list[Rule]:
    return collect(f"{__package__}", Rule)


def rules_named(names: Iterable[str], own: Iterable[NamedPattern]) -> list[NamedPattern]:
    """One of the user's own rules hides a library rule of the same name."""
    known, names = {rule.name: rule for rule in own}, list(names)
    if not known.keys() >= set(names):
        known = {rule.name: rule for rule in all_rules()} | known
    for name in names:
        if name not in known:
            hint = "--list-rules shows the rules, and --load adds your own"
            raise UsageError(f"unknown rule '{name}'{suggestion(name, known)}", None, [hint])
    return [known[name] for name in names]
