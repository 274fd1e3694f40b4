"""Chooses an engine, and brings a function to the level that it runs."""

import itertools
import math
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import TypeAlias

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ..dialects import loop
from ..dialects.core.elements import Array
from ..dialects.core.errors import Error, UsageError, suggestion
from ..dialects.core.functions import is_lowered, module_of
from ..rewrites.framework.driving.session import Session
from .running import run_around, run_passes

Executable: TypeAlias = Callable[[Sequence[Array]], list[Array]]

ENGINES = ("auto", "tensor", "scalar", "vector", "native")
WATCHING = "NaN-watching tensor"
"""The `tensor` engine, as it runs under `stop_at_nan`."""
_OPERATIONS_PER_NEST = 500_000
"""On `vector`, some tens of runs of such a nest take as long as compiling it."""
_STARTING_A_NEST = 20_000
"""What `vector` could have computed in the time."""
_ASSUMED_TRIPS = 16


def check_engine(engine: str) -> None:
    if engine not in ENGINES:
        listed = f"the engines are {', '.join(ENGINES)}"
        raise UsageError(f"unknown engine '{engine}'{suggestion(engine, ENGINES)}", None, [listed])
    if engine == "native" and not _has_llvmlite():
        advice = "pip install 'llvmlite>=0.50,<0.51'"
        raise UsageError("the native engine needs llvmlite", None, [advice])


def _has_llvmlite() -> bool:
    return find_spec("llvmlite") is not None


def build(function: FuncOp, engine: str) -> Executable:
    """The function is prepared, and for a loop engine legalized too. Its module is changed.

    Each engine is imported only when it is chosen.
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

        session = Session()
        session.trusted = module_of(function)
        # Verifying would take as long as scheduling does.
        run_passes(session.trusted, "xhlo-schedule", session, verifies=False)
        return NativeExecutable(function)
    from ..runtime.loops.vector.engine import VectorExecutable

    return VectorExecutable(function)


def _made_safe(function: FuncOp) -> bool:
    """Loops that we did not lower may break their promises, which only `scalar` does not rely on.

    An axis that may race runs in order instead. False if an unwritten element may be read.
    """
    from ..analysis.races import order_unproven_axes
    from ..runtime.loops.unwritten import writes_before_reading

    order_unproven_axes(function)
    return writes_before_reading(function.body.block)


def is_worth_compiling(function: FuncOp) -> bool:
    """The program alone decides, so results repeat."""
    nests = sum(isinstance(op, loop.NestOp) for op in function.walk())
    return _operations(function) > _OPERATIONS_PER_NEST * nests > 0


def _operations(op: Operation) -> int:
    inside = sum(_operations(x) for region in op.regions for x in region.block.ops)
    if isinstance(op, loop.NestOp):
        return _STARTING_A_NEST + inside * math.prod(axis.extent for axis in op.axes)
    return inside * _likely_trips(op) if isinstance(op, loop.WhileOp) else inside or 1


def _likely_trips(op: loop.WhileOp) -> int:
    """A counted loop has its limit among the constants of its condition."""
    condition = itertools.takewhile(lambda x: not isinstance(x, loop.ConditionOp), op.body.walk())
    constants = (x.value for x in condition if isinstance(x, arith.ConstantOp))
    return max([_ASSUMED_TRIPS, *(x.value.data for x in constants if isinstance(x, IntegerAttr))])
