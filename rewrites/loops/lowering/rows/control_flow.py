"""Lowering of loops and branches, whose state lives in buffers that are allocated before them."""

from collections.abc import Sequence

from xdsl.ir import Block, Region, SSAValue

from .....dialects import loop, mhlo
from .....dialects.core.elements import index
from .....dialects.core.ops import returned_by
from ..body import Body, Index
from ..emitter import Scalar
from ..in_place import elide_copies
from ..lowering import Lowering
from ..tables import ELEMENTS, NESTS


def _assign(lowering: Lowering, targets: Sequence[SSAValue], sources: Sequence[SSAValue]) -> None:
    """End the current block with `targets = sources`, all at once."""
    pairs = [(s, t) for s, t in zip(sources, targets, strict=True) if s is not t]
    overwritten = {target for _, target in pairs}
    for i, (source, target) in enumerate(pairs):
        if loop.storage_of(source) in overwritten:
            saved = lowering.allocate_like(source)
            lowering.copy_buffer(source, saved)
            pairs[i] = saved, target
    copies = [lowering.copy_buffer(source, target) for source, target in pairs]
    elide_copies(lowering.block, filter(None, copies))


@NESTS.row(mhlo.WhileOp)
def while_loop(lowering: Lowering, op: mhlo.WhileOp) -> list[SSAValue]:
    carried = zip(op.operands, op.body.block.args, returned_by(op.body), strict=True)
    state = [
        lowering.buffer(init) if new is old else lowering.copy(init) for init, old, new in carried
    ]
    lowered = lowering.insert(loop.WhileOp.create(regions=[Region(Block())]))
    with lowering.inside(lowered.body.block):
        (go,) = lowering.lower_region(op.cond, state)
        lowering.insert(loop.ConditionOp.create(operands=[lowering.scalars().load(go).value]))
    # The body shares no buffer with the condition. One that it returned would become the state,
    # and be written before the loop has decided to go on.
    with lowering.inside(lowered.body.block):
        _assign(lowering, state, lowering.lower_region(op.body, state))
    return state


@NESTS.row(mhlo.BranchOp)
def branch(lowering: Lowering, op: mhlo.BranchOp) -> list[SSAValue]:
    results = list(map(lowering.allocate_like, op.results))
    with lowering.scalars().opened() as scalars:
        selector = scalars.element(op.operands[0])
        if isinstance(op, mhlo.IfOp):
            selector = scalars.select(selector, scalars.constant(0, index), 1)
        lowered = loop.CaseOp.of(scalars.convert(selector, index).value, len(op.regions))
    for source, target in zip(op.regions, lowering.insert(lowered).regions, strict=True):
        with lowering.inside(target.block):
            _assign(lowering, results, lowering.lower_region(source, []))
    return results


@ELEMENTS.row(mhlo.MapOp)
def map_elements(body: Body, op: mhlo.MapOp, at: Index) -> Scalar:
    return body.inline(op.computation, *(body.element(x, at) for x in op.inputs))[0]
