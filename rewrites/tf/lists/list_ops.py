"""What each list op does to the tensor that holds its list, and to the length."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from xdsl.dialects.builtin import UnitAttr, i32, i64
from xdsl.ir import Operation

from ....dialects import mhlo, tf
from ....dialects.core.discovery import OpTable
from ....dialects.core.tensors import (
    dims_of,
    element_of,
    is_static,
    require,
    shape_of,
    size_of,
    with_dims,
)
from ....dialects.core.values import ints_of, is_constant
from ...framework import Size, Tensor, ops
from ...framework.casts import cast
from ...hlo.building.guards import LIMIT, guard
from ..steps import scatter_slices
from .layouts import Layout, may_lengthen

_WOULD_LENGTHEN = "has the computed index {}, but cannot lengthen a list of {} that is one tensor"
_UNEQUAL = "expects a list of length {}, not {}"


@dataclass
class HeldList:
    """A list as one op finds it. The op changes `length` to what it leaves."""

    op: Operation
    layout: Layout
    length: Size
    other_lengths: Sequence[Size]
    """Those of the lists that are added to it."""

    def length_as_scalar(self) -> Tensor:
        return ops.constant(self.length, i32) if isinstance(self.length, int) else self.length

    def zeros(self) -> Tensor:
        return ops.constant(0, element_of(self.layout.item), self.layout.shape)

    def require(self, x: Size, direction: str, y: Size, complaint: str) -> Operation:
        """The complaint may quote `x` and `y`."""
        x = ops.constant(x, i32) if isinstance(x, int) else x
        y = y if isinstance(y, int) else ops.convert(y, x.element)
        quoted = (x, y)[: complaint.count("{}")]
        return guard(self.op, ops.compare(direction, x, y), complaint, *quoted)

    def checked(self, indices: Tensor, rank: int, *, lengthens: bool = False) -> Tensor:
        indices = cast(indices, with_dims(indices, dims_of(indices, rank)))
        self.require(indices, "GE", 0, "index {} is negative")
        if lengthens:
            self.require(indices, "LT", self.length, _WOULD_LENGTHEN).attributes[LIMIT] = UnitAttr()
        else:
            self.require(indices, "LT", self.length, "index {} is out of range for a list of {}")
        return indices

    def read(self, buffer: Tensor, index: Tensor) -> Tensor:
        if not self.layout.capacity:
            return ops.constant(0, buffer.element, shape_of(self.layout.item))
        return ops.read_at(buffer, index)

    def write(self, buffer: Tensor, index: Tensor, item: Tensor) -> Tensor:
        if not self.layout.capacity:
            return buffer
        return ops.write_at(buffer, cast(item, self.layout.item), index)

    def first(self, buffer: Tensor, count: Size) -> Tensor:
        capacity, *shape = self.layout.shape
        if isinstance(count, int):
            return buffer if count == capacity else ops.slice_axis(buffer, 0, 0, count)
        starts, steps = (ops.shape_vector([n] * len(self.layout.shape)) for n in (0, 1))
        limits = ops.shape_vector([count, *shape])
        return ops.make(mhlo.RealDynamicSliceOp, buffer, starts, limits, steps)


_EXPANSIONS = OpTable[Callable[..., list[Tensor]]](__name__)
_row = _EXPANSIONS.row


def expand(op: Operation, held: HeldList) -> list[Tensor]:
    """What replaces the op's results. Its lists have the type of their layout already."""
    expansion = _EXPANSIONS.get(type(op))
    assert expansion is not None, op.name
    if (hint := getattr(op, "element_shape", None)) and not is_constant(hint):
        _check_hint(hint, held)
    return expansion(op, held)


def _check_hint(hint: Tensor, held: HeldList) -> None:
    shape = shape_of(held.layout.item)
    if is_static(hint) and hint.rank:
        fits = ops.constant(size_of(hint) == len(shape))
        if size_of(hint) == len(shape):
            sizes = ops.constant(shape, hint.element, [len(shape)])
            fits = (hint < 0) | ops.equal(hint, sizes)
        guard(held.op, fits, "expects the element_shape to fit {}", list(shape))


@_row(tf.EmptyTensorListOp, tf.TensorListReserveOp)
def _create(op: tf.EmptyTensorListOp | tf.TensorListReserveOp, held: HeldList) -> list[Tensor]:
    if isinstance(op, tf.EmptyTensorListOp):
        held.length = 0
    elif is_constant(op.count):
        held.length = ints_of(op.count)[0]
    else:  # It is added to another list, which gave the layout its capacity.
        held.length = cast(op.count, with_dims(op.count, ()))
        if not held.layout.varies:
            held.require(held.layout.capacity, "EQ", held.length, _UNEQUAL)
    return [held.zeros()]


@_row(tf.TensorListFromTensorOp, tf.TensorListSplitOp)
def _from_tensor(op: tf.ListOp, held: HeldList) -> list[Tensor]:
    rows, shape = op.operands[0], shape_of(held.layout.item)
    is_split = isinstance(op, tf.TensorListSplitOp)
    held.length = len(ints_of(op.lengths)) if is_split else rows.shape[0]
    spare, none = held.layout.capacity - held.length, [0] * len(shape)
    return [ops.padded(ops.reshape(rows, [held.length, *shape]), [0, *none], [spare, *none])]


@_row(tf.TensorListGetItemOp)
def _get_item(op: tf.TensorListGetItemOp, held: HeldList) -> list[Tensor]:
    return [held.read(op.source, held.checked(op.index, 0))]


@_row(tf.TensorListSetItemOp)
def _set_item(op: tf.TensorListSetItemOp, held: HeldList) -> list[Tensor]:
    return [held.write(op.source, held.checked(op.index, 0), op.item)]


@_row(tf.TensorListPushBackOp)
def _push_back(op: tf.TensorListPushBackOp, held: HeldList) -> list[Tensor]:
    held.require(end := held.length_as_scalar(), "LT", held.layout.bound, "the list is full at {}")
    buffer, held.length = held.write(op.source, end, op.item), end + 1
    return [buffer]


@_row(tf.TensorListPopBackOp)
def _pop_back(op: tf.TensorListPopBackOp, held: HeldList) -> list[Tensor]:
    held.require(held.length, "GT", 0, "cannot pop an empty list")
    held.length = last = held.length_as_scalar() - 1
    return [op.source, held.read(op.source, last)]


@_row(tf.TensorListResizeOp)
def _resize(op: tf.TensorListResizeOp, held: HeldList) -> list[Tensor]:
    is_old = ops.iota(held.layout.shape, 0) < held.length
    held.length = ints_of(op.count)[0]
    return [ops.select(is_old, op.source, held.zeros())]


@_row(tf.TensorListStackOp)
def _stack(op: tf.TensorListStackOp, held: HeldList) -> list[Tensor]:
    if op.num_elements >= 0:
        held.require(op.num_elements, "EQ", held.length, _UNEQUAL)
    return [held.first(op.source, op.num_elements if op.num_elements >= 0 else held.length)]


@_row(tf.TensorListGatherOp)
def _gather(op: tf.TensorListGatherOp, held: HeldList) -> list[Tensor]:
    return [ops.take(op.source, held.checked(op.indices, 1), 0)]


@_row(tf.TensorListScatterIntoExistingListOp, tf.TensorListScatterV2Op)
def _scatter(
    op: tf.TensorListScatterIntoExistingListOp | tf.TensorListScatterV2Op, held: HeldList
) -> list[Tensor]:
    if isinstance(op, tf.TensorListScatterV2Op):
        buffer, held.length = held.zeros(), ints_of(op.count)[0]
        indices = held.checked(op.indices, 1)
    else:
        buffer, indices = op.source, held.checked(op.indices, 1, lengthens=may_lengthen(op))
    count, shape = dims_of(op.indices, 1), shape_of(held.layout.item)
    items = cast(op.items, with_dims(op.items, count + shape))
    return [scatter_slices(ops.overwrite, buffer, indices, items, 1)]


@_row(tf.TensorListConcatV2Op)
def _concatenate(op: tf.TensorListConcatV2Op, held: HeldList) -> list[Tensor]:
    require(shape := shape_of(held.layout.item), "cannot concatenate scalars")
    (each, *rest), length = shape, held.length
    rows = length * each
    joined = ops.reshape(held.first(op.source, length), [rows, *rest])
    return [joined, ops.full([length], each, i64)]


@_row(tf.TensorListLengthOp)
def _length(op: tf.TensorListLengthOp, held: HeldList) -> list[Tensor]:
    return [held.length_as_scalar()]


@_row(tf.ZerosLikeOp)
def _zeros_like(op: tf.ZerosLikeOp, held: HeldList) -> list[Tensor]:
    return [held.zeros()]


@_row(tf.AddNOp)
def _add(op: tf.AddNOp, held: HeldList) -> list[Tensor]:
    for length in held.other_lengths if held.layout.varies else ():
        held.require(held.length, "EQ", length, _UNEQUAL)
    return [reduce(ops.add, op.operands)]
