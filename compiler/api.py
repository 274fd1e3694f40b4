"""The functions of the public API that tie the layers together."""

import operator
import os
from collections.abc import Iterable
from typing import TextIO

from xdsl.dialects.builtin import ModuleOp

from ..dialects.core.errors import UsageError
from ..dialects.core.forks import delaying_forks
from ..dialects.core.functions import module_of
from ..dialects.core.ops import name_of
from ..dialects.entry import entry_function
from ..dialects.text.files import display_name
from ..dialects.text.reader import parse
from ..rewrites.framework.driving.loading import RuleSource, load_rules
from ..rewrites.framework.library import all_rules
from ..rewrites.framework.rules import NamedPattern
from .importers.files import program_text
from .passes import pass_class
from .pipelines import parse_pipeline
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
    run_passes(result, "xhlo-prepare")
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
