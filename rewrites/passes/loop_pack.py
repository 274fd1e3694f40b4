"""Copy what each perfect nest reads more than once to a buffer in the order that it is read.

The copies are made inside the first `depth` axes. Tile a nest first to pack a tile at a time.
"""

from xdsl.dialects.builtin import ModuleOp

from ...dialects import loop
from ...dialects.core.errors import UsageError
from ..driving.session import Session
from ..schedule.passes import perfect_nests, remark
from ..schedule.schedule import Schedule
from ..schedule.transforms import pack
from ..schedule.tree import Band, Step


def run(module: ModuleOp, session: Session, *, depth: int = 0) -> None:
    if depth < 0:
        raise UsageError(f"option 'depth' must not be negative, but is {depth}")
    for nest in perfect_nests(module):
        schedule = Schedule()
        band = schedule.lift(nest.op)
        outer, inner, body, copies = band.loops[:depth], band.loops[depth:], band.body, list[Step]()
        written = {nest.accesses[store].storage for store in nest.stores}
        for op, access in nest.accesses.items():
            moves = [x.var in access.address.variables() for x in inner if x.extent > 1]
            if not isinstance(op, loop.LoadOp) or all(moves) or not any(moves):
                continue
            if access.storage not in written and access.is_static:
                steps, body = pack(inner, body, op.result, op.result.type)
                copies += steps
            elif not any(op is x.load for x in nest.accumulations.values()):
                reason = "the nest writes its buffer" if access.is_static else "it is not static"
                remark(session, op, f"not packed: {reason}")
        if copies:
            steps = [*copies, Band(inner, body)]
            schedule.replace([nest.op], [Band(outer, steps)] if outer else steps)
