"""Guards for what a dynamic op demands of the values that give its sizes.

An op whose result's shape is known can be computed without reading all of them, so a breach
would otherwise go unseen.
"""

from xdsl.dialects.builtin import i64
from xdsl.ir import Operation, SSAValue

from ....dialects import mhlo
from ....dialects.core.tensors import dims_if_ranked, is_static, rank_of, shape_of
from ....dialects.core.values import is_constant
from ...framework.builder import Builder
from ...framework.placing import insert_built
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


def _sizes(b: Builder, x: SSAValue) -> SSAValue:
    return b.convert(b.shape_vector(b.sizes(x)), i64)


def _dilated(b: Builder, sizes: SSAValue, steps: SSAValue) -> SSAValue:
    return b.maximum(b.add(b.multiply(b.subtract(sizes, 1), steps), 1), 0)


def _padded(b: Builder, op: Operation, low: SSAValue, high: SSAValue, gap: SSAValue) -> SSAValue:
    guard(b, op, b.compare("GE", gap, 0), "has interior_padding {}, which is negative", gap)
    return b.add(_dilated(b, _sizes(b, op.operands[0]), b.add(gap, 1)), b.add(low, high))


def _sliced(b: Builder, op: Operation, start: SSAValue, end: SSAValue, step: SSAValue) -> SSAValue:
    guard(b, op, b.compare("GT", step, 0), "has the stride {}, which is not positive", step)
    sizes = _sizes(b, op.operands[0])
    ordered = b.and_(b.compare("GE", start, 0), b.compare("LE", start, end))
    fits = b.and_(ordered, b.compare("LE", end, sizes))
    guard(b, op, fits, "cannot take {}:{} from an axis of size {}", start, end, sizes)
    return b.select(
        b.compare("EQ", start, end), 0, b.add(b.divide(b.subtract(end, b.add(start, 1)), step), 1)
    )


def _window_counts(b: Builder, op: mhlo.DynamicConvOp, padding: SSAValue) -> SSAValue:
    axes, (lhs_order, rhs_order, _) = op.window_with(None), op.dimension_numbers.orders

    def spread(x: SSAValue, order: tuple[int, ...], steps: list[int]) -> SSAValue:
        sizes = b.shape_vector([b.sizes(x)[axis] for axis in order[2:]])
        return _dilated(b, b.convert(sizes, i64), b.constant(steps, i64))

    margins = b.reduce(mhlo.AddOp, b.reshape(padding, [len(axes), 2]), 0, [1])
    padded = b.add(spread(op.lhs, lhs_order, [a.base_dilation for a in axes]), margins)
    slack = b.subtract(padded, spread(op.rhs, rhs_order, [a.dilation for a in axes]))
    counts = b.add(b.divide(slack, b.constant([a.stride for a in axes], i64)), 1)
    return b.select(b.and_(b.compare("GT", padded, 0), b.compare("GE", slack, 0)), counts, 0)


def guard_constraints(b: Builder, op: Operation) -> None:
    """For a dynamic op whose result's shape is known."""
    vectors = [b.convert(x, i64) for x in op.operands[_SIZE_OPERANDS[type(op)]]]
    given, expected = vectors[0], shape_of(op.results[0])
    match op:
        case mhlo.DynamicPadOp():
            given = _padded(b, op, *vectors)
        case mhlo.RealDynamicSliceOp():
            given = _sliced(b, op, *vectors)
        case mhlo.DynamicConvOp():
            given = _window_counts(b, op, given)
            expected = op.dimension_numbers.orders[2].apply(expected)[2:]
        case mhlo.DynamicGatherOp(axes=axes):
            window = dict(zip(axes.operand_window, (expected[i] for i in axes.window), strict=True))
            expected = [window.get(axis, 1) for axis in range(axes.operand_rank)]
            is_dropped = b.constant([axis not in window for axis in range(axes.operand_rank)])
            given = b.select(b.and_(is_dropped, b.compare("EQ", given, 0)), 1, given)
    sizes = b.constant(expected, i64)
    guard(b, op, b.compare("EQ", given, sizes), "gives size {}, but its type has {}", given, sizes)


def _guard_bound(b: Builder, op: mhlo.SetDimensionSizeOp) -> None:
    bounds = getattr(op.result.type, "encoding", None)
    if isinstance(bounds, mhlo.TypeExtensionsAttr):
        for bound in filter(None, bounds.data[op.dimension : op.dimension + 1]):
            fits = b.compare("LE", b.convert(op.size, i64), bound)
            guard(b, op, fits, "has the size {}, over its bound of {}", op.size, bound)


def _is_unchecked(op: Operation) -> bool:
    """Whether the op has a known shape, but sizes that no verifier has seen."""
    if type(op) not in _SIZE_OPERANDS or any(dims_if_ranked(x) is None for x in op.operands):
        return False
    vectors = op.operands[_SIZE_OPERANDS[type(op)]]
    is_known = all(map(is_static, [*op.results, *vectors])) and rank_of(op.results[0]) > 0
    return is_known and not all(map(is_constant, vectors))


def guard_dynamic_ops(root: Operation) -> None:
    """Run this before shape inference, which replaces these ops with static ones."""
    b = Builder()
    for op in list(root.walk()):
        if isinstance(op, mhlo.SetDimensionSizeOp):
            _guard_bound(b, op)
            insert_built(b, op)
        elif _is_unchecked(op):
            guard_constraints(b, op)
            insert_built(b, op)
