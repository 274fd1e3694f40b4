"""The bases of the TensorFlow ops, and what their shape rules share."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import result_def

from ..core.base import TensorOp, Types
from ..core.elements import Kind, integer_type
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
    element_kind,
    element_of,
    merge_dims,
    require,
    tensor_type,
)
from ..core.values import ints_of
from .checking import always_holds

# The ranks that `DataOp.INTEGERS` allows an operand.
SCALAR, VECTOR, MATRIX, SCALAR_OR_VECTOR, ANY_RANK = (0,), (1,), (2,), (0, 1), ()
_UINT64 = integer_type(64, unsigned=True)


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
    INTEGERS: ClassVar[Mapping[str, tuple[int, ...]]] = {}
    """The operands that hold axes, sizes or indices, and the ranks that each may have."""

    def data_element(self) -> Attribute:
        """Check the operands, and give the element type of the data."""
        for name, ranks in self.INTEGERS.items():
            value = getattr(self, name)
            is_integer = element_kind(value) in Kind.INTEGER
            require(is_integer, "expects integers for '{}', but got {}", name, value)
            is_too_wide = element_of(value) == _UINT64  # TensorFlow has no such kernels.
            require(not is_too_wide, "expects i32 or i64 for '{}', but got {}", name, value)
            dims, wanted = dims_if_ranked(value), " or ".join(map(str, ranks))
            fits = dims is None or not ranks or len(dims) in ranks
            require(fits, "expects rank {} for '{}', but got {}", wanted, name, value)
        data = list(self.operands)
        for name in self.INTEGERS:
            data.remove(getattr(self, name))
        require(self.operands and (data or self.INTEGERS), "expects at least one operand")
        return common_element(*(data or self.operands[:1]), accepts=self.ACCEPTS)

    def declared_among(self, accepts: Kind, default: Attribute, index: int = 0) -> Attribute:
        """The element type of a result, where an attribute such as `out_type` chose it."""
        return common_element(self.results[index], accepts=accepts) if self.results else default


class ArrayOp(DataOp):
    """An op of one result, whose element type is checked even where its shape is not known."""

    KEEPS_RANK: ClassVar[bool] = False
    """Whether the result has the rank of the first operand."""

    result = result_def()

    def result_element(self, element: Attribute) -> Attribute:
        return element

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


def all_known(sizes: Iterable[Dim]) -> Shape:
    sizes = tuple(sizes)
    if None in sizes:
        raise NotKnown("some of the sizes {} are unknown", sizes)
    return tuple(size or 0 for size in sizes)


def dims_of_rank_at_least(value: SSAValue, rank: int) -> Dims:
    dims = dims_of(value)
    require(len(dims) >= rank, "expects a tensor of rank {} or more, but got {}", rank, value)
    return dims
