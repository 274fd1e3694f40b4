"""Erase the private functions that nothing refers to."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.session import Session
from ..prepare.reachability import erase_unused_functions


def run(module: ModuleOp, session: Session) -> None:
    erase_unused_functions(module)
