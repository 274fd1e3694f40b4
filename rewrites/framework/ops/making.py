"""Builds any op, into the builder that is open."""

from collections.abc import Callable, Sequence
from functools import wraps
from types import EllipsisType
from typing import Any, TypeVar, cast

from xdsl.ir import Attribute, Operation, Region, SSAValue

from ....dialects import mhlo
from ....dialects.core.base import TensorOp, properties_of, retype
from ....dialects.core.elements import is_quantized
from ....dialects.core.operators import Tensor, open_builder
from ....dialects.core.plain import to_attribute
from ....dialects.core.tensors import tensor_type, with_element

OpT = TypeVar("OpT", bound=Operation)
F = TypeVar("F", bound=Callable[..., Any])
# A pattern may give several classes, and `...` or a number for an operand.
_Kinds = type[Operation] | tuple[type[Operation], ...]
_Value = SSAValue | EllipsisType | complex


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
def make(kind: _Kinds, *operands: _Value, **settings: Any) -> Tensor:
    """The result of a new op, of any dialect. The settings are its properties, `regions`, and
    `type` where that cannot be inferred. A plain xDSL op has its first operand's type by default.
    """
    return insert(_new(kind, operands, settings)).results[0]


@matchable
def make_all(kind: type[Operation], *operands: SSAValue, **settings: Any) -> list[Tensor]:
    return list(insert(_new(kind, operands, settings)).results)


def _new(kind: Any, operands: Sequence[Any], settings: dict[str, Any]) -> Any:
    if issubclass(kind, TensorOp):
        return kind.make(*operands, **settings)
    types, regions = settings.pop("type", None) or operands[0].type, settings.pop("regions", ())
    types = [types] if isinstance(types, Attribute) else types
    op = kind.create(operands=operands, result_types=types, regions=regions)
    for key, value in settings.items():
        held = op.properties if key in kind.get_irdl_definition().properties else op.attributes
        held[key] = to_attribute(value)
    return op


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
