"""Folding of the `shape`, `tensor` and `arith` ops in TensorFlow's own legalized output."""

import numpy as np
from xdsl.dialects import arith, tensor
from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from ....dialects import shape
from ....dialects.arith import scalar_type
from ....dialects.core.dense import dense, to_array
from ....dialects.core.elements import Array, Kind, index, kind_of
from ....dialects.core.tensors import dims_of, element_of, is_tensor
from ....dialects.core.values import constant_of, dense_of
from ...framework import Declined, Outcome, ops, rule
from .evaluation import evaluate
from .folding import FEW_ELEMENTS

_CONSTANTS = arith.ConstantOp, shape.ConstShapeOp, shape.ConstWitnessOp


def known_value(value: SSAValue) -> Array:
    """The value of a constant tensor, scalar, shape or witness."""
    if (attr := dense_of(value)) is not None:
        return to_array(attr)
    if isinstance(value, OpResult) and isinstance(value.op, _CONSTANTS):
        results = evaluate(value.op, [])
        if not isinstance(results, Declined):
            return results[0]
    return constant_of(value)


def _constant(array: Array, type: Attribute) -> SSAValue:
    if type == shape.WITNESS:
        return ops.make(shape.ConstWitnessOp, passing=bool(array))
    if type == shape.SHAPE:
        return ops.make(shape.ConstShapeOp, shape=dense(array, index), type=type)
    if not is_tensor(type):
        return ops.insert(arith.ConstantOp(IntegerAttr(int(array), type))).result  # pyright: ignore[reportArgumentType, reportCallIssue]
    if element_of(type) == index:  # MHLO has no such constants.
        return ops.insert(arith.ConstantOp(dense(array, index))).result
    return ops.constant(array, element_of(type))


@rule(shape.ShapeOfOp)
def fold_shape_of(op: shape.ShapeOfOp) -> Outcome:
    """shape_of(x) = its sizes, if they are known"""
    return _constant(np.array(op.arg.shape, np.int64), op.result.type)


@rule(tensor.DimOp)
def fold_dim(op: tensor.DimOp) -> Outcome:
    """dim(x, axis) = that size, if it is known"""
    size = dict(enumerate(dims_of(op.source))).get(known_value(op.index).item())
    return Declined("the size is unknown") if size is None else _constant(np.array(size), index)


@rule(shape.ShapeOp, tensor.ExtractOp, tensor.FromElementsOp, *arith.Arith.operations)
def fold_size_arithmetic(op: Operation) -> Outcome:
    """op(constants) = its value, for the ops that compute with shapes and sizes"""
    is_tensor_of_sizes = isinstance(op, shape.ConstShapeOp) and is_tensor(op.result)
    if op.regions or not op.results or (isinstance(op, _CONSTANTS) and not is_tensor_of_sizes):
        return Declined("there is nothing to fold")
    if kind_of(scalar_type(op.results[0])) in Kind.INEXACT:
        return Declined("it does not give integers")
    operands = list(map(known_value, op.operands))
    if any(x.size > FEW_ELEMENTS for x in operands):
        return Declined(f"an operand has more than {FEW_ELEMENTS} elements")
    results = evaluate(op, operands)
    if isinstance(results, Declined):
        return results
    return [_constant(x, result.type) for x, result in zip(results, op.results, strict=True)]


@rule(shape.AssumingOp)
def inline_assuming(op: shape.AssumingOp) -> Outcome:
    """assuming(true) { body } = body"""
    if not known_value(op.witness):
        return Declined("the assumption is false")
    return ops.inline_region(op.body)
