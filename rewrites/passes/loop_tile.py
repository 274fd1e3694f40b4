"""Tile each perfect nest that has an axis for each of `sizes`, where that is legal.

A size of 0 leaves its axis whole. Partial tiles get nests of their own. Without `sizes`, the last
three axes of every perfect nest are tiled by 32.
"""

from xdsl.dialects.builtin import ModuleOp

from ...analysis.dependences import why_not_tiled
from ...dialects.core.errors import UsageError
from ..driving.session import Session
from ..schedule.candidates import perfect_nests
from ..schedule.diagnostics import remark
from ..schedule.schedule import Schedule
from ..schedule.transforms import tile

_DEFAULT_SIZES = 32, 32, 32
_MOST_PARTIAL_AXES = 8
"""Each axis with a partial tile doubles the code."""


def run(module: ModuleOp, session: Session, *, sizes: tuple[int, ...] = ()) -> None:
    if min(sizes, default=0) < 0:
        raise UsageError(f"option 'sizes' must not be negative, but is {list(sizes)}")
    for nest in perfect_nests(module, rank=len(sizes)):
        own = sizes or ([0] * len(nest.axes) + [*_DEFAULT_SIZES])[-len(nest.axes) :]
        tiled = {x: size for x, size in zip(nest.axes, own, strict=True) if 0 < size < x.extent}
        reason = why_not_tiled(nest, tiled)
        if sum(x.extent % size > 0 for x, size in tiled.items()) > _MOST_PARTIAL_AXES:
            reason = f"more than {_MOST_PARTIAL_AXES} axes would have partial tiles"
        if reason:
            remark(session, nest.op, f"not tiled: {reason}")
        elif tiled:
            schedule = Schedule()
            band = tile(schedule, schedule.lift(nest.op), own)
            schedule.replace([nest.op], schedule.peel([band]))
