"""Lowering of reductions, products and windows: a nest that fills, then one that accumulates."""

from functools import reduce

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from .....analysis.indexing.table import operand_maps
from .....analysis.scans import Scan, find_scan
from .....analysis.sums import total_type
from .....dialects import loop, mhlo
from .....dialects.core.affine import linearize
from .....dialects.core.tensors import element_of, shape_of, size_of
from ..lowering import Lowering
from ..tables import NESTS


@NESTS.row(mhlo.ReduceOp, mhlo.ReduceWindowOp)
def reduction(lowering: Lowering, op: mhlo.ReduceOp | mhlo.ReduceWindowOp) -> list[SSAValue]:
    """But in a scan, a window holds no padding by now, so its map has no constraints."""
    if isinstance(op, mhlo.ReduceWindowOp) and (scan := find_scan(op)):
        return [_running_totals(lowering, op, scan)]
    map, starts = operand_maps(op)[0], zip(op.results, op.init_values, strict=True)
    totals = [lowering.fill(lowering.allocate_like(result), init) for result, init in starts]
    for body in lowering.nest(shape_of(totals[0]), map.range_extents):
        at = map.apply(body.index, body.reduced)
        body.combine(op.body, totals, body.index, [body.element(x, at) for x in op.inputs])
    return totals


def _running_totals(lowering: Lowering, op: mhlo.ReduceWindowOp, scan: Scan) -> SSAValue:
    (x,), (init,), result = op.inputs, op.init_values, lowering.allocate_like(op.results[0])
    others, element = list(shape_of(x)), element_of(result)
    length, combiner = others.pop(scan.axis), mhlo.combiner_of(op.body)
    assert combiner is not None
    wide = total_type(element, length) if combiner is mhlo.AddOp else element
    total = lowering.fill(lowering.allocate(tuple(others), wide), init)
    for body in lowering.nest(others, [length]):
        (step,), at = body.reduced, list(body.index)
        at.insert(scan.axis, length - 1 - step if scan.is_reversed else step)
        old, term = body.load(total, body.index), body.convert(body.element(x, at), wide)
        (new,) = body.inline(mhlo.combiner_region(combiner, wide), old, term)
        body.store(new, total, body.index)
        body.store(new, result, at)
    return result


@NESTS.row(mhlo.DotLike)
def dot(lowering: Lowering, op: mhlo.DotLike) -> list[SSAValue]:
    total = lowering.fill(lowering.allocate_like(op.result), 0)
    for body in lowering.nest(shape_of(total), operand_maps(op)[0].range_extents):
        body.add_product(total, *body.operand_elements(op, body.index, body.reduced))
    return [total]


@NESTS.row(mhlo.ConvolutionOp)
def convolution(lowering: Lowering, op: mhlo.ConvolutionOp) -> list[SSAValue]:
    """Its windows hold no padding by now, so its maps have no constraints."""
    shape, axis = shape_of(op.result), op.dimension_numbers.output_feature_dimension
    groups = op.feature_group_count * op.batch_group_count
    # With an axis for the group and one for the feature within it, no subscript has to divide.
    features = (groups, shape[axis] // groups) if 1 < groups < shape[axis] else (shape[axis],)
    grouped, end = shape[:axis] + features + shape[axis + 1 :], axis + len(features)
    total = lowering.fill(lowering.allocate(grouped, element_of(op.result)), 0)
    for body in lowering.nest(grouped, operand_maps(op)[0].range_extents):
        at = [*body.index[:axis], linearize(body.index[axis:end], features), *body.index[end:]]
        body.add_product(total, *body.operand_elements(op, at, body.reduced))
    return [total if grouped == shape else lowering.view(total, shape)]


def _choices(lowering: Lowering, op: mhlo.SelectAndScatterOp) -> SSAValue:
    """For each window, the flat position of the element it selects; -1 if it holds only padding."""
    shape, counts = shape_of(op.operand), shape_of(op.source)
    chosen = lowering.fill(lowering.allocate(counts, i64), -1)
    best = lowering.fill(lowering.allocate_like(op.source), 0)
    for body in lowering.nest(counts, op.window_shape):
        at, conditions = [], []
        axes = zip(op.window, shape, body.index, body.reduced, strict=True)
        for axis, size, window, offset in axes:
            position = window * axis.stride + offset - axis.low
            if not position.is_within(size):
                position, inside = body.confined(body.as_scalar(position), size)
                conditions.append(inside)
            at.append(position)
        value, old = body.element(op.operand, at), body.load(best, body.index)
        (keeps,) = body.inline(op.select, old, value)
        previous = body.load(chosen, body.index)
        takes = reduce(body.and_, conditions, (previous < 0) | ~keeps)
        address = body.convert(body.as_scalar(linearize(at, shape)), i64)
        body.store(body.select(takes, value, old), best, body.index)
        body.store(body.select(takes, address, previous), chosen, body.index)
    return chosen


@NESTS.row(mhlo.SelectAndScatterOp)
def select_and_scatter(lowering: Lowering, op: mhlo.SelectAndScatterOp) -> list[SSAValue]:
    size = size_of(op.result)
    total = lowering.fill(lowering.allocate((size,), element_of(op.result)), op.init_value)
    if size:
        chosen = _choices(lowering, op)
        axes = zip(shape_of(op.source), op.window, op.window_shape, strict=True)
        kinds = [
            loop.Axis(count, loop.REDUCE if window > axis.stride else loop.PARALLEL)
            for count, axis, window in axes
        ]
        for body, at in lowering.nest_of_kinds(kinds):
            address, inside = body.confined(body.load(chosen, at), size)
            body.combine(op.scatter, [total], [address], [body.element(op.source, at)], inside)
    return [lowering.view(total, shape_of(op.result))]
