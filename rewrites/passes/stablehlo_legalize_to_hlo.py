"""Spell the module in MHLO, where the custom calls that encode its own ops become those ops."""

from xdsl.dialects.builtin import ModuleOp

from ...dialects.spelling import set_spelling
from ..optimize.shorthands import unary_einsum_to_reduce
from ..session import Session
from ..spellings import decode_mhlo_only_op, decode_typed_config, respell


def run(module: ModuleOp, session: Session) -> None:
    respell(module, [decode_mhlo_only_op, decode_typed_config, unary_einsum_to_reduce], session)
    set_spelling(module, stablehlo=False)
