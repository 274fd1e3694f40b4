"""The rule that turns a top-k into a sort."""

from ....dialects import mhlo
from ....dialects.core.elements import Kind
from ...framework import Outcome, Tensor, ops, rule


@rule(mhlo.TopKOp)
def sort_for_top_k(op: mhlo.TopKOp) -> Outcome:
    """topk(x, k) = slice(sort(x, iota), k)"""

    def comes_first(x: Tensor, y: Tensor, *_: Tensor) -> Tensor:
        order = "TOTALORDER" if x.kind is Kind.FLOAT else None
        direction = "GT" if op.largest else "LT"
        return ops.make(mhlo.CompareOp, x, y, comparison_direction=direction, compare_type=order)

    shape = op.operand.shape
    axis = len(shape) - 1
    ordered = ops.sort([op.operand, ops.iota(shape, axis)], axis, comes_first)
    return [ops.slice_axis(x, axis, 0, op.k) for x in ordered]
