"""Rules that drop what only steers a compiler, or spreads a program over devices."""

from ....dialects import mhlo, sdy
from ....dialects.core.base import TensorOp
from ...framework import Declined, Outcome, ops, rule
from ..building.regions import expand_call


@rule(mhlo.OptimizationBarrierOp, mhlo.CopyOp, mhlo.AnnotationOp, sdy.HintOp)
def drop_hint(op: TensorOp) -> Outcome:
    """optimization_barrier(x) = copy(x) = sharding_constraint(x) = x"""
    return op.operands[: len(op.results)]


@rule(mhlo.WhileOp, mhlo.BranchOp)
def stop_carrying_tokens(op: mhlo.WhileOp | mhlo.BranchOp) -> Outcome:
    """while(x, token) = while(x), token; and so for branches, as loop code runs in order"""
    kept = [i for i, type in enumerate(op.result_types) if type != mhlo.TOKEN]
    if len(kept) == len(op.results):
        return Declined("no result is a token")
    if isinstance(op, mhlo.WhileOp):
        return ops.loop_over_part(op, kept)
    branches = [ops.part_of_region(region, [], kept) for region in op.regions]
    values = iter(ops.make_all(type(op), *op.operands, regions=branches))
    return [
        next(values) if i in kept else ops.make(mhlo.AfterAllOp) for i in range(len(op.results))
    ]


@rule(mhlo.ProcessIdOp)
def be_the_only_process(op: mhlo.ProcessIdOp) -> Outcome:
    """partition_id() = replica_id() = 0"""
    return ops.constant(0, op.result.element)


@rule(sdy.ManualComputationOp)
def inline_manual_computation(op: sdy.ManualComputationOp) -> Outcome:
    """manual_computation(x, body) = body(x), if nothing is split between devices"""
    if not op.is_unsplit:
        return Declined("each device has only a part")
    return ops.inline_region(op.body, *op.operands)


@rule(mhlo.CustomCallOp)
def expand_custom_call(op: mhlo.CustomCallOp) -> Outcome:
    """custom_call(x) = the ops that it stands for"""
    return expand_call(op)
