"""`tensor.cast`, for the places where a type must not change when more is learned about it."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import Attribute, Operation, OpResult, Region, SSAValue

from ...dialects.core.base import IdentityLike, TensorOp, retype
from ...dialects.core.ops import erase, name_of
from ...dialects.core.tensors import is_tensor
from ...dialects.registry import find_op
from . import ops

CAST = "tensor.cast"
GRADIENT_BLOCKS = "tf.StopGradient", "tf.PreventGradient"


def make_cast(value: SSAValue, type: Attribute, origin: object = None) -> Operation:
    kind = find_op(CAST)
    assert kind is not None
    return kind.create(
        operands=[value], result_types=[type], location=getattr(origin, "location", None)
    )


def cast(value: SSAValue, type: Attribute) -> Any:
    return value if value.type == type else ops.insert(make_cast(value, type)).results[0]


def inline_with_casts(region: Region, arguments: Sequence[SSAValue]) -> list[Any]:
    """`ops.inline_region`, on arguments that are first cast to the types which it declares."""
    pairs = zip(arguments, region.block.arg_types, strict=True)
    return ops.inline_region(region, *(cast(x, type) for x, type in pairs))


def before_copies(value: SSAValue) -> Any:
    """The value that this one is, through the identities and casts that keep its gradient."""
    while isinstance(value, OpResult) and (
        isinstance(value.op, IdentityLike) or value.op.name == CAST
    ):
        if value.op.name in GRADIENT_BLOCKS or "_gradient_op_type" in value.op.attributes:
            break
        value = value.op.operands[value.index]
    return value


def takes_any_compatible_type(op: Operation) -> bool:
    return isinstance(op, TensorOp) or name_of(op).startswith(("tf.", CAST, "tensor.dim"))


def cast_operands(op: Operation, types: Sequence[Attribute], first: int = 0) -> None:
    """Give an op's operands, from the `first`, exactly these types."""
    assert op.parent is not None
    for i, type in enumerate(types, first):
        if op.operands[i].type != type and is_tensor(type):
            op.parent.insert_op_before(made := make_cast(op.operands[i], type, op), op)
            op.operands[i] = made.results[0]


def change_type(value: SSAValue, type: Attribute) -> None:
    """Retype a value in place. The users that need the old type get a cast back to it."""
    if (old := value.type) != type:
        retype(value, type)
        for use in list(value.uses):
            if not takes_any_compatible_type(use.operation):
                cast_operands(use.operation, [old], use.index)


def keep_declared_type(old: SSAValue, new: SSAValue, insert: Callable[[Operation], object]) -> None:
    """Before `new` replaces `old`: tensor ops accept any compatible type, but others get a cast."""
    if old.type is new.type or old.type == new.type:
        return
    if strict := [use for use in old.uses if not takes_any_compatible_type(use.operation)]:
        insert(made := make_cast(new, old.type, old.owner))
        for use in strict:
            use.operation.operands[use.index] = made.results[0]


def replace_op(op: Operation, values: Sequence[SSAValue]) -> None:
    """Erase an op in favour of values that stand before it."""
    block = op.parent
    assert block is not None
    for old, new in zip(op.results, values, strict=False):
        keep_declared_type(old, new, lambda made: block.insert_op_before(made, op))
        old.replace_all_uses_with(new)
    erase(op)
