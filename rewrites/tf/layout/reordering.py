"""Rebuilds a TensorFlow op so that it works on its images in another axis order."""

from collections.abc import Callable, Sequence
from typing import Any

from ....dialects import tf
from ....dialects.core.base import TensorOp
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import dims_of, other_axes, size_of, with_dims
from ....dialects.core.values import constant_of, is_constant
from ...framework import Tensor, ops, tf_ops

IMAGES = {
    tf.ConvOp: [0],
    tf.ConvBackpropInputOp: [2],
    tf.ConvBackpropFilterOp: [0, 2],
    tf.MaxPoolLike: [0],
    tf.AvgPoolLike: [0],
    tf.MaxPoolGradLike: [0, 1, 2],
    tf.AvgPoolGradLike: [1],
    tf.BiasAddOp: [0],
    tf.BiasAddGradOp: [0],
    tf.FusedBatchNormLike: [0],
    tf.FusedBatchNormGradV3Op: [0, 1],
}
"""The ops that have a data format, and which of their operands are images."""


def data_format_of(op: Any) -> str:
    return op.layout if isinstance(op, tf.WindowedOp) else op.data_format


def reordered(
    op: TensorOp, perm: Permutation, transpose: Callable[[Tensor, Permutation], Tensor]
) -> list[Tensor]:
    """The op's results, computed on its images after `transpose` has put them in another order."""
    operands, properties = list(op.operands), dict[str, Any]()
    images: Sequence[int] = [0]
    # What the new order does to the first result.
    effect = None if isinstance(op, tf.BiasAddGradOp | tf.ConvBackpropFilterOp) else perm
    match op:
        case tf.ElementwiseOp() | tf.IdentityOp():
            images = range(len(operands))
        case tf.PadLike():
            operands[1] = _rows_reordered(operands[1], perm)
        case tf.ConcatV2Op():
            images = range(len(op.values))
            operands[-1] = tf_ops.constant(perm.inverse[tf.int_of(op.axis)], op.axis.element)
        case tf.ReductionOp():
            axes = sorted(perm.inverse.then(op.axes))
            operands[1] = tf_ops.constant(axes, op.reduction_indices.element)
            if not op.keep_dims:  # The other axes come out in their new order.
                effect = Permutation.sorting(perm.then(other_axes(len(perm), axes))).inverse
        case _:
            images = next(found for kind, found in IMAGES.items() if isinstance(op, kind))
            properties = _format_reordered(op, perm)
            takes_sizes = isinstance(op, tf.ConvBackpropInputOp | tf.AvgPoolGradLike)
            if takes_sizes and size_of(operands[0]) == len(perm):  # Or only the spatial ones.
                operands[0] = _rows_reordered(operands[0], perm)
    for i in images:
        operands[i] = transpose(operands[i], perm)
    first, *others = op.result_types
    if effect is not None:
        first = with_dims(first, effect.apply(dims_of(first, len(effect))))
    new, *rest = ops.remake_all(op, *operands, type=[first, *others], **properties)
    return [new if effect is None else tf_ops.transpose(new, effect.inverse), *rest]


def _rows_reordered(table: Tensor, perm: Permutation) -> Tensor:
    """A list of sizes or paddings, which has a row for each axis."""
    if is_constant(table):
        return tf_ops.constant(constant_of(table)[list(perm)], table.element)
    return ops.make(tf.GatherV2Op, table, tf_ops.integers(perm), tf_ops.integers(0))


def _format_reordered(op: TensorOp, perm: Permutation) -> dict[str, Any]:
    properties: dict[str, Any] = {"data_format": "".join(perm.apply(data_format_of(op)))}
    for name in "strides", "dilations", "ksize":
        if values := getattr(op, name, None):
            properties[name] = perm.apply(values)
    if isinstance(op, tf.WindowedOp) and op.explicit_paddings:
        properties["explicit_paddings"] = sum(perm.apply(op.margins()), ())
    return properties
