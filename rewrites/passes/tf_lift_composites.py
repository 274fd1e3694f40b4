"""Lift each MatMul, BatchMatMul and Conv2D, with its BiasAdd and activation, into a function."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.driver import Driver
from ..driving.session import Session
from ..library import rules_in


def run(module: ModuleOp, session: Session) -> None:
    # TensorFlow numbers the functions from the last op to the first.
    Driver(rules_in("composites"), session).run(module, backwards=True)
