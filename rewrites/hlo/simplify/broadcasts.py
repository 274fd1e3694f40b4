"""Computes before broadcasting, on fewer elements."""

from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.core.tensors import element_of, shape_of, with_element
from ....dialects.core.values import defined_by, splat_of
from ...framework.builder import Builder
from ...framework.rules import Declined, Outcome, rule


@rule(mhlo.ElementwiseOp)
def compute_before_broadcast(op: mhlo.ElementwiseOp, b: Builder) -> Outcome:
    """op(broadcast(x), broadcast(y)) = broadcast(op(x, y)), for all types, if the broadcasts are
    alike; uniform constants shrink to fit
    """
    varying = [x for x in op.operands if splat_of(x) is None]
    broadcasts = [inner for x in varying if (inner := defined_by(x, mhlo.BroadcastInDimOp))]
    if not broadcasts or len(broadcasts) < len(varying):
        return Declined("an operand is neither a broadcast nor a uniform constant")
    forms = {(shape_of(x.operand), x.broadcast_dimensions, shape_of(x.result)) for x in broadcasts}
    if len(forms) > 1:
        return Declined("the broadcasts differ")
    shape, axes, _ = forms.pop()
    sources: dict[SSAValue, SSAValue] = {inner.result: inner.operand for inner in broadcasts}
    operands = [
        sources[x] if (number := splat_of(x)) is None else b.constant(number, element_of(x), shape)
        for x in op.operands
    ]
    small = b.remake(op, *operands, type=with_element(operands[0], element_of(op.result)))
    return b.broadcast(small, shape_of(op.result), axes)
