"""Gradients of reductions and of pooling."""

from xdsl.dialects.builtin import i1

from .....dialects import mhlo, tf
from .....dialects.core.elements import Kind, compute_type, value_range
from .....dialects.core.tensors import NotKnown, dims_of, other_axes
from .....dialects.core.values import splat_of
from ....framework import Declined, Tensor, ops
from ...building.taps import to_every_maximum
from ..folds import reduce_as_tree, reduce_window_by_doubling
from ..reverse import through
from ..table import Gradients, gradient, wants

_EXTREMES = mhlo.MaxOp, mhlo.MinOp


@gradient(mhlo.ReduceOp)
def reduce(op: mhlo.ReduceOp, *cotangents: Tensor | None) -> Gradients:
    """A sum spreads its cotangent. A maximum shares it among the elements that are equal to it."""
    combiner, g = mhlo.combiner_of(op.body), cotangents[0]
    if g is None or combiner not in (mhlo.AddOp, *_EXTREMES):
        return through(reduce_as_tree)(op, *cotangents)
    x, init = op.operands

    def spread(reduced: Tensor) -> Tensor:
        return ops.broadcast(reduced, ops.sizes(x), other_axes(x.rank, op.dimensions))

    if combiner is mhlo.AddOp:
        return spread(g), ops.total(g)
    (best,), wide = op.results, compute_type(g.element)
    wins = ops.convert(ops.equal(ops.convert(x, best.element), spread(best)), wide)
    count = ops.total(wins, op.dimensions)
    # The initial value is not one of the elements, so it gets nothing from a tie.
    init_wins = ops.equal(count, 0) & ops.equal(best, best)
    share = ops.convert(g, wide) / ops.select(init_wins, 1, count)
    to_init = ops.total(ops.select(init_wins, g, 0)) if wants(init) else None
    return ops.make(mhlo.MulOp, wins, spread(share)), to_init


@gradient(mhlo.ReduceWindowOp)
def reduce_window(op: mhlo.ReduceWindowOp, *cotangents: Tensor | None) -> Gradients:
    combiner, g = mhlo.combiner_of(op.body), cotangents[0]
    if g is not None and not wants(op.init_values[0]):
        if combiner is mhlo.AddOp:
            return _window_sums(op, g)
        is_dense = all(a.base_dilation == a.dilation == 1 for a in op.window)
        is_plain = is_dense and all(min(a.low, a.high) >= 0 for a in op.window)
        if combiner is mhlo.MaxOp and is_plain and mhlo.ties_go_to_all(op):
            pairs = zip(op.window_dimensions, op.window, strict=True)
            windows = [tf.Window(size, a.stride, 1, a.low, a.high) for size, a in pairs]
            return to_every_maximum(op.inputs[0], op.results[0], g, windows=windows)
        if combiner in _EXTREMES and is_plain and g.kind is Kind.FLOAT:
            return _window_extremes(op, g, combiner is mhlo.MinOp)
    return through(reduce_window_by_doubling)(op, *cotangents)


def _window_sums(op: mhlo.ReduceWindowOp, g: Tensor) -> Tensor:
    """Each element gets the sum over the windows that it is in."""
    padding, dims = list[tuple[int, int]](), dims_of(op.inputs[0])
    for axis, size, window in zip(op.window, dims, op.window_dimensions, strict=True):
        if size is None and (axis.stride > 1 or axis.base_dilation > 1):
            raise NotKnown("it strides along an axis of {} of unknown size", op.inputs[0])
        reach = mhlo.dilated(window, axis.dilation) - 1
        high = reach - axis.high
        if size is not None:
            starts = mhlo.dilated(axis.positions(size, window), axis.stride)
            high = mhlo.dilated(size, axis.base_dilation) + axis.low - starts
        padding.append((reach - axis.low, high))
    return ops.reduce_window(
        mhlo.AddOp,
        g,
        0,
        op.window_dimensions,
        strides=op.base_dilations,
        padding=padding,
        base_dilations=op.window_strides,
        window_dilations=op.window_dilations,
    )


def _window_extremes(op: mhlo.ReduceWindowOp, g: Tensor, least: bool) -> Tensor:
    """Each cotangent goes to the first extreme of its window, unless the initial value wins."""
    x, init = (ops.convert(operand, g.element) for operand in op.operands)
    lowest, highest = value_range(g.element)
    identity = highest if least else lowest
    if (known := splat_of(init)) is None or known != identity:
        is_beaten = ops.not_equal(op.results[0], init) | ops.equal(init, identity)
        g = ops.select(is_beaten, g, 0)
    window, direction = op.window_dimensions, "LE" if least else "GE"
    return ops.select_and_scatter(
        x, g, window, strides=op.window_strides, padding=op.padding, direction=direction
    )


@gradient(mhlo.SelectAndScatterOp)
def select_and_scatter(op: mhlo.SelectAndScatterOp, g: Tensor) -> Gradients:
    """The source gets the cotangent at the place that each window selects."""
    if mhlo.combiner_of(op.scatter) is not mhlo.AddOp:
        return Declined("its scatter region is not a sum")

    def choose(*triples: Tensor) -> list[Tensor]:
        olds, news = triples[:3], triples[3:]
        (keeps,) = ops.inline_region(op.select, olds[0], news[0])
        keeps = ~news[2] | olds[2] & keeps
        return [ops.select(keeps, old, new) for old, new in zip(olds, news, strict=True)]

    inputs = op.operand, g, ops.full_like(g, True, i1)  # The last tells elements from padding.
    _, selected, _ = ops.make_all(
        mhlo.ReduceWindowOp,
        *inputs,
        *(ops.scalar(0, x) for x in inputs),
        regions=[ops.combining(choose, *inputs)],
        window_dimensions=op.window_shape,
        window_strides=op.window_strides,
        padding=op.padding,
    )
    return None, selected, ops.total(g)
