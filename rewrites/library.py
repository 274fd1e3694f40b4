"""The library's rules, by topic."""

from functools import cache

from ..dialects.discovery import collect
from .rules import Rule


@cache
def rules_in(*topics: str) -> list[Rule]:
    """The rules of packages or modules of `rewrites`, such as `canonicalize.transposes`."""
    found = (rule for topic in topics for rule in collect(f"{__package__}.{topic}", Rule))
    return list(dict.fromkeys(found))


@cache
def all_rules() -> list[Rule]:
    return collect(f"{__package__}", Rule)
