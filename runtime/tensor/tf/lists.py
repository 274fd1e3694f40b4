"""Meanings of TensorFlow's lists of tensors, and of its optionals.

They only index, stack and concatenate their elements, so they also run on stand-ins for them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array
from ....dialects.core.tensors import Dims, Shape, dims_agree, merge_dims, require
from ...memory import require_memory
from ..table import meaning, result_dtype

_BYTES_PER_SLOT = 8


@dataclass(frozen=True)
class TensorList:
    items: tuple[Array | None, ...]
    """`None` for an element that was never set, which reads as zeros."""
    dims: Dims | None
    bound: int = -1
    """The greatest length; -1 for none."""
    is_unstacked: bool = False
    """An eager `tf.TensorArray` then takes elements of other shapes, though the kernel does not."""

    def holding(self, items: Iterable[Array | None]) -> "TensorList":
        return replace(self, items=tuple(items))

    def resized(self, op: tf.ListOp, count: int) -> "TensorList":
        require(count >= 0, "cannot make a list of length {}", count)
        require_memory(_BYTES_PER_SLOT * count, op)
        return self.holding([*self.items[:count], *[None] * (count - len(self.items))])

    def require_room(self, count: int) -> None:
        require(self.bound == -1 or count <= self.bound, "the list is full at {}", self.bound)

    def at(self, index: int) -> Array | None:
        count = len(self.items)
        require(0 <= index < count, "index {} is out of range for a list of {}", index, count)
        return self.items[index]

    def hinted(self, hint: Array) -> Dims | None:
        return _merged(self.dims, tf.partial_shape(hint.tolist()))

    def __add__(self, other: "TensorList") -> "TensorList":
        def add(x: Any, y: Any) -> Any:
            if x is None or y is None:
                return y if x is None else x
            _merged(x.shape, y.shape)
            return x + y

        counts = len(self.items), len(other.items)
        require(counts[0] == counts[1], "cannot add lists of lengths {}", counts)
        return TensorList(tuple(map(add, self.items, other.items)), _merged(self.dims, other.dims))

    @property
    def shape(self) -> Shape:
        """As an element of another list, it is a scalar."""
        return ()


def zeros_like(x: Any) -> Any:
    if isinstance(x, TensorList):
        return TensorList(tuple(map(zeros_like, x.items)), x.dims)
    return None if x is None else np.zeros_like(x)


def _merged(dims: Dims | None, *others: Dims | None) -> Dims | None:
    for other in others:
        require(dims_agree(dims, other), "expects elements of shape {}, not {}", dims, other)
        dims = other if dims is None else dims if other is None else merge_dims(dims, other)
    return dims


def _shapes(items: Iterable[Array | None]) -> list[Shape]:
    return [item.shape for item in items if item is not None]


def _full_shape(dims: Dims | None, shapes: Iterable[Shape]) -> Shape:
    """The one shape that has these `dims`, and that is each of `shapes`."""
    dims = _merged(dims, *shapes)
    require(dims is not None and None not in dims, "cannot tell the shape of the elements")
    return tf.all_known(dims or ())


def _zeros(op: tf.ListOp, shape: Shape) -> Array:
    return np.broadcast_to(np.zeros((), result_dtype(op, int(op.GIVES_LIST))), shape)


def _stacked(op: tf.ListOp, items: Sequence[Array | None], dims: Dims | None) -> Array:
    shape = _full_shape(dims, _shapes(items))
    if not items:
        return _zeros(op, (0, *shape))
    return np.stack([_zeros(op, shape) if item is None else item for item in items])


def _new(shape: Array, bound: int = -1) -> TensorList:
    sizes = shape.tolist()
    is_shape = sizes == -1 or (shape.ndim == 1 and min(sizes, default=0) >= -1)
    require(is_shape, "expects -1 or a vector of sizes for the shape, but got {}", sizes)
    return TensorList((), tf.partial_shape(sizes), bound)


@meaning(tf.TensorListFromTensorOp)
def from_tensor(op: tf.ListOp, items: Array, shape: Array) -> TensorList:
    _merged((new := _new(shape)).dims, items.shape[1:])
    return replace(new, is_unstacked=True).holding(items[i, ...] for i in range(items.shape[0]))


@meaning(tf.TensorListSplitOp)
def split(op: tf.ListOp, joined: Array, shape: Array, lengths: Array) -> TensorList:
    _merged((new := _new(shape)).dims, (None, *joined.shape[1:]))
    fits = (lengths >= 0).all() and lengths.sum() == joined.shape[0]
    require(fits, "cannot split {} rows into lengths {}", joined.shape[0], lengths.tolist())
    return new.holding(joined[a:b, ...] for a, b in pairwise([0, *accumulate(lengths.tolist())]))


def _scattered(op: tf.ListOp, source: TensorList, items: Array, indices: Array) -> TensorList:
    positions, count = indices.tolist(), items.shape[0]
    require(len(positions) == count, "has {} indices for {} elements", len(positions), count)
    source.require_room(needed := max(positions, default=-1) + 1)
    source = source.resized(op, max(len(source.items), needed))
    held = list(source.items)
    for i, index in enumerate(positions):
        source.at(index)
        held[index] = items[i, ...]
    return source.holding(held)


@meaning(tf.TensorListScatterV2Op)
def scatter_into_new(op: tf.ListOp, items: Array, at: Array, shape: Array, count: Array) -> Any:
    _merged((new := _new(shape, count.item())).dims, items.shape[1:])
    reserved = new if count == -1 else new.resized(op, count.item())
    return replace(_scattered(op, reserved, items, at), bound=-1)


@meaning(tf.TensorListSetItemOp)
def set_item(op: tf.TensorListSetItemOp, source: TensorList, index: Array, item: Array) -> Any:
    if source.is_unstacked and not dims_agree(source.dims, item.shape):
        source = replace(source, dims=None)
    _merged(source.dims, item.shape)
    if op.resize_if_index_out_of_bounds and index.item() >= len(source.items):
        source = source.resized(op, index.item() + 1)
    source.at(at := index.item())
    return source.holding((*source.items[:at], item, *source.items[at + 1 :]))


@meaning(tf.TensorListPushBackOp)
def push_back(op: tf.ListOp, source: TensorList, item: Array) -> TensorList:
    _merged(source.dims, item.shape)
    source.require_room(len(source.items) + 1)
    return source.holding((*source.items, item))


@meaning(tf.TensorListPopBackOp)
def pop_back(op: tf.ListOp, source: TensorList, hint: Array) -> list[Any]:
    require(source.items, "cannot pop an empty list")
    if (last := source.items[-1]) is None:
        last = _zeros(op, _full_shape(source.hinted(hint), []))
    return [source.holding(source.items[:-1]), last]


@meaning(tf.TensorListGetItemOp)
def get_item(op: tf.ListOp, source: TensorList, index: Array, hint: Array) -> list[Array]:
    if (item := source.at(index.item())) is not None:
        return [item]
    is_known = (dims := source.hinted(hint)) is not None and None not in dims
    return [_zeros(op, _full_shape(dims, [] if is_known else _shapes(source.items)))]


@meaning(tf.TensorListStackOp)
def stack(op: tf.TensorListStackOp, source: TensorList, hint: Array) -> Array:
    count = len(source.items)
    require(op.num_elements in (-1, count), "expects {} elements, not {}", op.num_elements, count)
    return _stacked(op, source.items, source.hinted(hint))


@meaning(tf.TensorListGatherOp)
def gather(op: tf.ListOp, source: TensorList, indices: Array, hint: Array) -> Array:
    return _stacked(op, list(map(source.at, indices.tolist())), source.hinted(hint))


@meaning(tf.TensorListConcatV2Op)
def concat(op: tf.ListOp, source: TensorList, hint: Array, leading: Array) -> list[Array]:
    """An element that was never set has its length in `leading`, or else that of all the rest."""
    dims, shapes = source.hinted(hint), _shapes(source.items)
    require(() not in (dims, *shapes), "cannot concatenate scalars")
    rest = _full_shape(dims and dims[1:], (shape[1:] for shape in shapes))
    if source.dims is None or None in source.dims:
        for shape in shapes:
            _merged(dims, shape)
    usual = {dims[0]} if dims and dims[0] is not None else {shape[0] for shape in shapes}

    def unset(i: int) -> Array:
        require(i < leading.size or len(usual) == 1, "cannot tell the length of element {}", i)
        return _zeros(op, (leading[i].item() if i < leading.size else min(usual), *rest))

    items = [unset(i) if item is None else item for i, item in enumerate(source.items)]
    lengths = np.array([item.shape[0] for item in items], np.int64)
    return [np.concatenate(items) if items else _zeros(op, (0, *rest)), lengths]


@meaning(tf.TensorListElementShapeOp)
def element_shape(op: tf.ListOp, source: TensorList) -> Array:
    return np.array(tf.shape_operand(source.dims), result_dtype(op))


@meaning(tf.OptionalNoneOp, tf.OptionalFromValueOp)
def hold(op: tf.OptionalOp, *components: Any) -> TensorList:
    """An optional is held as the list of its components."""
    return TensorList(components, None)


@meaning(tf.OptionalGetValueOp)
def get_value(op: tf.OptionalGetValueOp, optional: Any) -> list[Any]:
    require(isinstance(optional, TensorList), "reads an optional that was never set")
    wanted, held = len(op.components), len(optional.items)
    require(wanted == held, "expects {} components, but the optional has {}", wanted, held)
    return list(optional.items)


ROWS = [
    meaning(tf.TensorListScatterIntoExistingListOp)(_scattered),
    meaning(tf.EmptyTensorListOp)(lambda op, shape, bound: _new(shape, bound.item())),
    meaning(tf.TensorListReserveOp)(lambda op, shape, count: _new(shape).resized(op, count.item())),
    meaning(tf.TensorListResizeOp)(lambda op, source, count: source.resized(op, count.item())),
    meaning(tf.TensorListLengthOp)(lambda op, source: np.array(len(source.items), np.int32)),
]
