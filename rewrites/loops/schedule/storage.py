"""Finds the allocations that fusion makes needless, and erases them."""

from collections.abc import Sequence

from xdsl.ir import Operation, SSAValue

from ....dialects import loop
from ....dialects.core.ops import erase


def _with_views(buffer: SSAValue) -> list[SSAValue]:
    """Each view comes after its source."""
    found = [buffer]
    for source in found:
        found += [x.operation.result for x in source.uses if isinstance(x.operation, loop.ViewOp)]
    return found


def is_private(buffer: SSAValue, nests: Sequence[Operation]) -> bool:
    """Whether these perfect nests, in the block that allocates the buffer, are its only users."""
    users = (use.operation for view in _with_views(buffer) for use in view.uses)
    is_local = buffer.owner.parent is nests[0].parent
    return is_local and all(isinstance(op, loop.ViewOp) or op.parent_op() in nests for op in users)


def erase_if_unused(buffer: SSAValue) -> None:
    """With its views."""
    for view in reversed(_with_views(buffer)):
        if view.first_use is None and isinstance(view.owner, Operation):
            erase(view.owner)
