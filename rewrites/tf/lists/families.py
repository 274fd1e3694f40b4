"""The lists that meet in an op, a loop or a conditional form a family, and are held alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue
from xdsl.utils.disjoint_set import DisjointSet

from ....dialects import tf
from ....dialects.core.base import IdentityLike
from ....dialects.core.ops import blocks_of, returned_by, values_in
from ....dialects.core.tensors import Dims, NotKnown
from ....dialects.tf_type import is_variant
from ...framework.casts import CAST


@dataclass
class Family:
    lists: list[SSAValue] = field(default_factory=list)
    ops: list[Operation] = field(default_factory=list)
    """Those that take or give the lists, or whose regions do, in the order of the program."""


def is_copy(op: Operation) -> bool:
    return isinstance(op, IdentityLike) or op.name == CAST


def is_transparent(op: Operation) -> bool:
    """Whether the op passes lists on, or adds them, so that they keep their shapes."""
    kinds = tf.AddNOp, tf.ZerosLikeOp, tf.WhileRegionOp, tf.BranchRegionLike, tf.YieldOp
    return isinstance(op, kinds) or is_copy(op)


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


def families_in(module: ModuleOp) -> list[Family]:
    if not any(isinstance(op, tf.ListOp) for op in module.walk()):
        return []
    lists = list(filter(is_variant, values_in(module)))
    sets = DisjointSet[SSAValue](lists)
    for op in module.walk():
        for group in _links(op):
            for other in group[1:] if group and is_variant(group[0]) else ():
                sets.union(group[0], other)
    families: dict[SSAValue, Family] = {}
    for value in lists:
        families.setdefault(sets.find(value), Family()).lists.append(value)
    for op in module.walk():
        values = *op.operands, *op.results, *(x for block in blocks_of(op) for x in block.args)
        for root in {sets.find(x) for x in values if is_variant(x)}:
            families[root].ops.append(op)
    return list(families.values())


def declared_dims(value: SSAValue) -> Dims | None:
    """The `element_shape` that a list was made with, whichever way the program went."""
    found, seen, pending = set[Dims | None](), set[SSAValue](), [value]
    while pending:
        if (value := pending.pop()) in seen:
            continue
        seen.add(value)
        op = value.owner if isinstance(value.owner, Operation) else value.owner.parent_op()
        if isinstance(op, tf.ListOp) and value is op.results[0] and op.GIVES_LIST:
            if shape := op.made_with:
                found.add(tf.element_dims(shape))
            else:
                pending.append(op.operands[0])
        elif op is not None and is_transparent(op):
            pending += next(group for group in _links(op) if value in group)
        else:
            raise NotKnown("the list comes from outside")
    if len(found) != 1:
        raise NotKnown("the list may have been made with several shapes")
    return found.pop()
