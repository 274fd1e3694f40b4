"""The functions of a module."""

from collections.abc import Iterable, Mapping

from xdsl.dialects.builtin import MemRefType, ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from .base import BufferOp
from .errors import Error
from .ops import blocks_of, enclosing, symbols_used_by, values_in
from .tensors import is_static, is_tensor

NARROWS_ARGUMENTS = "xhlo.narrows_arguments"
"""On a function, a unit: as in JAX, a caller may give 64-bit numbers for its 32-bit ones."""


def functions_of(module: ModuleOp) -> dict[str, FuncOp]:
    return {op.sym_name.data: op for op in module.ops if isinstance(op, FuncOp)}


def reached_among(functions: Mapping[str, FuncOp], names: Iterable[str]) -> set[FuncOp]:
    """The functions of these names, and those that they need, however indirectly."""
    unreached, pending = dict(functions), [names]
    while pending and unreached:
        found = [unreached.pop(name) for name in pending.pop() if name in unreached]
        pending += map(symbols_used_by, found)
    return {function for name, function in functions.items() if name not in unreached}


def module_of(op: Operation) -> ModuleOp:
    if (module := enclosing(op, ModuleOp)) is None:
        raise Error(f"'{op.name}' is not inside a module", op)
    return module


def is_public(function: FuncOp) -> bool:
    return function.sym_visibility is None or function.sym_visibility.data == "public"


def has_unknown_sizes(op: Operation) -> bool:
    """Whether any tensor inside the op has a size or rank that its type leaves open."""
    return any(is_tensor(value) and not is_static(value) for value in values_in(op))


def is_lowered(function: FuncOp) -> bool:
    """Whether the function is in the loop dialect."""
    signature = (*function.function_type.inputs, *function.function_type.outputs)
    takes_buffers = any(isinstance(type, MemRefType) for type in signature)
    ops = (op for block in blocks_of(function) for op in block.ops)
    return takes_buffers or any(isinstance(op, BufferOp) for op in ops)
