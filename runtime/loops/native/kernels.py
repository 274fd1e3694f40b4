"""Turns an outermost nest, or a `loop.while`, into the text of one LLVM function."""

from collections.abc import Hashable
from typing import NamedTuple, TypeAlias

from xdsl.dialects import arith
from xdsl.ir import Block, Operation, SSAValue

from ....analysis.nests import Access
from ....dialects import loop
from ....dialects.core.elements import index
from ....dialects.core.ops import captured_by
from ...memory import bytes_of
from . import jit
from .accesses import Copy, Location, Position, Subscripts
from .arithmetic import SCALARS, constant, instruction_for
from .assembly import I64, POINTER, Code, Type, Value
from .buffers import aligned
from .nests import NestWriter
from .support import work_of

SIGNATURE = "i64 @function(ptr %arguments, ptr %scratch, ptr %stop, i64 %begin, i64 %end)"
"""Runs a range of tasks, and gives 0. Where a bounds check fails it gives the check's number,
from 1, and leaves the subscript at the start of `scratch`. A long kernel leaves early once the
word at `stop` is not 0."""

UNFINISHED = -1
"""What a `loop.while` gives when it pauses, so that Python can take a signal. Run it again."""

Root: TypeAlias = loop.NestOp | loop.WhileOp

_WORK_BETWEEN_PAUSES = 1 << 24
_SUBSCRIPT_BYTES = 8
_LARGEST_ON_THE_STACK = 4096
_MOST_ON_THE_STACK = 1 << 16


class Kernel(NamedTuple):
    library: jit.Library
    code: int
    """The address of the function."""
    arguments: list[SSAValue]
    """Each is passed by address, even a scalar."""
    tasks: int
    work: int
    scratch_bytes: int
    checks: list[tuple[int, int]]
    """For each check, where its op is in a walk of the nest, and then the size of an access's axis
    or the place in `scratch` of a guard's inputs."""


class Kernels:
    """Compiles nests. Those that differ only in their arguments, like equal layers, share code."""

    def __init__(self) -> None:
        self._library = jit.Library()
        self._by_form: dict[Hashable, Kernel] = {}

    def of(self, op: Root) -> Kernel:
        arguments = arguments_of(op)
        if (kernel := self._by_form.get(form := _form_of(op, arguments))) is None:
            kernel = self._by_form[form] = _compile(op, arguments, self._library)
        return kernel._replace(arguments=arguments)


def arguments_of(op: Root) -> list[SSAValue]:
    return captured_by(op) + [x.result for x in op.walk() if isinstance(x, loop.ConstantOp)]


def _form_of(nest: Root, arguments: list[SSAValue]) -> Hashable:
    numbers = {value: i for i, value in enumerate(arguments)}
    storages = list(map(loop.storage_of, arguments))
    form: list[Hashable] = [(x.type, storages.index(loop.storage_of(x))) for x in arguments]
    outer = loop.Variables()
    form += [outer.of(x) for x in arguments if x.type == index]
    for op in (op for op in nest.walk() if not isinstance(op, loop.ConstantOp)):
        operands, blocks = tuple(numbers[x] for x in op.operands), [r.block for r in op.regions]
        sizes = tuple(sum(not isinstance(x, loop.ConstantOp) for x in b.ops) for b in blocks)
        form += op.name, operands, op.result_types, sizes, tuple(op.properties.items())
        for value in (*op.results, *(x for block in blocks for x in block.args)):
            numbers[value] = len(numbers)
    return tuple(form)


def write_kernel(op: Root, arguments: list[SSAValue]) -> tuple["KernelWriter", int]:
    """The finished writer, and the number of tasks."""
    writer = KernelWriter()
    code = writer.code
    table = Value(code, "%arguments", POINTER)
    for i, value in enumerate(arguments):
        argument = code.load(code.offset(table, "ptr", i), POINTER)
        if not loop.is_buffer(value):
            argument = code.load(argument, Type(SCALARS[value.type]))
        writer.values[value] = argument
    if isinstance(op, loop.WhileOp):
        with code.loop(0, 1 + _WORK_BETWEEN_PAUSES // work_of(op)):
            writer.write_block(op.body.block)
        code.emit(f"ret i64 {UNFINISHED}")
        return writer, 1
    begin, end = Value(code, "%begin", I64), Value(code, "%end", I64)
    tasks = NestWriter(writer, op).write_tasks(begin, end)
    code.emit("ret i64 0")
    return writer, tasks


def _compile(op: Root, arguments: list[SSAValue], library: jit.Library) -> Kernel:
    writer, tasks = write_kernel(op, arguments)
    address = library.load(writer.code.text(SIGNATURE), list(writer.code.externals))
    positions = {inner: i for i, inner in enumerate(op.walk())} if writer.checks else {}
    checks = [(positions[access], size) for access, size in writer.checks]
    return Kernel(library, address, arguments, tasks, work_of(op), writer.scratch_bytes, checks)


class KernelWriter:
    """What the nests of one kernel share."""

    def __init__(self) -> None:
        self.code = Code()
        self.values: dict[SSAValue, Value] = {}
        """As they are in the copy of a body that is being written."""
        self.copies: dict[SSAValue, Copy] = {}
        """The current copy of each axis."""
        self.tiles: dict[Hashable, list[Value]] = {}
        """The columns of the tiles that the current body has transposed."""
        self.checks: dict[tuple[Operation, int], int] = {}
        self.on_stack: dict[SSAValue, int] = {}
        """The bytes that each buffer takes there."""
        self.scratch, self.scratch_bytes = (
            Value(self.code, "%scratch", POINTER),
            aligned(_SUBSCRIPT_BYTES),
        )

    def operand(self, value: SSAValue) -> Value:
        if (copy := self.copies.get(value)) is None:
            return self.values[value]
        return self.value_at(Position(copy.base, copy.offset, 1, copy.lanes))

    def value_at(self, at: Position) -> Value:
        value = self.code.constant(at.offset, "i64")
        if at.base is not None:
            value = at.base + value if at.offset else at.base
        return value + self.code.steps(at.lanes, at.stride) if at.lanes > 1 else value

    def write_block(self, block: Block) -> None:
        for op in block.ops:
            if isinstance(op, loop.MapOp):
                self._write_subscripted(op)
            else:
                self.write(op)

    def _write_subscripted(self, op: loop.MapOp) -> None:
        subscripts = Subscripts(self, loop.Variables())
        if not isinstance(op, loop.AccessOp):
            self.values[op.results[0]] = subscripts.value(*op.subscripts(subscripts.variables))
            return
        location = Location(subscripts, Access.of(op, subscripts.variables))
        if isinstance(op, loop.StoreOp):
            location.store(self.operand(op.value), op.mask and self.operand(op.mask))
        else:
            self.values[op.results[0]] = location.load()

    def write(self, op: Operation) -> None:
        """Any op that has no subscripts."""
        match op:
            case loop.NestOp():
                NestWriter(self, op).write()
            case loop.ConditionOp():
                self._return_if(self.operand(op.condition).compare("eq", 0))
            case loop.CaseOp():
                last = len(op.branches) - 1
                chosen = self.code.intrinsic("umin", self.operand(op.selector), last)
                for i, branch in enumerate(op.branches):
                    with self.code.when(chosen.compare("eq", i)):
                        self.write_block(branch.block)
            case loop.LibraryOp():
                self._guard(op)
            case loop.ConstantOp():
                pass  # It is an argument.
            case loop.AllocOp():
                self.values[op.result] = self._allocate(op.result)
            case loop.ViewOp():
                self.values[op.result] = self.values[op.source]
            case arith.ConstantOp():
                self.values[op.result] = constant(self.code, op)
            case _:
                instruction = instruction_for(op)
                assert instruction is not None
                self.values[op.results[0]] = instruction(*map(self.operand, op.operands))

    def _allocate(self, buffer: SSAValue) -> Value:
        size, used = bytes_of(buffer), sum(self.on_stack.values())
        if size <= min(_LARGEST_ON_THE_STACK, _MOST_ON_THE_STACK - used):
            self.on_stack[buffer] = self.on_stack.get(buffer, 0) + aligned(size)
            return self.code.variable(f"[{size} x i8]")
        return self.code.offset(self.scratch, "i8", self._reserve(size))

    def _reserve(self, size: int) -> int:
        start, self.scratch_bytes = self.scratch_bytes, self.scratch_bytes + aligned(size)
        return start

    def _guard(self, op: loop.LibraryOp) -> None:
        """One that fails leaves its inputs in `scratch`, side by side, for its routine to quote."""
        code, holds = self.code, self.code.load(self.values[op.inputs[0]], Type("i8"))
        at = start = self._reserve(sum(map(bytes_of, op.inputs)))
        with code.when(holds.compare("eq", 0), leaves=True):
            for buffer in op.inputs:
                contents = code.load(self.values[buffer], Type("i8", bytes_of(buffer)))
                code.store(contents, code.offset(self.scratch, "i8", at))
                at += bytes_of(buffer)
            self._fail(op, start)

    def _fail(self, op: Operation, detail: int) -> None:
        self.code.emit(f"ret i64 {self.checks.setdefault((op, detail), len(self.checks) + 1)}")

    def _return_if(self, condition: Value) -> None:
        with self.code.when(condition, leaves=True):
            self.code.emit("ret i64 0")

    def heed_stop(self) -> None:
        stop = self.code.define("load volatile i64, ptr %stop, align 8", I64)
        self._return_if(stop.compare("ne", 0))

    def check(self, op: loop.AccessOp, subscript: Value, size: int, mask: Value | None) -> None:
        """Leave the kernel unless the subscript is in range, in each lane that the mask keeps."""
        outside = subscript.compare("uge", size)
        outside = outside if mask is None else outside & mask
        with self.code.when(outside.any_lane(), leaves=True):
            culprit = subscript.lane(outside.lanes - 1)
            for lane in reversed(range(outside.lanes - 1)):
                culprit = outside.lane(lane).select(subscript.lane(lane), culprit)
            self.code.store(culprit, self.scratch)
            self._fail(op, size)
