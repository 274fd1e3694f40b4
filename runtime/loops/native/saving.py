"""An outlined function as bytes, for another process to run. Locations are lost."""

import marshal

import numpy as np
from xdsl.dialects.builtin import UnregisteredOp
from xdsl.dialects.func import FuncOp

from ....dialects.text.reader import parse
from ....dialects.text.writer import to_text
from ..executable import register_dtype
from . import jit
from .buffers import allocate
from .kernels import Kernel
from .outlining import Outlined, loaded
from .segments import Call


def to_bytes(outlined: Outlined, declaration: FuncOp) -> bytes:
    """`declaration` is how callers see the function. `marshal` holds only plain values."""
    function, plain = outlined.function, dict[Kernel, tuple[object, ...]]()
    launched = (outlined.calls[op].kernel for op in function.walk() if op in outlined.calls)
    kernels = [plain.setdefault(x, tuple(x)) for x in launched]  # Each is then stored once.
    constants = [array.view(np.uint8).data for array in outlined.constants.values()]
    texts = to_text(function), to_text(declaration)
    return marshal.dumps((jit.identity(), texts, kernels, constants))  # pyright: ignore[reportArgumentType]


def from_bytes(data: bytes) -> tuple[Outlined, FuncOp] | None:
    """`None` if the code is for another machine."""
    identity, texts, rows, contents = marshal.loads(data)
    if identity != jit.identity():
        return None
    function, declaration = (parse(x, allow_unregistered=True).ops.first for x in texts)
    assert isinstance(function, FuncOp) and isinstance(declaration, FuncOp)
    library = loaded(kernels := list(map(Kernel._make, rows)))
    launches = (op for op in function.walk() if isinstance(op, UnregisteredOp))
    calls = {op: Call(kernel, library, None) for op, kernel in zip(launches, kernels, strict=True)}
    outlined = Outlined(function, {**calls}, {})
    for argument, part in zip(
        function.args[len(declaration.function_type.inputs) :], contents, strict=True
    ):
        aligned = allocate(len(part))
        aligned.data[:] = part
        outlined.constants[argument] = aligned.view(register_dtype(argument))
    return outlined, declaration
