"""Turn each triangular solve of known shape into products and loops over rows."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.driver import apply_rules
from ..driving.session import Session
from ..library import rules_in


def run(module: ModuleOp, session: Session) -> None:
    rules = rules_in("expand.triangular_solve", "to_while.triangular_solve")
    apply_rules(module, rules, session)
