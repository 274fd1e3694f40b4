"""Says which nests compile, and about how long one takes."""

import math

from xdsl.dialects import arith
from xdsl.dialects.builtin import f32
from xdsl.ir import Operation

from ....analysis.dependences import innermost_band
from ....analysis.nests import Nest
from ....dialects import loop
from ....dialects.core.tensors import element_of
from ...numerics import LONG_SUM
from .arithmetic import SCALARS, cost_of, instruction_for

LONG_SUM_OF_PRODUCTS = 8192
"""A fused multiply-add rounds half as often, so these stay in f32 for longer than other sums."""


def why_not_compiled(root: loop.NestOp | loop.WhileOp) -> str | None:
    for op in root.walk():
        match op:
            case loop.WhileOp() if op is root:  # An inner one could not be interrupted.
                continue
            case loop.CaseOp() | loop.ConditionOp():
                continue
            case loop.NestOp():
                if _has_long_sum_in_memory(op):
                    return "a long sum runs along an axis that is not innermost"
                continue
            case loop.AccessOp():
                type = loop.register_type(element_of(op.target))
            case loop.AllocOp() | loop.ConstantOp() | loop.ViewOp() | loop.IndexOp():
                continue
            case arith.ConstantOp():
                type = op.result.type
            case _ if instruction_for(op) is None:
                return f"{op.name}{''.join(f' on {x.type}' for x in op.operands[-1:])} is rare"
            case _:
                continue
        if type not in SCALARS:
            return f"{type} is rare"
    return None


def _has_long_sum_in_memory(op: loop.NestOp) -> bool:
    axes = op.axes
    outer = axes[: innermost_band(axes)]
    if math.prod(axis.extent for axis in outer if axis.kind == loop.REDUCE) <= LONG_SUM:
        return False
    nest = Nest(op)
    sums = (a for a in nest.accumulations.values() if a.combiner == "add" and a.term.type == f32)
    addresses = (nest.accesses[a.store].address for a in sums)
    return any(all(v.kind == "d" for v in address.variables()) for address in addresses)


def work_of(op: Operation) -> int:
    """Roughly the instructions that running the op takes, or one trip of a `loop.while`."""
    if not op.regions:
        return cost_of(op)
    axes = op.axes if isinstance(op, loop.NestOp) else []
    trips = math.prod(-(-axis.extent // axis.lanes) for axis in axes)
    return trips * sum(work_of(inner) for region in op.regions for inner in region.block.ops)
