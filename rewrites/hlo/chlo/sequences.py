"""CHLO's `scan` and `ragged_dot`."""

from xdsl.dialects.builtin import i64
from xdsl.ir import SSAValue

from ....dialects import chlo, mhlo
from ....dialects.core.tensors import element_of, shape_of
from ...framework.builder import Builder, make_giving
from ...framework.ops.control_flow import for_loop, inline_region
from ...framework.ops.structured import read_at, reduce_window, write_at
from ...framework.rules import Declined, Outcome, rule


@rule(chlo.ScanOp)
def legalize_chlo_scan(op: chlo.ScanOp, b: Builder) -> Outcome:
    """scan(x, c) = a while loop that slices x, runs the body, and updates slices of the outputs"""
    axis, length, count = op.dimension, op.length, len(op.outputs)
    if length is None:
        return Declined("the length of the axis is unknown")
    outputs = [b.constant(0, element_of(x), shape_of(x)) for x in op.inferred_types()[:count]]

    def step(b: Builder, i: SSAValue, *state: SSAValue) -> list[SSAValue]:
        at = b.subtract(length - 1, i) if op.is_reverse else i
        items = (read_at(b, x, at, axis) for x in op.inputs)
        results = inline_region(b, op.body, *items, *state[count:])
        return [write_at(b, state[j], results[j], at, axis) for j in range(count)] + results[count:]

    state = [*outputs, *op.inits]
    return for_loop(b, b.constant(length, i64), state, step) if length else state


def _within_groups(b: Builder, op: chlo.RaggedDotOp, x: SSAValue, labels: str) -> SSAValue:
    """A stack of tensors like `x`, one for each group, that are zero outside that group.

    `labels` name the axes of the stack. `x` may lack the first, which counts the groups.
    """
    sizes = b.convert(op.group_sizes, i64)
    *outer, count = shape_of(sizes)
    shape = (count, *shape_of(x))[-len(labels) :]
    window = [1] * len(outer) + [max(count, 1)]
    ends = reduce_window(b, mhlo.AddOp, sizes, 0, window, padding=[(n - 1, 0) for n in window])
    axes = [labels.index(label) for label in op.size_labels]
    start, end = (b.broadcast(bound, shape, axes) for bound in (b.subtract(ends, sizes), ends))
    position = b.iota(shape, labels.index(op.ragged_label), i64)
    inside = b.and_(b.compare("LE", start, position), b.compare("LT", position, end))
    return b.select(inside, x, 0)


@rule(chlo.RaggedDotOp)
def legalize_chlo_ragged_dot(op: chlo.RaggedDotOp, b: Builder) -> Outcome:
    """ragged_dot(x, y, sizes) = a product for each group, with zeros outside that group"""

    def product(x: SSAValue, y: SSAValue, equation: str) -> SSAValue:
        settings = {"einsum_config": equation, "precision_config": op.precision_config}
        return make_giving(b, element_of(op.result), mhlo.EinsumOp, x, y, **settings)

    (left, right, result), group = op.labels, op.GROUP
    if not op.size_labels:
        return product(op.lhs, op.rhs, f"{left},{right}->{result}")
    # Zero times an infinity is NaN, so every tensor that has the ragged axis is masked.
    lhs = _within_groups(b, op, op.lhs, group + left)
    if group in result:
        rhs = _within_groups(b, op, op.rhs, group + right)
        return product(lhs, rhs, f"{group}{left},{group}{right}->{result}")
    products = product(lhs, op.rhs, f"{group}{left},{right}->{group}{result}")
    return b.reduce(mhlo.AddOp, _within_groups(b, op, products, group + result), 0, [0])
