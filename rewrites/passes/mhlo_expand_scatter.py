"""Turn each scatter of known shape into a loop of dynamic slices and updates."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.driver import apply_rules
from ..driving.session import Session
from ..library import rules_in


def run(module: ModuleOp, session: Session) -> None:
    apply_rules(module, rules_in("to_while.scatter"), session)
