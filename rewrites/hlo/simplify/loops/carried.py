"""Makes a loop carry less."""

from collections.abc import Callable, Hashable

from .....analysis.trip_counts import Counter, counters_of
from .....dialects import mhlo
from .....dialects.core.ops import returned_by
from .....dialects.core.values import dense_of
from ....framework import Declined, Outcome, Tensor, rule
from .bodies import rebuilt, state_needed_for, used_results
from .examples import WASTEFUL_LOOP
from .integers import affine


@rule(mhlo.WhileOp, examples=[WASTEFUL_LOOP])
def drop_dead_state(op: mhlo.WhileOp) -> Outcome:
    """while(x, y) = while(x), if y is not used afterwards, and x does not depend on it"""
    used = used_results(op)
    if len(used) == len(op.results) or len(needed := state_needed_for(op, used)) == len(op.results):
        return Declined("every value is needed")
    return rebuilt(op, needed)


@rule(mhlo.WhileOp, examples=[WASTEFUL_LOOP])
def merge_twin_state(op: mhlo.WhileOp) -> Outcome:
    """while(x, x) = while(x) twice, if the body gives both the same value"""
    firsts: dict[Hashable, int] = {}
    states = zip(op.operands, op.body.block.arg_types, returned_by(op.body), strict=True)
    twins = [
        firsts.setdefault((dense_of(init) or init, type, new), i)
        for i, (init, type, new) in enumerate(states)
    ]
    if len(firsts) == len(twins):
        return Declined("no two values are alike")
    recipes = {
        x: lambda get, twin=region.block.args[twins[x.index]]: get(twin)
        for region in op.regions
        for x in region.block.args
        if twins[x.index] != x.index
    }
    results = rebuilt(op, list(firsts.values()), recipes)
    return [results[i] for i in twins]


@rule(mhlo.WhileOp, if_cheaper=True)
def derive_counter(op: mhlo.WhileOp) -> Outcome:
    """while(i, j) = while(i), with j = a * i + b, if each trip adds a times as much to j as to i"""
    counters, inits = counters_of(op), op.operands
    tested = [x for x in counters if op.cond.block.args[x.position].first_use]
    pairs = (
        (base, x)
        for base in tested[:1]
        for x in counters
        if x not in tested and inits[x.position].type == inits[base.position].type
    )
    if (pair := next((pair for pair in pairs if pair[1].step % pair[0].step == 0), None)) is None:
        return Declined("no counter keeps step with the one that is tested")
    base, derived = pair
    formula, arguments = _formula(op, base, derived), op.body.block.args
    recipes = {arguments[derived.position]: lambda get: formula(get(arguments[base.position]))}
    results = rebuilt(op, [i for i in range(len(inits)) if i != derived.position], recipes)
    if op.results[derived.position].first_use:
        results[derived.position] = formula(results[base.position])
    return results


def _formula(op: mhlo.WhileOp, base: Counter, derived: Counter) -> Callable[[Tensor], Tensor]:
    factor = derived.step // base.step
    if base.start is not None and derived.start is not None:
        offset = derived.start - factor * base.start
        return lambda i: affine(i, factor, offset)
    first = op.operands[derived.position]
    if base.start != 0:
        first -= affine(op.operands[base.position], factor, 0)
    return lambda i: first - i if factor == -1 else first + affine(i, factor, 0)
