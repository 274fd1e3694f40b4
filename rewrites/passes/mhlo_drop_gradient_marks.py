"""Forget custom and stopped gradients and the rules for ties, which a forward run does not need."""

from xdsl.dialects.builtin import ModuleOp

from ...dialects import mhlo
from ...dialects.core.functions import functions_of, symbols_used_by
from ..building.casts import GRADIENT_BLOCKS
from ..building.placing import replace_op
from ..driving.session import Session
from ..prepare.reachability import is_root, keep_reachable


def run(module: ModuleOp, session: Session) -> None:
    named = set[str]()
    for op in list(module.walk()):
        op.attributes.pop(mhlo.TIES, None)
        op.attributes.pop("_gradient_op_type", None)
        is_barrier = isinstance(op, mhlo.OptimizationBarrierOp)
        if op.name in GRADIENT_BLOCKS or (is_barrier and mhlo.has_gradient_mark(op)):
            named.update(symbols_used_by(op))
            replace_op(op, op.operands)
    functions, pending = functions_of(module), list(named)
    while pending:  # What only the barriers needed goes with them.
        found = set(symbols_used_by(functions[pending.pop()])) & functions.keys() - named
        named |= found
        pending += found
    unneeded = {functions[name] for name in named}
    keep_reachable(module, (op for op in module.ops if op not in unneeded or is_root(op)))
