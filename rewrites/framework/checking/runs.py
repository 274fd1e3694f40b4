"""Runs a function at any level within a budget of steps."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp, TupleType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation

from ....dialects import loop, mhlo
from ....dialects.core.elements import Array
from ....dialects.core.functions import is_lowered
from ....runtime.loops.executable import Step, Values
from ....runtime.loops.vector.engine import VectorExecutable
from ....runtime.tensor.interpreter import CannotRun, Frame
from .noise import Noise, NoisyFrame, RecordingFrame, has_vast_values

_MAX_STEPS = 20_000
"""How many ops a run may take beyond those that it needs without any loop."""


def leaves(x: Any) -> Iterator[Any]:
    """The tensors in nested tuples, be they types or values."""
    if isinstance(x, TupleType | tuple | list):
        for part in x.types if isinstance(x, TupleType) else x:
            yield from leaves(part)
    elif not isinstance(x, mhlo.TokenType):  # It runs as an empty tuple.
        yield x


def _nested(type: Attribute, arrays: Iterator[Array]) -> Any:
    if isinstance(type, TupleType):
        return tuple(_nested(part, arrays) for part in type.types)
    return () if isinstance(type, mhlo.TokenType) else next(arrays)


class Runner:
    """Tuples among its arguments and results are flattened."""

    def __init__(self, function: FuncOp, module: ModuleOp | None) -> None:
        self.function, self.is_lowered = function, is_lowered(function)
        self.module = module
        self._max_steps = _MAX_STEPS + 2 * sum(1 for _ in function.walk())
        self._loops: _BudgetedLoops | None = None
        self._frame = Frame(module)
        """It keeps its schedules, which take a third as long to make as a small program to run."""

    def run(self, arrays: Sequence[Array]) -> list[Any]:
        if not self.is_lowered:
            return self.run_in(self._frame, arrays)
        self._loops = self._loops or _BudgetedLoops(self.function)
        self._loops.steps_left = self._max_steps
        return self._loops(arrays)

    def recorded(self, arrays: Sequence[Array]) -> RecordingFrame:
        """What each op did, where `run` goes op by op."""
        frame = RecordingFrame(self.module)
        if not self.is_lowered:
            self.run_in(frame, arrays)
        return frame

    def run_noisily(self, arrays: Sequence[Array], noise: Noise) -> list[Any]:
        """What another order of operations, or another math library, might have given."""
        if not self.is_lowered:
            return self.run_in(NoisyFrame(self.module, noise), arrays, NoisyFrame.STEPS_PER_OP)
        return self._run_with_noise_outside(arrays, noise)

    def _run_with_noise_outside(self, arrays: Sequence[Array], noise: Noise) -> list[Any]:
        results = self.run([noise.jiggled(x) for x in arrays])
        if any(map(has_vast_values, arrays)) and any(map(_reduces, self.function.walk())):
            anything = noise.any_result()
            return [np.full(x.shape, anything).astype(x.dtype) for x in results]
        return list(map(noise.jiggled, results))

    def run_in(self, frame: Frame, arrays: Sequence[Array], steps_per_op: int = 1) -> list[Any]:
        frame.steps_left, supply = steps_per_op * self._max_steps, iter(arrays)
        arguments = [_nested(type, supply) for type in self.function.body.block.arg_types]
        return list(leaves(frame.call(self.function, *arguments)))


def _reduces(op: Operation) -> bool:
    return isinstance(op, loop.NestOp) and any(axis.kind == loop.REDUCE for axis in op.axes)


class _BudgetedLoops(VectorExecutable):
    steps_left = 0

    def plan_block(self, block: Block) -> Step:
        step, cost, owner = super().plan_block(block), len(block.ops), block.parent_op()

        def run(values: Values) -> bool | None:
            self.steps_left -= cost
            if self.steps_left < 0:
                raise CannotRun("the run is past its step budget", owner)
            return step(values)

        return run
