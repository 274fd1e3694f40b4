"""`tensor.cast`, for the places where a type must not change when more is learned about it."""

from collections.abc import Callable

from xdsl.ir import Attribute, Operation, SSAValue

from ..dialects.base import TensorOp
from ..dialects.registry import find_op

CAST = "tensor.cast"


def make_cast(value: SSAValue, type: Attribute, origin: object = None) -> Operation:
    kind = find_op(CAST)
    assert kind is not None
    return kind.create(
        operands=[value], result_types=[type], location=getattr(origin, "location", None)
    )


def keep_declared_type(old: SSAValue, new: SSAValue, insert: Callable[[Operation], object]) -> None:
    """Before `new` replaces `old`: tensor ops accept any compatible type, but others get a cast."""
    if old.type is new.type or old.type == new.type:
        return
    if strict := [use for use in old.uses if not isinstance(use.operation, TensorOp)]:
        insert(cast := make_cast(new, old.type, old.owner))
        for use in strict:
            use.operation.operands[use.index] = cast.results[0]
