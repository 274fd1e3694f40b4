"""Maps of the ops that slide a window."""

from collections.abc import Sequence

from ....dialects import mhlo
from ....dialects.core.affine import Expr, Var, variables_for
from ....dialects.core.tensors import shape_of
from ..maps import Constraint, IndexingMap
from ..table import index_map, indexing, result_index


def _through_windows(
    axes: Sequence[mhlo.WindowAxis],
    sizes: Sequence[int],
    windows: Sequence[Var],
    offsets: Sequence[Expr],
) -> tuple[list[Expr], tuple[Constraint, ...]]:
    """Where an element of a window is in the operand, and when it is not padding or a hole."""
    subscripts, constraints = list[Expr](), list[Constraint]()
    for axis, size, window, offset in zip(axes, sizes, windows, offsets, strict=True):
        position, spread = window.expr * axis.stride + offset * axis.dilation, axis.base_dilation
        subscripts.append((position - axis.low) // spread)
        last = axis.low + mhlo.dilated(size, spread) - 1
        if position.low < axis.low or position.high > last:
            constraints.append(Constraint(position, axis.low, last))
        if spread > 1:
            constraints.append(Constraint((position - axis.low) % spread, 0, 0))
    return subscripts, tuple(constraints)


@indexing(mhlo.ReduceWindowOp)
def reduce_window(op: mhlo.ReduceWindowOp) -> list[IndexingMap]:
    d, s = result_index(op), variables_for((n for n in op.window_dimensions if n > 1), "s")
    moving = iter(s)
    offsets = [Expr.of(next(moving) if n > 1 else 0) for n in op.window_dimensions]
    subscripts, constraints = _through_windows(op.window, shape_of(op.inputs[0]), d, offsets)
    inputs = IndexingMap(d, tuple(subscripts), s, constraints=constraints)
    return [inputs] * len(op.inputs) + [index_map(d, ())] * len(op.inputs)


@indexing(mhlo.ConvolutionOp)
def convolution(op: mhlo.ConvolutionOp) -> list[IndexingMap]:
    (lhs_order, rhs_order, result_order), d = op.dimension_numbers.orders, result_index(op)
    features, outputs, *window = rhs_order.apply(shape_of(op.rhs))
    batch, output, *windows = result_order.apply(d)
    *offsets, feature = s = variables_for([*window, features], "s")
    sizes = lhs_order.apply(shape_of(op.lhs))[2:]
    spatial, constraints = _through_windows(op.window, sizes, windows, [v.expr for v in offsets])

    def group(count: int) -> Expr:
        return output.expr // (outputs // count) if count > 1 and outputs else Expr.of(0)

    lhs = [
        group(op.batch_group_count) * batch.extent + batch.expr,
        group(op.feature_group_count) * features + feature.expr,
        *spatial,
    ]
    taps = (v.high - v.expr if flag else v for v, flag in zip(offsets, op.reversals, strict=True))
    return [
        IndexingMap(d, lhs_order.inverse.apply(lhs), s, constraints=constraints),
        index_map(d, rhs_order.inverse.apply([feature, output, *taps]), s),
    ]
