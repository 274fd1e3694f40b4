"""Rules for the barriers that are there only for gradients."""

from xdsl.dialects.builtin import ModuleOp

from ....dialects import mhlo
from ....dialects.core.functions import functions_of, reached_among
from ....dialects.core.ops import symbols_used_by
from ....dialects.core.values import is_constant
from ...framework import Declined, Outcome, rule
from ...framework.casts import GRADIENT_BLOCKS, replace_op
from ..calls.reachability import is_root, keep_reachable


@rule(mhlo.OptimizationBarrierOp)
def drop_gradient_mark_on_constants(op: mhlo.OptimizationBarrierOp) -> Outcome:
    """optimization_barrier(constants) = constants, if it only marks a gradient"""
    if not mhlo.has_gradient_mark(op):
        return Declined("the barrier has no gradient mark")
    return op.operands if all(map(is_constant, op.operands)) else Declined("an operand may vary")


def drop_gradient_marks(module: ModuleOp) -> None:
    named = set[str]()
    for op in list(module.walk()):
        op.attributes.pop(mhlo.TIES, None)
        op.attributes.pop("_gradient_op_type", None)
        is_barrier = isinstance(op, mhlo.OptimizationBarrierOp)
        if op.name in GRADIENT_BLOCKS or (is_barrier and mhlo.has_gradient_mark(op)):
            named.update(symbols_used_by(op))
            replace_op(op, op.operands)
    unneeded = reached_among(functions_of(module), named)  # Unless something else needs them too.
    keep_reachable(module, (op for op in module.ops if op not in unneeded or is_root(op)))
