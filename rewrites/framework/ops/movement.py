"""Constants, sizes, and the ops that only move data."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

from numpy.typing import ArrayLike
from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, SSAValue
from xdsl.utils.exceptions import VerifyException

from ....dialects import mhlo
from ....dialects.core.base import TensorOp, retype
from ....dialects.core.dense import dense
from ....dialects.core.elements import is_quantized
from ....dialects.core.operators import Tensor
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import (
    Dim,
    dims_of,
    element_of,
    is_static,
    tensor_type,
    with_dims,
    with_element,
)
from .making import insert, make, matchable

Operand: TypeAlias = Tensor | complex
"""A value, or a Python number that takes the element type of the operands beside it."""
Size: TypeAlias = int | Tensor
"""The size of an axis: a number, or a `tensor<i32>` computed as the program runs."""


def constant(
    values: ArrayLike, element: Attribute | None = None, shape: Sequence[int] | None = None
) -> Tensor:
    return make(mhlo.ConstantOp, value=dense(values, element, shape))


def full(sizes: Sequence[Size], value: complex, element: Attribute) -> Tensor:
    if (shape := as_shape(sizes)) is not None:
        return constant(value, element, shape)
    return broadcast(constant(value, element), sizes, ())


def full_like(x: SSAValue, value: complex, element: Attribute | None = None) -> Tensor:
    return full(sizes(x), value, element or element_of(x))


@matchable
def iota(shape: Sequence[Size], axis: int, element: Attribute = i32) -> Tensor:
    """Sizes that are values give a `dynamic_iota`."""
    if not is_static(type := tensor_type(as_dims(shape), element)):
        return make(mhlo.DynamicIotaOp, shape_vector(shape), iota_dimension=axis, type=type)
    return make(mhlo.IotaOp, iota_dimension=axis, type=type)


def sizes(x: SSAValue) -> list[Size]:
    return [
        make(mhlo.GetDimensionSizeOp, x, dimension=axis) if size is None else size
        for axis, size in enumerate(dims_of(x))
    ]


def shape_vector(sizes: Sequence[Size]) -> Tensor:
    if (most := max((n for n in sizes if not isinstance(n, Tensor)), default=0)) >= 2**31:
        raise VerifyException(f"size {most} is over the limit of 2^31 - 1 for a computed shape")
    parts = [reshape(n, [1]) if isinstance(n, Tensor) else constant([n], i32) for n in sizes]
    return concatenate(parts, 0) if parts else constant([], i32)


def scalar(value: Operand, like: Tensor) -> Tensor:
    return value if isinstance(value, Tensor) else constant(value, like.element)


def as_shape(sizes: Sequence[Size]) -> list[int] | None:
    """The sizes, if all are numbers."""
    shape = [int(size) for size in sizes if not isinstance(size, Tensor)]
    return shape if len(shape) == len(sizes) else None


def as_dims(sizes: Sequence[Size]) -> list[Dim]:
    return [None if isinstance(size, Tensor) else int(size) for size in sizes]


@matchable
def transpose(x: SSAValue, perm: Iterable[int]) -> Tensor:
    return make(mhlo.TransposeOp, x, permutation=Permutation(perm))


@matchable
def reshape(x: Tensor, sizes: Sequence[Size]) -> Tensor:
    type = with_dims(x, as_dims(sizes))
    if not is_static(type):
        return make(mhlo.DynamicReshapeOp, x, shape_vector(sizes), type=type)
    return x if x.type == type else _rearrange(mhlo.ReshapeOp, x, type=type)


@matchable
def broadcast(x: Tensor, sizes: Sequence[Size], axes: Iterable[int] | None = None) -> Tensor:
    """Axis `i` of `x` becomes axis `axes[i]`; by default the last axes are aligned."""
    rank, type = len(sizes), with_dims(x, as_dims(sizes))
    axes = tuple(range(rank - x.rank, rank) if axes is None else axes)
    if not is_static(type):
        operands = x, shape_vector(sizes)
        return make(mhlo.DynamicBroadcastInDimOp, *operands, broadcast_dimensions=axes, type=type)
    if x.type == type and Permutation(axes).is_identity:
        return x
    return _rearrange(mhlo.BroadcastInDimOp, x, broadcast_dimensions=axes, type=type)


def _rearrange(kind: type[TensorOp], x: Tensor, **settings: Any) -> Tensor:
    op = insert(kind.make(x, **settings))
    if is_quantized(x.type):
        retype(op.results[0], with_element(op.results[0], mhlo.moved_element(op)))
    return op.results[0]


@matchable
def slice(x: Tensor, ranges: Sequence[range]) -> Tensor:
    return make(
        mhlo.SliceOp,
        x,
        start_indices=[r.start for r in ranges],
        limit_indices=[r.stop for r in ranges],
        strides=[r.step for r in ranges],
    )


def slice_axis(x: Tensor, axis: int, start: int, stop: int, step: int = 1) -> Tensor:
    ranges = [range(size) for size in x.shape]
    ranges[axis] = range(start, stop, step)
    return slice(x, ranges)


@matchable
def concatenate(values: Sequence[Tensor], axis: int) -> Tensor:
    if len(values) == 1:
        return values[0]
    return make(mhlo.ConcatenateOp, *values, dimension=axis)


def split(x: Tensor, lengths: Iterable[int], axis: int) -> list[Tensor]:
    """The pieces that `concatenate` would join."""
    ends = accumulate(lengths, initial=0)
    return [slice_axis(x, axis, start, stop) for start, stop in pairwise(ends)]


@matchable
def reverse(x: Tensor, axes: Iterable[int]) -> Tensor:
    return make(mhlo.ReverseOp, x, dimensions=tuple(axes))


@matchable
def pad(
    x: Tensor,
    value: Operand,
    low: Sequence[int],
    high: Sequence[int],
    interior: Sequence[int] | None = None,
) -> Tensor:
    return make(
        mhlo.PadOp,
        x,
        scalar(value, x),
        edge_padding_low=low,
        edge_padding_high=high,
        interior_padding=interior or [0] * len(low),
    )


def transposed(x: Tensor, order: Iterable[int]) -> Tensor:
    perm = Permutation(order)
    return x if perm.is_identity else transpose(x, perm)


def padded(
    x: Tensor,
    low: Sequence[Size],
    high: Sequence[Size],
    gaps: Sequence[int] = (),
    fill: Operand = 0,
) -> Tensor:
    """Amounts that are values give a `dynamic_pad`."""
    gaps, before, after = gaps or [0] * len(low), as_shape(low), as_shape(high)
    if before is None or after is None:
        amounts = shape_vector(low), shape_vector(high), constant(gaps, i32)
        return make(mhlo.DynamicPadOp, x, scalar(fill, x), *amounts)
    return pad(x, fill, before, after, gaps) if any((*before, *after, *gaps)) else x
