"""Lets a loop body or a branch compute a result in the buffer where it must end up.

A body that updates its state is lowered as `new = copy(state); change new; state = copy(new)`.
When the old state is not needed once `new` has changed, `new` can be `state` and both copies go.
That is what makes a scan linear in time.
"""

import math
from collections import defaultdict
from collections.abc import Iterator

from xdsl.ir import Block, Operation, SSAValue

from ...dialects import loop
from ...dialects.core.tensors import size_of
from ...dialects.core.values import erase


class CopyElider:
    """Removes the copies with which one block ends."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self._positions = {op: i for i, op in enumerate(block.walk())}

    def elide(self, copy: Operation) -> None:
        """The copy must be the block's only write to its target, and follow all to its source."""
        if (buffers := _copied_by(copy)) is None:
            return
        new, state = buffers
        allocation = new.owner
        if not isinstance(allocation, loop.AllocOp) or allocation.parent is not self._block:
            return
        touched: dict[Block, dict[Operation, set[SSAValue]]] = defaultdict(dict)
        for buffer in buffers:
            for op in _accesses_inside(self._block, buffer):
                if op.parent is not None and op is not copy:
                    touched[op.parent].setdefault(op, set()).add(buffer)
        redundant = [copy]

        def has_diverged(block: Block, diverged: bool) -> bool | None:
            """Whether `new` may differ from `state` after the block; `None` if that matters."""
            for op in sorted(touched[block], key=self._positions.__getitem__):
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

        if has_diverged(self._block, False) is None:
            return
        for op in redundant:
            erase(op)
        if new.type != state.type:
            view = loop.ViewOp.create(operands=[state], result_types=[new.type])
            view.location, state = allocation.location, view.result
            self._block.insert_op_before(view, allocation)
        new.replace_all_uses_with(state)
        erase(allocation)


def _accesses_inside(block: Block, buffer: SSAValue) -> Iterator[Operation]:
    """The ops that read or write the memory, and the ops around them up to the block."""
    aliases = [buffer]
    while aliases:
        for use in aliases.pop().uses:
            if isinstance(use.operation, loop.ViewOp):
                aliases.append(use.operation.result)
                continue
            path = [use.operation]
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
