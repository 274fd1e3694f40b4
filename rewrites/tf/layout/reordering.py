"""Rebuilds a TensorFlow op so that it works on its images in another axis order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....dialects import tf
from ....dialects.core.base import TensorOp
from ....dialects.core.discovery import OpTable
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import dims_of, other_axes, size_of, with_dims
from ....dialects.core.values import constant_of, ints_of, is_constant
from ...framework import Tensor, ops, tf_ops


@dataclass(frozen=True)
class Reordering:
    """How an op changes when its images are transposed by some permutation."""

    images: Sequence[int]
    """The positions of those operands."""
    result: Permutation | None
    """What that does to its first result; `None` if nothing."""
    operands: dict[int, Tensor] = field(default_factory=dict)
    properties: dict[str, Any] = field(default_factory=dict)


_REORDERINGS = OpTable[Callable[..., Reordering]](__name__)
_row = _REORDERINGS.row


def reordering(op: TensorOp, perm: Permutation) -> Reordering:
    describe = _REORDERINGS.get(type(op))
    assert describe is not None, op.name
    return describe(op, perm)


def rebuilt(op: TensorOp, change: Reordering, images: Sequence[Tensor]) -> list[Tensor]:
    """The op's results, computed on `images`, which are its own in the new order."""
    replaced = dict(zip(change.images, images, strict=True)) | change.operands
    operands = (replaced.get(i, x) for i, x in enumerate(op.operands))
    first, *others = op.result_types
    if change.result is not None:
        first = with_dims(first, change.result.apply(dims_of(first, len(change.result))))
    new = ops.remake(op, *operands, type=[first, *others], **change.properties)
    assert isinstance(new.owner, TensorOp)
    restored = new if change.result is None else tf_ops.transpose(new, change.result.inverse)
    return [restored, *new.owner.results[1:]]


def _rows_reordered(table: Tensor, perm: Permutation) -> Tensor:
    """A list of sizes or paddings, which has a row for each axis."""
    if is_constant(table):
        return tf_ops.constant(constant_of(table)[list(perm)], table.element)
    return ops.make(tf.GatherV2Op, table, tf_ops.integers(perm), tf_ops.integers(0))


@_row(tf.ElementwiseOp, tf.IdentityOp)
def _elementwise(op: TensorOp, perm: Permutation) -> Reordering:
    return Reordering(range(len(op.operands)), perm)


@_row(tf.PadLike)
def _pad(op: tf.PadLike, perm: Permutation) -> Reordering:
    return Reordering([0], perm, {1: _rows_reordered(op.operands[1], perm)})


@_row(tf.ConcatV2Op)
def _concatenation(op: tf.ConcatV2Op, perm: Permutation) -> Reordering:
    (axis,), count = ints_of(op.axis), len(op.values)
    moved = tf_ops.constant(perm.inverse[axis], op.axis.element)
    return Reordering(range(count), perm, {count: moved})


@_row(tf.ReductionOp)
def _reduction(op: tf.ReductionOp, perm: Permutation) -> Reordering:
    axes = sorted(perm.inverse.then(op.axes))
    # The axes that survive come out in their new order, which need not be the old one.
    survivors = perm.then(other_axes(len(perm), axes))
    result = perm if op.keep_dims else Permutation.sorting(survivors).inverse
    return Reordering([0], result, {1: tf_ops.constant(axes, op.reduction_indices.element)})


def _format(op: Any, perm: Permutation) -> dict[str, Any]:
    return {"data_format": "".join(perm.apply(data_format_of(op)))}


def data_format_of(op: Any) -> str:
    return op.layout if isinstance(op, tf.WindowedOp) else op.data_format


@_row(tf.BiasAddOp, tf.BiasAddGradOp, tf.FusedBatchNormLike, tf.FusedBatchNormGradV3Op)
def _per_channel(op: TensorOp, perm: Permutation) -> Reordering:
    images = [0, 1] if isinstance(op, tf.FusedBatchNormGradV3Op) else [0]
    result = None if isinstance(op, tf.BiasAddGradOp) else perm
    return Reordering(images, result, properties=_format(op, perm))


WINDOWED_IMAGES = {
    tf.ConvOp: [0],
    tf.ConvBackpropInputOp: [2],
    tf.ConvBackpropFilterOp: [0, 2],
    tf.MaxPoolLike: [0],
    tf.AvgPoolLike: [0],
    tf.MaxPoolGradLike: [0, 1, 2],
    tf.AvgPoolGradLike: [1],
}
"""The windowed ops that have a data format, and which of their operands are images."""


@_row(*WINDOWED_IMAGES)
def _windowed(op: tf.WindowedOp, perm: Permutation) -> Reordering:
    properties = _format(op, perm)
    for name in "strides", "dilations", "ksize":
        if values := getattr(op, name, None):
            properties[name] = perm.apply(values)
    if op.explicit_paddings:
        properties["explicit_paddings"] = sum(perm.apply(op.margins()), ())
    takes_sizes = isinstance(op, tf.ConvBackpropInputOp | tf.AvgPoolGradLike)
    has_all_axes = takes_sizes and size_of(op.operands[0]) == len(perm)  # Or only spatial ones.
    operands = {0: _rows_reordered(op.operands[0], perm)} if has_all_axes else {}
    images = next(found for kind, found in WINDOWED_IMAGES.items() if isinstance(op, kind))
    result = None if isinstance(op, tf.ConvBackpropFilterOp) else perm
    return Reordering(images, result, operands, properties)
