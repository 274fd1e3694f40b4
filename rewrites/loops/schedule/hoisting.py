"""Moves what every trip of a `loop.while` computes alike, such as packed weights, before it."""

from xdsl.ir import Operation
from xdsl.rewriter import InsertPoint, Rewriter

from ....analysis.invariants import fixed_during, invariant_buffers
from ....analysis.nests import Place
from ....dialects import loop


def hoist_invariants(op: loop.WhileOp) -> None:
    body = op.body.block
    found = invariant_buffers(body, fixed_during(op))
    moved: set[object] = {x for buffer, nests in found.items() for x in (buffer.owner, *nests)}
    if not moved or not all(_cannot_fail(nest) for nests in found.values() for nest in nests):
        return
    for inner in list(body.ops):
        is_view = isinstance(inner, loop.ViewOp) and not op.is_ancestor(inner.source.owner)
        if is_view or inner in moved or isinstance(inner, loop.ConstantOp):
            inner.detach()
            Rewriter.insert_op(inner, InsertPoint.before(op))


def _cannot_fail(nest: Operation) -> bool:
    """It will run even if the loop makes no trip."""
    variables = loop.Variables()
    return all(
        Place.of(x, variables).is_static
        if isinstance(x, loop.AccessOp)
        else not isinstance(x, loop.LibraryOp | loop.WhileOp)
        for x in nest.walk()
    )
