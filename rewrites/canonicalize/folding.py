"""Constant folding, which asks the `tensor` engine what an op computes."""

from collections.abc import Sequence

from xdsl.ir import SSAValue

from ...dialects import mhlo, tf
from ...dialects.base import ConstantLike, Elementwise, IdentityLike, TensorOp
from ...dialects.dense import Dense, dense, is_splat, stored_elements, to_array
from ...dialects.elements import Array, Kind
from ...dialects.errors import Error
from ...dialects.tensors import element_kind, element_of, is_static, is_tensor, shape_of, size_of
from ...dialects.values import captured_by, dense_of, is_pure, is_terminator
from ..builder import Builder
from ..rules import Declined, Outcome, rule

SMALL = 64
"""A result of this many elements may always be folded: shapes and axes are."""
LARGEST = 1 << 22
"""No result of more elements is folded, unless it is a splat."""
_MAX_STEPS = 1000

_KEEPS_SPLATS = mhlo.RearrangeOp, tf.TransposeOp, tf.ReshapeOp, tf.BroadcastToOp


def _constant_like(op: TensorOp, b: Builder, value: Dense) -> SSAValue:
    return b.make(tf.ConstOp if isinstance(op, tf.TfOp) else mhlo.ConstantOp, value=value)


def _evaluate(op: TensorOp, operands: Sequence[object]) -> list[Array] | Declined:
    from ...runtime.tensor.interpreter import Frame  # Most runs of a tool fold nothing.

    try:
        return Frame(max_steps=_MAX_STEPS).evaluate(op, operands)
    except Error as failure:
        return Declined(f"it cannot be evaluated: {failure.message}")


@rule(TensorOp)
def fold_constants(op: TensorOp, b: Builder) -> Outcome:
    """op(constants) = its value, if that is no larger than they are"""
    if isinstance(op, ConstantLike | IdentityLike) or is_terminator(op) or not op.results:
        return Declined("there is nothing to fold")
    if not op.FOLDS:
        return Declined("the op must stay")
    constants = [attr for x in op.operands if (attr := dense_of(x)) is not None]
    if len(constants) < len(op.operands) or (
        op.regions and set(captured_by(op)) - set(op.operands)
    ):
        return Declined("an operand is not a constant")
    types = op.inferred_types()
    if not is_pure(op) or not all(is_tensor(t) and element_kind(t) in Kind.ANY for t in types):
        return Declined("the op does more than give numbers")
    if is_static(types[0]) and constants and is_splat(constants[0]):
        if isinstance(op, _KEEPS_SPLATS):
            scalar = stored_elements(constants[0])
            return _constant_like(op, b, dense(scalar[0], element_of(types[0]), shape_of(types[0])))
        if isinstance(op, Elementwise) and all(map(is_splat, constants)):
            results = _evaluate(op, [stored_elements(x).reshape(()) for x in constants])
            if isinstance(results, Declined):
                return results
            return _constant_like(
                op, b, dense(results[0], element_of(types[0]), shape_of(types[0]))
            )
    stored = sum(stored_elements(x).size for x in constants)
    limit = max(SMALL, min(stored, LARGEST))
    if max(map(size_of, [*types, *(x.type for x in constants)])) > limit:
        return Declined(f"it involves more than {limit} elements")
    results = _evaluate(op, [to_array(x) for x in constants])
    if isinstance(results, Declined):
        return results
    return [
        _constant_like(op, b, dense(x, element_of(t))) for x, t in zip(results, types, strict=True)
    ]


@rule(TensorOp)
def fold_shape_arithmetic(op: TensorOp, b: Builder) -> Outcome:
    """op(constants) = its value, if that is a short list of integers"""
    for result in op.results:
        if not is_tensor(result) or element_kind(result) not in Kind.BITS:
            return Declined("a result does not hold integers")
        if is_static(result) and size_of(result) > SMALL:
            return Declined(f"a result has more than {SMALL} elements")
    return fold_constants.function(op, b)
