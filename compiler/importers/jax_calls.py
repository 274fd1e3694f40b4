"""Traces the rule of a JAX call that has a custom derivative."""

from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

import jax
import jax.numpy as jnp
from jax.core import ShapedArray

_MAX_TRIED_ALONE = 4
"""If a rule of up to so many operands fails, it may still serve for some of them."""
_RELUS = {"relu": jax.nn.relu, "relu6": jax.nn.relu6}


def is_inexact(aval: Any) -> bool:
    return isinstance(aval, ShapedArray) and jnp.issubdtype(aval.dtype, jnp.inexact)


def inexact_among(avals: Sequence[Any]) -> list[int]:
    return [i for i, aval in enumerate(avals) if is_inexact(aval)]


def _specs(avals: Sequence[Any]) -> list[Any]:
    return [jax.ShapeDtypeStruct(x.shape, x.dtype, weak_type=x.weak_type) for x in avals]


def why_lost(failure: Exception) -> str:
    if isinstance(failure, jax.errors.UnexpectedTracerError):
        return "its custom derivative closes over a traced value; pass that as an argument"
    summary = str(failure).strip().partition("\n")[0][:200]
    return f"JAX cannot trace its custom derivative: {type(failure).__name__}: {summary}"


def _source_of(params: dict[str, Any]) -> str:
    """Where the rule of a `custom_jvp` or `custom_vjp` is written."""
    return (params.get("jvp_jaxpr_fun") or params["bwd"]).debug_info.func_src_info


class Call:
    """A call with a custom derivative, which can be taken by the operands at `chosen`.

    The functions that it gives take the inexact operands before the others, as its barrier does.
    """

    def __init__(self, function: Any, ctx: Any, chosen: list[int]) -> None:
        inputs, outputs = inexact_among(ctx.avals_in), inexact_among(ctx.avals_out)
        self.order = [*inputs, *(i for i in range(len(ctx.avals_in)) if i not in inputs)]
        self.sizes: list[str] = list(ctx.module_context.shape_poly_state.dim_vars)
        self._operands = _specs([ctx.avals_in[i] for i in self.order])
        self.outputs = _specs([ctx.avals_out[i] for i in outputs])

        def vjp(operands: list[Any], cotangents: list[Any]) -> tuple[Any, Any]:
            given = dict(sorted(zip(self.order, operands, strict=True), key=itemgetter(0)))

            def of_chosen(values: dict[int, Any]) -> list[Any]:
                results = function(*(given | values).values())
                return [results[i] for i in outputs]

            results, pull = jax.vjp(of_chosen, {i: given[i] for i in chosen})
            (found,) = pull(cotangents)
            return results, [found[i] if i in found else jnp.zeros_like(given[i]) for i in inputs]

        self._function, self._vjp = function, jax.jit(vjp)
        self.jaxpr = self._vjp.trace(self._operands, self.outputs).jaxpr

    def calls_itself(self) -> bool:
        """Whether the rule's outputs are the call's own, so that it serves a second time too."""
        primitive, params = self._function.args
        if "call_jaxpr" not in params:
            return True
        jaxpr = self.jaxpr.jaxpr
        for eqn in jaxpr.eqns:
            if eqn.primitive is primitive and _source_of(eqn.params) == _source_of(params):
                outputs = [y for y in eqn.outvars if is_inexact(y.aval)]
                operands = [eqn.invars[i] for i in self.order if i < len(eqn.invars)]
                ends = jaxpr.invars[: len(self.order)], jaxpr.outvars[: len(self.outputs)]
                return (operands, outputs) == tuple(map(list, ends))
        return False

    def backward(self) -> Any:
        jitted = jax.jit(lambda _, xs, gs: self._vjp(xs, gs)[1], keep_unused=True)
        return jitted.trace(self.outputs, self._operands, self.outputs)

    def forward(self) -> Any:
        def outputs(xs: list[Any]) -> Any:
            return self._vjp(xs, [jnp.zeros_like(y) for y in self.outputs])[0]

        return jax.jit(outputs, keep_unused=True).trace(self._operands)


def traced_call(function: Any, ctx: Any, closed_over: int) -> tuple[Call, dict[int, str]]:
    """The call, and for each operand that it has no derivative by, the reason."""
    inputs = inexact_among(ctx.avals_in)
    reason = "a function with a custom derivative closes over it; pass it as an argument"
    refused = {i: reason for i in inputs if i < closed_over}
    chosen = [i for i in inputs if i not in refused]
    try:
        return Call(function, ctx, chosen), refused
    except Exception:
        if not 1 < len(chosen) <= _MAX_TRIED_ALONE:
            raise
    for i in chosen:
        try:
            Call(function, ctx, [i])
        except Exception as failure:
            refused[i] = why_lost(failure)
    return Call(function, ctx, [i for i in chosen if i not in refused]), refused


def is_relu(function: Any, avals: Sequence[Any], params: dict[str, Any]) -> bool:
    """Whether the call is one of JAX's own relus, whose derivative is just a rule for ties."""
    name = params["call_jaxpr"].jaxpr.debug_info.func_name if "jvp_jaxpr_fun" in params else ""
    if name not in _RELUS or len(avals) != 1 or not is_inexact(avals[0]):
        return False
    try:
        return _derivative(lambda x: function(x)[0], avals[0]) == _relu_derivative(name, avals[0])
    except Exception:  # It is the user's own, then.
        return False


def _derivative(function: Any, aval: Any) -> str:
    return str(jax.make_jaxpr(lambda x, t: jax.jvp(function, [x], [t]))(*_specs([aval, aval])))


@lru_cache
def _relu_derivative(name: str, aval: Any) -> str:
    return _derivative(_RELUS[name], aval)
