"""Turns an outermost nest, a `loop.while` or a Fourier transform into one LLVM function."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeAlias

from xdsl.ir import SSAValue

from ....analysis.forms import form_of
from ....dialects import loop
from . import jit
from .arithmetic import SCALARS
from .assembly import I64, POINTER, Type, Value
from .fourier import Transform, TransformWriter
from .frame import Frame
from .nests import NestWriter, write_op
from .support import work_of

SIGNATURE = "i64 @function(ptr %arguments, ptr %scratch, ptr %stop, i64 %begin, i64 %end)"
"""Runs a range of tasks, and gives 0. Where a bounds check fails it gives the check's number,
from 1, and leaves the subscript at the start of `scratch`. A long kernel leaves early once the
word at `stop` is not 0."""

UNFINISHED = -1
"""What a `loop.while` gives when it pauses, so that Python can take a signal. Run it again."""

Root: TypeAlias = loop.NestOp | loop.WhileOp | loop.LibraryOp

_WORK_BETWEEN_PAUSES = 1 << 24


class Kernel(NamedTuple):
    """It takes the values that its root captures, each by address, even a scalar."""

    symbol: str
    code: bytes
    externals: tuple[str, ...]
    """The functions of the C library that it calls."""
    pauses: bool
    tasks: int
    work: int
    scratch_bytes: int
    checks: tuple[tuple[int, int], ...]
    """For each check, where its op is in a walk of the nest, and then the size of an access's axis
    or the place in `scratch` of a guard's inputs."""


def compile_kernels(roots: Sequence[Root]) -> list[tuple[Kernel, list[SSAValue]]]:
    """Each with its arguments. Roots that differ only in those, like equal layers, share one."""
    positions: dict[Hashable, int] = {}
    written, uses = list[tuple[str, Kernel]](), list[tuple[int, list[SSAValue]]]()
    for root in roots:
        form, arguments = form_of([root])
        if (position := positions.setdefault(form, len(written))) == len(written):
            written.append(_written(root, arguments))
        uses.append((position, arguments))
    objects = jit.compile_all([text for text, _ in written])
    kernels = [x._replace(**y._asdict()) for (_, x), y in zip(written, objects, strict=True)]
    return [(kernels[position], arguments) for position, arguments in uses]


def _written(root: Root, arguments: list[SSAValue]) -> tuple[str, Kernel]:
    """The text, and the kernel that still lacks its code."""
    code, tasks = write_kernel(root, arguments)
    positions = {op: i for i, op in enumerate(root.walk())} if code.checks else {}
    checks = tuple((positions[op], detail) for op, detail in code.checks)
    transform = Transform.of(root)
    work = transform.work if transform else work_of(root)
    figures = isinstance(root, loop.WhileOp), tasks, work, code.scratch_bytes
    return code.text(SIGNATURE), Kernel("", b"", tuple(code.externals), *figures, checks)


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
    if transform := Transform.of(op):
        with code.loop(begin, end) as task:
            code.heed_stop()
            TransformWriter(code, transform).write(*map(code.operand, op.operands), task=task)
        tasks = transform.tasks
    else:
        assert isinstance(op, loop.NestOp)
        tasks = NestWriter(code, op).write_tasks(begin, end)
    code.emit("ret i64 0")
    return code, tasks
