"""Constant folding, which asks the `tensor` engine what an op computes."""

from collections.abc import Sequence

from ....dialects import mhlo, tf
from ....dialects.core.base import ConstantLike, Elementwise, IdentityLike, TensorOp
from ....dialects.core.dense import Dense, dense, is_splat, stored_elements, to_array
from ....dialects.core.elements import Array, Kind, dtype_of
from ....dialects.core.ops import is_terminator
from ....dialects.core.tensors import (
    element_kind,
    element_of,
    is_static,
    is_tensor,
    shape_of,
    size_of,
)
from ....dialects.core.values import dense_of, is_pure
from ...framework import Declined, Outcome, rule
from .evaluation import constant_like, evaluate

FEW_ELEMENTS = 64
"""A result of this many elements may always be folded: shapes and axes are."""
MAX_FOLDED_ELEMENTS = 1 << 22
"""No result of more elements is folded, unless it is a splat."""

_KEEPS_SPLATS = mhlo.RearrangeOp, tf.TransposeOp, tf.ReshapeOp, tf.BroadcastToOp


def _uniform_result(op: TensorOp, constants: Sequence[Dense]) -> Array | None:
    """The number that fills the result, found without expanding a splat."""
    if not constants or not is_splat(constants[0]):
        return None
    if isinstance(op, _KEEPS_SPLATS):
        return stored_elements(constants[0])[0]
    if not all(map(is_splat, constants)):
        return None
    numbers = [stored_elements(x).reshape(()) for x in constants]
    if isinstance(op, mhlo.ConcatenateOp | mhlo.PadOp):
        return numbers[0] if len({x.tobytes() for x in numbers}) == 1 else None
    is_bitcast = isinstance(op, mhlo.BitcastConvertOp)
    if isinstance(op, Elementwise) or (is_bitcast and op.result.rank == op.operand.rank):
        results = evaluate(op, numbers)
        return None if isinstance(results, Declined) else results[0]
    return None


def _captures(op: TensorOp) -> bool:
    """Whether its regions use values from outside, which the engine would not be given."""
    inside = (inner for region in op.regions for inner in region.walk())
    return not all(op.is_ancestor(x.owner) for inner in inside for x in inner.operands)


def _bytes_freed(op: TensorOp) -> int:
    """A constant that others use stays. It counts only if the op just rearranges it."""
    operands = dict.fromkeys(op.operands)
    if not isinstance(op, _KEEPS_SPLATS):
        operands = [x for x in operands if all(use.operation is op for use in x.uses)]
    return sum(len(attr.data.data) for x in operands if (attr := dense_of(x)))


@rule(TensorOp)
def fold_constants(op: TensorOp) -> Outcome:
    """op(constants) = its value, for all types, if that is no larger than they are"""
    if isinstance(op, ConstantLike | IdentityLike) or is_terminator(op) or not op.results:
        return Declined("there is nothing to fold")
    if not op.FOLDS:
        return Declined("the op must stay")
    constants = [attr for x in op.operands if (attr := dense_of(x)) is not None]
    if len(constants) < len(op.operands) or _captures(op):
        return Declined("an operand is not a constant")
    types = op.inferred_types()
    if not is_pure(op) or not all(is_tensor(t) and element_kind(t) in Kind.ANY for t in types):
        return Declined("the op does more than give numbers")
    if is_static(types[0]) and (number := _uniform_result(op, constants)) is not None:
        return constant_like(op, dense(number, element_of(types[0]), shape_of(types[0])))
    stored = sum(stored_elements(x).size for x in constants)
    limit = max(FEW_ELEMENTS, min(stored, MAX_FOLDED_ELEMENTS))
    if max(map(size_of, [*types, *(x.type for x in constants)])) > limit:
        return Declined(f"it involves more than {limit} elements")
    large = [type for type in types if size_of(type) > FEW_ELEMENTS]
    if sum(size_of(t) * dtype_of(element_of(t)).itemsize for t in large) > _bytes_freed(op):
        return Declined("the program's constants would grow")
    results = evaluate(op, [to_array(x) for x in constants])
    if isinstance(results, Declined):
        return results
    return [constant_like(op, dense(x, element_of(t))) for x, t in zip(results, types, strict=True)]


@rule(TensorOp)
def fold_shape_arithmetic(op: TensorOp) -> Outcome:
    """op(constants) = its value, if that is a short list of integers"""
    for result in op.results:
        if not is_tensor(result) or result.kind not in Kind.BITS:
            return Declined("a result does not hold integers")
        if is_static(result) and size_of(result) > FEW_ELEMENTS:
            return Declined(f"a result has more than {FEW_ELEMENTS} elements")
    return fold_constants.function(op)
