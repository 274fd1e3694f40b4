"""Decompose CHLO ops into MHLO."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.driver import apply_rules
from ..driving.session import Session
from ..library import rules_in


def run(module: ModuleOp, session: Session) -> None:
    if any(op.name.startswith("chlo.") for op in module.walk()):
        apply_rules(module, rules_in("legalize_chlo"), session)
