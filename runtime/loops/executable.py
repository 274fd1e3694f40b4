"""Runs a function of the loop dialect. An engine says how to run a perfect nest."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Operation, SSAValue

from ...analysis.liveness import last_uses
from ...analysis.nests import Place
from ...dialects import loop
from ...dialects.core.dense import to_array
from ...dialects.core.elements import Array, dtype_of
from ...dialects.core.errors import Error, op_error
from ...dialects.core.ops import returned_by
from ...dialects.core.tensors import Shape, element_of, shape_of, size_of
from ..memory import bytes_of, require_block_fits
from ..profiling import timed
from .heat import metered
from .routines import gives_new_arrays, routine_for
from .scalar_ops import scalar_function

Values: TypeAlias = dict[SSAValue, Any]
"""A buffer is a flat array of its register type, so a view is the same array."""
Step: TypeAlias = Callable[[Values], bool | None]
"""Runs one op. `True` leaves the enclosing loop."""
Dying: TypeAlias = list[SSAValue]
"""The values that nothing needs after an op or a step."""

_LONGEST_LISTED_AXIS = 1 << 20


def register_dtype(buffer: SSAValue) -> np.dtype[Any]:
    return dtype_of(loop.register_type(element_of(buffer)))


def out_of_bounds(op: loop.AccessOp, subscript: int, size: int) -> Error:
    return op_error(op, f"has subscript {subscript} on an axis of size {size} of {op.target.type}")


def constant_contents(op: loop.ConstantOp) -> Array:
    return to_array(op.numbers).ravel().view(register_dtype(op.result))


def require_runnable(function: FuncOp) -> None:
    for value in (*function.args, *returned_by(function.body)):
        if not loop.is_buffer(value):
            raise op_error(function, f"must take and return buffers, not {value.type}")
    require_block_fits(function.body.block, _allocated_bytes)


class LoopExecutable:
    def __init__(self, function: FuncOp, constants: Values | None = None) -> None:
        """`constants` are values for some of the arguments, which a call then leaves out."""
        self._block, self._constants = function.body.block, constants or {}
        require_runnable(function)
        self._layouts: dict[SSAValue, tuple[np.dtype[Any], Shape]] = {}
        self._run = self.plan_block(self._block)
        self._arguments = [
            (x, register_dtype(x)) for x in self._block.args if x not in self._constants
        ]
        self._terminator, self._results = self._block.last_op, list[tuple[SSAValue, bool]]()
        """Each result, and whether its memory is the call's to hand out."""
        handed_out = set[SSAValue]()
        for buffer in returned_by(function.body):
            storage = loop.storage_of(buffer)
            is_ours = isinstance(storage.owner, loop.AllocOp) and storage not in handed_out
            handed_out.add(storage)
            self._results.append((buffer, is_ours))

    def __call__(self, arguments: Sequence[Array]) -> list[Array]:
        pairs = zip(self._arguments, arguments, strict=True)
        values: Values = {x: array.ravel().view(dtype) for (x, dtype), array in pairs}
        values |= self._constants
        with np.errstate(all="ignore"):
            self._run(values)
        assert self._terminator is not None
        results: list[Array] = []
        for buffer, is_ours in self._results:
            array = self.read_whole(values, buffer, self._terminator)
            results.append(array if is_ours else array.copy())
        return results

    def plan_nest(self, op: loop.NestOp) -> Step:
        """Runs the body once for each iteration, in order."""
        body, extents = self.plan_block(op.body.block), [axis.extent for axis in op.axes]

        def run(values: Values) -> None:
            for iteration in metered(iterations(extents)):
                values.update(zip(op.body.block.args, map(np.int64, iteration), strict=True))
                body(values)

        return run

    def plan_while(self, op: loop.WhileOp) -> Step:
        body = self.plan_block(op.body.block)

        def run(values: Values) -> None:
            for _ in metered(itertools.count(), may_go_on=True):
                if body(values):
                    return

        return run

    def plan_access(self, op: loop.AccessOp) -> Step:
        """A load or store that is not directly in a perfect nest."""
        place = Place.of(op, variables := loop.Variables())

        def run(values: Values) -> None:
            if isinstance(op, loop.StoreOp) and op.mask is not None and not values[op.mask]:
                return
            address = 0
            for expr, size in zip(place.subscripts, place.shape, strict=True):
                subscript = expr.evaluate(lambda v: int(values[variables.value(v)]))
                if not 0 <= subscript < size:
                    raise out_of_bounds(op, subscript, size)
                address = address * size + subscript
            self.access(values, op, address)

        return run

    def access(self, values: Values, op: loop.AccessOp, address: int) -> None:
        if isinstance(op, loop.StoreOp):
            values[op.buffer][address] = values[op.value]
        else:
            values[op.results[0]] = values[op.target][address]

    def allocate(self, buffer: SSAValue) -> Array:
        return np.empty(size_of(buffer), register_dtype(buffer))

    def read_whole(self, values: Values, buffer: SSAValue, reader: Operation) -> Array:
        return self._shaped(values, buffer)

    def write_whole(self, values: Values, buffer: SSAValue, array: Array) -> None:
        self._shaped(values, buffer)[...] = array

    def replace_whole(self, values: Values, buffer: SSAValue, array: Array) -> None:
        """Write an array that nothing else holds to a buffer that nothing has seen yet."""
        self.write_whole(values, buffer, array)

    def _shaped(self, values: Values, buffer: SSAValue) -> Array:
        if (layout := self._layouts.get(buffer)) is None:
            layout = self._layouts[buffer] = dtype_of(element_of(buffer)), shape_of(buffer)
        return values[buffer].view(layout[0]).reshape(layout[1])

    def plan_block(self, block: Block) -> Step:
        steps = self.plan_ops([use for use in last_uses(block) if not isinstance(use[0], ReturnOp)])

        def run(values: Values) -> bool | None:
            for step, dying in metered(steps):
                if step(values):
                    return True
                for value in dying:
                    del values[value]
            return None

        return run

    def plan_ops(self, ops: list[tuple[Operation, Dying]]) -> list[tuple[Step, Dying]]:
        return [(self._plan(op), dying) for op, dying in ops]

    def _plan(self, op: Operation) -> Step:
        match op:
            case loop.NestOp():
                return self.plan_nest(op)
            case loop.AccessOp():
                return self.plan_access(op)
            case loop.AllocOp():
                return _defining(op, lambda: self.allocate(op.result))
            case loop.ConstantOp():
                constant = constant_contents(op)
                return _defining(op, lambda: constant)
            case loop.ViewOp():
                return _defining(op, lambda source: source)
            case loop.ConditionOp():
                return lambda values: not values[op.condition]
            case loop.WhileOp():
                return self.plan_while(op)
            case loop.CaseOp():
                branches = dict(enumerate(self.plan_block(r.block) for r in op.branches))
                last = branches[len(branches) - 1]
                return lambda values: branches.get(int(values[op.selector]), last)(values)
            case loop.LibraryOp():
                return timed(op, self._plan_library_call(op), "library")
        return _defining(op, scalar_function(op))

    def _plan_library_call(self, op: loop.LibraryOp) -> Step:
        routine, previous, unseen = routine_for(op), op.prev_op, set[SSAValue]()
        while isinstance(previous, loop.AllocOp) and gives_new_arrays(op):
            unseen.add(previous.result)
            previous = previous.prev_op

        def run(values: Values) -> None:
            inputs = [self.read_whole(values, buffer, op) for buffer in op.inputs]
            try:
                for buffer, array in zip(op.outputs, routine(op, *inputs), strict=True):
                    write = self.replace_whole if buffer in unseen else self.write_whole
                    write(values, buffer, array)
            except (ValueError, TypeError, IndexError, KeyError) as failure:
                raise op_error(op, f"does not fit its routine: {failure}") from None

        return run


def _allocated_bytes(value: SSAValue) -> int:
    return bytes_of(value) if isinstance(value.owner, loop.AllocOp | loop.ConstantOp) else 0


def _defining(op: Operation, function: Callable[..., Any]) -> Step:
    operands, result = tuple(op.operands), op.results[0]

    def run(values: Values) -> None:
        values[result] = function(*[values[operand] for operand in operands])

    return run


def iterations(extents: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """As `np.ndindex`, which would first list the whole of each axis, however long."""
    long = [i for i, extent in enumerate(extents) if extent > _LONGEST_LISTED_AXIS]
    if not all(extents):
        return iter(())
    if not long:
        return itertools.product(*map(range, extents))
    before, extent, after = extents[: long[0]], extents[long[0]], extents[long[0] + 1 :]
    return (
        (*a, i, *b) for a in iterations(before) for i in range(extent) for b in iterations(after)
    )
