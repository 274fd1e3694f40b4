"""Quicker forms of the few accessors of xDSL's that every pass calls for every op.

Each behaves as the one that it replaces. They use xDSL's private fields, which is why its minor
version is pinned.
"""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any

from xdsl.ir import Operation, OpResult, SSAValue
from xdsl.irdl.operations import (
    BaseAccessor,
    BaseAttrAccessor,
    BeforeVariadicSingleAccessor,
    VarIRConstruct,
)

_item = tuple.__getitem__
_FIELDS = {VarIRConstruct.OPERAND: "_operands", VarIRConstruct.RESULT: "results"}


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


class _Operands(tuple[SSAValue, ...]):
    """They are read as a plain tuple is, and assigned to as xDSL's are."""

    op: Any

    def __setitem__(self, index: int, value: SSAValue) -> None:
        _OPERANDS.fget(self.op)[index] = value


_OPERANDS: Any = Operation.operands


def _operands(op: Any) -> _Operands:
    operands = _Operands(op._operands)
    operands.op = op
    return operands


def _accessor(field: BaseAccessor) -> Callable[[Any], Any]:
    held, index = attrgetter(_FIELDS[field.construct]), field.idx
    if type(field) is BeforeVariadicSingleAccessor:
        return lambda op: _item(held(op), index)
    return lambda op: field.index(held(op))


def shorten_accessors(kind: Any) -> None:
    """For one of our ops: its operands as a whole, and its operands and results by name."""
    kind.__eq__, kind.__hash__ = object.__eq__, object.__hash__
    fields = vars(kind).copy()
    if not any(isinstance(field, BaseAttrAccessor) for field in fields.values()):
        kind.operands = property(_operands, _OPERANDS.fset)
    for name, field in fields.items():
        if isinstance(field, BaseAccessor) and field.construct in _FIELDS:
            setattr(kind, name, property(_accessor(field)))


_SHORTCUTS = {
    (SSAValue, "type"): property(attrgetter("_type")),
    (OpResult, "owner"): property(attrgetter("op")),
    (Operation, "next_op"): property(attrgetter("_next_op")),
    (Operation, "prev_op"): property(attrgetter("_prev_op")),
    (Operation, "walk"): _walk,
}
for (_class, _name), _shortcut in _SHORTCUTS.items():
    setattr(_class, _name, _shortcut)
