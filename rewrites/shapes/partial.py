"""Shapes of which only some sizes are known, such as `Pack(StridedSlice(Shape(x)), 3)`."""

from typing import NamedTuple

import numpy as np
from xdsl.ir import Operation, OpResult, SSAValue

from ...dialects.core.base import Elementwise, IdentityLike, TensorOp
from ...dialects.core.dense import dense, to_array
from ...dialects.core.elements import Array, Kind, dtype_of
from ...dialects.core.tensors import (
    Dims,
    dims_if_ranked,
    element_kind,
    element_of,
    is_static,
    is_tensor,
    shape_of,
    size_of,
)
from ...dialects.core.values import dense_of
from ..building.builder import Builder
from ..building.evaluation import constant_like, evaluate
from ..canonicalize.folding import SMALL, fold_constants
from ..rules import Declined, Outcome, rule

_MAX_DEPTH = 12

_ALL, _FIRST = slice(None), slice(1)
_DATA_OPERANDS = {
    **dict.fromkeys(["tf.Pack", "mhlo.concatenate"], _ALL),
    **dict.fromkeys(["tf.StridedSlice", "tf.Slice", "tf.Unpack", "tf.GatherV2"], _FIRST),
    **dict.fromkeys(["tf.Reshape", "tf.ExpandDims", "tf.Squeeze", "tf.ReverseV2"], _FIRST),
    **dict.fromkeys(["tf.SplitV", "tf.Prod", "mhlo.slice", "mhlo.reshape"], _FIRST),
    "tf.ConcatV2": slice(-1),
    "tf.Split": slice(1, None),
}
"""Run on ones for known sizes and zeros for unknown, these tell which results are known."""

_SHAPE_OPERAND = {
    **dict.fromkeys(["tf.Fill", "mhlo.dynamic_iota"], 0),
    **dict.fromkeys(["tf.Reshape", "tf.BroadcastTo"], 1),
    **dict.fromkeys(["mhlo.dynamic_reshape", "mhlo.dynamic_broadcast_in_dim"], 1),
}


class _Partial(NamedTuple):
    values: Array
    known: Array


def _is_small(value: SSAValue) -> bool:
    return is_tensor(value) and is_static(value) and size_of(value) <= SMALL


def holds_sizes(value: SSAValue) -> bool:
    return _is_small(value) and element_kind(value) in Kind.BITS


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
    if op.name == "tf.Shape" and (dims := dims_if_ranked(op.operands[0])) is not None:
        values = np.array([1 if n is None else n for n in dims]).astype(
            dtype_of(element_of(op.results[0]))
        )
        return [_Partial(values, np.array([n is not None for n in dims], bool))]
    followed = isinstance(op, Elementwise | IdentityLike) or op.name in _DATA_OPERANDS
    if depth > _MAX_DEPTH or not (followed and all(map(holds_sizes, op.operands))):
        return None
    operands = [_partial(x, found, depth + 1) for x in op.operands]
    if isinstance(op, IdentityLike):
        return operands
    data = range(len(operands))[_DATA_OPERANDS.get(op.name, _ALL)]
    if not all(x.known.all() for i, x in enumerate(operands) if i not in data):
        return None
    if isinstance(op, Elementwise):
        masks = [np.all(np.broadcast_arrays(*(x.known for x in operands)), axis=0)]
    elif any(operands[i].known.any() for i in data):
        marks = [x.known.astype(x.values.dtype) for x in operands]
        masks = evaluate(op, [marks[i] if i in data else x.values for i, x in enumerate(operands)])
    else:
        return None
    if isinstance(masks, Declined) or not any(mask.any() for mask in masks):
        return None
    values = evaluate(op, [x.values for x in operands])
    if isinstance(values, Declined):
        return None
    return [_Partial(x, np.asarray(mask != 0)) for x, mask in zip(values, masks, strict=True)]


def requested_dims(op: Operation) -> Dims | None:
    """What is known of the shape that an op takes from one of its operands."""
    if (position := _SHAPE_OPERAND.get(op.name)) is None or is_static(op.results[0]):
        return None
    if not holds_sizes(shape := op.operands[position]):
        return None
    values, known = (array.reshape(-1).tolist() for array in _partial(shape, {}))
    return tuple(
        n if is_known and n >= 0 else None for n, is_known in zip(values, known, strict=True)
    )


@rule(TensorOp)
def fold_known_part_of_shape(op: TensorOp, b: Builder) -> Outcome:
    """op(... Shape(x) ...) = its value, if it reads only the sizes of x that are known"""
    if isinstance(op, IdentityLike) or not (op.results and all(map(holds_sizes, op.results))):
        return Declined("the op does not give a few integers")
    results = _results(op, {}, 0)
    if not results or not all(x.known.all() for x in results):
        return Declined("it reads a size that is unknown")
    pairs = zip(results, op.results, strict=True)
    return [constant_like(op, b, dense(x.values, element_of(result))) for x, result in pairs]


@rule(TensorOp)
def fold_small_constants(op: TensorOp, b: Builder) -> Outcome:
    """op(constants) = its value, if that is a few numbers: sizes are worked out in floats too"""
    if not all(map(_is_small, op.results)):
        return Declined(f"a result may have more than {SMALL} elements")
    return fold_constants.function(op, b)
