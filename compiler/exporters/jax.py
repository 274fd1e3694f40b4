"""Exporting to JAX."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ...dialects.entry import entry_function
from ...dialects.xla.converting import require_jax
from ..api import require_module


def to_jax(module: ModuleOp, entry: str | None = None) -> Callable[..., Any]:
    """A JAX function in which XLA runs the program. The module is left as it is.

    It works under `jax.jit`, `jax.grad` and `jax.vmap`. The leaves of its arguments are the
    program's arguments. It returns one array if the program has one result, and otherwise a tuple.
    """
    require_module(module)
    require_jax("make a JAX function")
    from .jax_function import jax_function

    return jax_function(entry_function(module, entry))
