"""Pass the members of tuples one by one, through calls, loops, branches and signatures."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.session import Session
from ..prepare.tuples import flatten_tuples


def run(module: ModuleOp, session: Session) -> None:
    flatten_tuples(module, session)
