"""When each value of a block is needed for the last time."""

from collections.abc import Callable

from xdsl.ir import Block, Operation, SSAValue

from ..dialects.core.ops import captured_by


def last_uses(block: Block) -> list[tuple[Operation, list[SSAValue]]]:
    """Each op, with the results of the block's ops that nothing after it uses."""
    needed: set[SSAValue] = set()
    schedule: list[tuple[Operation, list[SSAValue]]] = []
    for op in reversed(block.ops):
        touched = [x for x in (*captured_by(op), *op.results) if x not in needed]
        needed.update(touched)
        dying = [x for x in touched if isinstance(x.owner, Operation) and x.owner.parent is block]
        schedule.append((op, dying))
    return schedule[::-1]


def peak_usage(block: Block, cost: Callable[[SSAValue], int]) -> tuple[int, Operation | None]:
    """The greatest total cost of the values that are live at once, and the op that reaches it."""
    live, peak = 0, (0, None)
    for op, dying in last_uses(block):
        live += sum(map(cost, op.results))
        inner = (peak_usage(b, cost)[0] for region in op.regions for b in region.blocks)
        if (total := live + max(inner, default=0)) > peak[0]:
            peak = total, op
        live -= sum(map(cost, dying))
    return peak
