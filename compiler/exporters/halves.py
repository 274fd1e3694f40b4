"""Parts a gradient into what can be computed before the cotangents are known, and the rest."""

from collections.abc import Callable, Sequence

from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from ...dialects.core.functions import module_of
from ...dialects.core.ops import captured_by
from ...dialects.core.values import is_pure, may_fail


def halves(
    gradient: FuncOp, result_count: int, can_save: Callable[[SSAValue], bool]
) -> tuple[FuncOp, FuncOp]:
    """Of `(x, dy) -> (y, dx)`, make `x -> (y, saved)` and `(saved, dy) -> dx` in its module.

    The second half computes again what cannot be saved.
    """
    *body, end = gradient.body.ops
    count = len(gradient.args) - result_count
    arguments, cotangents = gradient.args[:count], gradient.args[count:]
    results, gradients = end.operands[:result_count], end.operands[result_count:]
    late, late_ops = set[SSAValue](cotangents), set[Operation]()
    for op in body:
        if not late.isdisjoint(captured_by(op)):
            late.update(op.results)
            late_ops.add(op)

    def is_saved(x: SSAValue) -> bool:
        is_repeatable = isinstance(x, OpResult) and is_pure(x.op)
        return x not in late and (can_save(x) or not is_repeatable)

    effects = [op for op in body if not is_pure(op) or may_fail(op)]
    second, saved = _needed(gradients, [op for op in effects if op in late_ops], is_saved)
    first, _ = _needed([*results, *saved], [op for op in effects if op not in late_ops])
    return (
        _function_of(gradient, "forward", arguments, first, [*results, *saved]),
        _function_of(gradient, "backward", [*saved, *cotangents], second, gradients),
    )


def _needed(
    values: Sequence[SSAValue],
    effects: Sequence[Operation],
    is_given: Callable[[SSAValue], bool] = lambda _: False,
) -> tuple[set[Operation], list[SSAValue]]:
    """The ops that lead to the values and effects, and the given values that they start from."""
    ops, given = set(effects), dict[SSAValue, None]()
    pending = [*values, *(x for op in effects for x in captured_by(op))]
    while pending:
        if is_given(x := pending.pop()):
            given[x] = None
        elif isinstance(x, OpResult) and x.op not in ops:
            ops.add(x.op)
            pending += captured_by(x.op)
    return ops, list(given)


def _function_of(
    whole: FuncOp,
    suffix: str,
    arguments: Sequence[SSAValue],
    ops: set[Operation],
    results: Sequence[SSAValue],
) -> FuncOp:
    block = Block(arg_types=[x.type for x in arguments])
    copies: dict[SSAValue, SSAValue] = dict(zip(arguments, block.args, strict=True))
    block.add_ops([op.clone(copies) for op in whole.body.ops if op in ops])
    block.add_op(ReturnOp(*(copies[x] for x in results)))
    signature = block.arg_types, [x.type for x in results]
    function = FuncOp(f"{whole.sym_name.data}.{suffix}", signature, Region(block))
    function.attributes, function.location = dict(whole.attributes), whole.location
    module_of(whole).body.block.add_op(function)
    return function
