"""Builds what the body of a loop computes on many trips at once."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from xdsl.dialects.builtin import i64
from xdsl.ir import BlockArgument, Operation, Region, SSAValue

from .....dialects import mhlo
from .....dialects.core.elements import Array
from .....dialects.core.ops import body_of, captured_by, returned_by
from .....dialects.core.tensors import (
    NotKnown,
    size_of,
)
from ....framework import Tensor, ops
from ...batching.rows import batch, can_batch, is_plain
from ...batching.stacks import Batch, Stack, as_stack, stack_of_slices
from ...batching.totals import has_framework_gradients
from .bodies import behind, state_needed_for
from .facts import LoopFacts, Start
from .integers import numbers_as_batch, step_of, wrapped


class Trips:
    """Builds the body's values on some trips, side by side. They must not depend on each other."""

    def __init__(self, facts: LoopFacts, which: Array, most_elements: int | None = None) -> None:
        self.facts, self.which, self.count = facts, which, len(which)
        self._most_elements = most_elements or facts.most_elements
        self._values: dict[Any, Any] = {}

    def __contains__(self, x: object) -> bool:
        """Whether the value is at hand, whatever it was computed from."""
        if x in self._values or x in self.facts.untouched_reads:
            return True
        numbers = self.facts.numbers.get(x)  # pyright: ignore[reportArgumentType]
        return numbers is not None and step_of(numbers[self.which]) is not None

    def __getitem__(self, x: SSAValue) -> Batch:
        needed = list[Operation]()
        for source in behind(self.facts.block, [x], self):
            if isinstance(source, BlockArgument) and source.index not in self.facts.counters:
                raise NotKnown("a trip depends on the one before it")
            if isinstance(source, Operation):
                needed.append(source)
        for op in needed:
            self._add(op)
        return self._at_hand(x)

    def stack(self, x: SSAValue, axis: int = 0) -> Stack:
        return as_stack(self[x], self.count, axis)

    def start(self, start: Start) -> Batch | int:
        if not isinstance(start, np.ndarray):
            return self[start]
        places = start[self.which]
        return int(places[0]) if step_of(places) == 0 else numbers_as_batch(places, i64)

    def _at_hand(self, x: Any) -> Batch:
        facts = self.facts
        if x in self._values:
            pass
        elif x in facts.numbers:
            self._values[x] = numbers_as_batch(facts.numbers[x][self.which], x.element)
        elif x in facts.untouched_reads:
            starts = [self[start] for start in x.owner.start_indices]
            self._values[x] = self._apply(x.owner, [facts.untouched_reads[x], *starts])[0]
        elif x.owner is facts.block:
            steps = self.which.astype(object) * facts.counters[x.index].step % (1 << 64)
            added = numbers_as_batch(wrapped(steps, x.element), x.element)
            init = facts.op.operands[x.index]
            is_stack = isinstance(added, Stack)
            self._values[x] = Stack.along(added.value + init, 0) if is_stack else added + init
        return self._values.get(x, x)

    def _add(self, op: Operation) -> None:
        if not is_plain(op):
            raise NotKnown("a '{}' has to stay in the loop", op.name)
        inputs: dict[Any, Any] = {x: self._at_hand(x) for x in captured_by(op)}
        if not any(isinstance(x, Stack) for x in inputs.values()):
            results = ops.insert(op.clone(inputs)).results  # pyright: ignore[reportArgumentType]
        elif isinstance(op, mhlo.IfOp):
            results = self._both_branches(op)
        elif isinstance(op, mhlo.WhileOp):
            results = self._inner_loop(op)
        elif op.regions and not can_batch(op):
            raise NotKnown("a '{}' cannot be batched", op.name)
        else:
            results = self._apply(op, [inputs[x] for x in op.operands])
        self._values.update(zip(op.results, results, strict=True))  # pyright: ignore[reportArgumentType]

    def _apply(self, op: Operation, operands: Sequence[Batch]) -> Sequence[Batch]:
        if not any(isinstance(x, Stack) for x in operands):
            return ops.remake_all(op, *operands)  # pyright: ignore[reportArgumentType]
        if isinstance(op, mhlo.DynamicSliceOp) and (rows := self._rows(op, operands[0])):
            return [rows]
        return batch(op, operands, self._most_elements)

    def _rows(self, op: mhlo.DynamicSliceOp, x: Batch) -> Batch | None:
        """What a window reads that moves steadily along one axis, which needs no gather."""
        window = self.facts.window_of(op)
        known, others = dict[int, Array](), dict[int, Any]()
        for axis, at in enumerate(window.starts):
            if isinstance(at, np.ndarray):
                known[axis] = at[self.which]
            else:
                others[axis] = self[at]
        steps = [(axis, step) for axis, at in known.items() if (step := step_of(at)) != 0]
        if isinstance(x, Stack) or any(isinstance(at, Stack) for at in others.values()):
            return None
        if len(steps) != 1 or (step := steps[0][1]) is None:
            return None
        if others:
            sizes = [window.shape[i] if i in others else n for i, n in enumerate(x.shape)]
            x = ops.dynamic_slice(x, [others.get(i, 0) for i in range(x.rank)], sizes)  # pyright: ignore[reportArgumentType]
        firsts = [int(known[i][0]) if i in known else 0 for i in range(x.rank)]
        ranges = [range(at, at + size) for at, size in zip(firsts, window.shape, strict=True)]
        return stack_of_slices(x, ranges, steps[0][0], step, self.count)

    def _both_branches(self, op: mhlo.IfOp) -> list[Stack]:
        inner = [each for region in op.regions for each in body_of(region.block)]
        if inner and has_framework_gradients(op):
            raise NotKnown("the branch that is not taken could put a NaN in the gradient")
        for each in inner:
            self._add(each)
        results, pred = list[Stack](), self.stack(op.pred).at(0)
        for pair in zip(*map(returned_by, op.regions), strict=True):
            x, y = (as_stack(self._at_hand(value), self.count).at(0) for value in pair)
            results.append(Stack.along(ops.select(ops.broadcast(pred, x.shape, [0]), x, y), 0))
        return results

    def _inner_loop(self, op: mhlo.WhileOp) -> list[Batch]:
        """One loop for all the trips, which share the state that its condition depends on."""
        shared = state_needed_for(op, [])

        def packed(values: Sequence[SSAValue], plain: Sequence[int]) -> list[Any]:
            batches = list(map(self._at_hand, values))
            if any(isinstance(batches[i], Stack) for i in plain):
                raise NotKnown("an inner loop may run longer on some trips")
            return [
                x if i in plain else as_stack(x, self.count).at(0) for i, x in enumerate(batches)
            ]

        def unpacked(state: Sequence[Tensor]) -> list[Batch]:
            return [x if i in shared else Stack.along(x, 0) for i, x in enumerate(state)]

        def run(region: Region, plain: Sequence[int], *state: Tensor) -> list[Tensor]:
            self._values.update(zip(region.block.args, unpacked(state), strict=True))
            for inner in body_of(region.block):
                self._add(inner)
            return packed(returned_by(region), plain)

        if self.count * max(map(size_of, op.operands), default=0) > self._most_elements:
            raise NotKnown("a batched loop would take too much memory")
        cond, body = partial(run, op.cond, [0]), partial(run, op.body, shared)
        return unpacked(ops.while_loop(packed(op.operands, shared), cond, body))


class LoopTrips(LoopFacts):
    """Remembers what it has built, so that several results share it."""

    def __init__(self, op: mhlo.WhileOp) -> None:
        super().__init__(op)
        self._trips: dict[bytes, Trips] = {}

    def on(self, which: Array) -> Trips:
        return self._trips.setdefault(which.tobytes(), Trips(self, which))
