"""Chooses an engine, and brings a function to the level that it runs."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import TypeAlias

from xdsl.dialects.func import FuncOp

from ..dialects.core.elements import Array
from ..dialects.core.errors import Error, UsageError, suggestion
from ..dialects.core.functions import is_lowered, module_of
from .auto import is_worth_compiling
from .running import run_around, run_passes

Executable: TypeAlias = Callable[[Sequence[Array]], list[Array]]

ENGINES = ("auto", "tensor", "scalar", "vector", "native")


def check_engine(engine: str) -> None:
    if engine not in ENGINES:
        listed = f"the engines are {', '.join(ENGINES)}"
        raise UsageError(f"unknown engine '{engine}'{suggestion(engine, ENGINES)}", None, [listed])
    if engine == "native" and not _has_llvmlite():
        raise UsageError(
            "the native engine needs llvmlite", None, ["pip install 'llvmlite>=0.50,<0.51'"]
        )


def _has_llvmlite() -> bool:
    return find_spec("llvmlite") is not None


def build(function: FuncOp, engine: str) -> Executable:
    """The function is prepared, and for a loop engine legalized too. Its module is changed.

    Each engine is imported only when it is chosen.
    """
    if engine == "tensor":
        if is_lowered(function):
            raise Error(
                "the tensor engine cannot run the loop dialect; use another engine", function
            )
        from ..runtime.tensor.engine import TensorExecutable

        return TensorExecutable(function)
    if not is_lowered(function):
        function = run_around(function, "mhlo-optimize,mhlo-to-loops")
    elif engine != "scalar" and not _made_safe(function):
        engine = "scalar"
    if engine == "scalar":
        from ..runtime.loops.scalar import ScalarExecutable

        return ScalarExecutable(function)
    if engine == "native" or (
        engine == "auto" and is_worth_compiling(function) and _has_llvmlite()
    ):
        from ..runtime.loops.native.engine import NativeExecutable

        # Verifying would take as long as scheduling does.
        run_passes(module_of(function), "xhlo-schedule", verifies=False)
        return NativeExecutable(function)
    from ..runtime.loops.vector.engine import VectorExecutable

    return VectorExecutable(function)


def _made_safe(function: FuncOp) -> bool:
    """Loops that we did not lower may break their promises, which only `scalar` does not rely on.

    An axis that may race runs in order instead. False if an unwritten element may be read.
    """
    from ..analysis.races import unproven_axes
    from ..dialects import loop
    from ..runtime.loops.unwritten import writes_before_reading

    for op in function.walk():
        if isinstance(op, loop.NestOp) and (positions := unproven_axes(op)):
            op.run_in_order(positions)
    return writes_before_reading(function.body.block)
