"""Lowering of reductions and matrix products: a nest that fills, then one that accumulates."""

from xdsl.ir import SSAValue

from .....analysis.indexing.table import operand_maps
from .....dialects import mhlo
from .....dialects.core.tensors import shape_of
from ..accumulating import add_product, combine_at
from ..lowering import Lowering
from ..tables import NESTS


@NESTS.row(mhlo.ReduceOp, mhlo.ReduceWindowOp)
def reduce(lowering: Lowering, op: mhlo.ReduceOp | mhlo.ReduceWindowOp) -> list[SSAValue]:
    """A window holds no padding by now, so its map has no constraints."""
    map, starts = operand_maps(op)[0], zip(op.results, op.init_values, strict=True)
    totals = [lowering.fill(lowering.allocate_like(result), init) for result, init in starts]
    for body in lowering.nest(shape_of(totals[0]), map.range_extents):
        at = map.apply(body.index, body.reduced)
        combine_at(body, op.body, totals, body.index, [body.element(x, at) for x in op.inputs])
    return totals


@NESTS.row(mhlo.DotLike)
def dot(lowering: Lowering, op: mhlo.DotLike) -> list[SSAValue]:
    maps, total = operand_maps(op), lowering.fill(lowering.allocate_like(op.result), 0)
    for body in lowering.nest(shape_of(total), maps[0].range_extents):
        add_product(body, total, *body.elements(op.operands, maps, body.index, body.reduced))
    return [total]
