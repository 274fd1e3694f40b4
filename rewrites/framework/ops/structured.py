"""Builds windowed, indexed and sorting ops.

Attributes that have their default are left out, as JAX leaves them out.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, Region

from ....dialects import mhlo
from ....dialects.core.base import TensorOp
from ....dialects.core.operators import Tensor
from ....dialects.core.tensors import other_axes, tensor_type
from .arithmetic import compare, convert
from .making import make, make_all, make_giving, matchable, region
from .movement import (
    Operand,
    Size,
    as_shape,
    constant,
    reshape,
    scalar,
    shape_vector,
    sizes,
    slice_axis,
)

Combiner: TypeAlias = type[TensorOp] | Callable[..., Tensor | Sequence[Tensor]]
"""A binary op such as `mhlo.AddOp`, or a function `(*olds, *news) -> results`."""
_Padding: TypeAlias = Sequence[tuple[int, int]]


def overwrite(*arguments: Tensor) -> Sequence[Tensor]:
    """The combiner that keeps the new elements."""
    return arguments[len(arguments) // 2 :]


def combining(combiner: Combiner, *inputs: Tensor) -> Region:
    if isinstance(combiner, type):
        return mhlo.combiner_region(combiner, inputs[0].element)
    return region([tensor_type((), x.element) for x in inputs] * 2, combiner)


def _unless_ones(steps: Sequence[int] | None) -> Sequence[int] | None:
    return steps if steps and set(steps) != {1} else None


def _unless_zeros(padding: _Padding | None) -> _Padding | None:
    return padding if padding and any(map(any, padding)) else None


def convolution(
    lhs: Tensor,
    rhs: Tensor,
    dimensions: mhlo.ConvDimensions,
    *,
    strides: Sequence[int] | None = None,
    padding: _Padding | Tensor | None = None,
    lhs_dilation: Sequence[int] | None = None,
    rhs_dilation: Sequence[int] | None = None,
    reversal: Sequence[bool] | None = None,
    feature_groups: int = 1,
    batch_groups: int = 1,
    element: Attribute | None = None,
    precision: Sequence[str] | None = None,
) -> Tensor:
    """Padding that is a value, of shape `[spatial axes, 2]`, gives a `dynamic_conv`."""
    settings: dict[str, Any] = {
        "dimension_numbers": dimensions,
        "window_strides": _unless_ones(strides),
        "lhs_dilation": _unless_ones(lhs_dilation),
        "rhs_dilation": _unless_ones(rhs_dilation),
        "window_reversal": reversal if any(reversal or ()) else None,
        "feature_group_count": feature_groups,
        "batch_group_count": batch_groups,
        "precision_config": precision,
    }
    element = element or lhs.element
    if isinstance(padding, Tensor):
        return make_giving(element, mhlo.DynamicConvOp, lhs, rhs, padding, **settings)
    settings["padding"] = _unless_zeros(padding)
    return make_giving(element, mhlo.ConvolutionOp, lhs, rhs, **settings)


def reduce_window(
    combiner: Combiner,
    x: Tensor,
    init: Operand,
    window: Sequence[int],
    *,
    strides: Sequence[int] | None = None,
    padding: _Padding | None = None,
    base_dilations: Sequence[int] | None = None,
    window_dilations: Sequence[int] | None = None,
) -> Tensor:
    return make(
        mhlo.ReduceWindowOp,
        x,
        scalar(init, x),
        regions=[combining(combiner, x)],
        window_dimensions=window,
        window_strides=_unless_ones(strides),
        padding=_unless_zeros(padding),
        base_dilations=_unless_ones(base_dilations),
        window_dilations=_unless_ones(window_dilations),
    )


def select_and_scatter(
    x: Tensor,
    source: Tensor,
    window: Sequence[int],
    *,
    strides: Sequence[int] | None = None,
    padding: _Padding | None = None,
    direction: str = "GE",
) -> Tensor:
    """Adds each element of `source` at the first maximum of its window; for "LE", minimum."""
    select = combining(lambda old, new: compare(direction, old, new), x)
    return make(
        mhlo.SelectAndScatterOp,
        x,
        source,
        scalar(0, source),
        regions=[select, combining(mhlo.AddOp, source)],
        window_dimensions=window,
        window_strides=_unless_ones(strides),
        padding=_unless_zeros(padding),
    )


@matchable
def gather(
    x: Tensor, indices: Tensor, dimensions: mhlo.GatherDimensions, sizes: Sequence[Size]
) -> Tensor:
    """Sizes that are values give a `dynamic_gather`."""
    if as_shape(sizes) is not None:
        return make(mhlo.GatherOp, x, indices, dimension_numbers=dimensions, slice_sizes=sizes)
    operands = x, indices, shape_vector(sizes)
    return make(mhlo.DynamicGatherOp, *operands, dimension_numbers=dimensions)


def take(x: Tensor, indices: Tensor, axis: int, batch_rank: int = 0) -> Tensor:
    """`np.take` with clamped indices, for each position in the first `batch_rank` axes of both."""
    batch, own = tuple(range(batch_rank)), indices.rank - batch_rank
    dimensions = mhlo.GatherDimensions(
        offset_dims=other_axes(x.rank - 1 + own, [*batch, *range(axis, axis + own)]),
        collapsed_slice_dims=(axis,),
        operand_batching_dims=batch,
        start_indices_batching_dims=batch,
        start_index_map=(axis,),
        index_vector_dim=indices.rank,
    )
    window = [
        (0 if size == 0 else 1) if i == axis or i in batch else size
        for i, size in enumerate(sizes(x))
    ]
    return gather(x, indices, dimensions, window)


def scatter(
    combiner: Combiner,
    x: Tensor,
    indices: Tensor,
    updates: Tensor,
    dimensions: mhlo.ScatterDimensions,
) -> Tensor:
    body = combining(combiner, x)
    return make(
        mhlo.ScatterOp, x, indices, updates, regions=[body], scatter_dimension_numbers=dimensions
    )


def entry(vector: Tensor, position: int) -> Tensor:
    """One element of a vector, as a scalar."""
    return reshape(slice_axis(vector, 0, position, position + 1), [])


def _starts(starts: Sequence[Size]) -> list[Tensor]:
    element = next((x.element for x in starts if isinstance(x, Tensor)), i32)
    return [convert(x, element) if isinstance(x, Tensor) else constant(x, element) for x in starts]


@matchable
def dynamic_slice(x: Tensor, starts: Sequence[Size], sizes: Sequence[Size]) -> Tensor:
    """Sizes that are values give a `dynamic_gather`, which clamps its starts in the same way."""
    if as_shape(sizes) is None:
        axes = tuple(range(len(sizes)))
        dimensions = mhlo.GatherDimensions(
            offset_dims=axes, start_index_map=axes, index_vector_dim=0
        )
        return gather(x, shape_vector(_starts(starts)), dimensions, sizes)
    return make(mhlo.DynamicSliceOp, x, *_starts(starts), slice_sizes=sizes)


@matchable
def dynamic_update_slice(x: Tensor, update: Tensor, starts: Sequence[Size]) -> Tensor:
    return make(mhlo.DynamicUpdateSliceOp, x, update, *_starts(starts))


def _slice_at(x: Tensor, at: Size, axis: int) -> tuple[list[Size], list[int]]:
    """The starts and sizes."""
    starts, sizes = list[Size]([0] * x.rank), list(x.shape)
    starts[axis], sizes[axis] = at, 1
    return starts, sizes


def read_at(x: Tensor, at: Size, axis: int = 0) -> Tensor:
    """`x[at]`, along any axis."""
    starts, sizes = _slice_at(x, at, axis)
    return reshape(dynamic_slice(x, starts, sizes), sizes[:axis] + sizes[axis + 1 :])


def write_at(x: Tensor, part: Tensor, at: Size, axis: int = 0) -> Tensor:
    """`x` after `x[at] = part`, along any axis."""
    starts, sizes = _slice_at(x, at, axis)
    return dynamic_update_slice(x, reshape(part, sizes), starts)


def sort(
    inputs: Sequence[Tensor], axis: int, comparator: str | Callable[..., Tensor] = "LT"
) -> list[Tensor]:
    """A stable sort: by the first input in a direction, or by `(a0, b0, a1, b1, ...)`."""

    def goes_first(*pairs: Tensor) -> Tensor:
        if isinstance(comparator, str):
            return compare(comparator, *pairs[:2])
        return comparator(*pairs)

    body = region([tensor_type((), x.element) for x in inputs for _ in range(2)], goes_first)
    return make_all(mhlo.SortOp, *inputs, regions=[body], dimension=axis, is_stable=True)


def top_k(x: Tensor, k: int) -> list[Tensor]:
    return make_all(mhlo.TopKOp, x, k=k)
