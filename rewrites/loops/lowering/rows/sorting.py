"""Lowering of sorts: a library call if the comparator has keys, and a network if it does not."""

from xdsl.dialects.builtin import i64
from xdsl.ir import Block, BlockArgument, Region, SSAValue

from .....analysis.sorting import SortKey, exchange_masks, sort_keys
from .....dialects import loop, mhlo
from .....dialects.core.dense import dense
from .....dialects.core.tensors import element_of, shape_of, size_of
from ..body import Body, Index
from ..emitter import Scalar
from ..lowering import Lowering
from ..tables import NESTS


def _key_buffer(lowering: Lowering, op: mhlo.SortOp, key: SortKey) -> SSAValue:
    if isinstance(key.value, BlockArgument):
        return lowering.buffer(op.inputs[key.value.index // 2])
    buffer = lowering.allocate(shape_of(op.inputs[0]), element_of(key.value))
    block, copies = Block(arg_types=op.comparator.block.arg_types), dict[SSAValue, SSAValue]()
    copies.update(zip(op.comparator.block.args, block.args, strict=True))
    block.add_ops([step.clone(copies) for step in key.steps])
    block.add_op(mhlo.ReturnOp.make(copies[key.value]))
    for body in lowering.nest(shape_of(buffer)):
        twins = (body.element(x, body.index) for x in op.inputs for _ in range(2))
        body.store(body.inline(Region(block), *twins)[0], buffer, body.index)
    return buffer


def _along(body: Body, op: mhlo.SortOp, position: Scalar) -> Index:
    """The nest's index, but at another position on the sorted axis."""
    at = list(body.index)
    at[op.axis] = body.as_subscript(position, 0, shape_of(op.inputs[0])[op.axis] - 1)
    return at


def _exchanged(body: Body, op: mhlo.SortOp, order: SSAValue, mask: Scalar) -> Scalar:
    """An element of the order after one stage. Ties keep their order, so the sort is stable."""
    place = body.convert(body.as_scalar(body.index[op.axis]), i64)
    partner = place ^ mask
    partner = body.select(partner < shape_of(order)[op.axis], partner, place)
    pair = body.load(order, body.index), body.load(order, _along(body, op, partner))
    early, late = body.minimum(*pair), body.maximum(*pair)
    indices = _along(body, op, late), _along(body, op, early)
    elements = (body.element(x, at) for x in op.inputs for at in indices)
    (is_inverted,) = body.inline(op.comparator, *elements)
    return body.select(is_inverted ^ (place > partner), late, early)


def _network_order(lowering: Lowering, op: mhlo.SortOp) -> SSAValue:
    shape = shape_of(op.inputs[0])
    order, scratch = (lowering.allocate(shape, i64) for _ in range(2))
    for body in lowering.nest(shape):
        body.store(body.as_scalar(body.index[op.axis]), order, body.index)
    masks = exchange_masks(shape[op.axis])
    table = lowering.insert(loop.ConstantOp.of(dense(masks, i64))).result
    stages = loop.NestOp.over([loop.Axis(len(masks), loop.REDUCE)])
    with lowering.inside(stages.body.block):
        stage = lowering.scalars()
        mask = stage.load(table, stage.reduced)
        for body in lowering.nest(shape):
            body.store(_exchanged(body, op, order, mask), scratch, body.index)
        lowering.copy_buffer(scratch, order)
    lowering.insert(stages)
    return order


def _by_network(lowering: Lowering, op: mhlo.SortOp) -> list[SSAValue]:
    results = list(map(lowering.allocate_like, op.results))
    order = _network_order(lowering, op)
    for body in lowering.nest(shape_of(order)):
        at = _along(body, op, body.load(order, body.index))
        for x, result in zip(op.inputs, results, strict=True):
            body.store(body.element(x, at), result, body.index)
    return results


@NESTS.row(mhlo.SortOp)
def sort(lowering: Lowering, op: mhlo.SortOp) -> list[SSAValue]:
    if size_of(op.inputs[0]) == 0 or shape_of(op.inputs[0])[op.axis] == 1:
        return list(map(lowering.buffer, op.inputs))
    if (keys := sort_keys(op)) is None:
        return _by_network(lowering, op)
    inputs = [*(_key_buffer(lowering, op, key) for key in keys), *map(lowering.buffer, op.inputs)]
    options = loop.library_options(
        dimension=op.axis,
        descending=[key.descending for key in keys],
        total_order=[key.total_order for key in keys],
    )
    return lowering.call("sort", inputs, op, options)
