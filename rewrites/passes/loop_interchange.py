"""Reorder the axes of each perfect nest that has as many as `order` names, where that is legal.

`order=2,0,1` makes axis 2 the outermost. Without it, parallel axes move outside reduce axes.
"""

from xdsl.dialects.builtin import ModuleOp

from ...analysis.dependences import why_not_reordered
from ...dialects.core.errors import UsageError
from ..driving.session import Session
from ..schedule.candidates import perfect_nests
from ..schedule.diagnostics import remark
from ..schedule.schedule import Schedule
from ..schedule.tree import Band


def run(module: ModuleOp, session: Session, *, order: tuple[int, ...] = ()) -> None:
    if sorted(order) != list(range(len(order))):
        raise UsageError(f"option 'order' must be a permutation, not {list(order)}")
    for nest in perfect_nests(module, rank=len(order)):
        axes = [nest.axes[i] for i in order] or [*nest.parallel, *nest.reduced]
        if reason := why_not_reordered(nest, axes):
            remark(session, nest.op, f"not interchanged: {reason}")
        elif axes != nest.axes:
            schedule = Schedule()
            band = schedule.lift(nest.op)
            schedule.replace([nest.op], [Band([band.loops[x.position] for x in axes], band.body)])
