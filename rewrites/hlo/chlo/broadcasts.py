"""CHLO's implicit broadcasts, made explicit."""

from ....dialects import chlo
from ....dialects.core.tensors import is_static
from ...framework import Outcome, Size, Tensor, ops, rule


@rule(chlo.BroadcastingOp)
def legalize_chlo_broadcast(op: chlo.BroadcastingOp) -> Outcome:
    """broadcast_op(x, y) = op(broadcast(x), broadcast(y))"""
    placed = list(zip(op.operands, op.placements(), strict=True))
    rank = max(len(axes) for _, axes in placed)

    def padded_sizes(x: Tensor, axes: range | tuple[int, ...]) -> list[Size]:
        own = dict(zip(axes, ops.sizes(x), strict=True))
        return [own.get(axis, 1) for axis in range(rank)]

    if is_static(op.result):
        sizes = op.result.shape
    else:
        sizes = ops.broadcast_sizes(*(padded_sizes(x, axes) for x, axes in placed))
    operands = (ops.broadcast(x, sizes, axes) for x, axes in placed)
    return ops.make(op.APPLIES, *operands, **op.settings)
