"""Meanings of TensorFlow's lists of tensors. An index out of range is clamped, as in XLA."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ....dialects.core.tensors import Dims, Shape, dims_agree, dims_if_ranked, merge_dims, require
from ...memory import require_memory
from ..table import meaning, result_dtype

_BYTES_PER_SLOT = 8


@dataclass(frozen=True)
class TensorList:
    items: tuple[Array | None, ...]
    """`None` for an element that was never set, which reads as zeros."""
    dims: Dims | None

    def holding(self, items: Sequence[Array | None]) -> "TensorList":
        return replace(self, items=tuple(items))

    def position(self, index: int) -> int:
        require(self.items, "indexes an empty list")
        return min(max(index, 0), len(self.items) - 1)

    def _item_shape(self, hint: Array, declared: Dims | None) -> Shape:
        example = next((item.shape for item in self.items if item is not None), None)
        dims = None
        for known in self.dims, tf.partial_shape(hint.tolist()), declared, example:
            if known is not None and dims_agree(dims, known):
                dims = known if dims is None else merge_dims(dims, known)
        require(dims is not None and None not in dims, "cannot tell the shape of the elements")
        return tf.all_known(dims or ())

    def read(self, op: tf.ListOp, positions: Sequence[int], hint: Array) -> list[Array]:
        items: list[Any] = [self.items[i] for i in positions]
        if any(item is None for item in items):
            declared = getattr(op, "item", None)
            shape = self._item_shape(hint, declared and dims_if_ranked(declared))
            zeros = np.zeros(shape, result_dtype(op, int(op.GIVES_LIST)))
            return [zeros if item is None else item for item in items]
        return items

    def stacked(self, op: tf.ListOp, positions: Sequence[int], hint: Array) -> Array:
        if not positions:
            declared = (dims := dims_if_ranked(op.results[0])) and dims[1:]
            return np.zeros((0, *self._item_shape(hint, declared)), result_dtype(op))
        return np.stack(self.read(op, positions, hint))

    def zeros_like(self) -> "TensorList":
        def zeros(x: Any) -> Any:
            return x.zeros_like() if isinstance(x, TensorList) else np.zeros_like(x)

        return self.holding([None if x is None else zeros(x) for x in self.items])

    def __add__(self, other: "TensorList") -> "TensorList":
        pairs = zip(self.items, other.items, strict=True)
        return self.holding([y if x is None else x if y is None else x + y for x, y in pairs])


def _resized(op: tf.ListOp, items: Sequence[Array | None], count: int) -> list[Array | None]:
    require(count >= 0, "cannot make a list of length {}", count)
    require_memory(_BYTES_PER_SLOT * count, op)
    return [*items[:count], *[None] * (count - len(items))]


@meaning(tf.EmptyTensorListOp)
def empty(op: tf.ListOp, shape: Array, bound: Array) -> TensorList:
    return TensorList((), tf.partial_shape(shape.tolist()))


@meaning(tf.TensorListReserveOp)
def reserve(op: tf.ListOp, shape: Array, count: Array) -> TensorList:
    return TensorList(tuple(_resized(op, [], count.item())), tf.partial_shape(shape.tolist()))


@meaning(tf.TensorListFromTensorOp)
def from_tensor(op: tf.ListOp, items: Array, shape: Array) -> TensorList:
    return TensorList(tuple(items[i, ...] for i in range(items.shape[0])), items.shape[1:])


@meaning(tf.TensorListResizeOp)
def resize(op: tf.ListOp, source: TensorList, count: Array) -> TensorList:
    return source.holding(_resized(op, source.items, count.item()))


@meaning(tf.TensorListSetItemOp)
def set_item(op: tf.TensorListSetItemOp, source: TensorList, index: Array, item: Array) -> Any:
    if op.resize_if_index_out_of_bounds and index.item() >= len(source.items):
        source = source.holding(_resized(op, source.items, index.item() + 1))
    at = source.position(index.item())
    return source.holding((*source.items[:at], item, *source.items[at + 1 :]))


@meaning(tf.TensorListScatterIntoExistingListOp)
def scatter(op: tf.ListOp, source: TensorList, items: Array, indices: Array) -> TensorList:
    positions = indices.tolist()
    held = _resized(op, source.items, max(len(source.items), max(positions, default=-1) + 1))
    for i, index in enumerate(positions):
        if index >= 0:
            held[index] = items[i, ...]
    return source.holding(held)


@meaning(tf.TensorListPushBackOp)
def push_back(op: tf.ListOp, source: TensorList, item: Array) -> TensorList:
    return source.holding((*source.items, item))


@meaning(tf.TensorListPopBackOp)
def pop_back(op: tf.ListOp, source: TensorList, hint: Array) -> list[Any]:
    last = source.read(op, [source.position(len(source.items))], hint)
    return [source.holding(source.items[:-1]), *last]


@meaning(tf.TensorListGetItemOp)
def get_item(op: tf.ListOp, source: TensorList, index: Array, hint: Array) -> list[Array]:
    return source.read(op, [source.position(index.item())], hint)


@meaning(tf.TensorListStackOp)
def stack(op: tf.TensorListStackOp, source: TensorList, hint: Array) -> Array:
    count = len(source.items)
    require(op.num_elements in (-1, count), "expects {} elements, not {}", op.num_elements, count)
    return source.stacked(op, range(count), hint)


@meaning(tf.TensorListGatherOp)
def gather(op: tf.ListOp, source: TensorList, indices: Array, hint: Array) -> Array:
    return source.stacked(op, list(map(source.position, indices.tolist())), hint)


@meaning(tf.TensorListConcatV2Op)
def concat(op: tf.ListOp, source: TensorList, hint: Array, leading: Array) -> list[Array]:
    items = source.read(op, range(len(source.items)), hint)
    lengths = np.array([item.shape[0] for item in items], np.int64)
    if not items:
        rest = (source.dims or tf.partial_shape(hint.tolist()) or ())[1:]
        return [np.zeros((0, *(size or 0 for size in rest)), result_dtype(op)), lengths]
    return [np.concatenate(items), lengths]


@meaning(tf.TensorListLengthOp)
def length(op: tf.ListOp, source: TensorList) -> Array:
    return np.array(len(source.items), np.int32)


@meaning(tf.TensorListElementShapeOp)
def element_shape(op: tf.ListOp, source: TensorList) -> Array:
    sizes = -1 if source.dims is None else [-1 if n is None else n for n in source.dims]
    return np.array(sizes, result_dtype(op))
