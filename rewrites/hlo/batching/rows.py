"""For each kind of op, the one op that applies it to every member of some stacks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from xdsl.ir import Operation

from ....dialects import chlo, mhlo
from ....dialects.core.base import ConstantLike, Elementwise, TensorOp
from ....dialects.core.discovery import OpTable
from ....dialects.core.elements import involves_quantized
from ....dialects.core.ops import captured_by, dialect_of, is_terminator
from ....dialects.core.tensors import (
    NotKnown,
    is_static,
    is_tensor,
    long_axes,
    size_of,
    tensor_type,
    with_element,
)
from ....dialects.core.values import splat_of
from ...framework import Tensor, ops
from .stacks import Batch, Stack, as_stack, inserted, laid_out_like

_ROWS = OpTable[Callable[..., Stack | list[Stack]]](__name__)
_ALSO_PLAIN = ConstantLike, mhlo.IotaOp, mhlo.BranchOp, mhlo.WhileOp, mhlo.SelectAndScatterOp


def is_plain(op: Operation) -> bool:
    """Whether it is arithmetic on known shapes, which may run sooner, oftener or not at all."""
    return all(is_terminator(inner) or _is_plain_itself(inner) for inner in op.walk())


def _is_plain_itself(op: Operation) -> bool:
    return (
        dialect_of(op) in ("mhlo", "chlo")
        and (isinstance(op, _ALSO_PLAIN) or _ROWS.get(type(op)) is not None)
        and all(is_tensor(x) and is_static(x) for x in (*op.operands, *op.results))
        and not involves_quantized(op)
    )


def can_batch(op: Operation) -> bool:
    return (
        _ROWS.get(type(op)) is not None
        and is_plain(op)
        and all(map(size_of, (*op.operands, *op.results)))
        and not any("sharding" in key for key in op.attributes)
        and not (op.regions and _captures(op))
    )


def _captures(op: Operation) -> bool:
    inner = (x for region in op.regions for each in region.ops for x in captured_by(each))
    return not all(op.is_ancestor(x.owner) for x in inner)


def batch(op: Operation, operands: Sequence[Batch], most_elements: int) -> list[Stack]:
    """The results of an op on operands of which at least one is a stack."""
    if not can_batch(op) or (row := _ROWS.get(type(op))) is None:
        raise NotKnown("a '{}' cannot be batched", op.name)
    if _first(operands).count * max(map(size_of, op.results)) > most_elements:
        raise NotKnown("a batched '{}' would take too much memory", op.name)
    results = row(op, *operands)
    return results if isinstance(results, list) else [results]


def _first(operands: Iterable[Batch]) -> Stack:
    return next(x for x in operands if isinstance(x, Stack))


def _all_at(axis: int, operands: Sequence[Batch]) -> list[Tensor]:
    count = _first(operands).count
    return [as_stack(x, count, axis).at(axis) for x in operands]


def _shared(operands: Sequence[Batch]) -> list[Tensor]:
    values = [x for x in operands if not isinstance(x, Stack)]
    if len(values) < len(operands):
        raise NotKnown("an operand differs that a batched op has only one of")
    return values


def _shifted(axes: Iterable[int], new: int) -> tuple[int, ...]:
    """The same axes, once there is another at `new`."""
    return tuple(axis + (axis >= new) for axis in axes)


def _remade(op: TensorOp, axis: int, /, *operands: Tensor, **changes: Any) -> list[Stack]:
    return [Stack.along(x, axis) for x in ops.remake_all(op, *operands, **changes)]


@_ROWS.row(Elementwise, mhlo.BitcastConvertOp)
def _elementwise(op: TensorOp, *operands: Batch) -> Stack:
    shape, takes_scalars = op.results[0].shape, isinstance(op, mhlo.SelectOp | mhlo.ClampOp)
    if "broadcast_dimensions" in op.properties or not (
        takes_scalars or all(x.shape == shape for x in operands)
    ):
        raise NotKnown("the operands of a '{}' differ in shape", op.name)
    whole = [
        _broadcast_to(x, shape, ()) if isinstance(x, Stack) and x.shape != shape else x
        for x in operands
    ]
    model = _first(whole)
    values = [x if x.shape != shape else laid_out_like(model, x) for x in whole]
    result = ops.remake(op, *values, type=with_element(model.value, op.results[0].element))  # pyright: ignore[reportArgumentType]
    return replace(model, value=result)


@_ROWS.row(mhlo.ReshapeOp)
def _reshape(op: mhlo.ReshapeOp, x: Stack) -> Stack:
    return x.with_shape(op.result.shape)


@_ROWS.row(mhlo.TransposeOp)
def _transpose(op: mhlo.TransposeOp, x: Stack) -> Stack:
    if op.perm.moves_only_unit_axes(x.shape):
        return x.with_shape(op.result.shape)
    order = inserted(_shifted(op.perm, x.place), x.place, x.place)
    return Stack.along(ops.transposed(x.at(x.place), order), x.place)


def _broadcast_to(x: Stack, shape: Sequence[int], axes: Sequence[int]) -> Stack:
    long = [axes[i] for i in long_axes(x.shape)]
    if long == list(long_axes(shape)):
        return x.with_shape(shape)
    axis = axes[x.place - 1] + 1 if x.place else 0
    axes = inserted(_shifted(axes, axis), x.place, axis)
    return Stack.along(ops.broadcast(x.at(x.place), inserted(shape, axis, x.count), axes), axis)


@_ROWS.row(mhlo.BroadcastInDimOp)
def _broadcast(op: mhlo.BroadcastInDimOp, x: Stack) -> Stack:
    return _broadcast_to(x, op.result.shape, op.broadcast_dimensions)


@_ROWS.row(mhlo.SliceOp)
def _slice(op: mhlo.SliceOp, x: Stack) -> Stack:
    ranges = inserted(op.ranges, x.place, range(x.count))
    return Stack.along(ops.slice(x.at(x.place), ranges), x.place)


@_ROWS.row(mhlo.ReverseOp)
def _reverse(op: mhlo.ReverseOp, x: Stack) -> Stack:
    return Stack.along(ops.reverse(x.at(x.place), _shifted(op.dimensions, x.place)), x.place)


@_ROWS.row(mhlo.PadOp)
def _pad(op: mhlo.PadOp, x: Stack, value: Batch) -> Stack:
    (fill,), amounts = _shared([value]), (op.edge_padding_low, op.edge_padding_high)
    amounts = [inserted(each, x.place, 0) for each in (*amounts, op.interior_padding)]
    return Stack.along(ops.pad(x.at(x.place), fill, *amounts), x.place)


@_ROWS.row(mhlo.ConcatenateOp, mhlo.SortOp)
def _along_one_axis(op: mhlo.ConcatenateOp | mhlo.SortOp, *inputs: Batch) -> list[Stack]:
    axis = _first(inputs).place
    (dimension,) = _shifted([op.dimension % len(inputs[0].shape)], axis)
    return _remade(op, axis, *_all_at(axis, inputs), dimension=dimension)


@_ROWS.row(mhlo.FftOp, mhlo.CholeskyOp, mhlo.TriangularSolveOp, mhlo.TopKOp, chlo.TopKOp)
def _on_last_axes(op: TensorOp, *operands: Batch) -> list[Stack]:
    return _remade(op, 0, *_all_at(0, operands))


@_ROWS.row(mhlo.ReduceOp)
def _reduce(op: mhlo.ReduceOp, *operands: Batch) -> list[Stack]:
    inputs, inits = operands[: len(op.inputs)], _shared(operands[len(op.inputs) :])
    axis = _first(inputs).place
    left = axis - sum(reduced < axis for reduced in op.dimensions)
    dimensions = _shifted(op.dimensions, axis)
    return _remade(op, left, *_all_at(axis, inputs), *inits, dimensions=dimensions)


@_ROWS.row(mhlo.ReduceWindowOp)
def _reduce_window(op: mhlo.ReduceWindowOp, *operands: Batch) -> list[Stack]:
    inputs, inits = operands[: len(op.inputs)], _shared(operands[len(op.inputs) :])
    axis = _first(inputs).place
    neutral = dict.fromkeys(["window_strides", "base_dilations", "window_dilations"], 1)
    changes = {
        name: inserted(old, axis, item) if (old := getattr(op, name)) else None
        for name, item in (neutral | {"padding": (0, 0)}).items()
    }
    window = inserted(op.window_dimensions, axis, 1)
    return _remade(op, axis, *_all_at(axis, inputs), *inits, window_dimensions=window, **changes)


def _product(op: mhlo.ProductOp, lhs: Tensor, rhs: Tensor, **changes: Any) -> Tensor:
    result = ops.remake(op, lhs, rhs, type=tensor_type(None, op.result.element), **changes)
    result.owner.refine_types()  # pyright: ignore[reportAttributeAccessIssue]
    return result


@_ROWS.row(mhlo.DotGeneralOp, mhlo.DotOp)
def _dot(op: mhlo.DotLike, lhs: Batch, rhs: Batch) -> Stack:
    """The stacking axis is a batch axis if both sides have it, and otherwise a free one."""
    left, right = op.axes
    is_paired, axis = isinstance(lhs, Stack) and isinstance(rhs, Stack), 0
    values, batches, sums = list[Tensor](), list[Any](), list[Any]()
    for x, roles, earlier in (lhs, left, 0), (rhs, right, len(left.free)):
        place = x.place if isinstance(x, Stack) else x.rank
        values.append(x.at(place) if isinstance(x, Stack) else x)
        batches.append((place,) * is_paired + _shifted(roles.batch, place))
        sums.append(_shifted(roles.contracting, place))
        if isinstance(x, Stack) and not is_paired:
            axis = len(roles.batch) + earlier + sum(free < place for free in roles.free)
    numbers = mhlo.DotDimensions(*batches, *sums)
    if isinstance(op, mhlo.DotGeneralOp):
        return Stack.along(_product(op, *values, dot_dimension_numbers=numbers), axis)
    result = ops.dot_general(values[0], values[1], numbers, op.result.element, op.precision_config)
    return Stack.along(result, axis)


@_ROWS.row(mhlo.ConvolutionOp)
def _convolution(op: mhlo.ConvolutionOp, lhs: Batch, rhs: Batch) -> Stack:
    """Inputs join the batch, kernels add output features, and pairs of them are groups."""
    axes, groups, count = op.dimension_numbers, op.feature_group_count, _first([lhs, rhs]).count
    if op.batch_group_count > 1 or (groups > 1 and not isinstance(lhs, Stack)):
        raise NotKnown("the groups of a convolution would mix")
    input_axis, axis = axes.input_batch_dimension, axes.output_batch_dimension
    if isinstance(rhs, Stack):
        input_axis, axis = axes.input_feature_dimension, axes.output_feature_dimension
        groups *= count if isinstance(lhs, Stack) else 1
        rhs = rhs.joined(axes.kernel_output_feature_dimension)
    lhs = lhs.joined(input_axis) if isinstance(lhs, Stack) else lhs
    result = _product(op, lhs, rhs, feature_group_count=groups)
    return Stack.along(ops.reshape(result, inserted(op.result.shape, axis, count)), axis)


def index_vectors(starts: Sequence[Batch], count: int) -> Tensor:
    """A row for each member, with a column for each of these scalars."""
    return ops.concatenate([as_stack(x, count).with_shape([1]).at(0) for x in starts], 1)


def _matters(start: Batch) -> bool:
    return isinstance(start, Stack) or (number := splat_of(start)) is None or bool(number > 0)


@_ROWS.row(mhlo.DynamicSliceOp)
def _dynamic_slice(op: mhlo.DynamicSliceOp, x: Batch, *starts: Batch) -> Stack:
    sizes, rank = op.slice_sizes, len(starts)
    if isinstance(x, Stack) and not any(isinstance(start, Stack) for start in starts):
        at, window = inserted(_shared(starts), x.place, 0), inserted(sizes, x.place, x.count)
        return Stack.along(ops.dynamic_slice(x.at(x.place), at, window), x.place)
    moved = [axis for axis, start in enumerate(starts) if _matters(start)]
    indices = index_vectors([starts[axis] for axis in moved], _first(starts).count)
    paired = (x.place,) if isinstance(x, Stack) else ()
    numbers = mhlo.GatherDimensions(
        offset_dims=tuple(range(1, rank + 1)),
        operand_batching_dims=paired,
        start_indices_batching_dims=(0,) * len(paired),
        start_index_map=_shifted(moved, paired[0] if paired else rank),
        index_vector_dim=1,
    )
    if isinstance(x, Stack):
        x, sizes = x.at(x.place), inserted(sizes, x.place, 1)
    return Stack.along(ops.gather(x, indices, numbers, sizes), 0)


@_ROWS.row(mhlo.DynamicUpdateSliceOp)
def _dynamic_update_slice(_: Operation, x: Batch, update: Batch, *starts: Batch) -> Stack:
    at = _shared(starts)
    axis = _first([x, update]).place
    whole, part = _all_at(axis, [x, update])
    return Stack.along(ops.dynamic_update_slice(whole, part, inserted(at, axis, 0)), axis)


def _with_leading_axis(axes: mhlo.SliceAxes, is_paired: bool) -> mhlo.SliceAxes:
    """The indices and slices gain a first axis, and so does the operand if it is paired."""
    first, new = (0,) * is_paired, 0 if is_paired else axes.operand_rank
    return mhlo.SliceAxes(
        window=_shifted(axes.window, 0),
        collapsed=_shifted(axes.collapsed, new),
        operand_batch=first + _shifted(axes.operand_batch, new),
        indices_batch=first + _shifted(axes.indices_batch, 0),
        indexed=_shifted(axes.indexed, new),
        vector=axes.vector + 1,
    )


@_ROWS.row(mhlo.GatherOp)
def _gather(op: mhlo.GatherOp, x: Batch, indices: Batch) -> Stack:
    is_paired, count = isinstance(x, Stack), _first([x, indices]).count
    numbers = mhlo.GatherDimensions(*_with_leading_axis(op.axes, is_paired))
    operands = x.at(0) if isinstance(x, Stack) else x, as_stack(indices, count).at(0)
    return Stack.along(ops.gather(*operands, numbers, (1,) * is_paired + op.slice_sizes), 0)


@_ROWS.row(mhlo.ScatterOp)
def _scatter(op: mhlo.ScatterOp, *operands: Batch) -> list[Stack]:
    numbers = mhlo.ScatterDimensions(*_with_leading_axis(op.axes, is_paired=True))
    changes = {"scatter_dimension_numbers": numbers, "indices_are_sorted": False}
    return _remade(op, 0, *_all_at(0, operands), **changes)
