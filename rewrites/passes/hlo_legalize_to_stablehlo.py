"""Spell the module in StableHLO, which has no fusions."""

from xdsl.dialects.builtin import ModuleOp

from ...dialects import mhlo
from ...dialects.spelling import set_spelling
from ..driver import Driver
from ..fusion.inlining import inline_fusion
from ..session import Session


def run(module: ModuleOp, session: Session) -> None:
    driver = Driver([inline_fusion], session)
    for op in list(module.walk(region_first=True)):
        if isinstance(op, mhlo.FusionOp):
            driver.rewrite(op)
    set_spelling(module, stablehlo=True)
