"""Chooses the tensor that holds each list.

The lists that meet in an op, a loop or a conditional form a family, and get one type.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.utils.disjoint_set import DisjointSet

from ...dialects import tf
from ...dialects.core.base import IdentityLike
from ...dialects.core.ops import returned_by, values_in
from ...dialects.core.tensors import (
    NotKnown,
    Shape,
    dims_if_ranked,
    is_static,
    meet,
    shape_of,
    size_of,
    with_dims,
)
from ...dialects.core.values import constant_of, ints_of, is_constant
from ...dialects.tf_type import is_variant, subtype_of
from ..building.casts import CAST

_UNDERSTOOD = tf.ListOp, tf.AddNOp, tf.ZerosLikeOp, tf.WhileRegionOp, tf.BranchRegionLike
_START_FULL = {tf.TensorListReserveOp, tf.TensorListFromTensorOp}
_MAY_BE_EMPTY = {tf.EmptyTensorListOp, tf.TensorListPopBackOp}
_FILLS = tf.TensorListSetItemOp, tf.TensorListScatterIntoExistingListOp
_CHANGES_LENGTH = (
    tf.EmptyTensorListOp | tf.TensorListPushBackOp | tf.TensorListPopBackOp | tf.TensorListResizeOp
)


@dataclass(frozen=True)
class Layout:
    capacity: int
    item: Attribute
    varies: bool
    """Whether the length is ever less than the capacity."""

    @property
    def shape(self) -> Shape:
        return (self.capacity, *shape_of(self.item))

    @property
    def type(self) -> Attribute:
        return with_dims(self.item, self.shape)


def is_copy(op: Operation) -> bool:
    return isinstance(op, IdentityLike) or op.name == CAST


def _links(op: Operation) -> Iterator[Sequence[SSAValue]]:
    """The groups of values that must have one type."""
    if isinstance(op, tf.WhileRegionOp):
        inside = op.cond.block.args, op.body.block.args, returned_by(op.body)
        yield from zip(op.operands, op.results, *inside, strict=True)
    elif isinstance(op, tf.BranchRegionLike):
        yield from zip(op.results, *map(returned_by, op.regions), strict=True)
    elif is_copy(op):
        yield from zip(op.operands, op.results, strict=True)
    elif not isinstance(op, tf.YieldOp):
        yield [x for x in (*op.operands, *op.results) if is_variant(x)]


def plan_layouts(module: ModuleOp) -> dict[SSAValue, Layout]:
    if not any(isinstance(op, tf.ListOp) for op in module.walk()):
        return {}
    lists = list(filter(is_variant, values_in(module)))
    sets = DisjointSet[SSAValue](lists)
    for op in module.walk():
        for group in _links(op):
            for other in group[1:] if group and is_variant(group[0]) else ():
                sets.union(group[0], other)
    families: dict[SSAValue, list[SSAValue]] = {}
    for value in lists:
        families.setdefault(sets.find(value), []).append(value)
    return {
        x: layout for family in families.values() if (layout := _layout(family)) for x in family
    }


def _is_understood(op: Operation | None) -> bool:
    if isinstance(op, tf.YieldOp):
        op = op.parent_op()
    if isinstance(op, tf.TensorListSetItemOp):
        return not op.resize_if_index_out_of_bounds
    return op is not None and (isinstance(op, _UNDERSTOOD) or is_copy(op))


def _layout(family: Sequence[SSAValue]) -> Layout | None:
    makers = [x.owner.parent_op() if isinstance(x.owner, Block) else x.owner for x in family]
    ops = [*makers, *(use.operation for x in family for use in x.uses)]
    if not all(map(_is_understood, ops)):
        return None
    list_ops = [op for op in ops if isinstance(op, tf.ListOp)]
    try:
        counts = {n for op in list_ops if not _is_addend(op) and (n := _count(op)) is not None}
    except NotKnown:
        return None
    item = _item_type(family, list_ops)
    if item is None or not is_static(item) or min(counts, default=-1) < 0:
        return None
    varies = len(counts) > 1 or any(isinstance(op, _CHANGES_LENGTH) for op in list_ops)
    kinds = set(map(type, list_ops))
    if tf.TensorListPushBackOp in kinds and kinds & _START_FULL:
        return None  # Only an empty list comes with a bound on its growth.
    shortest = 0 if kinds & _MAY_BE_EMPTY else min(counts)
    if any(_scatters_past(op, shortest) for op in list_ops):
        return None
    return Layout(max(counts), item, varies)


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


def _scatters_past(op: tf.ListOp, length: int) -> bool:
    """Whether the op would make a list of that length longer, as with `dynamic_size=True`."""
    if not isinstance(op, tf.TensorListScatterIntoExistingListOp):
        return False
    if is_constant(op.indices):
        return bool((constant_of(op.indices) >= length).any())
    return is_static(op.indices) and size_of(op.indices) > length


def _count(op: tf.ListOp) -> int | None:
    """The length or the bound that an op sets."""
    if isinstance(op, tf.TensorListFromTensorOp):
        return shape_of(op.items)[0]
    return ints_of(count)[0] if isinstance(count := getattr(op, "count", None), SSAValue) else None


def _item_type(family: Sequence[SSAValue], ops: Sequence[tf.ListOp]) -> Attribute | None:
    """All that is said about the elements anywhere, unless that disagrees."""
    said = [type for x in family if (type := subtype_of(x))]
    for op in ops:
        if item := getattr(op, "item", None):
            said.append(item.type)
        if items := getattr(op, "items", None):
            said.append(with_dims(items, (dims := dims_if_ranked(items)) and dims[1:]))
    shapes = [x for op in ops if (x := getattr(op, "element_shape", None))]
    said += [with_dims(said[0], tf.element_dims(shape)) for shape in shapes if said]
    type = said[0] if said else None
    for other in said:
        type = type and meet(type, other)
    return None if type is None or is_variant(type) else type
