"""Canonicalize, and apply the rules that make MHLO faster but less plain."""

from xdsl.dialects.builtin import ModuleOp

from ..driver import apply_rules
from ..library import rules_in
from ..session import Session


def run(module: ModuleOp, session: Session) -> None:
    apply_rules(module, rules_in("canonicalize", "optimize"), session)
