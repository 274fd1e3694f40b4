"""Guards for what a dynamic op demands of the values that give its sizes.

An op whose result's shape is known can be computed without reading all of them, so a breach
would otherwise go unseen.
"""

from xdsl.dialects.builtin import i64
from xdsl.ir import Operation

from ....dialects import mhlo
from ....dialects.core.base import TensorOp
from ....dialects.core.tensors import dims_if_ranked, is_static
from ....dialects.core.values import is_constant
from ...framework import Tensor, ops
from ...framework.builder import building_before
from .guards import guard

_SIZE_OPERANDS: dict[type, slice] = {
    mhlo.DynamicBroadcastInDimOp: slice(1, 2),
    mhlo.DynamicConvOp: slice(2, 3),
    mhlo.DynamicGatherOp: slice(2, 3),
    mhlo.DynamicIotaOp: slice(1),
    mhlo.DynamicPadOp: slice(2, 5),
    mhlo.DynamicReshapeOp: slice(1, 2),
    mhlo.RealDynamicSliceOp: slice(1, 4),
}


def _dilated(sizes: Tensor, steps: Tensor) -> Tensor:
    return ops.maximum((sizes - 1) * steps + 1, 0)


def _padded(op: TensorOp, sizes: Tensor, low: Tensor, high: Tensor, gap: Tensor) -> Tensor:
    guard(op, gap >= 0, "has interior_padding {}, which is negative", gap)
    return _dilated(sizes, gap + 1) + low + high


def _sliced(op: TensorOp, sizes: Tensor, start: Tensor, end: Tensor, step: Tensor) -> Tensor:
    guard(op, step > 0, "has the stride {}, which is not positive", step)
    counts = ops.select(ops.equal(start, end), 0, (end - start - 1) / step + 1)
    fits = (start <= end) & (_dilated(counts, step) <= sizes)
    guard(op, fits, "cannot take {}:{} from an axis of size {}", start, end, sizes)
    return counts


def _window_counts(op: mhlo.DynamicConvOp, padding: Tensor) -> Tensor:
    axes, (lhs_order, rhs_order, _) = op.window_with(None), op.dimension_numbers.orders

    def spread(x: Tensor, order: tuple[int, ...], steps: list[int]) -> Tensor:
        sizes = ops.shape_vector([ops.sizes(x)[axis] for axis in order[2:]])
        return _dilated(ops.convert(sizes, i64), ops.constant(steps, i64))

    margins = ops.reduce(mhlo.AddOp, ops.reshape(padding, [len(axes), 2]), 0, [1])
    padded = spread(op.lhs, lhs_order, [a.base_dilation for a in axes]) + margins
    slack = padded - spread(op.rhs, rhs_order, [a.dilation for a in axes])
    counts = slack / ops.constant([a.stride for a in axes], i64) + 1
    return ops.select((padded > 0) & (slack >= 0), counts, 0)


def guard_constraints(op: TensorOp) -> None:
    """For a dynamic op whose result's shape is known."""
    vectors = [ops.convert(x, i64) for x in op.operands[_SIZE_OPERANDS[type(op)]]]
    given, expected = vectors[0], op.results[0].shape
    match op:
        case mhlo.DynamicPadOp() | mhlo.RealDynamicSliceOp():
            sizes = ops.convert(ops.shape_vector(ops.sizes(op.operand)), i64)
            given = (_padded if isinstance(op, mhlo.DynamicPadOp) else _sliced)(op, sizes, *vectors)
        case mhlo.DynamicConvOp():
            given = _window_counts(op, given)
            expected = op.dimension_numbers.orders[2].apply(expected)[2:]
        case mhlo.DynamicGatherOp(axes=axes):
            expected = axes.slice_sizes(expected)
            is_dropped = ops.constant([i not in axes.operand_window for i in range(len(expected))])
            given = ops.select(is_dropped & ops.equal(given, 0), 1, given)
    sizes = ops.constant(expected, i64)
    guard(op, ops.equal(given, sizes), "gives size {}, but its type has {}", given, sizes)


def _guard_bound(op: mhlo.SetDimensionSizeOp) -> None:
    bounds = getattr(op.result.type, "encoding", None)
    if isinstance(bounds, mhlo.TypeExtensionsAttr):
        for bound in filter(None, bounds.data[op.dimension : op.dimension + 1]):
            fits = ops.convert(op.size, i64) <= bound
            guard(op, fits, "has the size {}, over its bound of {}", op.size, bound)


def _is_unchecked(op: TensorOp) -> bool:
    """Whether the op has a known shape, but sizes that no verifier has seen."""
    if type(op) not in _SIZE_OPERANDS or any(dims_if_ranked(x) is None for x in op.operands):
        return False
    vectors = op.operands[_SIZE_OPERANDS[type(op)]]
    is_known = all(map(is_static, [*op.results, *vectors])) and op.results[0].rank > 0
    return is_known and not all(map(is_constant, vectors))


def guard_dynamic_ops(root: Operation) -> None:
    """Run this before shape inference, which replaces these ops with static ones."""
    for op in list(root.walk()):
        if isinstance(op, mhlo.SetDimensionSizeOp):
            with building_before(op):
                _guard_bound(op)
        elif isinstance(op, TensorOp) and _is_unchecked(op):
            with building_before(op):
                guard_constraints(op)
