"""Chooses an engine, and brings a function to the level that it runs."""

import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeAlias

from xdsl.dialects.func import FuncOp

from ..dialects.core.errors import Error, UsageError, suggestion
from ..dialects.core.functions import functions_of, is_lowered, module_of
from ..dialects.core.garbage import collecting_rarely
from ..rewrites.framework.driving.session import Session
from .progress import activity
from .running import run_around, run_passes
from .tiers import Executable, Tiered

if TYPE_CHECKING:
    from ..runtime.loops.native.outlining import Outlined

Keep: TypeAlias = Callable[["Outlined"], None]

ENGINES = ("auto", "tensor", "scalar", "vector", "native")
WATCHING = "NaN-watching tensor"
"""The `tensor` engine, as it runs under `stop_at_nan`."""


def check_engine(engine: str) -> None:
    if engine not in ENGINES:
        listed = f"the engines are {', '.join(ENGINES)}"
        raise UsageError(f"unknown engine '{engine}'{suggestion(engine, ENGINES)}", None, [listed])
    if engine == "native" and not _has_llvmlite():
        advice = "pip install 'llvmlite>=0.50,<0.51'"
        raise UsageError("the native engine needs llvmlite", None, [advice])


def _has_llvmlite() -> bool:
    return find_spec("llvmlite") is not None


def may_compile(engine: str) -> bool:
    return engine == "native" or (engine == "auto" and _has_llvmlite())


def build(function: FuncOp, engine: str, keep: Keep | None = None) -> Executable:
    """The function is prepared, and for a loop engine legalized too. Its module is changed.

    `keep` is given the machine code, if there comes to be any and it has no effects. Each engine
    is imported only when it is chosen.
    """
    if engine in ("tensor", WATCHING):
        if is_lowered(function):
            message = "the tensor engine cannot run the loop dialect; use another engine"
            raise Error(message, function)
        from ..runtime.tensor.engine import TensorExecutable
        from ..runtime.tensor.nans import NanWatch

        return (
            TensorExecutable(function, NanWatch)
            if engine == WATCHING
            else TensorExecutable(function)
        )
    start = time.perf_counter()
    if not is_lowered(function):
        function = run_around(function, "mhlo-optimize,mhlo-to-loops", verifies=False)
    elif engine != "scalar" and not _made_safe(function):
        engine = "scalar"
    if engine == "scalar":
        from ..runtime.loops.scalar import ScalarExecutable

        return ScalarExecutable(function)
    from ..runtime.loops.routines import is_repeatable
    from ..runtime.loops.vector.engine import VectorExecutable

    if not may_compile(engine):
        return VectorExecutable(function)
    if not is_repeatable(function):
        return _compiled(function, None)
    if engine == "native":
        return _compiled(function, keep)

    def compile() -> Executable:
        """A copy, since another thread may be running the original."""
        return _compiled(functions_of(module_of(function).clone())[function.sym_name.data], keep)

    # Scheduling and LLVM take about twice as long as it took to get this far.
    return Tiered(VectorExecutable(function), compile, 2 * (time.perf_counter() - start))


@collecting_rarely()
@activity("compiling for the native engine")
def _compiled(function: FuncOp, keep: Keep | None) -> Executable:
    from ..runtime.loops.native.engine import NativeExecutable
    from ..runtime.loops.native.outlining import outline

    session = Session()
    session.trusted = module_of(function)
    # Verifying would take as long as scheduling does.
    run_passes(session.trusted, "xhlo-schedule", session, verifies=False)
    outlined = outline(function)
    if keep:
        keep(outlined)
    return NativeExecutable(outlined)


def _made_safe(function: FuncOp) -> bool:
    """Loops that we did not lower may break their promises, which only `scalar` does not rely on.

    An axis that may race runs in order instead. False if an unwritten element may be read.
    """
    from ..analysis.races import order_unproven_axes
    from ..runtime.loops.unwritten import writes_before_reading

    order_unproven_axes(function)
    return writes_before_reading(function.body.block)
