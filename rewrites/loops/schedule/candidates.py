"""The nests and buffers that a schedule may change."""

from collections.abc import Iterator, Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from ....analysis.nests import Nest
from ....analysis.races import order_unproven_axes
from ....dialects import loop
from ...framework.driving.session import Session


def distrust(module: ModuleOp, session: Session) -> None:
    """Before the first schedule, since each relies on `parallel`."""
    if session.trusted is not module:
        order_unproven_axes(module)
        session.trusted = module


def perfect_nests(module: ModuleOp, rank: int = 0) -> Iterator[Nest]:
    """Those that store something, and have `rank` axes if it is given.

    Each may be replaced, along with others, before the next is found.
    """
    for op in [op for op in module.walk() if isinstance(op, loop.NestOp)]:
        is_wanted = op.parent is not None and rank in (0, len(op.extents))
        if is_wanted and is_schedulable(nest := Nest(op)):
            yield nest


def is_schedulable(nest: Nest) -> bool:
    is_arithmetic = all(len(x.results) == 1 or x in nest.accesses for x in nest.op.body.ops)
    return bool(nest.is_perfect and is_arithmetic and nest.axes and nest.iterations and nest.stores)


def is_scheduled(nest: Nest) -> bool:
    return any(axis.step > 1 for axis in nest.op.axes)


def is_private(buffer: SSAValue, nests: Sequence[Operation]) -> bool:
    """Whether these perfect nests, in the block that allocates the buffer, are its only users."""
    is_local = buffer.owner.parent is nests[0].parent
    return is_local and all(op.parent_op() in nests for op in loop.users_of(buffer))
