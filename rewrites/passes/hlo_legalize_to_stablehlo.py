"""Spell the module in StableHLO. Fusions are inlined, and other ops that it lacks are encoded."""

from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.spelling import set_spelling
from ..driving.session import Session
from ..fusion.inlining import inline_fusion
from ..spellings import encode_mhlo_only_op, respell


def run(module: ModuleOp, session: Session) -> None:
    respell(module, [inline_fusion, encode_mhlo_only_op], session)
    set_spelling(module, stablehlo=True)
