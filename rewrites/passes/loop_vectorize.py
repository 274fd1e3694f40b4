"""Give each perfect nest a vector axis, and the order, unrolling and tiles that suit it.

`vector-bits` overrides the host's. Nests that have a `vector` or `unroll` already are left alone.
"""

from dataclasses import replace

from xdsl.dialects.builtin import ModuleOp

from ...analysis.machine import host
from ...runtime.loops.native.support import why_not_compiled
from ..driving.session import Session
from ..schedule.candidates import is_scheduled, perfect_nests
from ..schedule.diagnostics import require_sizes
from ..schedule.vectors import vectorize_nest


def run(module: ModuleOp, session: Session, *, vector_bits: int | None = None) -> None:
    machine = replace(host(), **require_sizes(vector_bits=vector_bits))
    for nest in perfect_nests(module):
        if nest.iterations > 1 and not is_scheduled(nest) and not why_not_compiled(nest.op):
            vectorize_nest(nest, machine)
