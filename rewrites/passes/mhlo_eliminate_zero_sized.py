"""Replace empty tensors with constants, and the ops that take them with what they give."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ...dialects import mhlo
from ...dialects.core.tensors import is_tensor
from ..building.builder import Builder
from ..driving.driver import apply_rules
from ..driving.session import Session
from ..library import rules_in
from ..zero_sized import could_be_constant


def run(module: ModuleOp, session: Session) -> None:
    apply_rules(module, rules_in("zero_sized"), session)
    for op in list(module.walk()):
        if isinstance(op, FuncOp | mhlo.WhileOp):
            for block in (block for region in op.regions for block in region.blocks):
                for argument in block.args:
                    _move_uses_to_constant(argument, block.first_op)


def _move_uses_to_constant(argument: SSAValue, first: Operation | None) -> None:
    """The argument itself stays in the signature."""
    is_needless = argument.first_use and is_tensor(argument) and could_be_constant(argument)
    if is_needless and first and first.parent:
        b = Builder()
        argument.replace_all_uses_with(b.full_like(argument, 0))
        b.ops[0].location = first.location
        first.parent.insert_ops_before(b.ops, first)
