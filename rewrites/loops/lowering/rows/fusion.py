"""Lowering of a fusion: only the roots of its kernels get buffers."""

from itertools import takewhile

from xdsl.ir import SSAValue

from .....dialects import loop, mhlo
from .....dialects.core.ops import returned_by
from ..lowering import Lowering
from ..plan import plan_kernels
from ..split_axes import split_axes
from ..tables import NESTS


@NESTS.row(mhlo.FusionOp)
def fusion(lowering: Lowering, op: mhlo.FusionOp) -> list[SSAValue]:
    block = op.fused_computation.block
    lowering.buffers.update(zip(block.args, map(lowering.buffer, op.inputs), strict=True))
    before = lowering.block.last_op
    # What `mhlo-fuse` builds is one kernel, but a fusion from elsewhere may hold anything.
    for kernel in plan_kernels(block)[:-1]:
        lowering.lower(kernel.root)
    if any(isinstance(inner, mhlo.ReshapeOp) for inner in block.ops):
        new = takewhile(lambda x: x is not before, reversed(lowering.block.ops))
        for nest in [x for x in new if isinstance(x, loop.NestOp)]:
            split_axes(nest)
    return [lowering.buffer(value) for value in returned_by(op.fused_computation)]
