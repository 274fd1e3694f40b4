"""Lowers from JAX with gradient marks wherever JAX's derivative is not that of the lowered ops.

Each call that has a custom derivative is followed by a numbered barrier.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import primitives
from jax.extend.mlir import ir
from jax.extend.mlir.dialects import stablehlo
from jax.interpreters import ad, mlir

from ...dialects import mhlo
from .jax_calls import Call, inexact_among, is_inexact, is_relu, traced_call, why_lost

PENDING = "xhlo.pending"
_AS_LOWERED = {
    *("argmax", "argmin", "conj", "cumprod", "cumsum", "custom_vmap_call", "logistic", "lu"),
    *("ragged_dot_general", "remat_opt", "run_state", "scan", "select_and_gather_add"),
    *("select_and_scatter_add",),
}
"""The primitives that lower to formulas whose derivative is the one that JAX gives them."""
_IN_LAPACK = "eig", "eigh", "svd", "tridiagonal_solve"
"""Those that lower to calls for which we have no derivative of our own."""


def _custom_primitives() -> list[Any]:
    """The custom calls, and what has a derivative of its own but lowers to a formula.

    Such are an iterative solver, a random gamma variate, and a user's own primitive.
    """
    found = [primitives.custom_jvp_call_p, primitives.custom_vjp_call_p]
    found += [getattr(jax.lax.linalg, f"{name}_p") for name in _IN_LAPACK]
    for primitive, entry in mlir._lowerings.items():
        home = getattr(entry.rule, "__module__", "jax.")
        is_formula = getattr(entry.rule, "__name__", "") == "f_lowered"
        is_own = is_formula or not home.startswith(("jax.", "functools"))
        if is_own and primitive in ad.primitive_jvps and primitive.name not in _AS_LOWERED:
            found.append(primitive)
    return found


def _bind(primitive: Any, params: dict[str, Any], *operands: Any) -> list[Any]:
    results = primitive.bind(*operands, **primitive.get_bind_params(params))
    return results if primitive.multiple_results else [results]


def _barrier(values: Sequence[Any], mark: str, attr: Any) -> list[Any]:
    op = stablehlo.OptimizationBarrierOp(values)
    op.attributes[mark] = attr
    return list(op.results)


def _refusal(values: Sequence[Any], reason: str) -> list[Any]:
    return _barrier(values, mhlo.NO_GRADIENT, ir.StringAttr.get(reason))


def _parameters(rules: Any) -> Any:
    return mlir.LoweringParameters(override_lowering_rules=rules, hoist_constants_as_args=False)


class Marker:
    """The lowering rules for one module, and the calls that its barriers wait for."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self._contexts: dict[object, Any] = {}
        self._strict = tuple(self._tied(p, "neither") for p in (primitives.max_p, primitives.min_p))
        self.rules = (
            (primitives.stop_gradient_p, self._stop),
            (primitives.sign_p, self._sign),
            self._tied(primitives.abs_p, "first"),
            self._tied(primitives.clamp_p, "neither"),
            *((p, partial(self._custom, p)) for p in _custom_primitives()),
            (jax.lax.reduce_p, self._reduce),
        )

    def lower(self, traced: Any) -> Any:
        return traced.lower(_private_parameters=_parameters(self.rules))

    def _lower(self, function: Any, ctx: Any, values: Any, rules: Any = ()) -> list[Any]:
        """Lower a function with other rules than ours, and so with caches of its own."""
        if rules not in self._contexts:
            self._contexts[rules] = ctx.module_context.replace(
                lowering_parameters=replace(
                    ctx.module_context.lowering_parameters, override_lowering_rules=rules
                ),
                lowering_cache={},
                cached_primitive_lowerings={},
            )
        kept = self._contexts[rules]
        axes = ctx.module_context.axis_context
        inner = ctx.replace(module_context=kept.replace(axis_context=axes))
        results = list(mlir.lower_fun(function)(inner, *values))
        ctx.set_tokens_out(inner.tokens_out)
        return results

    def _tied(self, primitive: Any, ties: mhlo.Ties) -> tuple[Any, Any]:
        def rule(ctx: Any, *values: Any, **params: Any) -> list[Any]:
            (result,) = self._lower(partial(_bind, primitive, params), ctx, values)
            if jnp.issubdtype(ctx.avals_in[0].dtype, jnp.floating):
                result.owner.attributes[mhlo.TIES] = ir.StringAttr.get(ties)
            return [result]

        return primitive, rule

    def _stop(self, ctx: Any, x: Any) -> list[Any]:
        if not is_inexact(ctx.avals_in[0]):
            return [x]
        return _barrier([x], mhlo.STOP_GRADIENT, ir.UnitAttr.get())

    def _sign(self, ctx: Any, x: Any) -> list[Any]:
        """JAX takes even the sign of a complex number to be flat."""
        (y,) = self._lower(partial(_bind, primitives.sign_p, {}), ctx, [x])
        return self._stop(ctx, y) if ctx.avals_in[0].dtype.kind == "c" else [y]

    def _reduce(self, ctx: Any, *values: Any, **params: Any) -> list[Any]:
        """A reducer takes no marks, so one that needs any makes the whole reduction custom."""
        body = str(params["jaxpr"])
        if any(f"= {p.name}" in body for p, _ in self.rules):
            return self._custom(jax.lax.reduce_p, ctx, *values, **params)
        return self._lower(partial(_bind, jax.lax.reduce_p, params), ctx, values)

    def _custom(self, primitive: Any, ctx: Any, *values: Any, **params: Any) -> list[Any]:
        function = partial(_bind, primitive, params)
        if is_relu(function, ctx.avals_in, params):
            return self._lower(function, ctx, values, self._strict)
        results = self._lower(function, ctx, values)
        inputs, outputs = inexact_among(ctx.avals_in), inexact_among(ctx.avals_out)
        if not (inputs and outputs):
            return results
        ys = [results[i] for i in outputs]
        try:
            call, refused = traced_call(function, ctx, params.get("num_consts", 0))
        except Exception as failure:
            ys = _refusal([*ys, *(values[i] for i in inputs)], why_lost(failure))
        else:
            xs = [_refusal([x], refused[i])[0] if i in refused else x for i, x in enumerate(values)]
            operands = [*ys, *(xs[i] for i in call.order), *ctx.dim_var_values]
            ys = _barrier(operands, PENDING, mlir.i32_attr(len(self.calls)))
            self.calls.append(call)
        marked = dict(zip(outputs, ys, strict=False))
        return [marked.get(i, y) for i, y in enumerate(results)]
