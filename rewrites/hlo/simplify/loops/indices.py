"""Shortens the arithmetic on the counters of a loop that stays."""

from collections.abc import Callable
from typing import Any

from xdsl.ir import Operation, SSAValue

from .....dialects import mhlo
from .....dialects.core.base import ConstantLike
from .....dialects.core.elements import Kind, value_range
from ....framework import Declined, Outcome, Tensor, ops, rule
from .bodies import Lookup, behind, rebuilt
from .examples import WASTEFUL_LOOP
from .facts import LoopFacts
from .integers import affine, step_of


@rule(mhlo.WhileOp, if_cheaper=True, examples=[WASTEFUL_LOOP])
def simplify_loop_indices(op: mhlo.WhileOp) -> Outcome:
    """f(i) = a * i + b, if that holds for every value that the counter i takes"""
    facts, recipes = LoopFacts(op), dict[SSAValue, Callable[[Lookup], Tensor]]()
    counters = [x for x in facts.block.args if x in facts.numbers]
    at_hand = {*counters, *(facts.news[x.index] for x in counters)}
    firsts: dict[Any, SSAValue] = {}
    for x, numbers in facts.numbers.items():
        if x not in at_hand and all(_gives_number(facts, use.operation) for use in x.uses):
            continue
        twin = firsts.setdefault((x.type, numbers.tobytes()), x)
        if x in at_hand:
            continue
        if twin is not x:
            recipes[x] = lambda get, twin=twin: get(twin)
        elif formula := _formula(facts, x, counters[0]):
            steps = [
                y for y in behind(facts.block, [x], at_hand) if not isinstance(y, ConstantLike)
            ]
            recipes |= {x: formula[1]} if formula[0] < len(steps) else {}
    return rebuilt(op, recipes=recipes) if recipes else Declined("no index has a shorter form")


def _gives_number(facts: LoopFacts, op: Operation) -> bool:
    return bool(op.results) and op.results[0] in facts.numbers


def _formula(facts: LoopFacts, x: Any, counter: SSAValue) -> tuple[int, Any] | None:
    """The number of ops that it takes, and a recipe."""
    numbers, counts = facts.numbers[x], facts.numbers[counter]
    if (step := step_of(numbers)) == 0:
        return 0, lambda _: ops.constant(numbers[0], x.element)
    pace, (least, greatest) = step_of(counts), value_range(x.element)
    if step is None or not pace or step % pace or x.kind is Kind.BOOL:
        return None
    if not least <= int(counts.min()) <= int(counts.max()) <= greatest:
        return None
    factor = step // pace
    offset = int(numbers[0]) - factor * int(counts[0])
    length = (x.type != counter.type) + (1 if factor == -1 else (factor != 1) + (offset != 0))
    return length, lambda get: affine(ops.convert(get(counter), x.element), factor, offset)
