"""Chains of reshapes, transposes, broadcasts, slices and reversals."""

from collections.abc import Sequence

from .....analysis.views import View
from .....dialects import mhlo
from .....dialects.core.tensors import dims_of, long_axes, size_of
from ....framework import Declined, Outcome, Tensor, ops, rule
from ....framework.patterns import either
from .planning.layers import anything, trail
from .planning.spelling import spelled, written_out


@rule(mhlo.ReshapeOp)
def drop_identity_reshape(op: mhlo.ReshapeOp) -> Outcome:
    """reshape(x) = x, to the shape that x has"""
    return op.operand if op.operand.type == op.result.type else Declined("the shape changes")


@rule(lambda x, between, shape: ops.reshape(ops.reshape(x, between), shape))
def merge_reshapes(x: Tensor, shape: Sequence[int]) -> Outcome:
    return ops.reshape(x, shape)


@rule(
    lambda x, p, q: ops.reverse(either(ops.reverse(x, p), x), q),
    equation="reverse(reverse(x, p), q) = reverse(x, p xor q), without axes of size 1",
)
def merge_reversals(x: Tensor, p: Sequence[int] | None, q: Sequence[int]) -> Outcome:
    if not (axes := ({*(p or ())} ^ {*q}) & {*long_axes(dims_of(x))}):
        return x
    if p is None and len(axes) == len(q):
        return Declined("the operand is not a reverse, and every axis matters")
    return ops.reverse(x, sorted(axes))


@rule(mhlo.RearrangeOp)
def merge_moves(op: mhlo.RearrangeOp) -> Outcome:
    """Any chain of reshapes, transposes, broadcasts, slices and reversals of known shape = the
    shortest that reads the same elements
    """
    may_be_idle = not isinstance(op, mhlo.ReshapeOp) and size_of(op.result) == size_of(op.operand)
    if not (may_be_idle or isinstance(op.operand.owner, mhlo.RearrangeOp)):
        return Declined("no chain is shorter")
    stops = trail(op.result, View.whole(op.result.shape), anything)
    values = [x for x, _ in stops]
    written = [0 if isinstance(x.owner, mhlo.ReshapeOp) else size_of(x) for x in values]
    dying = next((i for i, x in enumerate(values) if i and not x.has_one_use()), len(values))
    for length, (x, view) in reversed(list(enumerate(stops))[1:]):
        if (steps := spelled(view, x.shape)) is None:
            continue
        # What others use stays. The new chain may cost as much as the rest, if it reaches further.
        count, work, spared = len(steps), sum(step.written for step in steps), min(dying, length)
        is_no_dearer = count <= spared and work <= sum(written[:spared])
        hides_transpose = any(step.function is ops.broadcast for step in steps) and not any(
            isinstance(y.owner, mhlo.BroadcastInDimOp) for y in values[:length]
        )
        if (
            is_no_dearer
            and (count, work) != (length, sum(written[:length]))
            and not hides_transpose
        ):
            return written_out(x, steps)
    return Declined("no chain is shorter")
