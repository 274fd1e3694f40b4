"""Turns the ops of a perfect nest into steps on whole blocks, with few temporaries."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from xdsl.dialects import arith
from xdsl.ir import Operation, SSAValue

from ....analysis.liveness import last_uses
from ....dialects import loop
from ....dialects.core.elements import Array
from ..executable import Values
from ..scalar_ops import constant_value, scalar_function
from .blocks import Block
from .operations import InPlace, in_place, restrided
from .schedule import Schedule

BlockStep: TypeAlias = Callable[[Block, Values], None]
Formula: TypeAlias = Callable[[Block, Values], Any]
"""Gives the result of one op."""
Target: TypeAlias = Callable[[Block, Values], Array | None]
"""Gives the array that a step should write its result into, if there is one."""


class Body:
    def __init__(self, schedule: Schedule) -> None:
        self.schedule, self.nest, self.addressing = schedule, schedule.nest, schedule.addressing
        ops = self.nest.op.body.ops
        self.constants: Values = {
            op.result: constant_value(op) for op in ops if isinstance(op, arith.ConstantOp)
        }
        self._running = {x.update.combine: x for x in schedule.running.values()}
        others = (op for op in ops if op not in self.addressing and op not in self._running)
        self._functions = {op: scalar_function(op) for op in others}
        self._direct_stores = {s.value: s for s in self.nest.stores if self._is_direct(s)}
        self._early_writes = {
            first: store
            for store in self._direct_stores.values()
            if (first := self._start_of_chain(store.value)) is not store.value
        }

    def steps(self) -> list[tuple[BlockStep, list[SSAValue]]]:
        """Each step, with the values that no later one reads."""
        absorbed = {
            op
            for x in self.schedule.accumulators.values()
            for op in (x.accumulation.load, x.accumulation.combine, x.product)
        }
        kept = {x for op in absorbed if op for x in (*op.operands, *op.results)}
        kept.update(self.constants)
        skipped = absorbed | set(self._direct_stores.values())
        for x in self._running.values():
            skipped |= {x.update.load, x.update.store}
            kept |= {x.update.load.result, x.update.store.value}
        steps: list[tuple[BlockStep, list[SSAValue]]] = []
        for op, dying in last_uses(self.nest.op.body.block):
            if op not in skipped and not isinstance(op, arith.ConstantOp):
                dead = [x for x in dying if x not in kept]
                steps.append((self._plan(op, dead), dead))
        return steps

    def _is_direct(self, store: loop.StoreOp) -> bool:
        """Whether the op that computes the stored value can write it to the buffer itself."""
        where, can_write = self.addressing[store], self._makes_array(store.value.owner)
        is_alone = self.nest.access_counts[where.place.storage] == 1 and store.value.has_one_use()
        return is_alone and can_write and where.is_plain and not self.schedule.reduced

    def _start_of_chain(self, value: SSAValue) -> SSAValue:
        """The earliest temporary that is overwritten, step by step, to become this value."""
        while isinstance(value.owner, Operation) and self._in_place(value.owner):
            spare = (x for x in value.owner.operands if x.type == value.type and x.has_one_use())
            if (earlier := next(filter(self._is_temporary, spare), None)) is None:
                break
            value = earlier
        return value

    def _in_place(self, op: Operation) -> InPlace | None:
        return in_place(self._functions[op]) if op in self._functions else None

    def _is_transposed(self, op: Operation) -> bool:
        """Whether it is a large load that runs across the rows of the temporaries."""
        where, schedule = self.addressing.get(op), self.schedule
        if where is None or not where.is_plain or schedule.is_one_block or schedule.is_blas:
            return False
        spanned = [axis for axis in where.axes if schedule.tiling.steps[axis] > 1]
        return schedule.layout[-1] in spanned[1:]

    def _makes_array(self, op: object) -> bool:
        """Whether its result is a new array, or else any that it is given to write into."""
        return isinstance(op, Operation) and bool(self._in_place(op) or self._is_transposed(op))

    def _is_temporary(self, value: SSAValue) -> bool:
        """Whether the value is a new array, of which nothing keeps a view."""
        users = (use.operation for use in value.uses)
        is_unshared = all(self._in_place(op) or op in self.addressing for op in users)
        return is_unshared and self._makes_array(value.owner)

    def _plan(self, op: Operation, dying: list[SSAValue]) -> BlockStep:
        if isinstance(op, loop.StoreOp):
            return self.schedule.accumulators.get(op) or self._plan_store(op)
        result, formula = op.results[0], self._formula(op, dying)

        def define(block: Block, values: Values) -> None:
            values[result] = formula(block, values)

        return define

    def _formula(self, op: Operation, dying: list[SSAValue]) -> Formula:
        operands, result = tuple(op.operands), op.results[0]
        store = self._direct_stores.get(result)
        target = self.addressing[store].view if store else None
        if isinstance(op, loop.LoadOp):
            return self._loading(op, target)
        if op in self._running:
            return self._running[op]
        if (function := self._in_place(op)) is None:
            function = self._functions[op]
            return lambda block, values: function(*[values[x] for x in operands])
        if target is None:
            spare = [x for x in dying if x in operands and x.type == result.type]
            target = _any_whole([x for x in spare if self._is_temporary(x)])
            if store := self._early_writes.get(result):  # The chain then needs no temporary.
                target = _if_any_whole(operands, self.addressing[store].view)
        return lambda block, values: function(
            *[values[x] for x in operands], out=target(block, values)
        )

    def _loading(self, op: loop.LoadOp, target: Target | None) -> Formula:
        where, is_transposed = self.addressing[op], self._is_transposed(op)
        is_overwritten = where.place.storage in self.nest.written

        def load(block: Block, values: Values) -> Array:
            if (view := where.view(block, values)) is None:
                return values[where.buffer].take(where.addresses(block, values))
            if is_transposed:
                return restrided(view, self.schedule.layout, target and target(block, values))
            return view.copy() if is_overwritten else view

        return load

    def _plan_store(self, op: loop.StoreOp) -> BlockStep:
        where, value, mask = self.addressing[op], op.value, op.mask
        spans = any(axis not in self.schedule.single_axes for axis in self.schedule.reduced)
        may_repeat = spans and self.schedule.may_repeat(op)

        def store(block: Block, values: Values) -> None:
            if mask is None and not may_repeat and (view := where.view(block, values)) is not None:
                view[...] = values[value]
                return
            inside = True if mask is None else values[mask]
            addresses, stored = where.scattered(block, values, values[value], inside)
            values[where.buffer][addresses] = stored

        return store


def _any_whole(candidates: Sequence[SSAValue]) -> Target:
    def first_whole(block: Block, values: Values) -> Array | None:
        for candidate in candidates:
            if block.sizes and values[candidate].shape == block.sizes:
                return values[candidate]
        return None

    return first_whole


def _if_any_whole(operands: Sequence[SSAValue], target: Target) -> Target:
    whole = _any_whole(operands)
    return lambda block, values: None if whole(block, values) is None else target(block, values)
