"""The structure of any op, whatever its dialect: its name, its blocks and what they use."""

import re
from collections.abc import Iterator
from typing import TypeVar

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, SymbolRefAttr, UnregisteredOp
from xdsl.ir import Attribute, Block, Operation, ParametrizedAttribute, Region, SSAValue
from xdsl.traits import IsTerminator

from .opaque import OpaqueAttr

OpT = TypeVar("OpT", bound=Operation)


class HoldsSymbols(ParametrizedAttribute):
    """An attribute whose parameters may refer to symbols."""


def name_of(op: Operation) -> str:
    return op.op_name.data if isinstance(op, UnregisteredOp) else op.name


def dialect_of(op: Operation) -> str:
    return name_of(op).partition(".")[0]


def blocks_of(op: Operation) -> list[Block]:
    """Those of its own regions, without the blocks inside them."""
    return [block for region in op.regions for block in region.blocks]


def body_of(block: Block) -> list[Operation]:
    """The ops before the terminator."""
    return list(block.ops)[:-1]


def values_in(op: Operation) -> Iterator[SSAValue]:
    """The block arguments and results of everything inside it, block by block."""
    for block in op.walk_blocks():
        yield from block.args
        for inner in block.ops:
            yield from inner.results


def enclosing(op: Operation | None, kind: type[OpT]) -> OpT | None:
    """The op itself, or the nearest around it, that is of this kind."""
    while op is not None and not isinstance(op, kind):
        op = op.parent_op()
    return op


def is_graph(op: Operation | None) -> bool:
    """Whether the ops in its region may come in any order, as in `tf_executor.graph`."""
    return getattr(op, "IS_GRAPH", False)


def is_terminator(op: Operation) -> bool:
    return op.next_op is None and op.has_trait(IsTerminator, value_if_unregistered=False)


def erase(op: Operation) -> None:
    """Unlike xDSL's `erase`, it leaves the uses of the results to the caller."""
    op.detach()
    op.drop_all_references()


def returned_by(region: Region) -> tuple[SSAValue, ...]:
    terminator = region.block.last_op
    return () if terminator is None else tuple(terminator.operands)


def are_equivalent(a: Region, b: Region) -> bool:
    """Whether two regions are spelled alike. xDSL's own test overlooks the types of results."""
    pairs = zip(a.walk(), b.walk(), strict=False)
    return a.is_structurally_equivalent(b) and all(
        x.result_types == y.result_types for x, y in pairs
    )


def captured_by(op: Operation) -> list[SSAValue]:
    """The values from outside the op that it or its regions use, in order of first use."""
    if not op.regions:
        return list(dict.fromkeys(op.operands))
    inside = {*op.results, *values_in(op)}
    used = (value for inner in op.walk() for value in inner.operands)
    return list(dict.fromkeys(value for value in used if value not in inside))


def symbols_used_by(op: Operation) -> Iterator[str]:
    """The symbols that the op and everything inside it refer to."""
    for inner in op.walk():
        pending: list[Attribute] = [*inner.properties.values(), *inner.attributes.values()]
        while pending:
            match pending.pop():
                case SymbolRefAttr(root_reference=root):
                    yield root.data
                case ArrayAttr(data=items):
                    pending.extend(items)
                case DictionaryAttr(data=entries):
                    pending.extend(entries.values())
                case HoldsSymbols(parameters=parts):
                    pending.extend(parts)
                case OpaqueAttr(spelling=spelling):
                    named = re.findall(r'@"([^"]*)"|@([\w$.]+)|"[^"]*"', spelling.data)
                    yield from filter(None, map("".join, named))
