"""Rules for loops, branches and tuples."""

from ....dialects import mhlo
from ....dialects.core.ops import returned_by
from ....dialects.core.values import constant_of
from ...framework import Declined, Outcome, defined_by, ops, rule


@rule(mhlo.BranchOp)
def take_known_branch(op: mhlo.BranchOp) -> Outcome:
    """if(true, f, g) = f(), and case(i, branches) = branches[i](), if i is known"""
    selector = constant_of(op.operands[0]).item() if len(op.regions) > 1 else 0
    return ops.inline_region(op.chosen(selector))


@rule(mhlo.WhileOp)
def hoist_invariant_state(op: mhlo.WhileOp) -> Outcome:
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
    return ops.loop_over_part(op, changing)


@rule(mhlo.GetTupleElementOp)
def take_member_of_tuple(op: mhlo.GetTupleElementOp) -> Outcome:
    """get_tuple_element(tuple(x, y), 0) = x"""
    if (packed := defined_by(op.operand, mhlo.TupleOp)) is None:
        return Declined("the operand is not made by mhlo.tuple")
    return packed.operands[op.index]
