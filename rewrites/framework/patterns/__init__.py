"""Patterns: the left side of a rule, written as the formula that would build it.

A pattern is an equation. Wherever it matches, its formula gives the matched value when it is run on
the values of its variables. These functions say what a formula alone cannot.
"""

from typing import Any

from .left_side import Constant, Splat
from .nodes import Either, Number, Optional, Scoped
from .roots import Siblings

__all__ = [
    "Constant",
    "Splat",
    "about",
    "broadcasting",
    "converting",
    "either",
    "optional",
    "regrouped",
    "shared",
    "siblings",
    "unshared",
]


def about(number: complex, tolerance: float = 0.0) -> Any:
    """A uniform constant within rounding of the number, or within a relative `tolerance` of it."""
    return Number(number, tolerance)


def either(*choices: Any) -> Any:
    """The first that matches. A variable that it lacks is `None`."""
    return Either(choices)


def optional(operand: Any) -> Any:
    """`x * optional(y)` matches `x * y` or, with `y` as `None`, just `x`."""
    return Optional(operand)


def regrouped(pattern: Any) -> Any:
    """Inside it, a chain such as `x * y * z` matches in any order and grouping."""
    return Scoped(pattern, "regroups")


def broadcasting(pattern: Any) -> Any:
    """Inside it, operands broadcast as in NumPy, however the program spells that.

    A variable stands for the value before it was broadcast, shaped so that NumPy would broadcast it
    along the same axes.
    """
    return Scoped(pattern, "broadcasts")


def converting(pattern: Any) -> Any:
    """Inside it, conversions from one float type to another are passed over."""
    return Scoped(pattern, "converts")


def unshared(pattern: Any) -> Any:
    """No op inside it may have a user outside the match, so all of them die with it."""
    return Scoped(pattern, "unshared")


def shared(pattern: Any) -> Any:
    """Inside `unshared`: these ops may have other users all the same."""
    return Scoped(pattern, "unshared", is_on=False)


def siblings(pattern: Any, sharing: Any, at_least: int = 2) -> Any:
    """All the matches in a block that agree on one or more variables, as the roots of one rule.

    Each other variable stands for a list, and the rule gives a value for each sibling.
    """
    return Siblings(pattern, sharing if isinstance(sharing, tuple) else (sharing,), at_least)
