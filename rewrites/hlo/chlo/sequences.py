"""CHLO's `scan` and `ragged_dot`."""

from xdsl.dialects.builtin import i64

from ....dialects import mhlo
from ....dialects.core.tensors import element_of, shape_of
from ...framework import Declined, Outcome, Tensor, ops, rule


@rule(mhlo.ScanLike)
def legalize_chlo_scan(op: mhlo.ScanLike) -> Outcome:
    """scan(x, c) = a while loop that slices x, runs the body, and updates slices of the outputs"""
    axis, length, count = op.dimension, op.length, len(op.outputs)
    if length is None:
        return Declined("the length of the axis is unknown")
    outputs = [ops.constant(0, element_of(x), shape_of(x)) for x in op.inferred_types()[:count]]

    def step(i: Tensor, *state: Tensor) -> list[Tensor]:
        at = length - 1 - i if op.is_reverse else i
        items = (ops.read_at(x, at, axis) for x in op.inputs)
        results = ops.inline_region(op.body, *items, *state[count:])
        written = [ops.write_at(state[j], results[j], at, axis) for j in range(count)]
        return written + results[count:]

    state = [*outputs, *op.inits]
    return ops.for_loop(ops.constant(length, i64), state, step) if length else state


def _within_groups(op: mhlo.RaggedDotLike, x: Tensor, labels: str) -> Tensor:
    """A stack of tensors like `x`, one for each group, that are zero outside that group.

    `labels` name the axes of the stack. `x` may lack the first, which counts the groups.
    """
    sizes = ops.convert(op.group_sizes, i64)
    *outer, count = sizes.shape
    shape = (count, *x.shape)[-len(labels) :]
    window = [1] * len(outer) + [max(count, 1)]
    ends = ops.reduce_window(mhlo.AddOp, sizes, 0, window, padding=[(n - 1, 0) for n in window])
    axes = [labels.index(label) for label in op.size_labels]
    start, end = (ops.broadcast(bound, shape, axes) for bound in (ends - sizes, ends))
    position = ops.iota(shape, labels.index(op.ragged_label), i64)
    return ops.select((start <= position) & (position < end), x, 0)


@rule(mhlo.RaggedDotLike)
def legalize_chlo_ragged_dot(op: mhlo.RaggedDotLike) -> Outcome:
    """ragged_dot(x, y, sizes) = a product for each group, with zeros outside that group"""

    def product(x: Tensor, y: Tensor, equation: str) -> Tensor:
        settings = {"einsum_config": equation, "precision_config": op.precision_config}
        return ops.make_giving(op.result.element, mhlo.EinsumOp, x, y, **settings)

    (left, right, result), group = op.labels, op.GROUP
    if not op.size_labels:
        return product(op.lhs, op.rhs, f"{left},{right}->{result}")
    # Zero times an infinity is NaN, so every tensor that has the ragged axis is masked.
    lhs = _within_groups(op, op.lhs, group + left)
    if group in result:
        rhs = _within_groups(op, op.rhs, group + right)
        return product(lhs, rhs, f"{group}{left},{group}{right}->{result}")
    products = product(lhs, op.rhs, f"{group}{left},{right}->{group}{result}")
    return ops.reduce(mhlo.AddOp, _within_groups(op, products, group + result), 0, [0])
