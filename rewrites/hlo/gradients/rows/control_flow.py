"""Gradients of branches and loops, which compute the values inside their regions again."""

from collections.abc import Sequence
from functools import partial

from xdsl.dialects.builtin import i32
from xdsl.ir import Region, SSAValue

from .....analysis.trip_counts import is_invariant, most_trips
from .....dialects import mhlo
from .....dialects.core.elements import Kind
from .....dialects.core.ops import captured_by, erase
from .....dialects.core.tensors import element_of, is_static, shape_of, size_of
from .....dialects.core.values import is_dead, is_pure
from ....framework import Declined, Tensor, ops
from ....framework.casts import cast
from ..activity import kind_held_by
from ..reverse import backpropagate
from ..table import Gradients, gradient, wants

_MAX_TAPE_ELEMENTS = 1 << 28
_HAS_EFFECTS = Declined("an op inside it has effects, which would happen twice")
_Values = Sequence[SSAValue]


def _inexact(values: _Values) -> list[SSAValue]:
    """Those that get a cotangent.

    Other values that vary, such as the bits of a float, still count as sources, so that making a
    number of one again is an error and not a silent zero.
    """
    return [x for x in values if kind_held_by(x) in Kind.INEXACT]


def _pull_through(
    region: Region, arguments: _Values, sources: _Values, cotangents: Sequence[Tensor | None]
) -> dict[SSAValue, Tensor]:
    """Run the region again, and give the sources' cotangents for those of what it returns."""
    start, results = len(ops.built()), ops.inline_region(region, *arguments)
    return backpropagate(ops.built()[start:], sources, zip(results, cotangents, strict=True))


@gradient(mhlo.BranchOp)
def branch(op: mhlo.BranchOp, *cotangents: Tensor | None) -> Gradients:
    """The gradient of the branch that was taken."""
    if not is_pure(op):
        return _HAS_EFFECTS
    sources = [x for x in captured_by(op) if wants(x)]
    outer = _inexact(sources)

    def backward(region: Region) -> list[Tensor]:
        found = _pull_through(region, (), sources, cotangents)
        return [found.get(x) or ops.full_like(x, 0) for x in outer]

    regions = [ops.region([], partial(backward, region)) for region in op.regions]
    return dict(zip(outer, ops.make_all(type(op), *op.operands, regions=regions), strict=True))


@gradient(mhlo.WhileOp)
def loop(op: mhlo.WhileOp, *cotangents: Tensor | None) -> Gradients:
    """A loop that undoes the steps, last first."""
    if not is_pure(op):
        return _HAS_EFFECTS
    inside = (x for inner in op.body.ops for x in captured_by(inner))
    captured = [x for x in dict.fromkeys(inside) if wants(x) and not op.is_ancestor(x.owner)]
    outer = _inexact(captured)
    step, live = _backward_step(op, captured, [i for i, g in enumerate(cotangents) if g])
    state = step.block.args[: len(op.operands)]
    needed = [x.index for x in state if x.first_use and not is_invariant(op, x.index)]
    limit = most_trips(op)
    if limit is not None and not _fits_on_tape([state[i] for i in needed], limit):
        limit = None
    count, tapes = _record(op, [] if limit is None else needed, limit or 1)

    def state_before(trip: Tensor) -> _Values:
        if needed and not tapes:  # With no tape, each step runs the loop again from its start.
            return ops.for_loop(trip, op.operands, lambda _, *xs: ops.inline_region(op.body, *xs))
        return [ops.read_at(tapes[i], trip) if i in tapes else x for i, x in enumerate(op.operands)]

    def goes_on(done: Tensor, *_: Tensor) -> Tensor:
        # The limit is redundant, but gives this loop a tape too in a second derivative.
        return done < count if limit is None else (done < count) & (done < limit)

    def undo(done: Tensor, *carried: Tensor) -> list[Tensor]:
        done += 1
        return [done, *ops.inline_region(step, *state_before(count - done), *carried)]

    starts = [cotangents[i] or ops.full_like(op.results[i], 0) for i in live]
    starts += [ops.full_like(x, 0) for x in outer]
    types = step.block.arg_types[len(state) :]
    starts = [cast(x, type) for x, type in zip(starts, types, strict=True)]
    _, *ends = ops.while_loop([ops.constant(0, i32), *starts], goes_on, undo)
    step.drop_all_references()
    totals: dict[SSAValue, Tensor] = {}
    for x, part in zip([*(op.operands[i] for i in live), *outer], ends, strict=True):
        totals[x] = ops.make(mhlo.AddOp, totals[x], part) if x in totals else part
    return totals


def _backward_step(
    op: mhlo.WhileOp, captured: _Values, live: list[int]
) -> tuple[Region, list[int]]:
    """A region from a step's state and the cotangents after it, to the cotangents before it.

    These are of the positions that it also returns, which include `live`, and then of `captured`.
    """
    types, reached, outer = op.body.block.arg_types, set(live), _inexact(captured)
    varied = [x.index for x in op.results if wants(x)]

    def body(*arguments: Tensor) -> list[Tensor]:
        state, carried = arguments[: len(types)], arguments[len(types) :]
        after = dict(zip(live, carried, strict=False))
        sources = [*(state[i] for i in varied), *captured]
        found = _pull_through(op.body, state, sources, list(map(after.get, range(len(types)))))
        reached.update(i for i in varied if state[i] in found)
        totals = zip(outer, carried[len(live) :], strict=True)
        return [
            *(found.get(state[i]) or ops.full_like(state[i], 0) for i in live),
            *(ops.make(mhlo.AddOp, old, found[x]) if x in found else old for x, old in totals),
        ]

    while True:  # A cotangent that reaches more of the state must be carried too.
        step = ops.region([*types, *(types[i] for i in live), *(x.type for x in outer)], body)
        if len(reached) == len(live):
            break
        step.drop_all_references()
        live = sorted(reached)
    for inner in list(step.walk(reverse=True, region_first=True)):
        # Only the state which the step reads goes on a tape, and the loop has passed its guards.
        if is_dead(inner) or mhlo.is_guard(inner):
            erase(inner)
    return step, live


def _fits_on_tape(values: _Values, trips: int) -> bool:
    """The trips are counted in i32, so there is a limit to them even with nothing to record."""
    if not all(map(is_static, values)):
        return False
    return trips * max(sum(map(size_of, values)), 1) <= _MAX_TAPE_ELEMENTS


def _record(
    op: mhlo.WhileOp, taped: Sequence[int], length: int
) -> tuple[Tensor, dict[int, Tensor]]:
    """Runs the loop, to count its trips and to keep what some of its state was before each."""
    state = op.body.block.args

    def cond(_: Tensor, *values: Tensor) -> list[Tensor]:
        return ops.inline_region(op.cond, *values[len(taped) :])

    def body(trip: Tensor, *values: Tensor) -> list[Tensor]:
        tapes, xs = values[: len(taped)], values[len(taped) :]
        written = [ops.write_at(tape, xs[i], trip) for tape, i in zip(tapes, taped, strict=True)]
        return [trip + 1, *written, *ops.inline_region(op.body, *xs)]

    blanks = [ops.full([length, *shape_of(state[i])], 0, element_of(state[i])) for i in taped]
    inits = [cast(x, y.type) for x, y in zip(op.operands, state, strict=True)]
    count, *ends = ops.while_loop([ops.constant(0, i32), *blanks, *inits], cond, body)
    return count, dict(zip(taped, ends, strict=False))
