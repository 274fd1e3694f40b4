"""Chooses the tensor that holds each list of a family whose elements have one shape."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.ir import Attribute, Operation, SSAValue

from ....dialects import tf
from ....dialects.core.tensors import (
    NotKnown,
    Shape,
    dims_if_ranked,
    is_static,
    meet,
    shape_of,
    size_of,
    with_dims,
)
from ....dialects.core.values import constant_of, ints_of, is_constant
from ....dialects.tf_type import is_variant, subtype_of
from .families import Family, is_transparent

_START_FULL = {
    *(tf.TensorListReserveOp, tf.TensorListFromTensorOp),
    *(tf.TensorListSplitOp, tf.TensorListScatterV2Op),
}
_MAY_BE_EMPTY = {tf.EmptyTensorListOp, tf.TensorListPopBackOp}
_FILLS = tf.TensorListSetItemOp, tf.TensorListScatterIntoExistingListOp
_CHECK_THEIR_ITEM = tf.TensorListSetItemOp, tf.TensorListPushBackOp
_CHANGES_LENGTH = (
    tf.EmptyTensorListOp | tf.TensorListPushBackOp | tf.TensorListPopBackOp | tf.TensorListResizeOp
)


@dataclass(frozen=True)
class Layout:
    capacity: int
    item: Attribute
    varies: bool
    """Whether the length is ever less than the capacity."""
    bound: int
    """The length at which a push fails."""
    guessed: tuple[Operation, ...]
    """The ops that write elements which have yet to be shown to have the shape of `item`."""

    @property
    def shape(self) -> Shape:
        return (self.capacity, *shape_of(self.item))

    @property
    def type(self) -> Attribute:
        return with_dims(self.item, self.shape)


def layout_of(family: Family) -> Layout | None:
    try:
        return _layout(family) if all(map(_is_understood, family.ops)) else None
    except NotKnown:
        return None


def _is_understood(op: Operation) -> bool:
    if isinstance(op, tf.YieldOp):
        op = op.parent_op() or op
    if isinstance(op, tf.TensorListSetItemOp):
        return not op.resize_if_index_out_of_bounds
    if isinstance(op, tf.TensorListElementShapeOp):
        return False  # The tensor does not tell what the list was made with.
    return isinstance(op, tf.ListOp) or is_transparent(op)


def _layout(family: Family) -> Layout | None:
    ops = [op for op in family.ops if isinstance(op, tf.ListOp)]
    kinds = set(map(type, ops))
    counts = {n for op in ops if not _is_addend(op) and (n := _count(op)) is not None}
    bounds = {_count(op) or 0 for op in ops if isinstance(op, tf.EmptyTensorListOp)}
    item = _item_type(family.lists, ops)
    if item is None or min(counts, default=-1) < 0:
        return None
    if tf.TensorListPushBackOp in kinds and (kinds & _START_FULL or len(bounds) != 1):
        return None  # Only an empty list comes with a bound on its growth.
    shape, shortest = shape_of(item), 0 if kinds & _MAY_BE_EMPTY else min(counts)
    if any(_scatters_past(op, shortest) or _has_other_lengths(op, shape) for op in ops):
        return None
    made_with = [x for op in ops if (x := op.made_with)]
    is_enforced = tf.TensorListFromTensorOp not in kinds and all(
        is_constant(x) and tf.element_dims(x) == shape for x in made_with
    )
    guessed = [
        op
        for op in ops
        if op.elements in op.operands
        and _element_type(op) != item
        # A list that was made with a full shape takes no other: the cast of the item fails too.
        and not (is_enforced and isinstance(op, _CHECK_THEIR_ITEM))
    ]
    varies = len(counts) > 1 or any(isinstance(op, _CHANGES_LENGTH) for op in ops)
    return Layout(max(counts), item, varies, min(bounds, default=0), tuple(guessed))


def _is_open(op: object) -> bool:
    return isinstance(op, tf.TensorListReserveOp) and not is_constant(op.count)


def _is_addend(op: tf.ListOp) -> bool:
    """A list of unknown length that is filled and then added to another, so has that one's length.

    The gradient of reading an element makes one.
    """
    if not _is_open(op):
        return False
    value = op.results[0]
    while isinstance(user := value.get_user_of_unique_use(), _FILLS):
        value = user.results[0]
    return isinstance(user, tf.AddNOp) and not all(_is_open(_origin(x)) for x in user.operands)


def _origin(value: SSAValue) -> object:
    while isinstance(value.owner, _FILLS):
        value = value.owner.source
    return value.owner


def may_lengthen(op: tf.TensorListScatterIntoExistingListOp) -> bool:
    """Whether the op's layout leaves that open. An addend that grew could not be added."""
    return not (is_constant(op.indices) or _is_open(_origin(op.source)))


def _scatters_past(op: tf.ListOp, length: int) -> bool:
    """Whether the op would make a list of that length longer, as with `dynamic_size=True`."""
    if not isinstance(op, tf.TensorListScatterIntoExistingListOp):
        return False
    if is_constant(op.indices):
        return bool((constant_of(op.indices) >= length).any())
    return is_static(op.indices) and size_of(op.indices) > length


def _has_other_lengths(op: tf.ListOp, shape: Shape) -> bool:
    """Whether the op would give the elements that were never set another shape than the rest."""
    is_concat = isinstance(op, tf.TensorListConcatV2Op)
    return is_concat and any((n,) != shape[:1] for n in ints_of(op.leading_dims))


def _count(op: tf.ListOp) -> int | None:
    """The length or the bound that an op sets."""
    if isinstance(op, tf.TensorListFromTensorOp):
        return shape_of(op.items)[0]
    if isinstance(op, tf.TensorListSplitOp):
        return len(ints_of(op.lengths))
    return ints_of(count)[0] if isinstance(count := getattr(op, "count", None), SSAValue) else None


def _element_type(op: tf.ListOp) -> Attribute | None:
    """The type of the elements that an op writes or reads."""
    if (elements := op.elements) is None or isinstance(op, tf.TensorListConcatV2Op):
        return elements and with_dims(elements, None)
    if isinstance(op, tf.TensorListSplitOp):
        (rows, *rest), lengths = shape_of(op.joined), ints_of(op.lengths)
        if len(set(lengths)) != 1 or sum(lengths) != rows:
            raise NotKnown("the lengths {} are not equal parts of {}", lengths, rows)
        return with_dims(elements, [lengths[0], *rest])
    dims = dims_if_ranked(elements)
    return elements.type if hasattr(op, "item") else with_dims(elements, dims and dims[1:])


def _item_type(lists: Sequence[SSAValue], ops: Sequence[tf.ListOp]) -> Attribute | None:
    """The one type that every element may have, going by all that is said about any of them."""
    said = [type for type in (*map(subtype_of, lists), *map(_element_type, ops)) if type]
    shapes = [x for op in ops if (x := getattr(op, "element_shape", None)) and is_constant(x)]
    said += [with_dims(said[0], tf.element_dims(shape)) for shape in shapes if said]
    type = said[0] if said else None
    for other in said:
        type = type and meet(type, other)
    return type if type and is_static(type) and not is_variant(type) else None
