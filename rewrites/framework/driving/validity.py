"""Finds the rewrites that leave an invalid program, so that the rule gets the blame."""

from xdsl.dialects.func import CallOp
from xdsl.ir import ErasedSSAValue, Operation, OpResult

from ....dialects.core.errors import Error, op_error
from ....dialects.core.ops import captured_by, is_graph, name_of
from ....dialects.core.verify import verify_op
from ..rules import Rewrite, RuleFailed
from .changes import Change
from .xdsl_patterns import XdslPattern


def check_connections(rewrite: Rewrite) -> None:
    """The slips of a new rule, found before its ops go into the program."""
    rule, op, made = rewrite.rule, rewrite.roots[0], set(rewrite.new_ops)
    if len(made) < len(rewrite.new_ops) or any(new.parent for new in made):
        raise RuleFailed(rule, "inserts an op that is in the builder or the program already", op)
    for value in (*rewrite.values, *(x for new in rewrite.new_ops for x in captured_by(new))):
        if value.owner in rewrite.roots:
            raise RuleFailed(rule, "uses the result that it replaces", op)
        if isinstance(value, OpResult) and value.op.parent is None and value.op not in made:
            message = f"uses a '{name_of(value.op)}' that was not inserted"
            raise RuleFailed(rule, message, op, ["use ops.make, or give it to ops.insert"])


def verify_change(change: Change) -> None:
    """The new ops, and for a pattern, which has placed and connected them itself, their users."""
    ops, is_pattern = list(change.new), isinstance(change.rule, XdslPattern)
    if is_pattern:
        ops += [use.operation for _, value in change.pairs for use in value.uses]
    try:
        for op in (inner for outer in dict.fromkeys(ops) for inner in outer.walk()):
            for position, operand in enumerate(op.operands):
                definer = operand.op if isinstance(operand, OpResult) else None
                is_gone = isinstance(operand, ErasedSSAValue) or (definer and not definer.parent)
                if is_gone or (is_pattern and definer and _follows(definer, op)):
                    raise op_error(op, f"uses operand #{position} where it is not defined")
            if not isinstance(op, CallOp):
                verify_op(op)
    except Error as failure:
        message = f"leaves an invalid program: {failure.message}"
        raise RuleFailed(change.rule, message, change.op) from None


def _follows(definer: Operation, user: Operation) -> bool:
    """Whether the definer is not before the user. It looks both ways, as one of them ends soon."""
    if definer.parent is not user.parent or is_graph(user.parent_op()):
        return False
    back, ahead = user.prev_op, user
    while back is not None and ahead is not None and definer not in (back, ahead):
        back, ahead = back.prev_op, ahead.next_op
    return definer is ahead or (back is None and ahead is not None)
