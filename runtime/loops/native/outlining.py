"""Compiles the nests of a function, and leaves in it only the order in which to launch them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from ....analysis.invariants import invariant_buffers
from ....analysis.nests import Nest
from ....dialects import loop
from ....dialects.core.elements import Array
from ....dialects.core.ops import captured_by, erase
from ..executable import Values, constant_contents, require_runnable
from . import jit
from .fourier import Transform
from .kernels import Kernel, Root, compile_kernels
from .segments import Call, Segment
from .support import why_not_compiled, work_of

_HEAVY_TRIP = 5_000_000
"""In instructions. Python takes about a tenth as long to drive such a trip."""
_LONG_BODY = 3000
"""In ops."""

_LaunchOp = UnregisteredOp.with_name("native.launch")
"""Its operands are the arguments of a kernel. Nothing but this engine ever sees one."""


@dataclass
class Outlined:
    function: FuncOp
    calls: dict[Operation, Call]
    """For each launch in the function."""
    constants: dict[SSAValue, Array]
    """Its last arguments: the constants, and what was computed from them alone."""

    def bind(self, buffer: SSAValue, contents: Array) -> None:
        """Replace the op that gives a buffer by a constant."""
        assert isinstance(op := buffer.owner, Operation)
        body = self.function.body.block
        buffer.replace_all_uses_with(argument := body.insert_arg(buffer.type, len(body.args)))
        self.constants[argument] = contents
        erase(op)


def loaded(kernels: Sequence[Kernel]) -> jit.Library:
    objects = (jit.Object(kernel.symbol, kernel.code) for kernel in kernels)
    return jit.Library(objects, {name for kernel in kernels for name in kernel.externals})


def outline(function: FuncOp) -> Outlined:
    """The function is scheduled, and is changed in place."""
    require_runnable(function)
    outlined, body = Outlined(function, {}, {}), function.body.block
    invariants = invariant_buffers(body)
    for op in [op for op in function.walk() if isinstance(op, loop.ConstantOp)]:
        outlined.bind(op.result, constant_contents(op))
    compiled = compile_kernels(roots := list(_roots(body)))
    library, launches = loaded([kernel for kernel, _ in compiled]), dict[Operation, Operation]()
    for root, (kernel, arguments) in zip(roots, compiled, strict=True):
        launch = launches[root] = _LaunchOp.create(operands=arguments)
        launch.location, outlined.calls[launch] = root.location, Call(kernel, library, root)
        Rewriter.insert_op(launch, InsertPoint.before(root))
        root.detach()
    for buffer, nests in invariants.items():
        if all(nest in launches for nest in nests):
            _compute_once(outlined, buffer, [launches[nest] for nest in nests])
    _drop_unused(outlined)
    return outlined


def _drop_unused(outlined: Outlined) -> None:
    """Such as weights, once they are packed. The nests that were taken out still use them."""
    function, used = outlined.function, set[SSAValue]()
    for op in reversed(list(function.walk())):
        if isinstance(op, loop.ViewOp) and op.result not in used:
            erase(op)
        else:
            used.update(op.operands)
    for argument in reversed(function.args):
        if argument in outlined.constants and argument not in used:
            del outlined.constants[argument]
            function.body.block.erase_arg(argument, safe_erase=False)
    function.arg_attrs = None
    function.update_function_type()


def _roots(block: Block) -> Iterator[Root]:
    for op in block.ops:
        if isinstance(op, Root) and _is_one_kernel(op):
            yield op
        elif not (isinstance(op, loop.NestOp) and Nest(op).is_perfect):
            yield from (root for region in op.regions for root in _roots(region.block))


def _is_one_kernel(op: Root) -> bool:
    """A heavy loop gains more from threads and from shared kernels."""
    if isinstance(op, loop.LibraryOp):
        return Transform.of(op) is not None
    is_heavy = isinstance(op, loop.WhileOp) and (
        work_of(op) >= _HEAVY_TRIP or sum(1 for _ in op.walk()) >= _LONG_BODY
    )
    return not is_heavy and why_not_compiled(op) is None


def _compute_once(outlined: Outlined, buffer: SSAValue, launches: list[Operation]) -> None:
    used = [x for launch in launches for x in captured_by(launch)]
    if all(x is buffer or x in outlined.constants for x in map(loop.storage_of, used)):
        assert isinstance(buffer.owner, Operation)
        ops = [buffer.owner, *(view for x in used for view in _views_behind(x)), *launches]
        values: Values = {}
        Segment(ops, [buffer], outlined.constants, outlined.calls)(values)
        for launch in launches:
            del outlined.calls[launch]
            erase(launch)
        outlined.bind(buffer, values[buffer])


def _views_behind(buffer: SSAValue) -> Iterator[loop.ViewOp]:
    while isinstance(buffer.owner, loop.ViewOp):
        yield buffer.owner
        buffer = buffer.owner.source
