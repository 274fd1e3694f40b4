"""Puts new ops into a program, for the passes that do without the driver."""

from collections.abc import Iterable, Sequence

from xdsl.dialects.builtin import UnknownLoc
from xdsl.ir import Operation, SSAValue

from ...dialects.core.ops import erase
from .builder import Builder, built_by
from .casts import keep_declared_type


def inherit_location(new_ops: Iterable[Operation], origin: Operation) -> None:
    """Ops that were cloned keep their own."""
    for op in (inner for new in new_ops for inner in new.walk()):
        if isinstance(op.location, UnknownLoc):
            op.location = origin.location


def insert_built(b: Builder, before: Operation) -> None:
    """Move what a builder holds in front of an op, at that op's location."""
    assert before.parent is not None
    ops = built_by(b)
    inherit_location(ops, before)
    before.parent.insert_ops_before(ops, before)
    ops.clear()


def replace_op(op: Operation, values: Sequence[SSAValue]) -> None:
    """Erase an op in favour of values that stand before it."""
    block = op.parent
    assert block is not None
    for old, new in zip(op.results, values, strict=False):
        keep_declared_type(old, new, lambda made: block.insert_op_before(made, op))
        old.replace_all_uses_with(new)
    erase(op)
