"""Rules for the barriers that are there only for gradients."""

from ....dialects import mhlo
from ....dialects.core.values import is_constant
from ...framework import Declined, Outcome, rule


@rule(mhlo.OptimizationBarrierOp)
def drop_gradient_mark_on_constants(op: mhlo.OptimizationBarrierOp) -> Outcome:
    """optimization_barrier(constants) = constants, if it only marks a gradient"""
    if not mhlo.has_gradient_mark(op):
        return Declined("the barrier has no gradient mark")
    return op.operands if all(map(is_constant, op.operands)) else Declined("an operand may vary")
