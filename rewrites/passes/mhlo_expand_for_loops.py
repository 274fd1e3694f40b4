"""Expand the ops that have no lowering of their own into ops that have one."""

from xdsl.dialects.builtin import ModuleOp

from ..driving.driver import apply_rules
from ..driving.session import Session
from ..library import rules_in
from . import mhlo_legalize_quant_to_math


def run(module: ModuleOp, session: Session) -> None:
    mhlo_legalize_quant_to_math.run(module, session)
    apply_rules(module, rules_in("expand"), session)
