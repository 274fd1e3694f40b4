"""Replace empty tensors with constants, and the ops that take them with what they give."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

from ...dialects import mhlo
from ...dialects.core.ops import blocks_of
from ..driving.driver import apply_rules
from ..driving.session import Session
from ..library import rules_in
from ..zero_sized import bypass_empty_arguments


def run(module: ModuleOp, session: Session) -> None:
    apply_rules(module, rules_in("zero_sized"), session)
    for op in list(module.walk()):
        if isinstance(op, FuncOp | mhlo.WhileOp):
            for block in blocks_of(op):
                bypass_empty_arguments(block)
