"""The rule that undoes fusion."""

from xdsl.ir import SSAValue

from ...dialects import mhlo
from ...dialects.core.values import returned_by
from ..building.builder import Builder
from ..rules import Outcome, rule


@rule(mhlo.FusionOp, quantized=True)
def inline_fusion(op: mhlo.FusionOp, b: Builder) -> Outcome:
    """fusion(f)(x, ...) = f(x, ...)"""
    block = op.fused_computation.block
    values: dict[SSAValue, SSAValue] = dict(zip(block.args, op.inputs, strict=True))
    for inner in list(block.ops)[:-1]:
        b.insert(inner.clone(values))
    return [values[result] for result in returned_by(op.fused_computation)]
