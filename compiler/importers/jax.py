"""Importing from JAX."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from ...dialects.text.reader import parse
from .frameworks import using


def from_jax(function: Callable[..., Any], /, *example_args: Any) -> ModuleOp:
    """The StableHLO of a JAX function. It takes and returns the leaves of the function's trees.

    An example is an array, or a `jax.ShapeDtypeStruct`, whose sizes may be symbolic.
    """
    with using("jax", "trace the function") as jax:
        jitted = jax.jit(function, keep_unused=True)
        sizes = [n for x in jax.tree.leaves(example_args) for n in getattr(x, "shape", ())]
        if any(map(jax.export.is_symbolic_dim, sizes)):  # An export reads them from the arguments.
            text = jax.export.export(jitted)(*example_args).mlir_module()
        else:
            text = jitted.lower(*example_args).as_text(debug_info=True)
    return parse(text, "<jax>")
