"""Importing from JAX."""

import inspect
from collections.abc import Callable
from typing import Any

from xdsl.dialects.builtin import ModuleOp, StringAttr, UnitAttr
from xdsl.dialects.func import FuncOp

from ...dialects import mhlo
from ...dialects.core.errors import Error
from ...dialects.core.functions import NARROWS_ARGUMENTS
from ...dialects.entry import entry_function
from ...dialects.text.reader import parse
from ...rewrites.framework import ops
from ...rewrites.framework.builder import building_before
from .frameworks import using


def from_jax(function: Callable[..., Any], /, *example_args: Any, **named: Any) -> ModuleOp:
    """The StableHLO of a JAX function. It takes and returns the leaves of the function's trees.

    An example is an array, or a `jax.ShapeDtypeStruct`, whose sizes may be symbolic. The static
    arguments of a jitted function become constants.
    """
    with using("jax", "trace the function") as jax:
        from .jax_gradients import add_gradient_functions
        from .jax_marks import Marker

        jitted = jax.jit(function, keep_unused=True, **_static_arguments(function))
        traced, marker = jitted.trace(*example_args, **named), Marker()
        arguments = jax.tree.leaves(traced.args_info)
        if any(jax.export.is_symbolic_dim(n) for x in arguments for n in getattr(x, "shape", ())):
            # An export reads the sizes from the arguments.
            export = jax.export.export(jitted, _override_lowering_rules=marker.rules)
            text = export(*example_args, **named).mlir_module()
        else:
            text = marker.lower(traced).as_text(debug_info=True)
        module = parse(text, "<jax>")
        add_gradient_functions(module, marker)
        main = entry_function(module)
        _require_only_leaves(main, len(arguments), len(traced.jaxpr.out_avals))
        if traced.jaxpr.jaxpr.is_high:
            _refuse_gradient(main, "JAX expands its hijax primitives without their derivatives")
        main.attributes[mhlo.JAX_GRADIENTS] = UnitAttr()
        dtypes = (x.dtype for x in jax.tree.leaves((example_args, named)) if _is_wide(x))
        if any(jax.dtypes.canonicalize_dtype(dtype) != dtype for dtype in dtypes):
            main.attributes[NARROWS_ARGUMENTS] = UnitAttr()
    return module


def _static_arguments(function: Any) -> dict[str, Any]:
    """Those of a function that is jitted already. It is jitted again to keep unused arguments."""
    info = None if inspect.ismethod(function) else getattr(function, "_jit_info", None)
    return {key: getattr(info, key) for key in ("static_argnums", "static_argnames") if info}


def _refuse_gradient(main: FuncOp, reason: str) -> None:
    *_, end = main.body.ops
    with building_before(end):
        barrier = ops.insert(mhlo.OptimizationBarrierOp.make(*end.operands, *main.args))
        barrier.attributes[mhlo.NO_GRADIENT] = StringAttr(reason)
        end.operands = barrier.results[: len(end.operands)]


def _is_wide(example: Any) -> bool:
    return str(getattr(example, "dtype", "")) in ("float64", "int64", "uint64", "complex128")


def _require_only_leaves(main: FuncOp, arguments: int, results: int) -> None:
    inputs, outputs = main.function_type.inputs.data, main.function_type.outputs.data
    if mhlo.TOKEN in inputs and len(inputs) != arguments:
        message = "the function has an ordered effect, for which JAX would add a token argument"
        raise Error(message, None, ["remove the callback or print, or pass it ordered=False"])
    if (len(inputs), len(outputs)) != (arguments, results):
        message = "the function uses a Ref from outside, which JAX would add to its signature"
        raise Error(message, None, ["pass the Ref's value as an argument, and return its new one"])
