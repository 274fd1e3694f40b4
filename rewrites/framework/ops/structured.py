"""Shorthand for rules that build windowed, indexed and sorting ops. Each takes the builder first.

Attributes that have their default are left out, as JAX leaves them out.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, Region, SSAValue

from ....dialects import mhlo
from ....dialects.core.base import TensorOp
from ....dialects.core.tensors import element_of, other_axes, rank_of, shape_of, tensor_type
from ..builder import Builder, Operand, Size, as_shape, make_giving

Combiner: TypeAlias = type[TensorOp] | Callable[..., SSAValue | Sequence[SSAValue]]
"""A binary op such as `mhlo.AddOp`, or a function `(builder, *olds, *news) -> results`."""
_Padding: TypeAlias = Sequence[tuple[int, int]]


def overwrite(_: Builder, *arguments: SSAValue) -> Sequence[SSAValue]:
    """The combiner that keeps the new elements."""
    return arguments[len(arguments) // 2 :]


def combining(b: Builder, combiner: Combiner, *inputs: SSAValue) -> Region:
    if isinstance(combiner, type):
        return mhlo.combiner_region(combiner, element_of(inputs[0]))
    return b.region([tensor_type((), element_of(x)) for x in inputs] * 2, combiner)


def _unless_ones(steps: Sequence[int] | None) -> Sequence[int] | None:
    return steps if steps and set(steps) != {1} else None


def _unless_zeros(padding: _Padding | None) -> _Padding | None:
    return padding if padding and any(map(any, padding)) else None


def convolution(
    b: Builder,
    lhs: SSAValue,
    rhs: SSAValue,
    dimensions: mhlo.ConvDimensions,
    *,
    strides: Sequence[int] | None = None,
    padding: _Padding | SSAValue | None = None,
    lhs_dilation: Sequence[int] | None = None,
    rhs_dilation: Sequence[int] | None = None,
    reversal: Sequence[bool] | None = None,
    feature_groups: int = 1,
    batch_groups: int = 1,
    element: Attribute | None = None,
    precision: Sequence[str] | None = None,
) -> SSAValue:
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
    element = element or element_of(lhs)
    if isinstance(padding, SSAValue):
        return make_giving(b, element, mhlo.DynamicConvOp, lhs, rhs, padding, **settings)
    settings["padding"] = _unless_zeros(padding)
    return make_giving(b, element, mhlo.ConvolutionOp, lhs, rhs, **settings)


def reduce_window(
    b: Builder,
    combiner: Combiner,
    x: SSAValue,
    init: Operand,
    window: Sequence[int],
    *,
    strides: Sequence[int] | None = None,
    padding: _Padding | None = None,
    base_dilations: Sequence[int] | None = None,
    window_dilations: Sequence[int] | None = None,
) -> SSAValue:
    return b.make(
        mhlo.ReduceWindowOp,
        x,
        b.scalar(init, x),
        regions=[combining(b, combiner, x)],
        window_dimensions=window,
        window_strides=_unless_ones(strides),
        padding=_unless_zeros(padding),
        base_dilations=_unless_ones(base_dilations),
        window_dilations=_unless_ones(window_dilations),
    )


def select_and_scatter(
    b: Builder,
    x: SSAValue,
    source: SSAValue,
    window: Sequence[int],
    *,
    strides: Sequence[int] | None = None,
    padding: _Padding | None = None,
    direction: str = "GE",
) -> SSAValue:
    """Adds each element of `source` at the first maximum of its window; for "LE", minimum."""
    select = combining(b, lambda inner, old, new: inner.compare(direction, old, new), x)
    return b.make(
        mhlo.SelectAndScatterOp,
        x,
        source,
        b.scalar(0, source),
        regions=[select, combining(b, mhlo.AddOp, source)],
        window_dimensions=window,
        window_strides=_unless_ones(strides),
        padding=_unless_zeros(padding),
    )


def gather(
    b: Builder,
    x: SSAValue,
    indices: SSAValue,
    dimensions: mhlo.GatherDimensions,
    sizes: Sequence[Size],
) -> SSAValue:
    """Sizes that are values give a `dynamic_gather`."""
    if as_shape(sizes) is not None:
        return b.make(mhlo.GatherOp, x, indices, dimension_numbers=dimensions, slice_sizes=sizes)
    operands = x, indices, b.shape_vector(sizes)
    return b.make(mhlo.DynamicGatherOp, *operands, dimension_numbers=dimensions)


def take(b: Builder, x: SSAValue, indices: SSAValue, axis: int, batch_rank: int = 0) -> SSAValue:
    """`np.take` with clamped indices, for each position in the first `batch_rank` axes of both."""
    batch, own = tuple(range(batch_rank)), rank_of(indices) - batch_rank
    dimensions = mhlo.GatherDimensions(
        offset_dims=other_axes(rank_of(x) - 1 + own, [*batch, *range(axis, axis + own)]),
        collapsed_slice_dims=(axis,),
        operand_batching_dims=batch,
        start_indices_batching_dims=batch,
        start_index_map=(axis,),
        index_vector_dim=rank_of(indices),
    )
    sizes = [
        (0 if size == 0 else 1) if i == axis or i in batch else size
        for i, size in enumerate(b.sizes(x))
    ]
    return gather(b, x, indices, dimensions, sizes)


def scatter(
    b: Builder,
    combiner: Combiner,
    x: SSAValue,
    indices: SSAValue,
    updates: SSAValue,
    dimensions: mhlo.ScatterDimensions,
) -> SSAValue:
    body = combining(b, combiner, x)
    return b.make(
        mhlo.ScatterOp, x, indices, updates, regions=[body], scatter_dimension_numbers=dimensions
    )


def entry(b: Builder, vector: SSAValue, position: int) -> SSAValue:
    """One element of a vector, as a scalar."""
    return b.reshape(b.slice_axis(vector, 0, position, position + 1), [])


def _starts(b: Builder, starts: Sequence[Size]) -> list[SSAValue]:
    element = next((element_of(x) for x in starts if isinstance(x, SSAValue)), i32)
    return [
        b.convert(x, element) if isinstance(x, SSAValue) else b.constant(x, element) for x in starts
    ]


def dynamic_slice(
    b: Builder, x: SSAValue, starts: Sequence[Size], sizes: Sequence[Size]
) -> SSAValue:
    """Sizes that are values give a `dynamic_gather`, which clamps its starts in the same way."""
    if as_shape(sizes) is None:
        axes = tuple(range(len(sizes)))
        dimensions = mhlo.GatherDimensions(
            offset_dims=axes, start_index_map=axes, index_vector_dim=0
        )
        return gather(b, x, b.shape_vector(_starts(b, starts)), dimensions, sizes)
    return b.make(mhlo.DynamicSliceOp, x, *_starts(b, starts), slice_sizes=sizes)


def dynamic_update_slice(
    b: Builder, x: SSAValue, update: SSAValue, starts: Sequence[Size]
) -> SSAValue:
    return b.make(mhlo.DynamicUpdateSliceOp, x, update, *_starts(b, starts))


def _slice_at(x: SSAValue, at: Size, axis: int) -> tuple[list[Size], list[int]]:
    """The starts and sizes."""
    starts, sizes = list[Size]([0] * rank_of(x)), list(shape_of(x))
    starts[axis], sizes[axis] = at, 1
    return starts, sizes


def read_at(b: Builder, x: SSAValue, at: Size, axis: int = 0) -> SSAValue:
    """`x[at]`, along any axis."""
    starts, sizes = _slice_at(x, at, axis)
    return b.reshape(dynamic_slice(b, x, starts, sizes), sizes[:axis] + sizes[axis + 1 :])


def write_at(b: Builder, x: SSAValue, part: SSAValue, at: Size, axis: int = 0) -> SSAValue:
    """`x` after `x[at] = part`, along any axis."""
    starts, sizes = _slice_at(x, at, axis)
    return dynamic_update_slice(b, x, b.reshape(part, sizes), starts)


def sort(
    b: Builder,
    inputs: Sequence[SSAValue],
    axis: int,
    comparator: str | Callable[..., SSAValue] = "LT",
) -> list[SSAValue]:
    """A stable sort: by the first input in a direction, or by `(builder, a0, b0, a1, b1, ...)`."""

    def compare(inner: Builder, *pairs: SSAValue) -> SSAValue:
        if isinstance(comparator, str):
            return inner.compare(comparator, *pairs[:2])
        return comparator(inner, *pairs)

    body = b.region([tensor_type((), element_of(x)) for x in inputs for _ in range(2)], compare)
    return b.make_all(mhlo.SortOp, *inputs, regions=[body], dimension=axis, is_stable=True)


def top_k(b: Builder, x: SSAValue, k: int) -> list[SSAValue]:
    return b.make_all(mhlo.TopKOp, x, k=k)
