"""The functions of the public API that tie the layers together."""

import operator
import os
from collections.abc import Iterable
from typing import TextIO

from xdsl.dialects.builtin import ModuleOp

from ..dialects.core.errors import UsageError
from ..dialects.core.forks import delaying_forks
from ..dialects.core.functions import module_of
from ..dialects.core.garbage import collecting_rarely
from ..dialects.core.ops import name_of
from ..dialects.entry import entry_function
from ..dialects.text.files import display_name
from ..dialects.text.reader import parse
from ..rewrites.framework.library import all_rules, installed_rules
from ..rewrites.framework.loading import RuleSource, load_rules
from ..rewrites.framework.rules import NamedPattern
from .engines import WATCHING, check_engine
from .importers.files import program_text
from .passes import GivenRules, pass_class
from .pipelines import Steps, passes_in
from .program import Program
from .progress import activity
from .running import run_passes
from .specialize import as_callable
from .watching import watched_session


def require_module(module: object) -> None:
    if not isinstance(module, ModuleOp):
        given = type(module).__name__
        raise TypeError(f"expected a module, as xhlo.load and xhlo.parse give, but got {given}")


def load(path: str | os.PathLike[str], *, allow_unregistered: bool = False) -> ModuleOp:
    """Read and verify a file of MLIR text, or a program that JAX, XLA or TensorFlow saved."""
    text, name = program_text(path), display_name(path)
    with activity(f"reading {name}"):
        return parse(text, name, allow_unregistered=allow_unregistered)


@delaying_forks()
@collecting_rarely()
def apply(
    module: ModuleOp,
    pipeline: Steps,
    *,
    rules: RuleSource | Iterable[RuleSource] = (),
    fast_math: bool = False,
    check: bool = False,
    trace: bool = False,
    explain: str | Iterable[str] = (),
    statistics: bool = False,
    log: TextIO | None = None,
) -> ModuleOp:
    """A new module: the outcome of passes such as `"xla-legalize-tf,canonicalize"`, or of a list of
    such names, xDSL passes and rules.

    `rules` are your own, for `apply-rules`: rules, xDSL patterns or their classes, or Python files.
    The other options are those of `xhlo-opt`. Reports go to `log`, which is stderr by default.
    """
    require_module(module)
    loaded = load_rules(rules)  # First, since a file may define passes too.
    passes, result = passes_in(pipeline), module.clone()
    listed = [rule for step in passes if isinstance(step, GivenRules) for rule in step.rules]
    with watched_session(
        rules=[*loaded, *listed],
        fast_math=fast_math,
        check=check,
        trace=trace,
        explain=[explain] if isinstance(explain, str) else explain,
        statistics=statistics,
        log=log,
    ) as session:
        run_passes(result, passes, session)
    return result


def extend(*sources: RuleSource) -> list[NamedPattern]:
    """Do what `--load` does with Python files or modules, and give their rules."""
    return load_rules(sources)


def list_rules(rules: RuleSource | Iterable[RuleSource] = ()) -> list[NamedPattern]:
    """The given rules and then the library's. Each has a `name`, `roots` and an `equation`."""
    own = load_rules(rules)
    hidden = {rule.name for rule in own}
    return [*own, *(rule for rule in (*installed_rules(), *all_rules()) if rule.name not in hidden)]


def compile(
    module: ModuleOp, entry: str | None = None, engine: str = "auto", *, stop_at_nan: bool = False
) -> Program:
    """Prepare a function of the module to be called. The module is left as it is.

    With `stop_at_nan` it runs op by op, and raises at the first that makes a NaN.
    """
    require_module(module)
    check_engine(engine)
    return Program(module, entry, WATCHING if stop_at_nan else engine)


def grad(
    module: ModuleOp,
    arguments: int | Iterable[int] | None = None,
    *,
    keep_results: bool = False,
    entry: str | None = None,
) -> ModuleOp:
    """A new module, whose entry takes the arguments and then a cotangent for each result.

    It returns the gradients of the arguments at these positions, by default all that are float or
    complex. With `keep_results` the forward results come before them.
    """
    require_module(module)
    positions = None if arguments is None else _positions(arguments)
    function = as_callable(entry_function(module, entry))
    result, entry = module_of(function), function.sym_name.data
    options = {"arguments": positions, "keep_results": keep_results, "entry": entry}
    run_passes(result, "xhlo-decompose,xhlo-prepare")
    # CHLO's functions have shorter and more exact derivatives than their formulas in MHLO do.
    if any(name_of(op).startswith(("tf.", "shape.")) for op in result.walk()):
        run_passes(result, "xhlo-legalize-prepared")
    run_passes(result, [pass_class("mhlo-differentiate")(**options)])
    return result


def _positions(arguments: int | Iterable[int]) -> list[int]:
    listed = arguments if isinstance(arguments, Iterable) else [arguments]
    try:
        return list(map(operator.index, listed))
    except TypeError:
        raise UsageError(f"arguments must be positions, but got {arguments!r}") from None
