"""Says whether a program is worth compiling. The program alone decides, so results repeat."""

import itertools
import math

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ..dialects import loop

_OPERATIONS_PER_NEST = 500_000
"""On `vector`, some tens of runs of such a nest take as long as compiling it."""
_STARTING_A_NEST = 20_000
"""What `vector` could have computed in the time."""
_ASSUMED_TRIPS = 16


def is_worth_compiling(function: FuncOp) -> bool:
    nests = sum(isinstance(op, loop.NestOp) for op in function.walk())
    return _operations(function) > _OPERATIONS_PER_NEST * nests > 0


def _operations(op: Operation) -> int:
    inside = sum(_operations(x) for region in op.regions for x in region.block.ops)
    if isinstance(op, loop.NestOp):
        return _STARTING_A_NEST + inside * math.prod(axis.extent for axis in op.axes)
    return inside * _likely_trips(op) if isinstance(op, loop.WhileOp) else inside or 1


def _likely_trips(op: loop.WhileOp) -> int:
    """A counted loop has its limit among the constants of its condition."""
    condition = itertools.takewhile(lambda x: not isinstance(x, loop.ConditionOp), op.body.walk())
    constants = (x.value for x in condition if isinstance(x, arith.ConstantOp))
    return max([_ASSUMED_TRIPS, *(x.value.data for x in constants if isinstance(x, IntegerAttr))])
