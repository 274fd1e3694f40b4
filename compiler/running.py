"""Runs passes, for those who watch the session."""

from collections.abc import Sequence
from contextlib import ExitStack

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.passes import ModulePass

from ..dialects.core.errors import Error
from ..dialects.core.forks import delaying_forks
from ..dialects.core.functions import functions_of, module_of
from ..dialects.core.positions import position_of
from ..dialects.core.verify import verify
from ..rewrites.framework.driving.session import Session
from ..rewrites.framework.rules import describe, where_raised
from ..rewrites.passes import NAMES
from .pipelines import parse_pipeline
from .progress import activity


@delaying_forks()
def run_passes(
    module: ModuleOp,
    pipeline: str | Sequence[ModulePass],
    session: Session | None = None,
    *,
    verifies: bool = True,
) -> None:
    """Change the module in place, and verify the outcome."""
    session = session or Session()
    steps = parse_pipeline(pipeline) if isinstance(pipeline, str) else pipeline
    for step in steps:
        with activity(f"running {step.name}"), ExitStack() as watching:
            for observer in session.observers:
                watching.enter_context(observer.around_pass(step, module))
            _apply(step, module, session)
    if steps and verifies:
        verify(module)


def _apply(step: ModulePass, module: ModuleOp, session: Session) -> None:
    if step.name in NAMES:
        return step.apply(session, module)
    try:
        step.apply(session, module)
    except (Error, MemoryError):
        raise
    except Exception as failure:
        message = f"pass {step.name} raised {describe(failure)}"
        raise Error(message, None, where_raised(failure)) from failure
    verify(module)  # The passes after it rely on that.


def run_around(function: FuncOp, pipeline: str, *, verifies: bool = True) -> FuncOp:
    """Change the function's module, and find the function again, since a pass may replace it."""
    module, name, position = module_of(function), function.sym_name.data, position_of(function)
    run_passes(module, pipeline, verifies=verifies)
    if (changed := functions_of(module).get(name)) is None:
        raise Error(f"@{name} cannot be the entry: {pipeline} removes it", position)
    return changed
