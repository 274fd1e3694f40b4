"""Rules for what our engines take and XLA does not, once all sizes are known."""

from ....dialects import mhlo
from ....dialects.core.values import constant_of
from ...framework import Declined, Outcome, ops, rule
from ..building.regions import expand_call


@rule(mhlo.CustomCallOp)
def expand_dynamic_call(op: mhlo.CustomCallOp) -> Outcome:
    """custom_call @stablehlo.dynamic_op(x, settings) = op(x)"""
    if not op.call_target_name.startswith("stablehlo.dynamic_"):
        return Declined("the target is not a dynamic op")
    return expand_call(op)


@rule(mhlo.CustomCallOp)
def drop_assertion_that_holds(op: mhlo.CustomCallOp) -> Outcome:
    """shape_assertion(true) = nothing"""
    if op.call_target_name != "shape_assertion":
        return Declined("it is not a shape assertion")
    return [] if constant_of(op.operands[0]) else Declined("it fails if it is reached")


@rule(mhlo.CustomCallOp)
def drop_shape_operands(op: mhlo.CustomCallOp) -> Outcome:
    """custom_call(x, the shapes of the results) = custom_call(x)"""
    if (count := op.data_count) == len(op.operands):
        return Declined("no operand is a shape")
    call = ops.insert(op.clone())
    call.operands = op.operands[:count]
    del call.attributes["indices_of_shape_operands"]
    if op.operand_layouts:
        call.properties["operand_layouts"] = mhlo.LAYOUTS.encode(op.operand_layouts[:count])
    return call.results


@rule(mhlo.CustomCallOp)
def lay_out_lapack_call(op: mhlo.CustomCallOp) -> Outcome:
    """custom_call @lapack_routine(a) = the same, with its matrices laid out by columns"""
    if op.operand_layouts or op.call_target_name not in mhlo.LAPACK_ROUTINES:
        return Declined("it has layouts, or is no call of LAPACK")
    call = ops.insert(op.clone())
    call.lay_out_for_lapack()
    return call.results
