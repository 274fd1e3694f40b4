"""The rule that undoes fusion."""

from ....dialects import mhlo
from ...framework.builder import Builder
from ...framework.ops.control_flow import inline_region
from ...framework.rules import Outcome, rule


@rule(mhlo.FusionOp, quantized=True)
def inline_fusion(op: mhlo.FusionOp, b: Builder) -> Outcome:
    """fusion(f)(x, ...) = f(x, ...)"""
    return inline_region(b, op.fused_computation, *op.inputs)
