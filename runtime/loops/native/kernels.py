"""Turns an outermost nest, or a `loop.while`, into the text of one LLVM function."""

from collections.abc import Hashable
from typing import NamedTuple, TypeAlias

from xdsl.ir import SSAValue

from ....dialects import loop
from ....dialects.core.elements import index
from ....dialects.core.ops import captured_by
from . import jit
from .arithmetic import SCALARS
from .assembly import I64, POINTER, Type, Value
from .frame import Frame
from .nests import NestWriter, write_op
from .support import work_of

SIGNATURE = "i64 @function(ptr %arguments, ptr %scratch, ptr %stop, i64 %begin, i64 %end)"
"""Runs a range of tasks, and gives 0. Where a bounds check fails it gives the check's number,
from 1, and leaves the subscript at the start of `scratch`. A long kernel leaves early once the
word at `stop` is not 0."""

UNFINISHED = -1
"""What a `loop.while` gives when it pauses, so that Python can take a signal. Run it again."""

Root: TypeAlias = loop.NestOp | loop.WhileOp

_WORK_BETWEEN_PAUSES = 1 << 24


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
            kernel = self._by_form[form] = self._compile(op, arguments)
        return kernel._replace(arguments=arguments)

    def _compile(self, op: Root, arguments: list[SSAValue]) -> Kernel:
        code, tasks = write_kernel(op, arguments)
        address = self._library.load(code.text(SIGNATURE), list(code.externals))
        positions = {inner: i for i, inner in enumerate(op.walk())} if code.checks else {}
        checks = [(positions[access], size) for access, size in code.checks]
        return Kernel(
            self._library, address, arguments, tasks, work_of(op), code.scratch_bytes, checks
        )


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


def write_kernel(op: Root, arguments: list[SSAValue]) -> tuple[Frame, int]:
    """The finished code, and the number of tasks."""
    code = Frame()
    table = Value(code, "%arguments", POINTER)
    for i, value in enumerate(arguments):
        argument = code.load(code.offset(table, "ptr", i), POINTER)
        if not loop.is_buffer(value):
            argument = code.load(argument, Type(SCALARS[value.type]))
        code.values[value] = argument
    if isinstance(op, loop.WhileOp):
        with code.loop(0, 1 + _WORK_BETWEEN_PAUSES // work_of(op)):
            for inner in op.body.ops:
                write_op(code, inner, loop.Variables())
        code.emit(f"ret i64 {UNFINISHED}")
        return code, 1
    begin, end = Value(code, "%begin", I64), Value(code, "%end", I64)
    tasks = NestWriter(code, op).write_tasks(begin, end)
    code.emit("ret i64 0")
    return code, tasks
