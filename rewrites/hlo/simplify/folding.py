"""Constant folding, which asks the `tensor` engine what an op computes."""

from collections.abc import Sequence
from typing import cast

from xdsl.ir import Attribute, Operation

from ....dialects import mhlo, tf
from ....dialects.core.base import ConstantLike, Elementwise, IdentityLike, TensorOp
from ....dialects.core.dense import Dense, dense, is_splat, stored_elements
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
from ....dialects.core.values import constant_of, dense_of, is_constant, is_pure
from ...framework import Declined, Outcome, Tensor, rule, savings
from ...framework.savings import MAX_FOLDED_ELEMENTS, QUICK_ELEMENTS
from .evaluation import constant_like, evaluate

FEW_ELEMENTS = 64
"""Shapes and axes have at most this many elements, and TensorFlow's ops on them always fold."""

_WOULD_GROW = Declined("the program's constants would grow")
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


def _is_known(x: Tensor) -> bool:
    """A constant, or what stands for one that is too large to write out."""
    source = x.owner.operand if isinstance(x.owner, mhlo.BroadcastInDimOp) else x
    return isinstance(source.owner, mhlo.IotaOp) or is_constant(source)


def _evaluated(op: Operation) -> list[Array] | Declined:
    operands = list[Array]()
    for x in op.operands:
        found = [constant_of(x)] if is_constant(x) else _evaluated(cast(Operation, x.owner))
        if isinstance(found, Declined):
            return found
        operands += found
    return evaluate(op, operands)


def _freed(op: TensorOp) -> list[Array]:
    """A constant that others use stays."""
    own = (x for x in dict.fromkeys(op.operands) if all(use.operation is op for use in x.uses))
    return [stored_elements(attr) for x in own if (attr := dense_of(x))]


def _grows(op: TensorOp, types: Sequence[Attribute]) -> bool:
    """Whether to store results of these types would cost more than to compute them."""
    freed, large = _freed(op), [type for type in types if size_of(type) > FEW_ELEMENTS]
    free = FEW_ELEMENTS if isinstance(op, tf.TfOp) else savings.FEW_ELEMENTS
    if max(map(size_of, types)) > free + sum(x.size for x in freed if x.size > 1):
        return True
    needed = sum(size_of(t) * dtype_of(element_of(t)).itemsize for t in large)
    return needed > sum(x.nbytes for x in freed)


@rule(TensorOp)
def fold_constants(op: TensorOp) -> Outcome:
    """op(constants) = its value, for all types, if that is no larger than they are"""
    return folded(op)


def folded(op: TensorOp, most: int | None = None, *, may_grow: bool = False) -> Outcome:
    """No result but a splat has more than `most` elements. With `may_grow`, that is all it asks."""
    if not all(map(_is_known, op.operands)) or _captures(op):
        return Declined("an operand is not a constant")
    if isinstance(op, ConstantLike | IdentityLike) or is_terminator(op) or not op.results:
        return Declined("there is nothing to fold")
    if not op.FOLDS:
        return Declined("the op must stay")
    types = op.inferred_types()
    if not is_pure(op) or not all(is_tensor(t) and element_kind(t) in Kind.ANY for t in types):
        return Declined("the op does more than give numbers")
    constants = [attr for x in op.operands if (attr := dense_of(x)) is not None]
    is_written_out = len(constants) == len(op.operands) and is_static(types[0])
    if is_written_out and (number := _uniform_result(op, constants)) is not None:
        return constant_like(op, dense(number, element_of(types[0]), shape_of(types[0])))
    stored = sum(stored_elements(x).size for x in constants)
    if most is not None and max(map(size_of, types)) > most:
        return Declined(f"a result has more than {most} elements")
    largest = max(map(size_of, [*types, *((dense_of(x) or x).type for x in op.operands)]))
    allowed = (most or 0) if may_grow else 0
    if largest > (limit := max(QUICK_ELEMENTS, allowed, min(stored, MAX_FOLDED_ELEMENTS))):
        return Declined(f"it involves more than {limit} elements")
    grows = not may_grow and _grows(op, types)
    if grows and (largest > QUICK_ELEMENTS or isinstance(op, mhlo.IotaOp | mhlo.BroadcastInDimOp)):
        return _WOULD_GROW
    if isinstance(results := _evaluated(op), Declined):
        return results
    values = [dense(x, element_of(t)) for x, t in zip(results, types, strict=True)]
    if grows and not all(map(is_splat, values)):
        return _WOULD_GROW
    return [constant_like(op, value) for value in values]


@rule(TensorOp)
def fold_shape_arithmetic(op: TensorOp) -> Outcome:
    """op(constants) = its value, if that is a short list of integers"""
    for result in op.results:
        if not is_tensor(result) or result.kind not in Kind.BITS:
            return Declined("a result does not hold integers")
        if is_static(result) and size_of(result) > FEW_ELEMENTS:
            return Declined(f"a result has more than {FEW_ELEMENTS} elements")
    return fold_constants.function(op)
