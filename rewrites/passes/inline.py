"""Replace each call by the body of its callee, then erase unused private functions."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.session import Session
from ..prepare.inlining import inline_calls
from ..prepare.reachability import erase_unused_functions


def run(module: ModuleOp, session: Session) -> None:
    inline_calls(module)
    erase_unused_functions(module)
