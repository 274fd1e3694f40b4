"""What the values in a loop depend on, and copies of a loop with some of them changed."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from xdsl.ir import Block, BlockArgument, Operation, Region, SSAValue

from .....dialects import mhlo
from .....dialects.core.ops import body_of, captured_by, erase, returned_by
from .....dialects.core.values import is_dead, is_pure, may_fail
from ....framework import Tensor, ops

Lookup: TypeAlias = Callable[[SSAValue], Tensor]
"""The copy of a value."""
Recipes: TypeAlias = Mapping[Any, Callable[[Lookup], Tensor]]
"""What to build in place of some values of a region."""


def block_of(x: SSAValue) -> Block | None:
    return x.block if isinstance(x, BlockArgument) else x.owner.parent  # pyright: ignore[reportReturnType]


def is_outside(loop: mhlo.WhileOp, x: SSAValue) -> bool:
    return block_of(x) not in (loop.cond.block, loop.body.block)


def behind(
    block: Block, outputs: Iterable[SSAValue], known: Container[SSAValue] = ()
) -> Iterator[Operation | BlockArgument]:
    """The block's arguments and ops that lead to the outputs, each after those that it uses."""
    pending: list[SSAValue | Operation] = list(outputs)
    seen = set[SSAValue | Operation]()
    while pending:
        if isinstance(item := pending.pop(), Operation):
            yield item
        elif item in known or block_of(item) is not block:
            continue
        elif (source := item if isinstance(item, BlockArgument) else item.owner) not in seen:
            seen.add(source)  # pyright: ignore[reportArgumentType]
            if isinstance(source, Operation):
                pending += [source, *captured_by(source)]
            else:
                yield source  # pyright: ignore[reportReturnType]


def effects_in(region: Region) -> list[Operation]:
    return [op for op in body_of(region.block) if not is_pure(op) or may_fail(op)]


def state_needed_for(loop: mhlo.WhileOp, positions: Iterable[int]) -> list[int]:
    """The state that these results, the condition and the loop's effects depend on."""
    news, seen = returned_by(loop.body), set[SSAValue]()

    def read_for(region: Region, outputs: Iterable[SSAValue]) -> Iterator[int]:
        for source in behind(region.block, outputs, seen):
            seen.update(source.results if isinstance(source, Operation) else [source])
            if isinstance(source, BlockArgument):
                yield source.index

    pending, needed = [*positions, *read_for(loop.cond, returned_by(loop.cond))], set[int]()
    for region in loop.regions:
        pending += read_for(region, (x for op in effects_in(region) for x in captured_by(op)))
    while pending:
        if (i := pending.pop()) not in needed:
            needed.add(i)
            pending += read_for(loop.body, [news[i]])
    return sorted(needed)


def used_results(op: Operation) -> list[int]:
    return [x.index for x in op.results if x.first_use]


def copy_of(region: Region, given: Mapping[SSAValue, Tensor], recipes: Recipes) -> list[Tensor]:
    """`ops.inline_region`, with some values given and others built anew."""
    values: dict[Any, Any] = dict(given)

    def lookup(x: SSAValue) -> Tensor:
        return values.get(x, x)

    values |= {x: recipes[x](lookup) for x in region.block.args if x in recipes}
    for op in body_of(region.block):
        if op.results and op.results[0] in recipes:
            values |= {x: recipes[x](lookup) for x in op.results}
        else:
            ops.insert(op.clone(values))
    return list(map(lookup, returned_by(region)))


def pruned(region: Region) -> Region:
    """Without its dead ops, which would count in its cost."""
    for op in reversed(body_of(region.block)):
        if is_dead(op):
            erase(op)
    return region


def rebuilt(
    loop: mhlo.WhileOp,
    carried: Sequence[int] | None = None,
    recipes: Recipes | None = None,
    inits: Mapping[int, Tensor] | None = None,
) -> list[Tensor]:
    """The results of a copy of the loop. State that it does not carry stays as it starts."""
    carried = range(len(loop.operands)) if carried is None else carried
    inits = inits or {}
    starts = ops.replaced(loop.operands, list(inits), list(inits.values()))
    types = [inits.get(i, loop.body.block.args[i]).type for i in carried]

    def copy(region: Region, returned: Sequence[int]) -> Region:
        def build(*state: Tensor) -> list[Tensor]:
            given = zip(region.block.args, ops.replaced(starts, carried, state), strict=True)
            results = copy_of(region, dict(given), recipes or {})
            return [results[i] for i in returned]

        return pruned(ops.region(types, build))

    regions = [copy(loop.cond, [0]), copy(loop.body, carried)]
    new = ops.insert(mhlo.WhileOp.make(*(starts[i] for i in carried), regions=regions))
    new.attributes = dict(loop.attributes)
    return ops.replaced(starts, carried, new.results)


def if_it_runs(
    loop: mhlo.WhileOp, then: Callable[[], Any], inits: Sequence[Tensor]
) -> list[Tensor]:
    """`then()` if the loop makes a first trip, and otherwise `inits`."""
    (runs,) = ops.inline_region(loop.cond, *loop.operands)
    return ops.if_else(runs, then, lambda: inits)
