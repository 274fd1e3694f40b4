"""Erase the private functions that nothing refers to."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.session import Session
from ..prepare.reachability import erase_unused_functions, keep_reachable  # noqa: F401


def run(module: ModuleOp, session: Session) -> None:
    erase_unused_functions(module)
