"""Holds each TensorFlow list in one tensor, whose first axis is as long as the list can get.

The lists that meet in an op, a loop or a conditional form a family, and get one type. Where their
length can change, a scalar that holds it goes with each of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp, i32, i64
from xdsl.ir import Attribute, Block, Operation, OpResult, SSAValue, SSAValues
from xdsl.utils.disjoint_set import DisjointSet
from xdsl.utils.exceptions import VerifyException

from ..dialects import mhlo, tf
from ..dialects.base import IdentityLike, retype
from ..dialects.errors import op_error
from ..dialects.tensors import (
    NotKnown,
    Shape,
    dims_if_ranked,
    dims_of,
    element_of,
    is_static,
    meet,
    require,
    shape_of,
    tensor_type,
    with_dims,
)
from ..dialects.tf_type import is_variant, subtype_of
from ..dialects.values import constant_of, ints_of, is_constant, returned_by
from . import structured_ops as s
from .builder import Builder, Size
from .casts import CAST, cast, insert_built, replace_op
from .session import Session
from .shapes.inference import infer_shapes

_LENGTH = tensor_type((), i32)
_LIST_ARITHMETIC = "tf.AddN", "tf.ZerosLike"
_START_FULL = {tf.TensorListReserveOp, tf.TensorListFromTensorOp}
_CHANGES_LENGTH = (
    tf.EmptyTensorListOp | tf.TensorListPushBackOp | tf.TensorListPopBackOp | tf.TensorListResizeOp
)


def decompose_lists(module: ModuleOp, session: Session, *, keep_signatures: bool = False) -> None:
    """What is read from one list often tells the shape of what goes into the next."""
    while layouts := _plan(module):
        _Decomposition(layouts).run(module)
        infer_shapes(module, session, keep_signatures=keep_signatures)


@dataclass(frozen=True)
class _Layout:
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


def _is_copy(op: Operation) -> bool:
    return isinstance(op, IdentityLike) or op.name == CAST


def _links(op: Operation) -> Iterator[Sequence[SSAValue]]:
    """The groups of values that must have one type."""
    if isinstance(op, tf.WhileRegionOp):
        inside = op.cond.block.args, op.body.block.args, returned_by(op.body)
        yield from zip(op.operands, op.results, *inside, strict=True)
    elif isinstance(op, tf.BranchRegionLike):
        yield from zip(op.results, *map(returned_by, op.regions), strict=True)
    elif _is_copy(op):
        yield from zip(op.operands, op.results, strict=True)
    elif not isinstance(op, tf.YieldOp):
        yield [x for x in (*op.operands, *op.results) if is_variant(x)]


def _plan(module: ModuleOp) -> dict[SSAValue, _Layout]:
    if not any(isinstance(op, tf.ListOp) for op in module.walk()):
        return {}
    blocks = list(module.walk_blocks())
    values = [
        x for block in blocks for x in (*block.args, *(r for op in block.ops for r in op.results))
    ]
    sets = DisjointSet[SSAValue](lists := list(filter(is_variant, values)))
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
    known = tf.ListOp | tf.WhileRegionOp | tf.BranchRegionLike
    return op is not None and (isinstance(op, known) or _is_copy(op) or op.name in _LIST_ARITHMETIC)


def _layout(family: Sequence[SSAValue]) -> _Layout | None:
    makers = [x.owner.parent_op() if isinstance(x.owner, Block) else x.owner for x in family]
    ops = [*makers, *(use.operation for x in family for use in x.uses)]
    if not all(map(_is_understood, ops)):
        return None
    list_ops = [op for op in ops if isinstance(op, tf.ListOp)]
    try:
        counts = {count for op in list_ops if (count := _count(op)) is not None}
    except NotKnown:
        return None
    item = _item_type(family, list_ops)
    if item is None or not is_static(item) or min(counts, default=-1) < 0:
        return None
    varies = len(counts) > 1 or any(isinstance(op, _CHANGES_LENGTH) for op in list_ops)
    kinds = set(map(type, list_ops))
    if tf.TensorListPushBackOp in kinds and kinds & _START_FULL:
        return None  # Only an empty list comes with a bound on its growth.
    if any(_scatters_past(op, min(counts)) for op in list_ops):
        return None
    return _Layout(max(counts), item, varies)


def _scatters_past(op: tf.ListOp, length: int) -> bool:
    """Whether the op is known to make a list longer, as it may with `dynamic_size=True`."""
    if not isinstance(op, tf.TensorListScatterIntoExistingListOp):
        return False
    if is_constant(op.indices):
        return bool((constant_of(op.indices) >= length).any())
    return ((dims_if_ranked(op.indices) or [0])[0] or 0) > length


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


class _Decomposition:
    def __init__(self, layouts: dict[SSAValue, _Layout]) -> None:
        self._layouts = layouts
        self._lengths: dict[SSAValue, SSAValue] = {}
        self._replaced: list[tuple[Operation, Sequence[SSAValue]]] = []

    def run(self, module: ModuleOp) -> None:
        for value, layout in self._layouts.items():
            retype(value, layout.type)
        self._inside(module)
        for op, values in reversed(self._replaced):  # A replacement may use an earlier op.
            replace_op(op, values)

    def _varying(self, values: Sequence[SSAValue]) -> list[SSAValue]:
        return [x for x in values if x in self._layouts and self._layouts[x].varies]

    def _inside(self, owner: Operation) -> None:
        for block in (block for region in owner.regions for block in region.blocks):
            for argument in self._varying(block.args):
                self._lengths[argument] = block.insert_arg(_LENGTH, len(block.args))
            for op in list(block.ops):
                self._inside(op)
                self._visit(op)

    def _visit(self, op: Operation) -> None:
        lists = [x for x in (*op.operands, *op.results) if x in self._layouts]
        if not lists:
            return
        if _is_copy(op):
            pairs = zip(op.results, op.operands, strict=True)
            self._lengths |= {new: self._lengths[old] for new, old in pairs if old in self._lengths}
        elif isinstance(op, tf.YieldOp) or op.regions:
            op.operands = [*op.operands, *(self._lengths[x] for x in self._varying(op.operands))]
            for result in self._varying(op.results):
                self._lengths[result] = length = OpResult(_LENGTH, op, len(op.results))
                op.results = SSAValues([*op.results, length])
        else:
            b, layout = Builder(), self._layouts[lists[0]]
            length = self._lengths.get(lists[0], layout.capacity)
            try:
                values, length = _expand(op, b, layout, length)
            except VerifyException as failure:
                raise op_error(op, str(failure)) from None
            if self._varying(op.results):
                self._lengths[op.results[0]] = _scalar(b, length)
            insert_built(b, op)
            self._replaced.append((op, values))


def _scalar(b: Builder, size: Size) -> SSAValue:
    return b.constant(size, i32) if isinstance(size, int) else size


def _expand(
    op: Operation, b: Builder, layout: _Layout, length: Size
) -> tuple[list[SSAValue], Size]:
    """What replaces the op's results, and the length of the list afterwards."""
    buffer, shape, element = op.operands[0], shape_of(layout.item), element_of(layout.item)
    origin = [0] * len(shape)

    def zeros() -> SSAValue:
        return b.constant(0, element, layout.shape)

    def read(index: SSAValue) -> SSAValue:
        if not layout.capacity:
            return b.constant(0, element, shape)
        start = cast(b, index, with_dims(index, ()))
        return b.reshape(s.dynamic_slice(b, buffer, [start, *origin], [1, *shape]), shape)

    def write(index: SSAValue, item: SSAValue) -> SSAValue:
        if not layout.capacity:
            return buffer
        start, row = cast(b, index, with_dims(index, ())), cast(b, item, layout.item)
        return s.dynamic_update_slice(b, buffer, b.reshape(row, [1, *shape]), [start, *origin])

    def first(count: Size) -> SSAValue:
        if isinstance(count, int):
            return buffer if count == layout.capacity else b.slice_axis(buffer, 0, 0, count)
        starts, steps = (b.shape_vector([n] * len(layout.shape)) for n in (0, 1))
        return b.make(
            mhlo.RealDynamicSliceOp, buffer, starts, b.shape_vector([count, *shape]), steps
        )

    match op:
        case tf.EmptyTensorListOp():
            return [zeros()], 0
        case tf.TensorListReserveOp():
            return [zeros()], ints_of(op.count)[0]
        case tf.TensorListFromTensorOp():
            count = shape_of(op.items)[0]
            if count < layout.capacity:
                buffer = b.pad(buffer, 0, [0, *origin], [layout.capacity - count, *origin])
            return [buffer], count
        case tf.TensorListGetItemOp():
            return [read(op.index)], length
        case tf.TensorListSetItemOp():
            return [write(op.index, op.item)], length
        case tf.TensorListPushBackOp():
            return [write(_scalar(b, length), op.item)], b.add(_scalar(b, length), 1)
        case tf.TensorListPopBackOp():
            length = b.subtract(_scalar(b, length), 1)
            return [buffer, read(length)], length
        case tf.TensorListResizeOp():
            is_old = b.compare("LT", b.iota(layout.shape, 0), length)
            return [b.select(is_old, buffer, zeros())], ints_of(op.count)[0]
        case tf.TensorListStackOp():
            return [first(op.num_elements if op.num_elements >= 0 else length)], length
        case tf.TensorListGatherOp():
            return [s.take(b, buffer, cast(b, op.indices, _as_vector(op.indices)), 0)], length
        case tf.TensorListScatterIntoExistingListOp():
            indices = cast(b, op.indices, _as_vector(op.indices))
            items = cast(b, op.items, with_dims(op.items, [*dims_of(indices), *shape]))
            axes = mhlo.ScatterDimensions(
                update_window_dims=tuple(range(1, len(layout.shape))),
                inserted_window_dims=(0,),
                scatter_dims_to_operand_dims=(0,),
                index_vector_dim=1,
            )
            return [s.scatter(b, s.overwrite, buffer, indices, items, axes)], length
        case tf.TensorListConcatV2Op():
            require(shape, "cannot concatenate scalars")
            each, *rest = shape
            rows = length * each if isinstance(length, int) else b.multiply(length, each)
            return [b.reshape(first(length), [rows, *rest]), b.full([length], each, i64)], length
        case tf.TensorListLengthOp():
            return [_scalar(b, length)], length
        case tf.TensorListElementShapeOp():
            return [b.constant(shape, element_of(op.result), [len(shape)])], length
        case _ if op.name == "tf.ZerosLike":
            return [zeros()], length
    for other in op.operands[1:]:  # AddN
        buffer = b.add(buffer, other)
    return [buffer], length


def _as_vector(x: SSAValue) -> Attribute:
    return with_dims(x, dims_of(x, 1))
