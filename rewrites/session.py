"""The settings of one run of a pipeline, and those who watch it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TextIO

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from .rules import Declined, Rewrite, Rule


class Observer:
    """Override what you want to see."""

    @contextmanager
    def around_pass(self, name: str, module: ModuleOp) -> Iterator[None]:
        yield

    def rewriting(self, rewrite: Rewrite) -> None:
        """The new ops stand before the old one, which still has its uses."""

    def declined(self, rule: Rule, op: Operation, outcome: Declined) -> None:
        pass


@dataclass
class Session:
    fast_math: bool = False
    observers: list[Observer] = field(default_factory=list)
    log: TextIO = field(default_factory=lambda: sys.stderr)
    """Where passes write their reports."""
