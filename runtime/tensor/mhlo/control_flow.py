"""Meanings of loops, branches, fusions, tuples and tokens."""

from typing import Any

from ....dialects import mhlo
from ....dialects.core.elements import Array
from ..interpreter import Frame
from ..table import control, meaning


@control(mhlo.WhileOp)
def while_loop(op: mhlo.WhileOp, frame: Frame, *operands: Any) -> list[Any]:
    state = list(operands)
    while frame.run(op.cond, *state)[0]:
        state = frame.run(op.body, *state)
    return state


@control(mhlo.BranchOp)
def branch(op: mhlo.BranchOp, frame: Frame, selector: Array) -> list[Any]:
    return frame.run(op.chosen(int(selector)))


@control(mhlo.MapOp)
def map_elements(op: mhlo.MapOp, frame: Frame, *inputs: Array) -> list[Array]:
    return frame.run_elementwise(op.computation, *inputs)


@control(mhlo.FusionOp)
def fusion(op: mhlo.FusionOp, frame: Frame, *operands: Any) -> list[Any]:
    return frame.run(op.fused_computation, *operands)


@control(mhlo.CompositeOp)
def composite(op: mhlo.CompositeOp, frame: Frame, *inputs: Any) -> list[Any]:
    return frame.call(op.decomposition, *inputs)


@meaning(mhlo.OptimizationBarrierOp)
def barrier(op: mhlo.OptimizationBarrierOp, *operands: Any) -> tuple[Any, ...]:
    return operands


@meaning(mhlo.TupleOp)
def make_tuple(op: mhlo.TupleOp, *members: Any) -> list[Any]:
    return [members]


@meaning(mhlo.GetTupleElementOp)
def get_tuple_element(op: mhlo.GetTupleElementOp, members: tuple[Any, ...]) -> list[Any]:
    return [members[op.index]]


@meaning(mhlo.AfterAllOp, mhlo.CreateTokenOp)
def token(op: mhlo.MhloOp, *_tokens: Any) -> list[Any]:
    """Ops run in order anyway, so a token is an empty tuple."""
    return [()]
