"""Shapes of which only some sizes are known, such as `Pack(StridedSlice(Shape(x)), 3)`."""

from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation, OpResult, SSAValue

from ....dialects import mhlo, tf
from ....dialects.core.base import Elementwise, IdentityLike, TensorOp
from ....dialects.core.dense import dense, to_array
from ....dialects.core.elements import Array, Kind, dtype_of
from ....dialects.core.tensors import (
    Dims,
    dims_if_ranked,
    element_kind,
    element_of,
    is_static,
    is_tensor,
    shape_of,
    size_of,
)
from ....dialects.core.values import dense_of
from ...framework import Declined, Outcome, rule
from ..simplify.evaluation import constant_like, evaluate
from ..simplify.folding import FEW_ELEMENTS, fold_constants

_MAX_DEPTH = 12
"""How many ops back a size is followed. Each op asks anew, so this keeps the time linear."""

_ALL, _FIRST = slice(None), slice(1)
_DATA_OPERANDS: dict[type[Operation], slice] = {
    **dict.fromkeys([tf.PackOp, mhlo.ConcatenateOp], _ALL),
    **dict.fromkeys([tf.StridedSliceOp, tf.SliceOp, tf.UnpackOp, tf.GatherV2Op], _FIRST),
    **dict.fromkeys([tf.ReshapeOp, tf.ExpandDimsOp, tf.SqueezeOp, tf.ReverseV2Op], _FIRST),
    **dict.fromkeys([tf.SplitVOp, tf.ProdOp, mhlo.SliceOp, mhlo.ReshapeOp], _FIRST),
    tf.ConcatV2Op: slice(-1),
    tf.SplitOp: slice(1, None),
}
"""Run on ones for known sizes and zeros for unknown, these tell which results are known."""

_SHAPE_OPERAND: dict[type[Operation], int] = {
    **dict.fromkeys([tf.FillOp, mhlo.DynamicIotaOp], 0),
    **dict.fromkeys([tf.ReshapeOp, tf.BroadcastToOp], 1),
    **dict.fromkeys([mhlo.DynamicReshapeOp, mhlo.DynamicBroadcastInDimOp], 1),
}


class _Partial(NamedTuple):
    values: Array
    """With a 1 in the place of each that is unknown."""
    known: Array


def is_small(value: SSAValue) -> bool:
    return is_tensor(value) and is_static(value) and size_of(value) <= FEW_ELEMENTS


def holds_sizes(value: SSAValue) -> bool:
    return is_small(value) and element_kind(value) in Kind.BITS


def _partial(value: SSAValue, found: dict[SSAValue, _Partial], depth: int = 0) -> _Partial:
    """What is known of a value that `holds_sizes`."""
    if value not in found:
        if (attr := dense_of(value)) is not None:
            found[value] = _Partial(to_array(attr), np.ones(attr.get_shape(), bool))
        elif isinstance(value, OpResult) and (results := _results(value.op, found, depth)):
            found[value] = results[value.index]
        else:
            shape, dtype = shape_of(value), dtype_of(element_of(value))
            found[value] = _Partial(np.ones(shape, dtype), np.zeros(shape, bool))
    return found[value]


def _results(op: Operation, found: dict[SSAValue, _Partial], depth: int) -> list[_Partial] | None:
    if isinstance(op, tf.ShapeOp) and (dims := dims_if_ranked(op.input)) is not None:
        sizes = np.array([1 if n is None else n for n in dims])
        known = np.array([n is not None for n in dims], bool)
        return [_Partial(sizes.astype(dtype_of(op.result.element)), known)]
    followed = isinstance(op, Elementwise | IdentityLike) or type(op) in _DATA_OPERANDS
    if depth > _MAX_DEPTH or not (followed and all(map(holds_sizes, op.operands))):
        return None
    operands = [_partial(x, found, depth + 1) for x in op.operands]
    if isinstance(op, IdentityLike):
        return operands
    masks = _known_results(op, operands)
    if not any(mask.any() for mask in masks):
        return None
    values = evaluate(op, [x.values for x in operands])
    return None if isinstance(values, Declined) else list(map(_Partial, values, masks))


def _known_results(op: Operation, operands: list[_Partial]) -> list[Array]:
    """Which elements of each result are known. The list is empty if that cannot be told."""
    if isinstance(op, Elementwise):
        return [np.asarray(np.all(np.broadcast_arrays(*(x.known for x in operands)), axis=0))]
    data = range(len(operands))[_DATA_OPERANDS[type(op)]]
    settings_are_known = all(x.known.all() for i, x in enumerate(operands) if i not in data)
    if not (settings_are_known and any(operands[i].known.any() for i in data)):
        return []
    marked = [
        x.known.astype(x.values.dtype) if i in data else x.values for i, x in enumerate(operands)
    ]
    marks = evaluate(op, marked)
    return [] if isinstance(marks, Declined) else [np.asarray(x != 0) for x in marks]


def requested_dims(op: Operation) -> Dims | None:
    """What is known of the shape that an op takes from one of its operands."""
    if (position := _SHAPE_OPERAND.get(type(op))) is None or is_static(op.results[0]):
        return None
    if not holds_sizes(shape := op.operands[position]):
        return None
    values, known = _partial(shape, {})
    return tuple(np.where(known & (values >= 0), values, np.array(None)).reshape(-1).tolist())


@rule(TensorOp)
def fold_known_part_of_shape(op: TensorOp) -> Outcome:
    """op(... Shape(x) ...) = its value, if it reads only the sizes of x that are known"""
    if isinstance(op, IdentityLike) or not (op.results and all(map(holds_sizes, op.results))):
        return Declined("the op does not give a few integers")
    results = _results(op, {}, 0)
    if not results or not all(x.known.all() for x in results):
        return Declined("it reads a size that is unknown")
    pairs = zip(results, op.results, strict=True)
    return [constant_like(op, dense(x.values, result.element)) for x, result in pairs]


@rule(TensorOp)
def fold_small_constants(op: TensorOp) -> Outcome:
    """op(constants) = its value, if that is a few numbers: sizes are worked out in floats too"""
    if not all(map(is_small, op.results)):
        return Declined(f"a result may have more than {FEW_ELEMENTS} elements")
    return fold_constants.function(op)
