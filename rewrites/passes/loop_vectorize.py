"""Give each perfect nest a vector axis, and the order, unrolling and tiles that suit it.

`vector-bits` overrides the host's. Nests that have a `vector` or `unroll` already are left alone.
"""

from dataclasses import replace

from xdsl.dialects.builtin import ModuleOp

from ...analysis.dependences import only_accumulates, why_not_reordered
from ...analysis.machine import host
from ...runtime.loops.native.support import why_not_compiled
from ..driving.session import Session
from ..schedule.passes import is_scheduled, perfect_nests, require_sizes
from ..schedule.schedule import Schedule
from ..schedule.transforms import vectorized
from ..schedule.tree import Band
from ..schedule.vectors import lanes_for, vectorize


def run(module: ModuleOp, session: Session, *, vector_bits: int | None = None) -> None:
    machine = replace(host(), **require_sizes(vector_bits=vector_bits))
    for nest in perfect_nests(module):
        if is_scheduled(nest) or nest.iterations == 1 or why_not_compiled(nest.op):
            continue
        schedule = Schedule()
        band = schedule.lift(nest.op)
        if why_not_reordered(nest, sorted(nest.axes, key=nest.reduced.__contains__)) is None:
            band = Band(sorted(band.loops, key=lambda x: not x.is_parallel), band.body)
            is_sum = only_accumulates(nest, nest.reduced)
            band = vectorize(schedule, band, machine, may_split_sums=is_sum)
        elif band.loops[-1].is_parallel:
            last = vectorized(band.loops[-1], lanes_for(band.body, machine))
            band = Band([*band.loops[:-1], last], band.body)
        schedule.replace([nest.op], schedule.peel([band]))
