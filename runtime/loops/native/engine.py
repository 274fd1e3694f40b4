"""The `native` engine. Most library calls, and rare nests, run as they do on `vector`."""

import itertools

from xdsl.ir import Operation

from ....dialects import loop
from ...profiling import timed
from ..executable import Dying, Step
from ..vector.engine import VectorExecutable
from .outlining import Outlined
from .segments import Segment
from .support import why_not_compiled
from .threads import thread_count


class NativeExecutable(VectorExecutable):
    def __init__(self, outlined: Outlined) -> None:
        thread_count()  # Refuses a bad setting even if this program would not use it.
        self._calls = outlined.calls
        super().__init__(outlined.function, outlined.constants)

    def plan_nest(self, op: loop.NestOp) -> Step:
        return timed(op, super().plan_nest(op), f"vector (fallback: {why_not_compiled(op)})")

    def plan_ops(self, ops: list[tuple[Operation, Dying]]) -> list[tuple[Step, Dying]]:
        steps: list[tuple[Step, Dying]] = []
        for segment, run in itertools.groupby(ops, lambda pair: self._segment_of(pair[0])):
            group = list(run)
            steps += [self._plan_segment(group)] if segment else super().plan_ops(group)
        return steps

    def _segment_of(self, op: Operation) -> object:
        """Neighbours for which this is the same, and true, run in one call."""
        if call := self._calls.get(op):
            return op if call.kernel.pauses else True
        return isinstance(op, loop.AllocOp | loop.ViewOp)

    def _plan_segment(self, group: list[tuple[Operation, Dying]]) -> tuple[Step, Dying]:
        ops = [op for op, _ in group]
        dying = dict.fromkeys(value for _, values in group for value in values)
        defined = dict.fromkeys(result for op in ops for result in op.results)
        segment = Segment(ops, [x for x in defined if x not in dying], self._constants, self._calls)
        return segment, [x for x in dying if x not in defined]
