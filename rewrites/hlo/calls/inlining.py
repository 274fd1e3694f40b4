"""Replaces calls by the bodies of their callees, within the limits on size and nesting."""

from collections import Counter
from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import TypeAlias

from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ....dialects import mhlo
from ....dialects.core.errors import Error
from ....dialects.core.functions import functions_of
from ....dialects.core.limits import MAX_INLINED_OPS, MAX_NESTING, TOO_DEEP
from ....dialects.core.locations import scope_name, within
from ....dialects.core.ops import symbols_used_by
from ...framework import ops
from ...framework.builder import building_before
from ...framework.casts import inline_with_casts, replace_op
from ...framework.new_functions import ATTR_MAP
from .reachability import is_root, keep_reachable

_Calls: TypeAlias = dict[str, list[tuple[Operation, str]]]
"""For each function, the calls in it that are to be inlined, and their callees."""
_TO_INLINE = "xhlo.inline"


def inline_calls(module: ModuleOp, wanted: Callable[[Operation], bool] = lambda _: True) -> None:
    """Inline the calls that are wanted, and erase the functions that only they used."""
    functions = {name: f for name, f in functions_of(module).items() if f.body.blocks}
    calls = {
        name: [(op, c) for op in f.walk() if (c := _callee_of(op)) in functions and wanted(op)]
        for name, f in functions.items()
    }
    if not any(calls.values()):
        return
    ordered = {name: functions[name] for name in _callees_first(calls)}
    _require_within_limits(ordered, calls)
    called = Counter(callee for made in calls.values() for _, callee in made)
    used_otherwise = Counter(symbols_used_by(module)) - called
    for call, _ in chain.from_iterable(calls.values()):
        call.attributes[_TO_INLINE] = UnitAttr()
    for name, function in ordered.items():
        # To fill in the functions that will go too would take time quadratic in the depth.
        if name not in called or name in used_otherwise or is_root(function):
            pending = [call for call, _ in calls[name]]
            for call in pending:
                pending += _inline(call, functions[_callee_of(call) or ""])
    inlined = set(map(functions.get, called))
    keep_reachable(module, (op for op in module.ops if op not in inlined or is_root(op)))


def inline_composites(module: ModuleOp) -> None:
    """Those that rules made, which no other pass inlines."""
    kept = {op for op in module.walk() if op.attributes.pop(mhlo.KEPT, None)}
    if kept:
        inline_calls(module, kept.__contains__)


def _require_within_limits(callees_first: dict[str, FuncOp], calls: _Calls) -> None:
    """Work out how large and how deep each function would get, before any does."""
    sizes, depths = dict[str, int](), dict[str, int]()
    for name, function in callees_first.items():
        sizes[name] = sum(1 for _ in function.walk()) + sum(sizes[c] for _, c in calls[name])
        if calls[name] and sizes[name] > MAX_INLINED_OPS:
            raise Error(f"inlining would pass the limit of {MAX_INLINED_OPS:,} ops", function)
        own = (_depth_of(block.parent_op()) + 1 for block in function.walk_blocks())
        depths[name] = max(*own, *(_depth_of(call) - 1 + depths[c] for call, c in calls[name]), 0)
        if depths[name] > MAX_NESTING:
            raise Error(f"after inlining, {TOO_DEEP}", function)


def _depth_of(op: Operation | None) -> int:
    """How many regions of its function are around the op."""
    return 0 if op is None or isinstance(op, FuncOp) else 1 + _depth_of(op.parent_op())


def _callee_of(op: Operation) -> str | None:
    """Any op can be inlined as a call by having an `inlined_callee`."""
    if isinstance(op, CallOp):
        return op.callee.string_value()
    return getattr(op, "inlined_callee", None)


def _callees_first(calls: _Calls) -> list[str]:
    """Recursive calls are taken out of `calls`, and so stay calls."""
    while True:
        try:
            graph = {name: [callee for _, callee in made] for name, made in calls.items()}
            return list(TopologicalSorter(graph).static_order())
        except CycleError as failure:
            cycle = set(failure.args[1])
            for name, made in calls.items():
                calls[name] = [call for call in made if call[1] not in cycle]


def _inline(call: Operation, callee: FuncOp) -> list[Operation]:
    """Gives the copies of the callee's own calls that are to be inlined."""
    with building_before(call):
        results, copies = inline_with_casts(callee.body, call.operands), ops.built()
    for copy in copies:
        copy.attributes.pop(ATTR_MAP, None)  # It means nothing outside the outlined function.
    inlined = [op for copy in copies for op in copy.walk()]
    if scope := scope_name(call.location):
        for op in (op for op in inlined if op.location is not call.location):
            op.location = within(scope, op.location)
    replace_op(call, results)
    return [op for op in inlined if _TO_INLINE in op.attributes]
