"""The functions of the public API that tie the layers together."""

import os
from collections.abc import Iterable, Sequence
from typing import TextIO

from numpy.typing import ArrayLike
from xdsl.dialects.builtin import ModuleOp

from ..dialects.core.forks import delaying_forks
from ..dialects.text.files import display_name
from ..dialects.text.reader import parse
from ..rewrites.framework.driving.loading import RuleSource, load_rules
from ..rewrites.framework.library import all_rules
from ..rewrites.framework.rules import NamedPattern
from .importers.tensorflow import program_text
from .pipelines import parse_pipeline
from .program import Program
from .progress import activity
from .running import run_passes
from .watching import watched_session


def require_module(module: object) -> None:
    if not isinstance(module, ModuleOp):
        given = type(module).__name__
        raise TypeError(f"expected a module, as xhlo.load and xhlo.parse give, but got {given}")


def load(path: str | os.PathLike[str], *, allow_unregistered: bool = False) -> ModuleOp:
    """Read and verify a file of MLIR text, a SavedModel's folder or a frozen GraphDef."""
    text, name = program_text(path), display_name(path)
    with activity(f"reading {name}"):
        return parse(text, name, allow_unregistered=allow_unregistered)


@delaying_forks()
def apply(
    module: ModuleOp,
    pipeline: str,
    *,
    rules: RuleSource | Iterable[RuleSource] = (),
    fast_math: bool = False,
    check: bool = False,
    trace: bool = False,
    explain: str | Iterable[str] = (),
    statistics: bool = False,
    log: TextIO | None = None,
) -> ModuleOp:
    """A new module: the outcome of passes such as `"xla-legalize-tf,canonicalize"`.

    `rules` are your own, for `apply-rules`: rules, xDSL patterns or their classes, or Python files.
    The other options are those of `xhlo-opt`. Reports go to `log`, which is stderr by default.
    """
    require_module(module)
    passes, result = parse_pipeline(pipeline), module.clone()
    with watched_session(
        rules=rules,
        fast_math=fast_math,
        check=check,
        trace=trace,
        explain=[explain] if isinstance(explain, str) else explain,
        statistics=statistics,
        log=log,
    ) as session:
        run_passes(result, passes, session)
    return result


def list_rules(rules: RuleSource | Iterable[RuleSource] = ()) -> list[NamedPattern]:
    """The given rules and then the library's. Each has a `name`, `roots` and an `equation`."""
    own = load_rules(rules)
    hidden = {rule.name for rule in own}
    return [*own, *(rule for rule in all_rules() if rule.name not in hidden)]


def compile(module: ModuleOp, entry: str | None = None, engine: str = "auto") -> Program:
    """Prepare a function of the module to be called. The module is left as it is."""
    require_module(module)
    return Program(module, entry, engine)


@delaying_forks()
def compare(
    first: ModuleOp,
    second: ModuleOp,
    inputs: Sequence[ArrayLike] | None = None,
    *,
    entry: str | None = None,
    engine: str = "auto",
    seed: int = 0,
    fast_math: bool = False,
) -> int:
    """Raise `Miscompile` unless two programs agree, up to rounding, on given or seeded inputs.

    It returns how many sets of inputs they agreed on.
    """
    from .comparing import compare_programs

    require_module(first)
    require_module(second)
    return compare_programs(
        first, second, inputs, entry=entry, engine=engine, seed=seed, fast_math=fast_math
    )
