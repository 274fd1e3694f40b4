"""The `native` engine. Library calls and rare nests run as they do on `vector`."""

import itertools
from collections.abc import Iterator

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ....analysis.invariants import invariant_buffers
from ....dialects import loop
from ....dialects.core.elements import Array
from ....dialects.core.ops import captured_by
from ...profiling import timed
from ..executable import Dying, Step, Values, constant_contents
from ..vector.engine import VectorExecutable
from .kernels import Kernels
from .segments import Segment
from .support import why_not_compiled, work_of
from .threads import thread_count

_HEAVY_TRIP = 1_000_000
"""In instructions."""
_LONG_BODY = 3000
"""In ops."""


class NativeExecutable(VectorExecutable):
    def __init__(self, function: FuncOp) -> None:
        thread_count()  # Refuses a bad setting even if this program would not use it.
        self._kernels = Kernels()
        self._known: dict[SSAValue, Array] = {}
        """The contents of the constants, and of the buffers that are computed from them alone."""
        self._done: set[Operation] = set()
        """The nests that have run once and for all."""
        super().__init__(function)
        self._known.clear()  # The segments keep those that they read.

    def prepare(self, body: Block) -> None:
        for op in body.walk():
            if isinstance(op, loop.ConstantOp):
                self._known[op.result] = constant_contents(op)
        for buffer, nests in invariant_buffers(body).items():
            self._compute_once(buffer, nests)

    def plan_nest(self, op: loop.NestOp) -> Step:
        return timed(op, super().plan_nest(op), f"vector (fallback: {why_not_compiled(op)})")

    def plan_while(self, op: loop.WhileOp) -> Step:
        """A light loop is one kernel. A heavy one gains more from threads and shared kernels."""
        is_light = work_of(op) < _HEAVY_TRIP and sum(1 for _ in op.walk()) < _LONG_BODY
        if is_light and why_not_compiled(op) is None:
            return Segment([op], [], self._known, self._kernels)
        return super().plan_while(op)

    def plan_ops(self, ops: list[tuple[Operation, Dying]]) -> list[tuple[Step, Dying]]:
        steps: list[tuple[Step, Dying]] = []
        for is_native, run in itertools.groupby(ops, lambda pair: _is_native(pair[0])):
            group = list(run)
            steps += [self._plan_segment(group)] if is_native else super().plan_ops(group)
        return steps

    def _plan_segment(self, group: list[tuple[Operation, Dying]]) -> tuple[Step, Dying]:
        dying = dict.fromkeys(value for _, values in group for value in values)
        defined = dict.fromkeys(result for op, _ in group for result in op.results)
        ops = [op for op, _ in group if op not in self._done]
        segment = Segment(ops, [x for x in defined if x not in dying], self._known, self._kernels)
        return segment, [x for x in dying if x not in defined]

    def _compute_once(self, buffer: SSAValue, nests: list[loop.NestOp]) -> None:
        captured = [x for nest in nests for x in captured_by(nest)]
        is_ready = all(x is buffer or x in self._known for x in map(loop.storage_of, captured))
        if is_ready and all(map(_is_native, nests)):
            assert isinstance(buffer.owner, Operation)
            ops = [buffer.owner, *(view for x in captured for view in _views_behind(x)), *nests]
            values: Values = {}
            Segment(ops, [buffer], self._known, self._kernels)(values)
            self._known[buffer] = values[buffer]
            self._done.update(nests)


def _is_native(op: Operation) -> bool:
    if isinstance(op, loop.NestOp):
        return why_not_compiled(op) is None
    return isinstance(op, loop.AllocOp | loop.ViewOp | loop.ConstantOp)


def _views_behind(buffer: SSAValue) -> Iterator[loop.ViewOp]:
    while isinstance(buffer.owner, loop.ViewOp):
        yield buffer.owner
        buffer = buffer.owner.source
