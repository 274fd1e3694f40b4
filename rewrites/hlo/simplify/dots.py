"""Rules that let a product read its operands in any axis order."""

from ....dialects import mhlo
from ....dialects.core.permutation import Permutation
from ...framework import Declined, Outcome, Tensor, defined_by, ops, rule


def _untransposed(value: Tensor, axes: mhlo.DotAxes) -> tuple[Tensor, Permutation]:
    """What to read in place of an operand, and how its axes are then numbered."""
    if op := defined_by(value, mhlo.TransposeOp):
        free = op.perm.then(axes.free)
        if list(free) == sorted(free):  # Otherwise the result's axes would move.
            return op.operand, op.perm
    return value, Permutation.identity(value.rank)


@rule(mhlo.DotLike)
def fold_transpose_into_dot(op: mhlo.DotLike) -> Outcome:
    """dot(transpose(a, p), b) = dot_general(a, b) with a's axes renamed by p; likewise for b"""
    left, right = op.axes
    (lhs, p), (rhs, q) = _untransposed(op.lhs, left), _untransposed(op.rhs, right)
    if (lhs, rhs) == (op.lhs, op.rhs):
        return Declined("no operand is a transpose that keeps its free axes in order")
    dimensions = mhlo.DotDimensions(
        p.then(left.batch), q.then(right.batch), p.then(left.contracting), q.then(right.contracting)
    )
    if isinstance(op, mhlo.DotGeneralOp):
        return ops.remake(op, lhs, rhs, dot_dimension_numbers=dimensions, type=op.result.type)
    return ops.dot_general(lhs, rhs, dimensions, op.result.element, op.precision_config)
