"""What the body of a reduction computes, as far as its text shows."""

from xdsl.ir import Region, SSAValue

from ..dialects import mhlo
from ..dialects.core.elements import Kind
from ..dialects.core.ops import returned_by
from ..dialects.core.tensors import element_kind

_DIFFERENCE = "subtract(0, 1)"
_LOG_ADD_EXP = (
    f"select(NE({_DIFFERENCE}, {_DIFFERENCE}), add(0, 1), "
    f"add(log_plus_one(exponential(negate(abs({_DIFFERENCE})))), maximum(0, 1)))"
)
_MOST_OPS = 12
_CHOOSING = mhlo.CompareOp, mhlo.SelectOp, mhlo.MaxOp, mhlo.MinOp
_LOGICAL = mhlo.AndOp, mhlo.OrOp, mhlo.NotOp, mhlo.SelectOp
_FLAG = -1


def is_log_add_exp(body: Region) -> bool:
    """Whether it is JAX's `logaddexp`. That is a sum, so its terms may be regrouped."""
    block = body.block
    if len(block.ops) > _MOST_OPS or element_kind(block.args[0]) is not Kind.FLOAT:
        return False
    spelled: dict[SSAValue, str] = {x: str(x.index) for x in block.args}
    for op in list(block.ops)[:-1]:
        operands = [spelled.get(x, "?") for x in op.operands]
        if isinstance(op, mhlo.AddOp | mhlo.MaxOp):
            operands.sort()
        is_plain = isinstance(op, mhlo.CompareOp) and op.compare_type in (None, "FLOAT")
        name = op.comparison_direction if is_plain else op.name.removeprefix("mhlo.")  # pyright: ignore[reportAttributeAccessIssue]
        spelled |= dict.fromkeys(op.results, f"{name}({', '.join(operands)})")
    return [spelled.get(x) for x in returned_by(body)] == [_LOG_ADD_EXP]


def depends_only_on_order(body: Region) -> bool:
    """Whether it picks among its arguments, comparing elements only with those of their own input.

    What such a body does to a few values, it does to all that stand in the same order.
    """
    count = len(body.block.args) // 2
    inputs: dict[SSAValue, int] = {x: x.index % count for x in body.block.args}
    for op in list(body.block.ops)[:-1]:
        used = [inputs.get(x) for x in op.operands]
        if isinstance(op, mhlo.SelectOp) and used.pop(0) != _FLAG:
            return False
        if len(set(used)) != 1 or (source := used[0]) is None:
            return False
        if not isinstance(op, _LOGICAL if source == _FLAG else _CHOOSING):
            return False
        inputs[op.results[0]] = _FLAG if isinstance(op, mhlo.CompareOp) else source
    is_real = all(element_kind(x) in Kind.BOOL | Kind.REAL for x in body.block.args)
    return is_real and [inputs.get(x) for x in returned_by(body)] == list(range(count))
