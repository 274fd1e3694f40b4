"""What each list op does to the tensor that holds its list, and to the length."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from xdsl.dialects.builtin import i32, i64
from xdsl.ir import Operation, SSAValue

from ...dialects import mhlo, tf
from ...dialects.core.discovery import OpTable
from ...dialects.core.tensors import dims_of, element_of, require, shape_of, with_dims
from ...dialects.core.values import ints_of, is_constant
from ..building import structured_ops
from ..building.builder import Builder, Size
from ..building.casts import cast
from ..building.shorthand import padded
from .layouts import Layout


@dataclass
class HeldList:
    """A list as one op finds it. The op changes `length` to what it leaves."""

    b: Builder
    layout: Layout
    length: Size

    def length_as_scalar(self) -> SSAValue:
        return self.b.constant(self.length, i32) if isinstance(self.length, int) else self.length

    def zeros(self) -> SSAValue:
        return self.b.constant(0, element_of(self.layout.item), self.layout.shape)

    def clamped(self, indices: SSAValue, rank: int) -> SSAValue:
        """Slicing clamps them to the capacity, but the list may end before that."""
        b = self.b
        indices = cast(b, indices, with_dims(indices, dims_of(indices, rank)))
        if not self.layout.varies:
            return indices
        last = b.subtract(self.length_as_scalar(), 1)
        return b.minimum(indices, b.convert(last, element_of(indices)))

    def read(self, buffer: SSAValue, index: SSAValue) -> SSAValue:
        if not self.layout.capacity:
            return self.b.constant(0, element_of(buffer), shape_of(self.layout.item))
        return structured_ops.read_at(self.b, buffer, index)

    def write(self, buffer: SSAValue, index: SSAValue, item: SSAValue) -> SSAValue:
        if not self.layout.capacity:
            return buffer
        return structured_ops.write_at(self.b, buffer, cast(self.b, item, self.layout.item), index)

    def first(self, buffer: SSAValue, count: Size) -> SSAValue:
        b, (capacity, *shape) = self.b, self.layout.shape
        if isinstance(count, int):
            return buffer if count == capacity else b.slice_axis(buffer, 0, 0, count)
        starts, steps = (b.shape_vector([n] * len(self.layout.shape)) for n in (0, 1))
        limits = b.shape_vector([count, *shape])
        return b.make(mhlo.RealDynamicSliceOp, buffer, starts, limits, steps)


_EXPANSIONS = OpTable[Callable[..., list[SSAValue]]](__name__)
_row = _EXPANSIONS.row


def expand(op: Operation, held: HeldList) -> list[SSAValue]:
    """What replaces the op's results. Its lists have the type of their layout already."""
    expansion = _EXPANSIONS.get(type(op))
    assert expansion is not None, op.name
    return expansion(op, held.b, held)


@_row(tf.EmptyTensorListOp, tf.TensorListReserveOp)
def _create(
    op: tf.EmptyTensorListOp | tf.TensorListReserveOp, b: Builder, held: HeldList
) -> list[SSAValue]:
    if isinstance(op, tf.EmptyTensorListOp):
        held.length = 0
    else:
        held.length = ints_of(op.count)[0] if is_constant(op.count) else op.count
    return [held.zeros()]


@_row(tf.TensorListFromTensorOp)
def _from_tensor(op: tf.TensorListFromTensorOp, b: Builder, held: HeldList) -> list[SSAValue]:
    held.length, *shape = shape_of(op.items)
    spare, none = held.layout.capacity - held.length, [0] * len(shape)
    return [padded(b, op.items, [0, *none], [spare, *none])]


@_row(tf.TensorListGetItemOp)
def _get_item(op: tf.TensorListGetItemOp, b: Builder, held: HeldList) -> list[SSAValue]:
    return [held.read(op.source, held.clamped(op.index, 0))]


@_row(tf.TensorListSetItemOp)
def _set_item(op: tf.TensorListSetItemOp, b: Builder, held: HeldList) -> list[SSAValue]:
    return [held.write(op.source, held.clamped(op.index, 0), op.item)]


@_row(tf.TensorListPushBackOp)
def _push_back(op: tf.TensorListPushBackOp, b: Builder, held: HeldList) -> list[SSAValue]:
    end = held.length_as_scalar()
    buffer, held.length = held.write(op.source, end, op.item), b.add(end, 1)
    return [buffer]


@_row(tf.TensorListPopBackOp)
def _pop_back(op: tf.TensorListPopBackOp, b: Builder, held: HeldList) -> list[SSAValue]:
    held.length = last = b.subtract(held.length_as_scalar(), 1)
    return [op.source, held.read(op.source, last)]


@_row(tf.TensorListResizeOp)
def _resize(op: tf.TensorListResizeOp, b: Builder, held: HeldList) -> list[SSAValue]:
    is_old = b.compare("LT", b.iota(held.layout.shape, 0), held.length)
    held.length = ints_of(op.count)[0]
    return [b.select(is_old, op.source, held.zeros())]


@_row(tf.TensorListStackOp)
def _stack(op: tf.TensorListStackOp, b: Builder, held: HeldList) -> list[SSAValue]:
    return [held.first(op.source, op.num_elements if op.num_elements >= 0 else held.length)]


@_row(tf.TensorListGatherOp)
def _gather(op: tf.TensorListGatherOp, b: Builder, held: HeldList) -> list[SSAValue]:
    return [structured_ops.take(b, op.source, held.clamped(op.indices, 1), 0)]


@_row(tf.TensorListScatterIntoExistingListOp)
def _scatter(
    op: tf.TensorListScatterIntoExistingListOp, b: Builder, held: HeldList
) -> list[SSAValue]:
    count, shape = dims_of(op.indices, 1), shape_of(held.layout.item)
    indices = cast(b, op.indices, with_dims(op.indices, count))
    items = cast(b, op.items, with_dims(op.items, count + shape))
    axes = mhlo.ScatterDimensions(
        update_window_dims=tuple(range(1, 1 + len(shape))),
        inserted_window_dims=(0,),
        scatter_dims_to_operand_dims=(0,),
        index_vector_dim=1,
    )
    return [structured_ops.scatter(b, structured_ops.overwrite, op.source, indices, items, axes)]


@_row(tf.TensorListConcatV2Op)
def _concatenate(op: tf.TensorListConcatV2Op, b: Builder, held: HeldList) -> list[SSAValue]:
    require(shape := shape_of(held.layout.item), "cannot concatenate scalars")
    (each, *rest), length = shape, held.length
    rows = length * each if isinstance(length, int) else b.multiply(length, each)
    return [b.reshape(held.first(op.source, length), [rows, *rest]), b.full([length], each, i64)]


@_row(tf.TensorListLengthOp)
def _length(op: tf.TensorListLengthOp, b: Builder, held: HeldList) -> list[SSAValue]:
    return [held.length_as_scalar()]


@_row(tf.TensorListElementShapeOp)
def _element_shape(op: tf.TensorListElementShapeOp, b: Builder, held: HeldList) -> list[SSAValue]:
    shape = shape_of(held.layout.item)
    return [b.constant(shape, element_of(op.result), [len(shape)])]


@_row(tf.ZerosLikeOp)
def _zeros_like(op: tf.ZerosLikeOp, b: Builder, held: HeldList) -> list[SSAValue]:
    return [held.zeros()]


@_row(tf.AddNOp)
def _add(op: tf.AddNOp, b: Builder, held: HeldList) -> list[SSAValue]:
    return [reduce(b.add, op.operands)]
