"""Meanings of the `shape`, `tensor` and `arith` ops in TensorFlow's own legalized output.

A scalar is an array of rank 0, a shape a vector of sizes, and a witness `True`.
"""

from functools import reduce
from typing import Any

import numpy as np
from xdsl.dialects import tensor
from xdsl.ir import Operation

from ...dialects import shape
from ...dialects.arith import OPS, on_scalars, scalar_type
from ...dialects.core.dense import Dense, to_array
from ...dialects.core.elements import Array, dtype_of
from ...dialects.core.tensors import broadcast_dims, require, shape_of
from ..loops.scalar_ops import scalar_function
from .interpreter import Frame
from .table import control, meaning, ufuncs

_HOLDS = np.array(True)


def _sizes(values: Any) -> Array:
    return np.array(values, np.int64)


def _broadcast(*shapes: Array) -> Array:
    return _sizes(reduce(broadcast_dims, (sizes.tolist() for sizes in shapes), ()))


def _split(sizes: Array, position: Array) -> list[Array]:
    at = position.item()
    require(abs(at) <= len(sizes), "cannot split the shape {} at {}", sizes.tolist(), at)
    return [sizes[:at], sizes[at:]]


def _broadcastable(*shapes: Array) -> Array:
    _broadcast(*shapes)
    return _HOLDS


def _equal(*shapes: Array) -> Array:
    listed = [tuple(sizes.tolist()) for sizes in shapes]
    require(len(set(listed)) <= 1, "expects equal shapes, but got {}", listed)
    return _HOLDS


def _element(x: Array, *indices: Array) -> Array:
    at = [i.item() for i in indices]
    fits = len(at) == x.ndim and all(0 <= i < n for i, n in zip(at, x.shape, strict=True))
    require(fits, "has the index {}, outside the shape {}", at, x.shape)
    return x[(*at, ...)]


_FUNCTIONS: dict[type[Operation], Any] = {
    shape.AssumingAllOp: lambda *witnesses: np.array(all(witnesses)),
    shape.BroadcastOp: _broadcast,
    shape.ConcatOp: lambda *shapes: np.concatenate(shapes),
    shape.CstrBroadcastableOp: _broadcastable,
    shape.CstrEqOp: _equal,
    shape.FromExtentTensorOp: _sizes,
    shape.GetExtentOp: _element,
    shape.NumElementsOp: np.prod,
    shape.RankOp: lambda sizes: _sizes(len(sizes)),
    shape.ShapeOfOp: lambda x: _sizes(x.shape),
    shape.SplitAtOp: _split,
    shape.ToExtentTensorOp: _sizes,
    tensor.DimOp: lambda x, axis: _element(_sizes(x.shape), axis),
    tensor.ExtractOp: _element,
}
ROWS = ufuncs(_FUNCTIONS, through=meaning)


@control(shape.AssumingOp)
def assuming(op: shape.AssumingOp, frame: Frame, witness: Array) -> list[Any]:
    require(witness, "assumes what does not hold")
    return frame.run(op.body)


@meaning(tensor.FromElementsOp)
def from_elements(op: tensor.FromElementsOp, *elements: Array) -> Array:
    return np.array(elements, dtype_of(scalar_type(op.result))).reshape(shape_of(op.result))


@meaning(*OPS)
def scalar_arithmetic(op: Operation, *operands: Array) -> Array:
    if isinstance(value := op.properties.get("value"), Dense):
        return to_array(value)
    result = scalar_function(on_scalars(op))(*operands)
    return np.asarray(result).astype(dtype_of(scalar_type(op.results[0])), copy=False)


CONSTANTS = [
    meaning(shape.ConstShapeOp)(lambda op: to_array(op.shape)),
    meaning(shape.ConstWitnessOp)(lambda op: np.array(op.passing)),
]
