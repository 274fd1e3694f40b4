"""Meanings of loops, branches, fusions, tuples and tokens."""

from typing import Any

from ....dialects import mhlo
from ..interpreter import Frame
from ..table import control, meaning


@control(mhlo.WhileOp)
def while_loop(op: mhlo.WhileOp, frame: Frame, *operands: Any) -> list[Any]:
    state = list(operands)
    while frame.run(op.cond, *state)[0]:
        state = frame.run(op.body, *state)
    return state


ROWS = [
    control(mhlo.BranchOp)(lambda op, frame, selector: frame.run(op.chosen(int(selector)))),
    control(mhlo.MapOp)(lambda op, frame, *inputs: frame.run_elementwise(op.computation, *inputs)),
    control(mhlo.FusionOp)(lambda op, frame, *operands: frame.run(op.fused_computation, *operands)),
    control(mhlo.CompositeOp)(lambda op, frame, *inputs: frame.call(op.decomposition, *inputs)),
    meaning(mhlo.TupleOp)(lambda op, *members: [members]),
    meaning(mhlo.GetTupleElementOp)(lambda op, members: [members[op.index]]),
    # Ops run in order anyway, so a token is an empty tuple.
    meaning(mhlo.AfterAllOp, mhlo.CreateTokenOp)(lambda op, *tokens: [()]),
]
