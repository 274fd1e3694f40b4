"""Replace each call by the body of its callee, then erase unused private functions."""

from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation, SSAValue

from ...dialects.core.errors import Error
from ...dialects.core.functions import functions_of
from ...dialects.core.limits import MAX_INLINED_OPS, MAX_NESTING, TOO_DEEP
from ...dialects.core.values import returned_by
from ..building.casts import make_cast, replace_op
from ..building.new_functions import ATTR_MAP
from ..driving.session import Session
from . import symbol_dce


def run(module: ModuleOp, session: Session) -> None:
    inline_calls(module, lambda call: True)
    symbol_dce.run(module, session)


def inline_calls(module: ModuleOp, wanted: Callable[[Operation], bool]) -> None:
    """Inline some of the calls, and erase the functions that only they used."""
    functions = {name: f for name, f in functions_of(module).items() if f.body.blocks}
    calls = {
        name: [(op, c) for op in f.walk() if (c := _callee_of(op)) in functions and wanted(op)]
        for name, f in functions.items()
    }
    if not any(calls.values()):
        return
    order = _callees_first(calls)
    sizes, depths = dict[str, int](), dict[str, int]()
    for name in order:
        sizes[name] = sum(1 for _ in functions[name].walk()) + sum(sizes[c] for _, c in calls[name])
        if calls[name] and sizes[name] > MAX_INLINED_OPS:
            raise Error(
                f"inlining would pass the limit of {MAX_INLINED_OPS:,} ops", functions[name]
            )
        own = (_depth_of(block.parent_op()) + 1 for block in functions[name].walk_blocks())
        depths[name] = max(*own, *(_depth_of(call) - 1 + depths[c] for call, c in calls[name]), 0)
        if depths[name] > MAX_NESTING:
            raise Error(f"after inlining, {TOO_DEEP}", functions[name])
    for name in order:
        for call, callee in calls[name]:
            _inline(call, functions[callee])
    inlined = {functions[callee] for made in calls.values() for _, callee in made}
    roots = (op for op in module.ops if op not in inlined or symbol_dce.is_root(op))
    symbol_dce.keep_reachable(module, roots)


def _depth_of(op: Operation | None) -> int:
    """How many regions of its function are around the op."""
    return 0 if op is None or isinstance(op, FuncOp) else 1 + _depth_of(op.parent_op())


def _callee_of(op: Operation) -> str | None:
    """Any op can be inlined as a call by having an `inlined_callee`."""
    return (
        op.callee.string_value() if isinstance(op, CallOp) else getattr(op, "inlined_callee", None)
    )


def _callees_first(calls: dict[str, list[tuple[Operation, str]]]) -> list[str]:
    """Recursive calls are taken out of `calls`, and so stay calls."""
    while True:
        try:
            graph = {name: [callee for _, callee in made] for name, made in calls.items()}
            return list(TopologicalSorter(graph).static_order())
        except CycleError as failure:
            cycle = set(failure.args[1])
            for name, made in calls.items():
                calls[name] = [call for call in made if call[1] not in cycle]


def _inline(call: Operation, callee: FuncOp) -> None:
    block, body = call.parent, callee.body.block
    assert block is not None

    def insert(op: Operation) -> None:
        block.insert_op_before(op, call)

    values: dict[SSAValue, SSAValue] = {}
    for argument, operand in zip(body.args, call.operands, strict=True):
        values[argument] = operand
        if operand.type != argument.type:
            insert(cast := make_cast(operand, argument.type, call))
            values[argument] = cast.results[0]
    for op in list(body.ops)[:-1]:
        insert(copy := op.clone(values))
        copy.attributes.pop(ATTR_MAP, None)  # It means nothing outside the outlined function.
    replace_op(call, [values[result] for result in returned_by(callee.body)])
