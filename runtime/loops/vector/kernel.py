"""Runs one perfect nest, a block of iterations at a time."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ....analysis.nests import Nest
from ..executable import Values
from .blocks import Block
from .body import Body
from .schedule import Schedule

_UNBUFFERED_RUN = 512
"""NumPy copies rows together into longer ones, which from this length costs more than it saves."""


class Kernel:
    def __init__(self, nest: Nest, initial: Any = None) -> None:
        """`initial` is the constant that the nest's one accumulator starts from, if not memory."""
        self._schedule = schedule = Schedule(nest, initial)
        body = Body(schedule)
        self._constants, self._steps = body.constants, body.steps()
        self._is_empty = nest.iterations == 0
        self._fill = None if schedule.accumulators else initial
        self._only_block = list(schedule.tiling.blocks()) if schedule.is_one_block else None
        self._used_axes = nest.axes_used_as_values

    def __call__(self, outer: Values) -> None:
        if self._is_empty:
            return
        schedule, values = self._schedule, _Locals(self._constants, outer)
        if self._fill is not None:
            outer[schedule.nest.stores[0].buffer][:] = self._fill
        for buffer in schedule.widened:
            values[buffer] = outer[buffer].astype(np.promote_types(outer[buffer].dtype, np.float64))
        if self._only_block:
            self._run(self._only_block, values)
        else:
            with np.errstate():  # It restores the buffer size.
                if schedule.tiling.steps[schedule.layout[-1]] >= _UNBUFFERED_RUN:
                    np.setbufsize(_UNBUFFERED_RUN)
                self._run(schedule.tiling.blocks(), values)
        for buffer in schedule.widened:
            outer[buffer][:] = values[buffer]

    def _run(self, blocks: Iterable[Block], values: Values) -> None:
        for block in blocks:
            for axis in self._used_axes:
                values[axis] = block.positions(axis.index)
            for step, dying in self._steps:
                step(block, values)
                for value in dying:  # The next temporary then takes its place in the cache.
                    del values[value]


class _Locals(dict[SSAValue, Any]):
    """The values of a body, in front of those from outside it."""

    def __init__(self, constants: Values, outer: Values) -> None:
        super().__init__(constants)
        self.outer = outer

    def __missing__(self, value: SSAValue) -> Any:
        return self.outer[value]
