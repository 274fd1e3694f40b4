"""Brings the rules, CSE and the choice of axis orders to a common fixed point."""

from collections.abc import Callable

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from ...dialects import mhlo
from ...dialects.core.values import dense_of, splat_of
from ..framework.driving.driver import Driver
from ..framework.driving.session import Session
from ..framework.library import rules_in
from ..passes import SIMPLIFYING
from .simplify.cse import merge_twins
from .transposes.optimize import optimize_transposes

_DEPTH = 3
"""How many ops above its root a rule is likely to read."""


def refine(module: ModuleOp, session: Session) -> None:
    driver, wiring = Driver(rules_in(*SIMPLIFYING), session), _wiring(module)

    def changed_by(step: Callable[[], object]) -> set[Operation]:
        nonlocal wiring
        step()
        before, wiring = wiring, _wiring(module)
        return {op for op, operands in wiring.items() if before.get(op) != operands}

    def settle(step: Callable[[], object]) -> None:
        while near := _with_users(changed_by(step)):
            if not changed_by(lambda: driver.run(module, start=near)):
                return
            step = merge

    def merge() -> None:
        merge_twins(module)

    settle(merge)
    settle(lambda: optimize_transposes(module, session))


def _wiring(module: ModuleOp) -> dict[Operation, list[object]]:
    """To a rule, one splat is as good as another of the same value."""
    results = (x for op in module.walk() if _is_splat(op) for x in op.results)
    splats: dict[SSAValue, object] = {x: dense_of(x) for x in results}
    return {op: [splats.get(x, x) for x in op.operands] for op in module.walk()}


def _is_splat(op: Operation) -> bool:
    return isinstance(op, mhlo.ConstantOp) and splat_of(op.result) is not None


def _with_users(ops: set[Operation]) -> set[Operation]:
    """The ops whose rules may now see something else. Those of a loop read its body."""
    found, last = set(ops), ops
    for _ in range(_DEPTH):
        users = {use.operation for op in last for x in op.results for use in x.uses}
        last = (users | {parent for op in last if (parent := op.parent_op())}) - found
        found |= last
    return found
