"""Turn each triangular solve of known shape into products and loops over rows."""

from xdsl.dialects.builtin import ModuleOp

from ..driver import apply_rules
from ..library import rules_in
from ..session import Session


def run(module: ModuleOp, session: Session) -> None:
    rules = rules_in("expand.triangular_solve", "expanders.triangular_solve")
    apply_rules(module, rules, session)
