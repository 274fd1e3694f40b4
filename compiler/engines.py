"""Chooses an engine, and brings a function to the level that it runs."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from xdsl.dialects.func import FuncOp

from ..dialects.elements import Array
from ..dialects.errors import Error, UsageError, suggestion
from ..dialects.functions import entry_function, is_lowered, module_of
from ..runtime.memory import bytes_of, require_memory
from .passes import run_passes

Executable: TypeAlias = Callable[[Sequence[Array]], list[Array]]

ENGINES = ("auto", "tensor", "scalar", "vector")


def check_engine(engine: str) -> None:
    if engine not in ENGINES:
        listed = f"the engines are {', '.join(ENGINES)}"
        raise UsageError(f"unknown engine '{engine}'{suggestion(engine, ENGINES)}", None, [listed])


def build(function: FuncOp, engine: str) -> Executable:
    """The function's module is changed. Each engine is imported only when it is chosen."""
    if engine == "tensor":
        if is_lowered(function):
            raise Error(
                "the tensor engine cannot run the loop dialect; use another engine", function
            )
        from ..runtime.tensor.engine import TensorExecutable

        return TensorExecutable(function)
    function = _lowered(function)
    if engine == "scalar":
        from ..runtime.loops.scalar import ScalarExecutable

        return ScalarExecutable(function)
    from ..runtime.loops.vector.engine import VectorExecutable

    return VectorExecutable(function)


def _lowered(function: FuncOp) -> FuncOp:
    if is_lowered(function):
        return function
    for op in function.walk():  # Even if no buffer would hold it, it would take too long.
        if largest := max(map(bytes_of, op.results), default=0):
            require_memory(largest, op)
    module, name = module_of(function), function.sym_name.data
    run_passes(module, "xhlo-to-loops")
    return entry_function(module, name)
