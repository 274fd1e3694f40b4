"""Spell the module in StableHLO."""

from xdsl.dialects.builtin import ModuleOp

from ...dialects.spelling import set_spelling
from ..session import Session


def run(module: ModuleOp, session: Session) -> None:
    set_spelling(module, stablehlo=True)
