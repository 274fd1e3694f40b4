"""Lets a loop body or a branch compute a result in the buffer where it must end up.

A body that updates its state is lowered as `new = copy(state); change new; state = copy(new)`.
When the old state is not needed once `new` has changed, `new` can be `state` and both copies go.
That is what makes a scan linear in time.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from xdsl.ir import Block, Operation, SSAValue

from ....dialects import loop
from ....dialects.core.ops import erase
from ....dialects.core.tensors import shape_of, size_of


def elide_copies(block: Block, copies: Iterable[Operation]) -> None:
    """Remove what can go of the copies with which a block ends.

    Each must be the block's only write to its target, and follow all writes to its source.
    """
    positions = {op: i for i, op in enumerate(block.walk())}
    for copy in copies:
        if (buffers := _copied_by(copy)) is None:
            continue
        new, state = buffers
        allocation = new.owner
        if not isinstance(allocation, loop.AllocOp) or allocation.parent is not block:
            continue
        if redundant := _redundant_copies(block, copy, new, state, positions):
            for op in redundant:
                erase(op)
            _replace_allocation(block, allocation, state)


def _redundant_copies(
    block: Block,
    last: Operation,
    new: SSAValue,
    state: SSAValue,
    positions: Mapping[Operation, int],
) -> list[Operation]:
    """Those that do nothing once `new` is `state`; none if the two must stay apart."""
    touched: dict[Block, dict[Operation, set[SSAValue]]] = defaultdict(dict)
    for buffer in new, state:
        for op in _accesses_inside(block, buffer):
            if op.parent is not None and op is not last:
                touched[op.parent].setdefault(op, set()).add(buffer)
    redundant = [last]

    def has_diverged(block: Block, diverged: bool) -> bool | None:
        """Whether `new` may differ from `state` after the block; `None` if that matters."""
        for op in sorted(touched[block], key=positions.__getitem__):
            if isinstance(op, loop.CaseOp):
                outcomes = [has_diverged(branch.block, diverged) for branch in op.branches]
                if None in outcomes:
                    return None
                diverged = any(outcomes)
            elif not diverged and _copied_by(op) == (state, new):
                redundant.append(op)
            else:
                diverged |= new in touched[block][op]
                if diverged and state in touched[block][op]:
                    return None
        return diverged

    return [] if has_diverged(block, False) is None else redundant


def _replace_allocation(block: Block, allocation: loop.AllocOp, buffer: SSAValue) -> None:
    if allocation.result.type != buffer.type:
        view = loop.ViewOp.of(buffer, shape_of(allocation.result))
        view.location, buffer = allocation.location, view.result
        block.insert_op_before(view, allocation)
    allocation.result.replace_all_uses_with(buffer)
    erase(allocation)


def _accesses_inside(block: Block, buffer: SSAValue) -> Iterator[Operation]:
    """The ops that read or write the memory, and the ops around them up to the block."""
    for user in loop.users_of(buffer):
        path = [user]
        while path[-1].parent is not block and (parent := path[-1].parent_op()):
            path.append(parent)
        if path[-1].parent is block:
            yield from path


def _copied_by(op: Operation) -> tuple[SSAValue, SSAValue] | None:
    """The source and the target, if the op is a nest that only copies all of one to the other."""
    if not isinstance(op, loop.NestOp):
        return None
    match list(op.body.ops):
        case [loop.LoadOp() as load, loop.StoreOp() as store] if store.value is load.result:
            variables = loop.Variables()
            axes = tuple(variables.of(axis).expr for axis in op.body.block.args)
            is_whole = (
                load.target.type == store.target.type
                and size_of(load.target) == math.prod(axis.extent for axis in op.axes)
                and load.subscripts(variables) == store.subscripts(variables) == axes
            )
            if is_whole and not store.is_masked:
                return loop.storage_of(load.target), loop.storage_of(store.target)
    return None
