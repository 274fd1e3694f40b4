"""Builds any op, into the builder that is open."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeVar, cast

from xdsl.ir import Attribute, Operation, Region, SSAValue

from ....dialects import mhlo
from ....dialects.core.base import TensorOp, properties_of, retype
from ....dialects.core.elements import is_quantized
from ....dialects.core.operators import Tensor, open_builder
from ....dialects.core.tensors import tensor_type, with_element

OpT = TypeVar("OpT", bound=Operation)
F = TypeVar("F", bound=Callable[..., Any])


def built() -> list[Operation]:
    """The ops so far, in order."""
    return open_builder().built


def insert(op: OpT) -> OpT:
    built().append(op)
    return op


def matchable(function: F) -> F:
    """In a pattern, the function stands for the op that it would build."""

    @wraps(function)
    def build(*arguments: Any, **settings: Any) -> Any:
        if (builder := open_builder()).records:
            return builder.record(function, *arguments, **settings)
        return function(*arguments, **settings)

    return cast(F, build)


@matchable
def make(kind: type[TensorOp], *operands: SSAValue, **settings: Any) -> Tensor:
    """The result of a new op. See `TensorOp.make` for the settings."""
    return insert(kind.make(*operands, **settings)).results[0]


@matchable
def make_all(kind: type[TensorOp], *operands: SSAValue, **settings: Any) -> list[Tensor]:
    return list(insert(kind.make(*operands, **settings)).results)


def remake(op: TensorOp, *operands: SSAValue, **changes: Any) -> Tensor:
    """An op like `op`, on other operands or with other properties."""
    return remake_all(op, *operands, **changes)[0]


def remake_all(op: TensorOp, *operands: SSAValue, **changes: Any) -> list[Tensor]:
    regions = [region.clone() for region in op.regions]
    new = insert(type(op).make(*operands, regions=regions, **properties_of(op) | changes))
    if isinstance(op, mhlo.DEQUANTIZING) and is_quantized(op.results[0].type):
        retype(new.results[0], with_element(new.results[0], op.results[0].element))
    new.attributes = dict(op.attributes)
    if op.attributes and new.result_types != op.result_types:
        for key in mhlo.SHARDINGS:
            new.attributes.pop(key, None)
    return list(new.results)


def region(types: Sequence[Attribute], body: Callable[..., Tensor | Sequence[Tensor]]) -> Region:
    """A region that returns `body(*arguments)`."""
    return open_builder().region(types, lambda _, *arguments: body(*arguments))


def make_giving(
    element: Attribute, kind: type[TensorOp], *operands: SSAValue, **settings: Any
) -> Tensor:
    """An op that may choose its result's element type, but whose shape is inferred."""
    op = insert(kind.make(*operands, type=tensor_type(None, element), **settings))
    op.refine_types()
    return op.results[0]
