"""The rule that undoes fusion."""

from ....dialects import mhlo
from ...framework import Outcome, ops, rule


@rule(mhlo.FusionOp, quantized=True)
def inline_fusion(op: mhlo.FusionOp) -> Outcome:
    """fusion(f)(x, ...) = f(x, ...)"""
    return ops.inline_region(op.fused_computation, *op.inputs)
