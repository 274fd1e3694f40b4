"""Erase the ops whose results are unused and that have no effects."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.driver import apply_rules
from ..driving.session import Session


def run(module: ModuleOp, session: Session) -> None:
    apply_rules(module, [], session)
