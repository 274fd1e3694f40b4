"""Tensor types, and the vocabulary of shape rules.

An accessor that cannot answer raises `NotKnown`. So a shape rule or a rewrite rule is written for
the case that it understands: the verifier then has nothing to object to, and the driver declines.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, NoReturn, TypeAlias

from xdsl.dialects.builtin import (
    DYNAMIC_INDEX,
    MemRefType,
    TensorType,
    TupleType,
    UnrankedTensorType,
)
from xdsl.ir import Attribute, SSAValue
from xdsl.utils.exceptions import VerifyException

from .elements import Kind, by_identity, kind_of
from .limits import MAX_RANK

Dim: TypeAlias = int | None
"""The size of one axis; `None` when it is unknown."""
Dims: TypeAlias = tuple[Dim, ...]
Shape: TypeAlias = tuple[int, ...]
Typed: TypeAlias = SSAValue | Attribute


class NotKnown(Exception):
    """A rank, size or value is not known until the program runs."""

    def __init__(self, template: str, *subjects: object) -> None:
        super().__init__(template, *subjects)

    def __str__(self) -> str:
        return _format(*self.args)


def _spell(subject: object) -> str:
    if isinstance(subject, SSAValue):
        return str(subject.type)
    if isinstance(subject, Iterable) and not isinstance(subject, str | Attribute | Kind):
        return f"[{', '.join(map(_spell, subject))}]"
    return "?" if subject is None else str(subject)


def _format(template: str, *subjects: object) -> str:
    return template.format(*map(_spell, subjects))


def reject(template: str, *subjects: object) -> NoReturn:
    """Fail verification. Each `{}` takes a subject in MLIR's spelling; a value gives its type."""
    raise VerifyException(_format(template, *subjects))


def require(condition: object, template: str, *subjects: object) -> None:
    if not condition:
        reject(template, *subjects)


class Unrunnable(VerifyException):
    """A fault that upstream's verifier lets pass. The reader keeps such an op as an unknown one."""


def require_runnable(condition: object, template: str, *subjects: object) -> None:
    if not condition:
        raise Unrunnable(_format(template, *subjects))


def tensor_type(dims: Iterable[Dim] | None, element: Attribute) -> Attribute:
    """`tensor<DIMS x ELEMENT>`, unranked when `dims` is `None`."""
    return _types_of(element)(None if dims is None else tuple(dims))


@by_identity
def _types_of(element: Attribute) -> Callable[[Dims | None], Attribute]:
    return lru_cache(maxsize=4096)(partial(_tensor_type, element=element))


def _tensor_type(dims: Dims | None, element: Attribute) -> Attribute:
    if dims is None:
        return UnrankedTensorType(element)
    return TensorType(element, [DYNAMIC_INDEX if dim is None else int(dim) for dim in dims])


def type_of(x: Typed) -> Attribute:
    return getattr(x, "_type", x)  # pyright: ignore[reportReturnType]


class _Facts(NamedTuple):
    """What every rule asks of a type. It is worked out once, and kept on the type."""

    is_tensor: bool
    element: Attribute | None
    dims: Dims | None
    shape: Shape | None


def _facts(x: Any) -> _Facts:
    type = getattr(x, "_type", x)
    try:
        return type._xhlo_facts
    except AttributeError:
        pass
    is_tensor, dims = isinstance(type, TensorType | UnrankedTensorType), None
    element = type.element_type if is_tensor or isinstance(type, MemRefType) else None
    if isinstance(type, TensorType | MemRefType):
        dims = tuple([None if dim.data == DYNAMIC_INDEX else dim.data for dim in type.shape.data])
    shape: Any = None if dims is None or None in dims else dims
    facts = _Facts(is_tensor, element, dims, shape)
    if isinstance(type, Attribute):
        vars(type)["_xhlo_facts"] = facts
    return facts


def is_tensor(x: Typed) -> bool:
    return _facts(x).is_tensor


def element_of(x: Typed) -> Attribute:
    if (element := _facts(x).element) is None:
        reject("expects a tensor, but got {}", x)
    return element


def element_kind(x: Typed) -> Kind:
    return kind_of(element_of(x))


def dims_if_ranked(x: Typed) -> Dims | None:
    return _facts(x).dims


def unknown_dims(rank: int) -> Dims:
    """For a rank that is the length of a vector, which may be any number at all."""
    require(rank <= MAX_RANK, "implies rank {}, which is over the limit of {}", rank, MAX_RANK)
    return (None,) * rank


def dims_of(x: Typed, rank: int | None = None) -> Dims:
    """The sizes, known or not. Given `rank`, it requires that rank and assumes it if unranked."""
    dims = _facts(x).dims
    if dims is None:
        if rank is None:
            raise NotKnown("the rank of {} is unknown", x)
        return unknown_dims(rank)
    if rank is not None and rank != len(dims):
        reject("expects a tensor of rank {}, but got {}", rank, x)
    return dims


def rank_of(x: Typed) -> int:
    return len(dims_of(x))


def is_static(x: Typed) -> bool:
    return _facts(x).shape is not None


def shape_of(x: Typed) -> Shape:
    if (shape := _facts(x).shape) is None:
        dims_of(x)
        raise NotKnown("{} has unknown sizes", x)
    return shape


def size_of(x: Typed) -> int:
    return math.prod(shape_of(x))


def with_element(x: Typed, element: Attribute) -> Attribute:
    return tensor_type(dims_if_ranked(x), element)


def with_dims(x: Typed, dims: Iterable[Dim] | None) -> Attribute:
    return tensor_type(dims, element_of(x))


def dims_agree(a: Sequence[Dim] | None, b: Sequence[Dim] | None) -> bool:
    if a is None or b is None:
        return True
    return len(a) == len(b) and all(
        x is None or y is None or x == y for x, y in zip(a, b, strict=True)
    )


def merge_dims(a: Sequence[Dim], b: Sequence[Dim]) -> Dims:
    """All that two agreeing descriptions of one shape say."""
    return tuple(y if x is None else x for x, y in zip(a, b, strict=True))


def meet(a: Attribute, b: Attribute) -> Attribute | None:
    """The type of the values that have both types, or `None` if there are none."""
    if a is b or a == b:
        return a
    if isinstance(a, TupleType) and isinstance(b, TupleType) and len(a.types) == len(b.types):
        met = [part for x, y in zip(a.types, b.types, strict=True) if (part := meet(x, y))]
        return TupleType(tuple(met)) if len(met) == len(a.types) else None  # pyright: ignore[reportArgumentType]
    if not (is_tensor(a) and is_tensor(b)):
        return None
    if (ours := element_of(a)) != (theirs := element_of(b)):
        # An element type that holds types of its own, as TensorFlow's lists do, has a `meet`.
        element = getattr(ours, "meet", lambda _: None)(theirs)
        return element and meet(with_element(a, element), with_element(b, element))
    x, y = dims_if_ranked(a), dims_if_ranked(b)
    if x is None or y is None:
        return b if x is None else a
    if not dims_agree(x, y):
        return None
    merged = merge_dims(x, y)
    return a if merged == x else with_dims(a, merged)


def join(a: Attribute, b: Attribute) -> Attribute:
    """The narrowest type that holds the values of both, whose elements must agree."""
    if isinstance(a, TupleType) and isinstance(b, TupleType) and len(a.types) == len(b.types):
        return TupleType(tuple(map(join, a.types, b.types)))  # pyright: ignore[reportArgumentType]
    x, y = dims_if_ranked(a), dims_if_ranked(b)
    if x is None or x == y:
        return a
    if y is None or len(x) != len(y):
        return with_dims(a, None)
    return with_dims(a, [m if m == n else None for m, n in zip(x, y, strict=True)])


def require_compatible(expected: Sequence[Typed], actual: Sequence[Typed], what: str) -> None:
    """As many types as are expected, each of which some value could share with its partner."""
    pairs = zip(map(type_of, expected), map(type_of, actual), strict=False)
    fits = len(expected) == len(actual) and all(meet(*pair) is not None for pair in pairs)
    require(fits, "expects {} {}, but got {}", what, expected, actual)


def common_dims(*values: Typed) -> Dims | None:
    """The one shape that all the values must have."""
    known: Dims | None = None
    for value in values:
        if (dims := dims_if_ranked(value)) is not None and dims != known:
            require(dims_agree(known, dims), "expects equal shapes, but got {}", values)
            known = dims if known is None else merge_dims(known, dims)
    return known


def common_element(*values: Typed, accepts: Kind | None = None) -> Attribute:
    """The one element type that all the values must have."""
    element = element_of(values[0])
    for other in values[1:]:
        require(element_of(other) == element, "expects one element type, but got {}", values)
    if accepts is not None:
        fits = kind_of(element) in accepts
        require(fits, "expects {} elements, but got {}", accepts, values[0])
    return element


def broadcast_dims(a: Sequence[Dim], b: Sequence[Dim]) -> Dims:
    """The shape that NumPy and TensorFlow broadcast two shapes to."""
    rank = max(len(a), len(b))
    dims: list[Dim] = []
    for x, y in zip([*[1] * (rank - len(a)), *a], [*[1] * (rank - len(b)), *b], strict=True):
        require(x == y or {x, y} & {1, None}, "cannot broadcast shapes {} and {}", a, b)
        dims.append(y if x == 1 or (x is None and y != 1) else x)
    return tuple(dims)


def joined_dims(values: Sequence[Typed], axis: int, rank: int) -> Dims:
    """The shape of a concatenation."""
    rest: Dims = (None,) * (rank - 1)
    total: Dim = 0
    for value in values:
        dims = list(dims_of(value, rank))
        size = dims.pop(axis)
        require(dims_agree(rest, dims), "cannot join {} along axis {}", values, axis)
        rest = merge_dims(rest, dims)
        total = None if total is None or size is None else total + size
    return (*rest[:axis], total, *rest[axis:])


def require_axes(axes: Sequence[int], rank: int, what: str) -> None:
    in_range = all(0 <= axis < rank for axis in axes)
    require(in_range, "{} {} must be in the range [0, {})", what, axes, rank)
    require(len(set(axes)) == len(axes), "{} {} must not repeat an axis", what, axes)


def is_empty(x: Typed) -> bool:
    """Whether its shape is known, and has no elements."""
    return is_static(x) and size_of(x) == 0


def long_axes(dims: Iterable[Dim]) -> tuple[int, ...]:
    """Those that are not of size 1."""
    return tuple(axis for axis, size in enumerate(dims) if size != 1)


def axes_across(before: Shape, after: Shape) -> dict[int, int] | None:
    """Where a reshape puts each axis not of size 1, if it only adds or drops axes of size 1."""
    old, new = long_axes(before), long_axes(after)
    same = [before[axis] for axis in old] == [after[axis] for axis in new]
    return dict(zip(old, new, strict=True)) if same else None


def other_axes(rank: int, axes: Iterable[int]) -> tuple[int, ...]:
    taken = set(axes)
    return tuple(axis for axis in range(rank) if axis not in taken)
