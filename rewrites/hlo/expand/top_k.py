"""The rule that turns a top-k into a sort."""

from xdsl.ir import SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import element_kind, shape_of
from ...framework.builder import Builder
from ...framework.ops import structured as structured_ops
from ...framework.rules import Outcome, rule


@rule(mhlo.TopKOp)
def sort_for_top_k(op: mhlo.TopKOp, b: Builder) -> Outcome:
    """topk(x, k) = slice(sort(x, iota), k)"""

    def comes_first(b: Builder, x: SSAValue, y: SSAValue, *_: SSAValue) -> SSAValue:
        order = "TOTALORDER" if element_kind(x) is Kind.FLOAT else None
        direction = "GT" if op.largest else "LT"
        return b.make(mhlo.CompareOp, x, y, comparison_direction=direction, compare_type=order)

    shape = shape_of(op.operand)
    axis = len(shape) - 1
    ordered = structured_ops.sort(b, [op.operand, b.iota(shape, axis)], axis, comes_first)
    return [b.slice_axis(x, axis, 0, op.k) for x in ordered]
