"""Spell the module in MHLO, where the custom calls that encode its own ops become those ops."""

from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.errors import op_error
from ...dialects.core.spelling import set_spelling
from ..driving.session import Session
from ..simplify.shorthands import unary_einsum_to_reduce
from ..spellings import decode_mhlo_only_op, decode_typed_config, respell


def run(module: ModuleOp, session: Session) -> None:
    for op in module.walk():
        if op.name == "mhlo.async_start":
            raise op_error(op, "has no spelling in MHLO, whose op of that name is another")
    respell(module, [decode_mhlo_only_op, decode_typed_config, unary_einsum_to_reduce], session)
    set_spelling(module, stablehlo=False)
