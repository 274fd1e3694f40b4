"""Gradients of reductions and of pooling."""

from xdsl.dialects.builtin import i1
from xdsl.ir import SSAValue

from .....dialects import mhlo, tf
from .....dialects.core.elements import Kind, compute_type, value_range
from .....dialects.core.tensors import (
    NotKnown,
    dims_of,
    element_kind,
    element_of,
    other_axes,
    rank_of,
)
from .....dialects.core.values import splat_of
from ....framework.builder import Builder
from ....framework.ops import structured as structured_ops
from ....framework.ops.control_flow import inline_region
from ....framework.ops.shorthand import total
from ....framework.rules import Declined
from ....tf.legalize.pools import to_every_maximum
from ...expand.ties import ties_go_to_all
from ..folds import reduce_as_tree, reduce_window_by_doubling
from ..reverse import through
from ..table import Backward, Gradients, gradient

_EXTREMES = mhlo.MaxOp, mhlo.MinOp


@gradient(mhlo.ReduceOp)
def reduce(op: mhlo.ReduceOp, b: Backward, *cotangents: SSAValue | None) -> Gradients:
    """A sum spreads its cotangent. A maximum shares it among the elements that are equal to it."""
    combiner, g = mhlo.combiner_of(op.body), cotangents[0]
    if g is None or combiner not in (mhlo.AddOp, *_EXTREMES):
        return through(reduce_as_tree)(op, b, *cotangents)
    x, init = op.operands

    def spread(reduced: SSAValue) -> SSAValue:
        return b.broadcast(reduced, b.sizes(x), other_axes(rank_of(x), op.dimensions))

    if combiner is mhlo.AddOp:
        return spread(g), total(b, g)
    (best,), wide = op.results, compute_type(element_of(g))
    wins = b.convert(b.compare("EQ", b.convert(x, element_of(best)), spread(best)), wide)
    count = total(b, wins, op.dimensions)
    # The initial value is not one of the elements, so it gets nothing from a tie.
    init_wins = b.and_(b.compare("EQ", count, 0), b.compare("EQ", best, best))
    share = b.divide(b.convert(g, wide), b.select(init_wins, 1, count))
    to_init = total(b, b.select(init_wins, g, 0)) if b.wants(init) else None
    return b.make(mhlo.MulOp, wins, spread(share)), to_init


@gradient(mhlo.ReduceWindowOp)
def reduce_window(op: mhlo.ReduceWindowOp, b: Backward, *cotangents: SSAValue | None) -> Gradients:
    combiner, g = mhlo.combiner_of(op.body), cotangents[0]
    if g is not None and not b.wants(op.init_values[0]):
        if combiner is mhlo.AddOp:
            return _window_sums(op, b, g)
        is_plain = all(
            a.base_dilation == a.dilation == 1 and min(a.low, a.high) >= 0 for a in op.window
        )
        if combiner is mhlo.MaxOp and is_plain and ties_go_to_all(op):
            pairs = zip(op.window_dimensions, op.window, strict=True)
            windows = [tf.Window(size, a.stride, 1, a.low, a.high) for size, a in pairs]
            return to_every_maximum(b, op.inputs[0], op.results[0], g, windows=windows)
        if combiner in _EXTREMES and is_plain and element_kind(g) is Kind.FLOAT:
            return _window_extremes(op, b, g, combiner is mhlo.MinOp)
    return through(reduce_window_by_doubling)(op, b, *cotangents)


def _window_sums(op: mhlo.ReduceWindowOp, b: Builder, g: SSAValue) -> SSAValue:
    """Each element gets the sum over the windows that it is in."""
    padding: list[tuple[int, int]] = []
    for axis, size, window in zip(
        op.window, dims_of(op.inputs[0]), op.window_dimensions, strict=True
    ):
        if size is None and (axis.stride > 1 or axis.base_dilation > 1):
            raise NotKnown("it strides along an axis of {} of unknown size", op.inputs[0])
        reach = mhlo.dilated(window, axis.dilation) - 1
        high = reach - axis.high
        if size is not None:
            starts = mhlo.dilated(axis.positions(size, window), axis.stride)
            high = mhlo.dilated(size, axis.base_dilation) + axis.low - starts
        padding.append((reach - axis.low, high))
    return structured_ops.reduce_window(
        b,
        mhlo.AddOp,
        g,
        0,
        op.window_dimensions,
        strides=op.base_dilations,
        padding=padding,
        base_dilations=op.window_strides,
        window_dilations=op.window_dilations,
    )


def _window_extremes(op: mhlo.ReduceWindowOp, b: Builder, g: SSAValue, least: bool) -> SSAValue:
    """Each cotangent goes to the first extreme of its window, unless the initial value wins."""
    x, init = (b.convert(operand, element_of(g)) for operand in op.operands)
    lowest, highest = value_range(element_of(g))
    identity = highest if least else lowest
    if (known := splat_of(init)) is None or known != identity:
        is_beaten = b.or_(b.compare("NE", op.results[0], init), b.compare("EQ", init, identity))
        g = b.select(is_beaten, g, 0)
    return structured_ops.select_and_scatter(
        b,
        x,
        g,
        op.window_dimensions,
        strides=op.window_strides,
        padding=op.padding,
        direction="LE" if least else "GE",
    )


@gradient(mhlo.SelectAndScatterOp)
def select_and_scatter(op: mhlo.SelectAndScatterOp, b: Backward, g: SSAValue) -> Gradients:
    """The source gets the cotangent at the place that each window selects."""
    if mhlo.combiner_of(op.scatter) is not mhlo.AddOp:
        return Declined("its scatter region is not a sum")

    def choose(b: Builder, *triples: SSAValue) -> list[SSAValue]:
        olds, news = triples[:3], triples[3:]
        (keeps,) = inline_region(b, op.select, olds[0], news[0])
        keeps = b.or_(b.not_(news[2]), b.and_(olds[2], keeps))
        return [b.select(keeps, old, new) for old, new in zip(olds, news, strict=True)]

    inputs = op.operand, g, b.full_like(g, True, i1)  # The last tells elements from padding.
    _, selected, _ = b.make_all(
        mhlo.ReduceWindowOp,
        *inputs,
        *(b.scalar(0, x) for x in inputs),
        regions=[structured_ops.combining(b, choose, *inputs)],
        window_dimensions=op.window_shape,
        window_strides=op.window_strides,
        padding=op.padding,
    )
    return None, selected, total(b, g)
