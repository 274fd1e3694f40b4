"""The settings of one run of a pipeline, and those who watch it."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ..outcomes import Declined
from ..rules import NamedPattern
from .changes import Change

LARGEST_SHOWN_CONSTANT = 32
"""Reports leave out the elements of a larger one."""


class Observer:
    """Override what you want to see."""

    @contextmanager
    def around_pass(self, step: ModulePass, module: ModuleOp) -> Iterator[None]:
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


class Session(Context):
    """What a pass gets as its context."""

    def __init__(
        self,
        fast_math: bool = False,
        observers: Sequence[Observer] = (),
        log: TextIO | None = None,
        rules: Sequence[NamedPattern] = (),
    ) -> None:
        super().__init__()
        self.fast_math, self.observers = fast_math, list(observers)
        self.log = log or sys.stderr
        """Where passes write their reports."""
        self.trusted: ModuleOp | None = None
        """A module whose `parallel` axes are known to be so."""
        self.rules = rules
        """The user's own, which `apply-rules` finds by name."""
