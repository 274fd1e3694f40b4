"""Rules for loops, branches and tuples."""

from ....dialects import mhlo
from ....dialects.core.ops import returned_by
from ....dialects.core.values import constant_of, defined_by
from ...framework.builder import Builder
from ...framework.ops.control_flow import inline_region, loop_over_part
from ...framework.rules import Declined, Outcome, rule


@rule(mhlo.BranchOp)
def take_known_branch(op: mhlo.BranchOp, b: Builder) -> Outcome:
    """if(true, f, g) = f(), and case(i, branches) = branches[i](), if i is known"""
    selector = constant_of(op.operands[0]).item() if len(op.regions) > 1 else 0
    return inline_region(b, op.chosen(selector))


@rule(mhlo.WhileOp)
def hoist_invariant_state(op: mhlo.WhileOp, b: Builder) -> Outcome:
    """while(x, c) = while(x), c, if the body passes c on unchanged"""
    inits, arguments = op.operands, op.body.block.args
    carried = zip(inits, arguments, returned_by(op.body), strict=True)
    changing = [
        i
        for i, (init, old, new) in enumerate(carried)
        if new not in (old, init) or init.type != old.type
    ]
    if len(changing) == len(inits):
        return Declined("every value changes")
    return loop_over_part(b, op, changing)


@rule(mhlo.GetTupleElementOp)
def take_member_of_tuple(op: mhlo.GetTupleElementOp, b: Builder) -> Outcome:
    """get_tuple_element(tuple(x, y), 0) = x"""
    if (packed := defined_by(op.operand, mhlo.TupleOp)) is None:
        return Declined("the operand is not made by mhlo.tuple")
    return packed.operands[op.index]
