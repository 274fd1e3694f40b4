"""Expand the ops that have no lowering of their own into ops that have one."""

from xdsl.dialects.builtin import ModuleOp

from ..driver import apply_rules
from ..library import rules_in
from ..session import Session


def run(module: ModuleOp, session: Session) -> None:
    apply_rules(module, rules_in("expand"), session)
