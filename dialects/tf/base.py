"""The bases of the TensorFlow ops, and what their shape rules share."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from xdsl.dialects.builtin import ComplexType, f32, f64
from xdsl.ir import Attribute, SSAValue

from ..core.base import TensorOp, Types
from ..core.elements import Array, Kind, real_type
from ..core.operators import result_def
from ..core.ops import dialect_of
from ..core.tensors import (
    Dim,
    Dims,
    NotKnown,
    Shape,
    common_element,
    dims_agree,
    dims_if_ranked,
    dims_of,
    merge_dims,
    require,
    tensor_type,
)
from ..core.values import ints_of, is_constant
from .checking import always_holds
from .roles import checked_roles


class TfOp(TensorOp):
    def may_fail(self) -> bool:
        return not always_holds(self)

    @property
    def is_conditional(self) -> bool:
        """Whether it is in a branch or a loop, where a bad index is no error until it is used."""
        parent = self.parent_op()
        return isinstance(parent, TensorOp) and dialect_of(parent) != "tf_executor"


class DataOp(TfOp):
    """An op whose operands are data of one element type, or integers that say what to do."""

    ACCEPTS: ClassVar[Kind | None] = None
    MAY_MISSTATE_SHAPES: ClassVar[bool] = True

    def data_operands(self) -> list[SSAValue]:
        """Check each operand against its role, and give those that are data."""
        data = list(self.operands)
        for name, role in checked_roles(type(self)).items():
            role.check(name, value := getattr(self, name))
            if not role.is_data:
                data.remove(value)
        return data

    def data_element(self) -> Attribute:
        """Check the operands, and give the element type of the data."""
        require(self.operands, "expects at least one operand")
        return common_element(*(self.data_operands() or self.operands[:1]), accepts=self.ACCEPTS)

    def declared_among(self, accepts: Kind, default: Attribute, index: int = 0) -> Attribute:
        """The element type of a result, where an attribute such as `out_type` chose it."""
        return common_element(self.results[index], accepts=accepts) if self.results else default


class ArrayOp(DataOp):
    """An op of one result, whose element type is checked even where its shape is not known."""

    KEEPS_RANK: ClassVar[bool] = False
    """Whether the result has the rank of the first operand."""
    GIVES: ClassVar[Attribute | None] = None
    """The element type of the result, where it is not that of the data."""
    MAY_GIVE: ClassVar[Kind | None] = None
    """The kinds among which the result's type may choose another."""

    result = result_def()

    def result_element(self, element: Attribute) -> Attribute:
        element = self.GIVES or element
        return self.declared_among(self.MAY_GIVE, element) if self.MAY_GIVE else element

    def result_dims(self) -> Iterable[Dim] | None:
        return dims_if_ranked(self.operands[0])

    def or_declared(self, dims: Dims | None) -> Dims | None:
        """The sizes that an operand asks for, completed from the result's type.

        A legalization trusts that type, so the other operands must fit it too.
        """
        declared = dims_if_ranked(self.result) if self.results else None
        if dims is None:
            return declared
        return merge_dims(dims, declared) if declared and dims_agree(dims, declared) else dims

    def infer(self) -> Types:
        element = self.result_element(self.data_element())
        try:
            return tensor_type(self.result_dims(), element)
        except NotKnown:
            dims = dims_if_ranked(self.operands[0]) if self.KEEPS_RANK else None
            return tensor_type(dims and [None] * len(dims), element)


class FromComplex(ArrayOp):
    ACCEPTS: ClassVar = Kind.COMPLEX

    def result_element(self, element: Attribute) -> Attribute:
        return real_type(element)


class ToComplex(ArrayOp):
    def result_element(self, element: Attribute) -> Attribute:
        require(element in (f32, f64), "expects f32 or f64 elements, but got {}", self.operands[0])
        return ComplexType(element)  # pyright: ignore[reportArgumentType]


def agreed(a: Sequence[Dim], b: Sequence[Dim], complaint: str, *subjects: object) -> Dims:
    """All that two descriptions of one shape say. They must agree."""
    require(dims_agree(a, b), complaint, *subjects)
    return merge_dims(a, b)


def require_shape(x: SSAValue | Array, dims: Dims, what: str) -> None:
    """For an operand, or for its value as the op runs."""
    given, quoted = (dims_if_ranked(x), x) if isinstance(x, SSAValue) else (x.shape, x.shape)
    require(dims_agree(dims, given), "expects {} of shape {}, but got {}", what, dims, quoted)


def wrap_axes(axes: Iterable[int], rank: int) -> tuple[int, ...]:
    """TensorFlow counts negative axes from the end."""
    axes = tuple(axes)
    in_range = all(-rank <= axis < rank for axis in axes)
    require(in_range, "axes {} must be in the range [{}, {})", axes, -rank, rank)
    return tuple(axis % rank for axis in axes)


def wrap_axis(axis: int, rank: int) -> int:
    require(-rank <= axis < rank, "axis {} must be in the range [{}, {})", axis, -rank, rank)
    return axis % rank


def int_of(value: SSAValue) -> int:
    """A constant that holds one integer."""
    ints = ints_of(value)
    require(len(ints) == 1, "expects one integer, but got {}", ints)
    return ints[0]


def pairs_of(value: SSAValue) -> list[tuple[int, int]]:
    """A constant matrix of two columns, such as paddings."""
    ints = ints_of(value)
    return list(zip(ints[::2], ints[1::2], strict=True))


def require_sizes(sizes: Iterable[Dim], what: str) -> None:
    sizes = tuple(sizes)
    require(all(n is None or n >= 0 for n in sizes), "{} {} must not be negative", what, sizes)


def known_size(value: SSAValue, what: str) -> Dim:
    """An operand that holds one size."""
    size = int_of(value) if is_constant(value) else None
    require_sizes([size], what)
    return size


def all_known(sizes: Iterable[Dim]) -> Shape:
    sizes = tuple(sizes)
    if None in sizes:
        raise NotKnown("some of the sizes {} are unknown", sizes)
    return tuple(size or 0 for size in sizes)


def dims_of_rank_at_least(value: SSAValue, rank: int) -> Dims:
    dims = dims_of(value)
    require(len(dims) >= rank, "expects a tensor of rank {} or more, but got {}", rank, value)
    return dims
