"""Turn tf.If, tf.Case and tf.While into their forms with regions, which call the functions."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.session import Session
from ..prepare.regions import give_regions


def run(module: ModuleOp, session: Session) -> None:
    give_regions(module)
