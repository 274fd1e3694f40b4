"""Lowering of reductions and matrix products: a nest that fills, then one that accumulates."""

from xdsl.ir import Operation, Region, SSAValue

from ....analysis.indexing.table import operand_maps
from ....dialects import mhlo
from ....dialects.core.tensors import element_of, shape_of
from ..body import Body
from ..emitter import Scalar
from ..lowering import Lowering
from ..tables import NESTS


def _range_extents(op: Operation) -> tuple[int, ...]:
    maps = operand_maps(op)
    assert maps is not None
    return maps[0].range_extents


def accumulate(body: Body, combiner: Region, totals: list[SSAValue], terms: list[Scalar]) -> None:
    """Combine the terms into the totals at the nest's parallel index."""
    old = [body.load(total, body.index) for total in totals]
    terms = [body.convert(term, x.element) for term, x in zip(terms, old, strict=True)]
    for new, total in zip(body.inline(combiner, *old, *terms), totals, strict=True):
        body.store(new, total, body.index)


def accumulate_product(body: Body, total: SSAValue, lhs: Scalar, rhs: Scalar) -> None:
    product = body.apply(mhlo.MulOp, *(body.convert(x, element_of(total)) for x in (lhs, rhs)))
    body.store(body.apply(mhlo.AddOp, body.load(total, body.index), product), total, body.index)


@NESTS.row(mhlo.ReduceOp)
def reduce(lowering: Lowering, op: mhlo.ReduceOp) -> list[SSAValue]:
    maps, starts = operand_maps(op), zip(op.results, op.init_values, strict=True)
    assert maps is not None
    totals = [lowering.fill(lowering.allocate_like(result), init) for result, init in starts]
    for body in lowering.nest(shape_of(totals[0]), _range_extents(op)):
        at = maps[0].apply(body.index, body.reduced)
        accumulate(body, op.body, totals, [body.element(x, at) for x in op.inputs])
    return totals


@NESTS.row(mhlo.DotLike)
def dot(lowering: Lowering, op: mhlo.DotLike) -> list[SSAValue]:
    total = lowering.fill(lowering.allocate_like(op.result), 0)
    for body in lowering.nest(shape_of(total), _range_extents(op)):
        accumulate_product(body, total, *body.operand_elements(op, body.index, body.reduced))
    return [total]
