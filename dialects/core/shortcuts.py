"""Quicker forms of the few accessors of xDSL's that every pass calls for every op.

Each behaves as the one that it replaces. They use xDSL's private fields, which is why its minor
version is pinned.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Any

from xdsl.dialects.builtin import UnknownLoc
from xdsl.ir import Attribute, Block, Operation, OpResult, Region, SSAValue, SSAValues, Use
from xdsl.ir.core import BlockOps, RegionBlocks
from xdsl.irdl.operations import (
    BaseAccessor,
    BaseAttrAccessor,
    BeforeVariadicSingleAccessor,
    IRDLOperation,
    VarIRConstruct,
)

_VALUES = VarIRConstruct.OPERAND, VarIRConstruct.RESULT
_UNKNOWN = UnknownLoc()


def _walk(op: Any, *, reverse: bool = False, region_first: bool = False) -> Iterator[Operation]:
    """An op without regions, which is nearly every op, gets no generators of its own."""
    if not region_first:
        yield op
    for region in reversed(op.regions) if reverse else op.regions:
        for block in reversed(region.blocks) if reverse else region.blocks:
            following = block._last_op if reverse else block._first_op
            while (inner := following) is not None:
                following = inner._prev_op if reverse else inner._next_op
                if inner.regions:
                    yield from _walk(inner, reverse=reverse, region_first=region_first)
                else:
                    yield inner
    if region_first:
        yield op


def _from_op(op: Any) -> Iterator[Operation]:
    while op is not None:
        current, op = op, op._next_op
        yield current


def _from_block(block: Any) -> Iterator[Block]:
    while block is not None:
        current, block = block, block._next_block
        yield current


class _Values(SSAValues[Any]):
    __getitem__: Any = tuple.__getitem__


class _Operands(_Values):
    """They are read as a plain tuple is, and assigned to as xDSL's are."""

    op: Any

    def __setitem__(self, index: int, value: SSAValue) -> None:
        op = self.op
        operands, use = list(op._operands), op._operand_uses[index]
        operands[index].remove_use(use)
        value.add_use(use)
        operands[index] = value
        _hold(op, operands)


def _hold(op: Any, operands: Iterable[SSAValue]) -> None:
    op._operands = _Operands(operands)
    op._operands.op = op


def _set_operands(op: Any, operands: Iterable[SSAValue]) -> None:
    old = zip(op._operands, op._operand_uses, strict=False)
    _hold(op, operands)
    for operand, use in old:
        operand.remove_use(use)
    op._operand_uses = tuple([Use(op, i) for i in range(len(op._operands))])
    for operand, use in zip(op._operands, op._operand_uses, strict=True):
        operand.add_use(use)


def results_for(op: Operation, types: Iterable[Attribute]) -> Any:
    return _Values([OpResult(type, op, i) for i, type in enumerate(types)])


def create_plainly(
    kind: Any,
    *,
    operands: Sequence[SSAValue] = (),
    result_types: Sequence[Attribute] = (),
    properties: Mapping[str, Attribute] = {},
    attributes: Mapping[str, Attribute] = {},
    location: Attribute | None = None,
    successors: Sequence[Block] = (),
    regions: Sequence[Region] = (),
) -> Operation:
    """`Operation.create`, for ops that have no defaults to fill in."""
    op = object.__new__(kind)
    _set_operands(op, operands)
    op.results, op.location = results_for(op, result_types), location or _UNKNOWN
    op.properties, op.attributes, op.regions = dict(properties), dict(attributes), ()
    op.parent = op._next_op = op._prev_op = None
    if successors:
        op.successors = successors
    for region in regions:
        op.add_region(region)
    return op


def _accessor(field: BaseAccessor | BaseAttrAccessor) -> Callable[[Any], Any]:
    if type(field) is not BeforeVariadicSingleAccessor:
        return lambda op: _Values(x) if type(x := field.__get__(op)) is tuple else x
    index = field.idx
    if field.construct is VarIRConstruct.OPERAND:
        return lambda op: op._operands[index]
    return lambda op: op.results[index]


def shorten_accessors(kind: Any) -> None:
    """For one of our ops: its operands as a whole, and its operands and results by name."""
    kind.operands = property(attrgetter("_operands"), _set_operands)
    for name, field in vars(kind).copy().items():
        if getattr(field, "construct", None) in _VALUES:
            setattr(kind, name, property(_accessor(field)))


def _parent_op(op: Any) -> Operation | None:
    region = op.parent.parent if op.parent is not None else None
    return None if region is None else region.parent


_BY_IDENTITY = SSAValue, Operation, IRDLOperation
_SHORTCUTS = {
    **{(kind, "__hash__"): object.__hash__ for kind in _BY_IDENTITY},
    **{(kind, "__eq__"): object.__eq__ for kind in _BY_IDENTITY},
    (SSAValue, "type"): property(attrgetter("_type")),
    (OpResult, "owner"): property(attrgetter("op")),
    (Use, "operation"): property(attrgetter("_operation")),
    (Operation, "next_op"): property(attrgetter("_next_op")),
    (Operation, "prev_op"): property(attrgetter("_prev_op")),
    (Operation, "parent_op"): _parent_op,
    (Operation, "result_types"): property(lambda op: tuple([x._type for x in op.results])),
    (Operation, "walk"): _walk,
    (BlockOps, "__iter__"): lambda ops: _from_op(ops.block._first_op),
    (RegionBlocks, "__iter__"): lambda blocks: _from_block(blocks._region._first_block),
}
for (_class, _name), _shortcut in _SHORTCUTS.items():
    setattr(_class, _name, _shortcut)
