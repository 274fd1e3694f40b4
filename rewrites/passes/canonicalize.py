"""Apply the rules that are always worth applying, fold constants, and drop dead ops."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.driver import apply_rules
from ..driving.session import Session
from ..library import rules_in


def run(module: ModuleOp, session: Session) -> None:
    apply_rules(module, rules_in("canonicalize"), session)
