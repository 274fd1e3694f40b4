"""The `vector` engine."""

import numpy as np

from ....analysis.nests import Nest, filled_before
from ....dialects import loop
from ...profiling import timed
from ..executable import LoopExecutable, Step, iterating
from ..scalar_ops import constant_value
from .kernel import Kernel

# glibc hands freed memory back to the system, to be faulted in again by the next nest, unless it
# has seen a larger block freed. This one is the largest that it heeds, and is never touched. The
# native engine's pool would not do instead: NumPy allocates a block's temporaries itself.
np.empty(30 << 20, np.uint8)


class VectorExecutable(LoopExecutable):
    def plan_nest(self, op: loop.NestOp) -> Step:
        nest, following = Nest(op), op.next_op
        if not nest.is_perfect:
            return iterating(op, self.plan_block(op.body.block))
        may_fill = len(op.body.block.ops) == 2
        if may_fill and isinstance(following, loop.NestOp) and filled_before(Nest(following)):
            return lambda values: None  # The next nest starts from the constant instead.
        fill = filled_before(nest)
        kernel = Kernel(nest, None if fill is None else constant_value(fill[1]))
        return timed(op, kernel, "vector")
