"""Lowering of a fusion: only the roots of its kernels get buffers."""

from itertools import takewhile

from xdsl.ir import SSAValue

from .....analysis.indexing.splitting import AxisSplits
from .....analysis.nests import Nest
from .....dialects import loop, mhlo
from .....dialects.core.ops import returned_by
from .....dialects.core.tensors import shape_of
from ...schedule.candidates import is_schedulable
from ...schedule.schedule import Schedule
from ...schedule.tree import Band, Index, Loop, accesses, substitute
from ..lowering import Lowering
from ..pieces import boxes
from ..plan import plan_kernels
from ..tables import NESTS


@NESTS.row(mhlo.FusionOp)
def fusion(lowering: Lowering, op: mhlo.FusionOp) -> list[SSAValue]:
    block = op.fused_computation.block
    lowering.buffers.update(zip(block.args, map(lowering.buffer, op.inputs), strict=True))
    before = lowering.block.last_op
    # What `mhlo-fuse` builds is one kernel, but a fusion from elsewhere may hold anything.
    for kernel in plan_kernels(block)[:-1]:
        if kernel.cuts:
            (result,) = kernel.root.results
            lowering.compute_in_boxes(result, boxes(shape_of(result), kernel.cuts))
        else:
            lowering.lower(kernel.root)
    if any(isinstance(inner, mhlo.ReshapeOp) for inner in block.ops):
        new = takewhile(lambda x: x is not before, reversed(lowering.block.ops))
        for nest in [x for x in new if isinstance(x, loop.NestOp)]:
            _split_axes(nest)
    return [lowering.buffer(value) for value in returned_by(op.fused_computation)]


def _split_axes(op: loop.NestOp) -> None:
    """Replace the nest by one with more axes, if that undoes the divisions of a fused reshape."""
    if not is_schedulable(Nest(op)):
        return
    schedule = Schedule()
    band = schedule.lift(op)
    splits = AxisSplits([x.var for x in band.loops])
    places = [access.place for access in accesses(band.body)]
    subscripts = [subscript for place in places for subscript in place.subscripts]
    values = [step.expr for step in band.body if isinstance(step, Index)]
    # Positions in memory go first, since they are what a strided view needs.
    for expr in [place.address for place in places] + subscripts + values:
        splits.make_linear(expr)
    if splits.splits_any:
        loops = [Loop(part, x.kind) for x in band.loops for part in splits.parts[x.var]]
        joined = {axis: splits.apply(axis.expr) for axis in splits.parts}
        schedule.replace([op], [Band(loops, substitute(band.body, joined))])
