"""The `vector` engine. It runs each perfect nest a block of iterations at a time."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ....analysis.nests import Nest, filled_before
from ....dialects import loop
from ....dialects.core.elements import Array
from ....dialects.core.ops import captured_by
from ...profiling import timed
from ..executable import LoopExecutable, Step, Values
from ..heat import metered
from ..scalar_ops import constant_value
from .blocks import Block
from .body import Body
from .schedule import Schedule

_UNBUFFERED_RUN = 256
"""NumPy copies rows together into longer ones, which from this length costs more than it saves."""

# glibc hands freed memory back to the system, to be faulted in again by the next nest, unless it
# has seen a larger block freed. This one is the largest that it heeds, and is never touched. The
# native engine's pool would not do instead: NumPy allocates a block's temporaries itself.
np.empty(30 << 20, np.uint8)


class VectorExecutable(LoopExecutable):
    def replace_whole(self, values: Values, buffer: SSAValue, array: Array) -> None:
        old = self._shaped(values, buffer)
        if (array.dtype, array.shape) == (old.dtype, old.shape):
            values[buffer] = array.ravel().view(values[buffer].dtype)
        else:
            old[...] = array

    def plan_nest(self, op: loop.NestOp) -> Step:
        nest, following = Nest(op), op.next_op
        if not nest.is_perfect:
            return super().plan_nest(op)
        may_fill = len(op.body.block.ops) == 2
        if may_fill and isinstance(following, loop.NestOp) and filled_before(Nest(following)):
            return lambda values: None  # The next nest starts from the constant instead.
        fill = filled_before(nest)
        return timed(op, _kernel(nest, fill and constant_value(fill[1])), "vector")


def _kernel(nest: Nest, initial: Any) -> Step:
    """`initial` is the constant that the nest's one accumulator starts from, if not memory."""
    schedule = Schedule(nest, initial)
    body, captured = Body(schedule), captured_by(nest.op)
    steps, only_block = body.steps(), schedule.is_one_block and list(schedule.tiling.blocks())

    def run_blocks(blocks: Iterable[Block], values: Values) -> None:
        for block in blocks:
            for axis in nest.axes_used_as_values:
                values[axis] = block.positions(axis.index)
            for step, dying in steps:
                step(block, values)
                for value in dying:  # The next temporary then takes its place in the cache.
                    del values[value]

    def run(outer: Values) -> None:
        values = {x: outer[x] for x in captured} | body.constants
        if initial is not None and not schedule.accumulators:
            outer[nest.stores[0].buffer][:] = initial
        for buffer, dtype in schedule.widened.items():
            values[buffer] = outer[buffer].astype(dtype)
        if only_block:
            run_blocks(only_block, values)
        else:
            with np.errstate():  # It restores the buffer size.
                if schedule.tiling.steps[schedule.layout[-1]] >= _UNBUFFERED_RUN:
                    np.setbufsize(_UNBUFFERED_RUN)
                run_blocks(metered(schedule.tiling.blocks()), values)
        for buffer in schedule.widened:
            outer[buffer][:] = values[buffer]

    return run if nest.iterations else lambda values: None
