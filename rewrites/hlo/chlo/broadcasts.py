"""CHLO's implicit broadcasts, made explicit."""

from xdsl.ir import SSAValue

from ....dialects import chlo
from ....dialects.core.tensors import is_static, shape_of
from ...framework.builder import Builder, Size, broadcast_sizes
from ...framework.rules import Outcome, rule


@rule(chlo.BroadcastingOp)
def legalize_chlo_broadcast(op: chlo.BroadcastingOp, b: Builder) -> Outcome:
    """broadcast_op(x, y) = op(broadcast(x), broadcast(y))"""
    placed = list(zip(op.operands, op.placements(), strict=True))
    rank = max(len(axes) for _, axes in placed)

    def padded_sizes(x: SSAValue, axes: range | tuple[int, ...]) -> list[Size]:
        own = dict(zip(axes, b.sizes(x), strict=True))
        return [own.get(axis, 1) for axis in range(rank)]

    if is_static(op.result):
        sizes = shape_of(op.result)
    else:
        sizes = broadcast_sizes(b, *(padded_sizes(x, axes) for x, axes in placed))
    operands = (b.broadcast(x, sizes, axes) for x, axes in placed)
    return b.make(op.APPLIES, *operands, **op.settings)
