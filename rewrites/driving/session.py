"""The settings of one run of a pipeline, and those who watch it."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TextIO

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ..rules import Declined, NamedPattern
from .changes import Change

LARGEST_SHOWN_CONSTANT = 32
"""Reports leave out the elements of a larger one."""


class Observer:
    """Override what you want to see."""

    @contextmanager
    def around_pass(self, name: str, module: ModuleOp) -> Iterator[None]:
        yield

    @contextmanager
    def around_rules(self, root: Operation, rules: Sequence[NamedPattern]) -> Iterator[None]:
        """All that happens inside is told to the observer, except that dead ops are erased."""
        yield

    def rewriting(self, change: Change) -> None:
        """The new ops are in the program."""

    def changed_in_secret(self) -> None:
        """Some user's rule has changed the program behind the driver's back."""

    def declined(self, rule: NamedPattern, op: Operation, outcome: Declined) -> None:
        pass


@dataclass
class Session:
    fast_math: bool = False
    observers: list[Observer] = field(default_factory=list)
    log: TextIO = field(default_factory=lambda: sys.stderr)
    """Where passes write their reports."""
    rules: Sequence[NamedPattern] = ()
    """The user's own, which `apply-rules` finds by name."""
