"""Fetches the next block of rows while this one is computed.

Nests that are fused over blocks take turns: one only loads, one only computes and one only stores.
Memory would then be idle during the arithmetic, which is when it is asked for the next block.
"""

from ....analysis.nests import Nest, Place
from ....dialects import loop
from ....dialects.core.affine import linearize
from ....dialects.core.tensors import size_of
from .support import work_of


def places_ahead(nest: Nest) -> list[Place]:
    """What each iteration should fetch, if this is the heaviest of the nests over a block."""
    outer = nest.op.parent_op()
    if not isinstance(outer, loop.NestOp) or len(outer.axes) != 1 or nest.reduced:
        return []
    if not (nest.is_perfect and nest.axes) or nest.op.axes[-1].lanes == 1:
        return []
    if max(outer.body.ops, key=work_of) is not nest.op:
        return []
    block, size = nest.variables.of(outer.body.block.args[0]), nest.iterations
    own = linearize([x.expr for x in nest.axes], [x.extent for x in nest.axes])
    accesses = (x for x in outer.walk() if isinstance(x, loop.AccessOp))
    places = (Place.of(x, nest.variables) for x in accesses)
    streams = {x.storage: x.buffer for x in places if x.is_static and x.stride(block) == size}
    return [
        Place(buffer, (size_of(buffer),), (own + (block.expr + 1) * size,))
        for buffer in streams.values()
        if not outer.is_ancestor(buffer.owner)
    ]
