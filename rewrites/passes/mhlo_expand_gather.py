"""Turn each gather of known shape into a loop of dynamic slices."""

from xdsl.dialects.builtin import ModuleOp

from ..driver import apply_rules
from ..library import rules_in
from ..session import Session


def run(module: ModuleOp, session: Session) -> None:
    apply_rules(module, rules_in("expanders.gather"), session)
