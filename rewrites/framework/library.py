"""The library's rules, by file and by name."""

import pkgutil
from collections.abc import Iterable
from functools import cache

from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.discovery import collect
from ...dialects.core.errors import UsageError, suggestion
from ...dialects.registry import installed
from .driving.driver import apply_rules
from .driving.session import Session
from .loading import rules_of
from .rules import NamedPattern, Rule

_REWRITES = __name__.removesuffix(".framework.library")


@cache
def rules_in(*places: str) -> list[Rule]:
    """A place is a folder or file of `rewrites`, as in `hlo.simplify.folding`, or `file:rule`."""

    def found(name: str) -> list[Rule]:
        return [pkgutil.resolve_name(name)] if ":" in name else collect(name, Rule)

    return list(dict.fromkeys(x for place in places for x in found(f"{_REWRITES}.{place}")))


def all_rules() -> list[Rule]:
    return rules_in("tf", "hlo")


def installed_rules() -> list[NamedPattern]:
    return [rule for _, module in installed() for rule in rules_of(module)]


def rules_named(names: Iterable[str], own: Iterable[NamedPattern]) -> list[NamedPattern]:
    """One of the user's own rules hides a library rule of the same name."""
    known, names = {rule.name: rule for rule in own}, list(names)
    if not known.keys() >= set(names):
        known = {rule.name: rule for rule in (*installed_rules(), *all_rules())} | known
    for name in names:
        if name not in known:
            hint = "--list-rules shows the rules, and --load adds your own"
            raise UsageError(f"unknown rule '{name}'{suggestion(name, known)}", None, [hint])
    return [known[name] for name in names]


def apply_named_rules(module: ModuleOp, session: Session, *, names: tuple[str, ...] = ()) -> None:
    rules = rules_named(names, session.rules) if names else session.rules
    if not rules:
        raise UsageError("apply-rules has no rules: give it names=a,b or use --load")
    for rule in rules if names else ():
        if rule.fast_math and not session.fast_math:
            print(f"warning: {rule.name} runs only under --fast-math", file=session.log)
    apply_rules(module, rules, session)
