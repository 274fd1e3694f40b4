"""Gradients of programs at any tensor level."""

import operator
from collections.abc import Iterable

from xdsl.dialects.builtin import ModuleOp

from ..dialects.core.errors import UsageError
from ..dialects.core.functions import module_of
from ..dialects.core.ops import name_of
from ..dialects.entry import entry_function
from .api import require_module
from .passes import pass_class
from .running import run_passes
from .specialize import as_callable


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
