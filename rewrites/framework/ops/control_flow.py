"""Builds loops and branches. A callback builds into its own region."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Region, SSAValue

from ....dialects import mhlo
from ....dialects.core.operators import Tensor
from ....dialects.core.ops import body_of, returned_by
from .making import insert, make_all, region
from .movement import constant

_Callback: TypeAlias = Callable[..., Tensor | Sequence[Tensor]]


def while_loop(state: Sequence[Tensor], cond: _Callback, body: _Callback) -> list[Tensor]:
    """`while cond(*state): state = body(*state)`"""
    types = [value.type for value in state]
    return make_all(mhlo.WhileOp, *state, regions=[region(types, cond), region(types, body)])


def for_loop(count: Tensor, state: Sequence[Tensor], body: _Callback) -> list[Tensor]:
    """`for i in range(count): state = body(i, *state)`"""

    def step(i: Tensor, *state: Tensor) -> list[Tensor]:
        new = body(i, *state)
        return [i + 1, *([new] if isinstance(new, Tensor) else new)]

    start = constant(0, count.element)
    return while_loop([start, *state], lambda i, *_: i < count, step)[1:]


def if_else(pred: Tensor, on_true: _Callback, on_false: _Callback) -> list[Tensor]:
    """`on_true() if pred else on_false()`"""
    return make_all(mhlo.IfOp, pred, regions=[region([], on_true), region([], on_false)])


def case(index: Tensor, branches: Sequence[_Callback]) -> list[Tensor]:
    """`branches[index]()`, or the last branch if the index is out of range."""
    return make_all(mhlo.CaseOp, index, regions=[region([], branch) for branch in branches])


def stop_gradient(x: Tensor) -> Tensor:
    """The same value, through which no gradient flows."""
    barrier = insert(mhlo.OptimizationBarrierOp.make(x))
    barrier.attributes[mhlo.STOP_GRADIENT] = UnitAttr()
    return barrier.results[0]


def inline_region(region: Region, *arguments: SSAValue) -> list[Tensor]:
    """Copy a region's ops into the builder, and give what the region returns."""
    values: dict[Any, Any] = dict(zip(region.block.args, arguments, strict=True))
    for op in body_of(region.block):
        insert(op.clone(values))
    return [values.get(value, value) for value in returned_by(region)]


def part_of_region(
    whole: Region, taken: Sequence[int], returned: Sequence[int], others: Sequence[Tensor] = ()
) -> Region:
    """A copy that takes and returns only some positions. `others` fills in the other arguments."""

    def body(*arguments: Tensor) -> list[Tensor]:
        results = inline_region(whole, *replaced(others, taken, arguments))
        return [results[i] for i in returned]

    return region([whole.block.args[i].type for i in taken], body)


def loop_over_part(op: mhlo.WhileOp, carried: Sequence[int]) -> list[Tensor]:
    """The results of a loop like `op` that carries only some state; the rest stays as it starts."""
    inits = op.operands
    cond = part_of_region(op.cond, carried, [0], inits)
    body = part_of_region(op.body, carried, carried, inits)
    loop = insert(mhlo.WhileOp.make(*(inits[i] for i in carried), regions=[cond, body]))
    loop.attributes = dict(op.attributes)
    return replaced(inits, carried, loop.results)


def replaced(
    values: Sequence[Tensor], positions: Sequence[int], new: Sequence[Tensor]
) -> list[Tensor]:
    changes = dict(zip(positions, new, strict=True))
    return [changes.get(i, value) for i, value in enumerate(values)]
