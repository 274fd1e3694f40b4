"""What to do about the ops that turn up in dumps but that xhlo cannot run."""

from graphlib import CycleError, TopologicalSorter

from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ..registry import module_for
from .ops import dialect_of, enclosing, symbols_used_by

WHY_UNKNOWN = "xhlo.why_unknown"
"""The attribute that holds the fault of an op that was set aside. The writer does not print it."""


def advice_for(op: Operation) -> str | None:
    """A dialect gives its own through a function of this name."""
    if isinstance(fault := op.attributes.get(WHY_UNKNOWN), StringAttr):
        return fault.data
    if cycle := _recursion_from(op):
        return (
            f"@{cycle[0]} is recursive ({' calls '.join(f'@{name}' for name in cycle)}); only the "
            "tensor engine runs recursion, so write it as a while loop"
        )
    advise = getattr(module_for(dialect_of(op)), "advice_for", None)
    return advise and advise(op)


def _recursion_from(op: Operation) -> list[str]:
    """A cycle that a call or a function leads to. The module may not have been verified."""
    is_caller = isinstance(op, FuncOp) or not op.regions
    pending = list(symbols_used_by(op)) if is_caller else []
    if not pending or (module := enclosing(op, ModuleOp)) is None:
        return []
    named = ((x.properties.get("sym_name"), x) for x in module.regions[0].blocks[0].ops)
    functions = {name.data: x for name, x in named if isinstance(name, StringAttr)}
    callees: dict[str, list[str]] = {}
    for name in pending:
        if name in functions and name not in callees:
            callees[name] = list(symbols_used_by(functions[name]))
            pending += callees[name]
    try:
        TopologicalSorter(callees).prepare()
    except CycleError as failure:
        return failure.args[1][::-1]
    return []
