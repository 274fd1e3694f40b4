"""The `scalar` engine: an iteration at a time, checking bounds and reads of unwritten elements.

Each perfect nest becomes a Python function. Every name in its source is generated, so nothing
from the program can become code.
"""

import math
import weakref
from typing import Any, NoReturn

import numpy as np
from xdsl.dialects import arith
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ...analysis.nests import Accumulation, Nest
from ...dialects import loop
from ...dialects.core.affine import Expr, Var
from ...dialects.core.elements import Array, dtype_of
from ...dialects.core.errors import op_error
from ...dialects.core.ops import captured_by
from ...dialects.core.tensors import shape_of
from ..profiling import timed
from .executable import LoopExecutable, Step, Values, iterations, out_of_bounds
from .scalar_ops import constant_value, scalar_function


def _unwritten(op: Operation, buffer: SSAValue, address: int) -> NoReturn:
    at = [int(i) for i in np.unravel_index(address, shape_of(buffer))]
    raise op_error(op, f"reads element {at} of {buffer.type}, which nothing has written")


class ScalarExecutable(LoopExecutable):
    def __init__(self, function: FuncOp) -> None:
        self._written: dict[int, bytearray] = {}
        """A flag for each element of each live allocation, by the array's `id`."""
        super().__init__(function)

    def allocate(self, buffer: SSAValue) -> Array:
        array = super().allocate(buffer)
        self._written[id(array)] = bytearray(array.size)
        weakref.finalize(array, self._written.pop, id(array))
        return array

    def read_whole(self, values: Values, buffer: SSAValue, reader: Operation) -> Array:
        if (address := self._written.get(id(values[buffer]), b"").find(0)) >= 0:
            _unwritten(reader, buffer, address)
        return super().read_whole(values, buffer, reader)

    def write_whole(self, values: Values, buffer: SSAValue, array: Array) -> None:
        super().write_whole(values, buffer, array)
        self._written[id(values[buffer])][:] = b"\1" * values[buffer].size

    def access(self, values: Values, op: loop.AccessOp, address: int) -> None:
        if (written := self._written.get(id(values[op.target]))) is not None:
            if isinstance(op, loop.StoreOp):
                written[address] = True
            elif not written[address]:
                _unwritten(op, op.target, address)
        super().access(values, op, address)

    def plan_nest(self, op: loop.NestOp) -> Step:
        if (nest := Nest(op)).is_perfect:
            return timed(op, _NestWriter(nest).compile(self._written), "scalar")
        return timed(op, super().plan_nest(op), "scalar")


class _NestWriter:
    def __init__(self, nest: Nest) -> None:
        self.nest = nest
        self.names: dict[SSAValue, str] = {}
        self.globals: dict[str, Any] = {"int64": np.int64, "unwritten": _unwritten}
        self.before: list[str] = []
        self.body: list[str] = []
        self.after: list[str] = []

    def name(self, value: SSAValue) -> str:
        return self.names.setdefault(value, f"v{len(self.names)}")

    def embed(self, thing: object) -> str:
        name = f"g{len(self.globals)}"
        self.globals[name] = thing
        return name

    def compile(self, written: dict[int, bytearray]) -> Step:
        op, axes = self.nest.op, self.nest.op.body.block.args
        for value in captured_by(op):
            name = self.name(value)
            self.before.append(f"{name} = values[{self.embed(value)}]")
            if loop.is_buffer(value):
                self.before.append(f"{name}_written = {self.embed(written)}.get(id({name}))")
        for accumulation in self.nest.accumulations.values():
            self._widen(accumulation)
        for axis in self.nest.axes_used_as_values:
            self.body.append(f"{self.name(axis)} = int64({self.name(axis)}_int)")
        for inner in op.body.ops:
            self._write_op(inner)
        extents = self.embed([axis.extent for axis in self.nest.axes])
        targets = "".join(f"{self.name(axis)}_int, " for axis in axes) or "_"
        header = f"for {targets} in {self.embed(iterations)}({extents}):"
        body = (f"    {line}" for line in self.body or ["pass"])
        lines = ["def run(values):", *self.before, header, *body, *self.after]
        exec("\n    ".join(lines), self.globals)
        return self.globals["run"]

    def _widen(self, accumulation: Accumulation) -> None:
        """As the reference, it treats every float sum as a long one until the nest ends."""
        if self.nest.reduced and (type := accumulation.type_of_copy(math.inf)):
            name, wide = self.name(accumulation.store.buffer), dtype_of(type)
            self.before.append(f"{name}_narrow, {name} = {name}, {name}.astype({self.embed(wide)})")
            self.after.append(f"{name}_narrow[:] = {name}")

    def _write_op(self, op: Operation) -> None:
        if isinstance(op, loop.LoadOp):
            buffer, lines = self.name(op.buffer), self._address(op)
            if isinstance(loop.storage_of(op.buffer).owner, loop.AllocOp):
                fail = f"unwritten({self.embed(op)}, {self.embed(op.buffer)}, at)"
                lines.append(f"if not {buffer}_written[at]: {fail}")
            self.body += [*lines, f"{self.name(op.result)} = {buffer}[at]"]
        elif isinstance(op, loop.StoreOp):
            buffer = self.name(op.buffer)
            write = f"{buffer}[at] = {self.name(op.value)}; {buffer}_written[at] = 1"
            lines = [*self._address(op), write]
            if op.mask is not None:
                lines = [f"if {self.name(op.mask)}:", *(f"    {line}" for line in lines)]
            self.body += lines
        elif isinstance(op, arith.ConstantOp):
            self.before.append(f"{self.name(op.result)} = {self.embed(constant_value(op))}")
        else:
            function = scalar_function(op)
            operands = ", ".join(map(self.name, op.operands))
            self.body.append(f"{self.name(op.results[0])} = {self.embed(function)}({operands})")

    def _address(self, op: loop.AccessOp) -> list[str]:
        access, lines = self.nest.accesses[op], list[str]()
        for expr, size in access.unproven:
            fail = f"raise {self.embed(out_of_bounds)}({self.embed(op)}, at, {size})"
            lines.append(f"if not 0 <= (at := {self._source(expr)}) < {size}: {fail}")
        return [*lines, f"at = {self._source(access.address)}"]

    def _source(self, expr: Expr) -> str:
        def spell(variable: Var) -> str:
            name = self.name(self.nest.variables.value(variable))
            return f"{name}_int" if variable in self.nest.axes else f"int({name})"

        return expr.spell(spell, "//", "%")
