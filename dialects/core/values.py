"""Questions about the values in a program: what defines them, and whether they are needed."""

from typing import TypeVar

from xdsl import traits
from xdsl.ir import Operation, OpResult, SSAValue

from .base import ConstantLike, TensorOp
from .dense import Dense, is_splat, stored_elements, to_array
from .elements import Array
from .ops import blocks_of, is_terminator
from .tensors import NotKnown, reject

OpT = TypeVar("OpT", bound=Operation)

_MAX_LISTED_INTEGERS = 1 << 16


def defined_by(value: SSAValue, kind: type[OpT]) -> OpT | None:
    return value.op if isinstance(value, OpResult) and isinstance(value.op, kind) else None


def dense_of(value: SSAValue) -> Dense | None:
    """The constant that defines a value, in any dialect and through identities and islands."""
    while isinstance(value, OpResult):
        op = value.op
        is_ours = isinstance(op, TensorOp)
        if is_ours and value.index < len(sources := op.passed_on()):
            value = sources[value.index]
        elif isinstance(op, ConstantLike) if is_ours else op.has_trait(traits.ConstantLike):
            attr = op.properties.get("value")
            return attr if isinstance(attr, Dense) else None
        else:
            break
    return None


def is_constant(value: SSAValue) -> bool:
    return dense_of(value) is not None


def constant_of(value: SSAValue) -> Array:
    if (attr := dense_of(value)) is None:
        raise NotKnown("an operand of type {} is not a constant", value)
    return to_array(attr)


def ints_of(value: SSAValue) -> tuple[int, ...]:
    """A constant list of axes or sizes, flattened."""
    array = constant_of(value)
    if array.dtype.kind not in "iu" or array.size > _MAX_LISTED_INTEGERS:
        reject("expects a short list of integers, but got {}", value)
    return tuple(array.reshape(-1).tolist())


def splat_of(value: SSAValue) -> Array | None:
    """The scalar that every element equals, if the value is such a constant."""
    attr = dense_of(value)
    return stored_elements(attr).reshape(()) if attr is not None and is_splat(attr) else None


def is_pure(op: Operation) -> bool:
    """Whether the op may be merged with its twin, or run again."""
    if isinstance(op, TensorOp):
        if not op.regions:
            return not op.HAS_EFFECTS
        inner = (inner for block in blocks_of(op) for inner in block.ops)
        return not op.HAS_EFFECTS and all(is_pure(x) or is_terminator(x) for x in inner)
    return bool(op.results) and traits.is_side_effect_free(op)


def may_fail(op: Operation) -> bool:
    """Whether the op, or one inside it, checks values as it runs."""
    if not op.regions:
        return isinstance(op, TensorOp) and op.may_fail()
    return any(isinstance(inner, TensorOp) and inner.may_fail() for inner in op.walk())


def is_dead(op: Operation) -> bool:
    for result in op.results:
        if result.first_use is not None:
            return False
    return not is_terminator(op) and is_pure(op) and not may_fail(op)
