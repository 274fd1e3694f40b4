"""Computes before broadcasting, on fewer elements."""

from ....dialects import mhlo
from ....dialects.core.tensors import with_element
from ....dialects.core.values import splat_of
from ...framework import Declined, Outcome, Tensor, defined_by, ops, rule


@rule(mhlo.ElementwiseOp)
def compute_before_broadcast(op: mhlo.ElementwiseOp) -> Outcome:
    """op(broadcast(x), broadcast(y)) = broadcast(op(x, y)), for all types, if the broadcasts are
    alike; uniform constants shrink to fit
    """
    varying = [x for x in op.operands if splat_of(x) is None]
    broadcasts = [inner for x in varying if (inner := defined_by(x, mhlo.BroadcastInDimOp))]
    if not broadcasts or len(broadcasts) < len(varying):
        return Declined("an operand is neither a broadcast nor a uniform constant")
    forms = {(x.operand.shape, x.broadcast_dimensions, x.result.shape) for x in broadcasts}
    if len(forms) > 1:
        return Declined("the broadcasts differ")
    shape, axes, _ = forms.pop()
    sources: dict[Tensor, Tensor] = {inner.result: inner.operand for inner in broadcasts}
    operands = [
        sources[x] if (number := splat_of(x)) is None else ops.constant(number, x.element, shape)
        for x in op.operands
    ]
    small = ops.remake(op, *operands, type=with_element(operands[0], op.result.element))
    return ops.broadcast(small, op.result.shape, axes)
