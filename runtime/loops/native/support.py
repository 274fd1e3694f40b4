"""Says which nests compile, and about how long one takes."""

import math
from collections.abc import Sequence

from xdsl.dialects import arith
from xdsl.ir import Attribute, Operation

from ....analysis.dependences import innermost_band
from ....analysis.nests import Nest
from ....analysis.sums import LONG_SUM
from ....dialects import loop
from ....dialects.core.affine import ceil_div
from ....dialects.core.ops import enclosing
from ....dialects.core.tensors import element_of
from ....dialects.mhlo import GUARD
from .arithmetic import SCALARS, cost_of, instruction_for

LONG_WORK = 1 << 28
"""In instructions: a tenth of a second or less. Whatever runs for longer must heed Ctrl-C."""

_ALWAYS_COMPILED = (
    loop.AllocOp | loop.ConstantOp | loop.ViewOp | loop.IndexOp | loop.CaseOp | loop.ConditionOp
)


def why_not_compiled(root: loop.NestOp | loop.WhileOp) -> str | None:
    # A loop inside the root would have no way to pause.
    ops = (op for op in root.walk() if not (op is root and isinstance(op, loop.WhileOp)))
    return next(filter(None, map(_why_not, ops)), None)


def _why_not(op: Operation) -> str | None:
    match op:
        case loop.NestOp():
            is_long = _has_long_sum_in_memory(op)
            return "a long sum runs along an axis that is not innermost" if is_long else None
        case loop.AccessOp():
            return _why_not_held(loop.register_type(element_of(op.target)))
        case loop.LibraryOp() if op.routine.data == GUARD and not enclosing(op, loop.NestOp):
            return None
        case arith.ConstantOp():
            return _why_not_held(op.result.type)
    if isinstance(op, _ALWAYS_COMPILED) or instruction_for(op):
        return None
    return f"{op.name} on {op.operands[-1].type} is rare" if op.operands else f"{op.name} is rare"


def _why_not_held(type: Attribute) -> str | None:
    return None if type in SCALARS else f"{type} is rare"


def _has_long_sum_in_memory(op: loop.NestOp) -> bool:
    axes = op.axes
    outer = axes[: innermost_band(axes)]
    if (terms := math.prod(x.extent for x in outer if x.kind == loop.REDUCE)) <= LONG_SUM:
        return False
    nest = Nest(op)
    sums = (a for a in nest.accumulations.values() if a.total_type(terms) != a.term.type)
    return any(nest.accesses[a.store].address.is_static for a in sums)


def work_of(op: Operation) -> int:
    """Roughly the instructions that running the op takes, or one trip of a `loop.while`."""
    if not op.regions:
        return cost_of(op)
    trips = trips_of(op.axes) if isinstance(op, loop.NestOp) else 1
    return trips * sum(work_of(inner) for region in op.regions for inner in region.block.ops)


def trips_of(axes: Sequence[loop.Axis]) -> int:
    """How often a body inside these axes runs, on a whole vector each time."""
    return math.prod(ceil_div(axis.extent, axis.lanes) for axis in axes)
