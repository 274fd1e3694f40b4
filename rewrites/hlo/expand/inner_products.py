"""A dot that reuses no element gains nothing from blocking, and much from fusion."""

from ....dialects import mhlo
from ....dialects.core.elements import Kind, compute_type
from ....dialects.core.permutation import Permutation
from ...framework import Declined, Outcome, ops, rule


@rule(mhlo.DotGeneralOp, only_for=Kind.NUMBER)
def expand_inner_product(op: mhlo.DotGeneralOp) -> Outcome:
    """dot(x, y) = sum(x * y), if neither has an axis of its own"""
    (left, right), element = op.axes, op.result.element
    if left.free or right.free:
        return Declined("an operand has an axis of its own")
    if {op.lhs.element, op.rhs.element, element} != {compute_type(element)}:
        return Declined("the sum is wider than a value")
    pairs = sorted(zip(left.batch + left.contracting, right.batch + right.contracting, strict=True))
    product = op.lhs * ops.transposed(op.rhs, [axis for _, axis in pairs])
    total = ops.reduce(mhlo.AddOp, product, 0, sorted(left.contracting))
    return ops.transposed(total, Permutation(map(sorted(left.batch).index, left.batch)))
