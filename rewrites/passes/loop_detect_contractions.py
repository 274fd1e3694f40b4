"""Report the index sets of each contraction, or why a nest is not one. The IR is not changed.

It reads `loop.nest`, and perfect nests of `affine.for` and `scf.for`.
"""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...analysis.contractions import Contraction, find_contraction
from ...analysis.nests import Nest
from ...analysis.upstream_loops import ForOp, perfectly_nested, read_nest
from ...dialects import loop
from ..driving.session import Session
from ..schedule.diagnostics import remark


def run(module: ModuleOp, session: Session) -> None:
    seen: set[Operation] = set()
    for op in module.walk():
        if isinstance(op, ForOp) and op not in seen:
            seen.update(loops := perfectly_nested(op))
            nest = read_nest(loops)
        elif isinstance(op, loop.NestOp):
            nest = Nest(op)
        else:
            continue
        found = nest if isinstance(nest, str) else find_contraction(nest)
        message = f"not a contraction: {found}" if isinstance(found, str) else _sets(found)
        remark(session, op, message)


def _sets(found: Contraction) -> str:
    """An axis that has no name goes by its position."""
    names = [x.name_hint or f"d{x.index}" for x in found.nest.op.body.block.args]
    sets = {"B": found.batch, "I": found.rows, "J": found.columns, "P": found.summed}
    spelled = (
        f"{key} = ({', '.join(names[x.position] for x in axes)})" for key, axes in sets.items()
    )
    return f"{'convolution' if found.has_windows else 'contraction'}: {', '.join(spelled)}"
