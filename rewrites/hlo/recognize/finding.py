"""Runs the rules that recognise layers."""

from copy import copy

from xdsl.dialects.builtin import ModuleOp

from ...framework.driving.driver import Driver
from ...framework.driving.session import Session
from ...framework.library import rules_in


def recognize_layers(module: ModuleOp, session: Session) -> None:
    """A reference rounds and overflows in its own way. To ask for this pass is to accept that."""
    lenient = copy(session)
    lenient.fast_math = True
    for files in ("layers", "softmax"), ("attention",):
        rules = rules_in(*(f"hlo.recognize.{file}" for file in files))
        Driver(rules, lenient).run(module, backwards=True)  # So that the largest match comes first.
