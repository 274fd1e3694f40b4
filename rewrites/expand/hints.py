"""Rules that drop the ops which only steer a compiler."""

from ...dialects import mhlo
from ..builder import Builder
from ..rules import Outcome, rule


@rule(mhlo.OptimizationBarrierOp, mhlo.CopyOp)
def drop_hint(op: mhlo.MhloOp, b: Builder) -> Outcome:
    """optimization_barrier(x) = copy(x) = x"""
    return list(op.operands)
