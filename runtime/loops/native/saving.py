"""An outlined function as bytes, for another process to run. Locations are lost."""

import marshal
from collections.abc import Iterator

import numpy as np
from xdsl.dialects.builtin import UnregisteredOp
from xdsl.dialects.func import FuncOp

from ....dialects.text.reader import parse
from ....dialects.text.writer import to_text
from ...cache import Bytes
from ...memory import bytes_of
from ..executable import register_dtype
from . import jit
from .buffers import aligned
from .kernels import Kernel
from .outlining import Outlined, loaded
from .segments import Call


def to_bytes(outlined: Outlined, declaration: FuncOp) -> Iterator[Bytes]:
    """Plain values, and then the constants as they are. `declaration` is what callers see."""
    function, plain = outlined.function, dict[Kernel, tuple[object, ...]]()
    launched = (outlined.calls[op].kernel for op in function.walk() if op in outlined.calls)
    kernels = [plain.setdefault(x, tuple(x)) for x in launched]  # Each is then stored once.
    constants = [array.view(np.uint8).data for array in outlined.constants.values()]
    texts = to_text(function), to_text(declaration)
    header = marshal.dumps((jit.identity(), texts, kernels))  # pyright: ignore[reportArgumentType]
    for part in header, *constants:
        yield from (part, bytes(aligned(len(part)) - len(part)))


def from_bytes(data: memoryview) -> tuple[Outlined, FuncOp] | None:
    """`None` if the code is for another machine."""
    identity, texts, rows = marshal.loads(data)
    if identity != jit.identity():
        return None
    function, declaration = (parse(x, allow_unregistered=True).ops.first for x in texts)
    assert isinstance(function, FuncOp) and isinstance(declaration, FuncOp)
    library = loaded(kernels := list(map(Kernel._make, rows)))
    launches = (op for op in function.walk() if isinstance(op, UnregisteredOp))
    calls = {op: Call(kernel, library, None) for op, kernel in zip(launches, kernels, strict=True)}
    outlined = Outlined(function, {**calls}, {})
    constants = function.args[len(declaration.function_type.inputs) :]
    start = len(data) - sum(aligned(bytes_of(x)) for x in constants)
    for x in constants:
        outlined.constants[x] = np.frombuffer(data[start:][: bytes_of(x)], register_dtype(x))
        start += aligned(bytes_of(x))
    return outlined, declaration
