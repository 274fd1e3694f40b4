"""Copy what each perfect nest reads more than once to a buffer in the order that it is read.

The copies are made inside the first `depth` axes. Tile a nest first to pack a tile at a time.
"""

from xdsl.dialects.builtin import ModuleOp

from ...dialects import loop
from ..driving.session import Session
from ..schedule.candidates import perfect_nests
from ..schedule.diagnostics import remark, require_sizes
from ..schedule.packing import pack_loads, reread_loads, why_not_packed


def run(module: ModuleOp, session: Session, *, depth: int = 0) -> None:
    require_sizes(0, depth=depth)
    for nest in perfect_nests(module):
        loads: list[loop.LoadOp] = []
        for load in reread_loads(nest, depth):
            if reason := why_not_packed(nest, load):
                remark(session, load, f"not packed: {reason}")
            else:
                loads.append(load)
        if loads:
            pack_loads(nest, depth, loads)
