"""Builds loops and branches in a rule. Each callback takes a builder for its own region."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from xdsl.ir import Region, SSAValue

from ....dialects import mhlo
from ....dialects.core.ops import body_of, returned_by
from ....dialects.core.tensors import element_of
from ..builder import Builder

_Callback: TypeAlias = Callable[..., SSAValue | Sequence[SSAValue]]


def while_loop(
    b: Builder, state: Sequence[SSAValue], cond: _Callback, body: _Callback
) -> list[SSAValue]:
    """`while cond(b, *state): state = body(b, *state)`"""
    types = [value.type for value in state]
    return b.make_all(mhlo.WhileOp, *state, regions=[b.region(types, cond), b.region(types, body)])


def for_loop(
    b: Builder, count: SSAValue, state: Sequence[SSAValue], body: _Callback
) -> list[SSAValue]:
    """`for i in range(count): state = body(b, i, *state)`"""

    def step(b: Builder, i: SSAValue, *state: SSAValue) -> list[SSAValue]:
        new = body(b, i, *state)
        return [b.add(i, 1), *([new] if isinstance(new, SSAValue) else new)]

    start = b.constant(0, element_of(count))
    return while_loop(b, [start, *state], lambda b, i, *_: b.compare("LT", i, count), step)[1:]


def if_else(b: Builder, pred: SSAValue, on_true: _Callback, on_false: _Callback) -> list[SSAValue]:
    """`on_true(b) if pred else on_false(b)`"""
    return b.make_all(mhlo.IfOp, pred, regions=[b.region([], on_true), b.region([], on_false)])


def case(b: Builder, index: SSAValue, branches: Sequence[_Callback]) -> list[SSAValue]:
    """`branches[index](b)`, or the last branch if the index is out of range."""
    return b.make_all(mhlo.CaseOp, index, regions=[b.region([], branch) for branch in branches])


def inline_region(b: Builder, region: Region, *arguments: SSAValue) -> list[SSAValue]:
    """Copy a region's ops into the builder, and give what the region returns."""
    values: dict[SSAValue, SSAValue] = dict(zip(region.block.args, arguments, strict=True))
    for op in body_of(region.block):
        b.insert(op.clone(values))
    return [values.get(value, value) for value in returned_by(region)]


def part_of_region(
    b: Builder,
    region: Region,
    taken: Sequence[int],
    returned: Sequence[int],
    others: Sequence[SSAValue] = (),
) -> Region:
    """A copy that takes and returns only some positions. `others` fills in the other arguments."""

    def body(b: Builder, *arguments: SSAValue) -> list[SSAValue]:
        results = inline_region(b, region, *replaced(others, taken, arguments))
        return [results[i] for i in returned]

    return b.region([region.block.args[i].type for i in taken], body)


def loop_over_part(b: Builder, op: mhlo.WhileOp, carried: Sequence[int]) -> list[SSAValue]:
    """The results of a loop like `op` that carries only some state; the rest stays as it starts."""
    inits = op.operands
    cond = part_of_region(b, op.cond, carried, [0], inits)
    body = part_of_region(b, op.body, carried, carried, inits)
    loop = b.insert(mhlo.WhileOp.make(*(inits[i] for i in carried), regions=[cond, body]))
    loop.attributes = dict(op.attributes)
    return replaced(inits, carried, loop.results)


def replaced(
    values: Sequence[SSAValue], positions: Sequence[int], new: Sequence[SSAValue]
) -> list[SSAValue]:
    changes = dict(zip(positions, new, strict=True))
    return [changes.get(i, value) for i, value in enumerate(values)]
