"""Rules for the guards that stop a run where TensorFlow would raise."""

from ....dialects import mhlo
from ....dialects.core.values import constant_of
from ...framework import Declined, Outcome, rule


@rule(mhlo.CustomCallOp)
def drop_guard_that_holds(op: mhlo.CustomCallOp) -> Outcome:
    """guard(true) = nothing"""
    if not mhlo.is_guard(op):
        return Declined("it is not a guard")
    return [] if constant_of(op.operands[0]) else Declined("it fails if it is reached")
