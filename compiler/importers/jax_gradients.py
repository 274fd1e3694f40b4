"""Lowers from JAX with gradient marks wherever JAX's derivative is not that of the lowered ops.

Our own lowering rules put a numbered barrier after each call that has a custom derivative. The
functions that the barriers name are lowered apart, so that a rule which fails harms nothing else.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import count
from operator import itemgetter
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
from jax.extend.core import Literal, primitives
from jax.extend.mlir import ir
from jax.extend.mlir.dialects import stablehlo
from jax.interpreters import ad, mlir
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, StringAttr, SymbolRefAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation

from ...dialects import mhlo, sdy
from ...dialects.core.elements import element_for
from ...dialects.core.functions import entry_function
from ...dialects.core.tensors import tensor_type
from ...dialects.text.reader import parse
from ...rewrites.building.placing import replace_op
from ...rewrites.prepare.inlining import inline_calls

_PENDING = "xhlo.pending"
_PRIVATE = StringAttr("private")
_MAX_TRIED_ALONE = 4
"""If a rule of up to so many operands fails, it may still serve for some of them."""
_MAX_ORDER = 3
"""How many derivatives are kept of a rule whose every derivative has a new rule of its own."""

_AS_LOWERED = {
    *("argmax", "argmin", "conj", "cumprod", "cumsum", "custom_vmap_call", "logistic", "lu", "qr"),
    *("ragged_dot_general", "remat_opt", "run_state", "scan", "select_and_gather_add"),
    *("select_and_scatter_add", "tridiagonal_solve"),
}
"""The primitives that lower to formulas whose derivative is the one that JAX gives them."""
_RELUS = {"relu": jax.nn.relu, "relu6": jax.nn.relu6}


def _custom_primitives() -> list[Any]:
    """The custom calls, and what has a derivative of its own but lowers to a formula.

    Such are an iterative solver, a random gamma variate, and a user's own primitive.
    """
    found = [primitives.custom_jvp_call_p, primitives.custom_vjp_call_p]
    for primitive, entry in mlir._lowerings.items():
        home = getattr(entry.rule, "__module__", "jax.")
        is_formula = getattr(entry.rule, "__name__", "") == "f_lowered"
        is_own = is_formula or not home.startswith(("jax.", "functools"))
        if is_own and primitive in ad.primitive_jvps and primitive.name not in _AS_LOWERED:
            found.append(primitive)
    return found


def _is_inexact(aval: Any) -> bool:
    return isinstance(aval, jax.core.ShapedArray) and jnp.issubdtype(aval.dtype, jnp.inexact)


def _inexact_among(avals: Sequence[Any]) -> list[int]:
    return [i for i, aval in enumerate(avals) if _is_inexact(aval)]


def _specs(avals: Sequence[Any]) -> list[Any]:
    return [jax.ShapeDtypeStruct(x.shape, x.dtype, weak_type=x.weak_type) for x in avals]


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


def _why(failure: Exception) -> str:
    if isinstance(failure, jax.errors.UnexpectedTracerError):
        return "its custom derivative closes over a traced value; pass that as an argument"
    summary = str(failure).strip().partition("\n")[0][:200]
    return f"JAX cannot trace its custom derivative: {type(failure).__name__}: {summary}"


def _source_of(params: dict[str, Any]) -> str:
    """Where the rule of a `custom_jvp` or `custom_vjp` is written."""
    return (params.get("jvp_jaxpr_fun") or params["bwd"]).debug_info.func_src_info


class _Call:
    """A call with a custom derivative, which can be taken by the operands at `chosen`.

    The functions that it gives take the inexact operands before the others, as its barrier does.
    """

    def __init__(self, function: Any, ctx: Any, chosen: list[int]) -> None:
        inputs, outputs = _inexact_among(ctx.avals_in), _inexact_among(ctx.avals_out)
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
                outputs = [y for y in eqn.outvars if _is_inexact(y.aval)]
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


def _traced_call(function: Any, ctx: Any, closed_over: int) -> tuple[_Call, dict[int, str]]:
    """The call, and for each operand that it has no derivative by, the reason."""
    inputs = _inexact_among(ctx.avals_in)
    reason = "a function with a custom derivative closes over it; pass it as an argument"
    refused = {i: reason for i in inputs if i < closed_over}
    chosen = [i for i in inputs if i not in refused]
    try:
        return _Call(function, ctx, chosen), refused
    except Exception:
        if not 1 < len(chosen) <= _MAX_TRIED_ALONE:
            raise
    for i in chosen:
        try:
            _Call(function, ctx, [i])
        except Exception as failure:
            refused[i] = _why(failure)
    return _Call(function, ctx, [i for i in chosen if i not in refused]), refused


def _is_relu(function: Any, avals: Sequence[Any], params: dict[str, Any]) -> bool:
    """Whether the call is one of JAX's own relus, whose derivative is just a rule for ties."""
    name = params["call_jaxpr"].jaxpr.debug_info.func_name if "jvp_jaxpr_fun" in params else ""
    if name not in _RELUS or len(avals) != 1 or not _is_inexact(avals[0]):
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


class Marker:
    """The lowering rules for one module, and the calls that its barriers wait for."""

    def __init__(self) -> None:
        self.calls: list[_Call] = []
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
        if not _is_inexact(ctx.avals_in[0]):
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
        if _is_relu(function, ctx.avals_in, params):
            return self._lower(function, ctx, values, self._strict)
        results = self._lower(function, ctx, values)
        inputs, outputs = _inexact_among(ctx.avals_in), _inexact_among(ctx.avals_out)
        if not (inputs and outputs):
            return results
        ys = [results[i] for i in outputs]
        try:
            call, refused = _traced_call(function, ctx, params.get("num_consts", 0))
        except Exception as failure:
            ys = _refusal([*ys, *(values[i] for i in inputs)], _why(failure))
        else:
            xs = [_refusal([x], refused[i])[0] if i in refused else x for i, x in enumerate(values)]
            operands = [*ys, *(xs[i] for i in call.order), *ctx.dim_var_values]
            ys = _barrier(operands, _PENDING, mlir.i32_attr(len(self.calls)))
            self.calls.append(call)
        marked = dict(zip(outputs, ys, strict=False))
        return [marked.get(i, y) for i, y in enumerate(results)]


_Marks: TypeAlias = dict[str, Attribute]


def add_gradient_functions(module: ModuleOp, marker: Marker) -> None:
    """Give each numbered barrier its marks, and the module the functions that they name."""
    numbers, shared = count(), dict[str, _Marks]()
    seen: list[_Call] = []  # So that no array in a key is freed, and its id used again.

    def complete(root: Operation, marker: Marker, outer: dict[str, _Marks]) -> None:
        marks = cache(lambda number: marks_of(marker.calls[number], outer))
        for op in list(root.walk()):
            if isinstance(number := op.attributes.pop(_PENDING, None), IntegerAttr):
                op.attributes |= marks(number.value.data)

    def marks_of(call: _Call, outer: dict[str, _Marks]) -> _Marks:
        """`outer` has the rules that this call is a part of. Most rules call their own function."""
        key = f"{call.jaxpr} {list(map(id, _arrays_in(call.jaxpr)))} {call.sizes}"
        seen.append(call)
        if known := outer.get(key) or shared.get(key):
            return known
        if len(outer) == _MAX_ORDER:
            return {mhlo.NO_GRADIENT: StringAttr(f"only {_MAX_ORDER} custom derivatives are kept")}
        try:
            parts = {mhlo.BACKWARD: _lowered(call.backward(), call.sizes, len(call.outputs))}
            if not call.calls_itself():
                parts[mhlo.FORWARD] = _lowered(call.forward(), call.sizes, 0)
        except Exception as failure:
            return {mhlo.NO_GRADIENT: StringAttr(_why(failure))}
        number = next(numbers)
        names = {mark: f"{mark}.{number}" for mark in parts}
        marks: _Marks = {mark: SymbolRefAttr(name) for mark, name in names.items()}
        for mark, (function, inner) in parts.items():
            function.sym_name, function.sym_visibility = StringAttr(names[mark]), _PRIVATE
            module.body.block.add_op(function)
            complete(function, inner, outer | {key: marks})
        # A jaxpr prints without its calls' rules, so it tells all only if it has no other rules.
        inside = (op for function, _ in parts.values() for op in function.walk())
        if all(op.attributes == marks for op in inside if _has_rule(op)):
            shared[key] = marks
        return marks

    complete(module, marker, {})


def _has_rule(op: Operation) -> bool:
    return mhlo.BACKWARD in op.attributes or mhlo.NO_GRADIENT in op.attributes


def _arrays_in(jaxpr: Any) -> Iterator[Any]:
    """The constants that do not print with a jaxpr."""
    yield from getattr(jaxpr, "consts", ())
    for eqn in jaxpr.eqns:
        yield from (x.val for x in eqn.invars if isinstance(x, Literal) and x.aval.shape)
        for param in eqn.params.values():
            for inner in param if isinstance(param, tuple) else [param]:
                yield from _arrays_in(inner) if hasattr(inner, "eqns") else ()


def _lowered(traced: Any, sizes: list[str], cotangents: int) -> tuple[FuncOp, Marker]:
    """JAX puts first the symbolic sizes that it needs. We take them all, before the cotangents."""
    lowered = (marker := Marker()).lower(traced)
    module = parse(lowered.as_text(), "<jax derivative>")
    inline_calls(module)
    function, needed = entry_function(module), lowered._lowering.compile_args["shape_poly_state"]
    block = function.body.block
    if len(block.args) != len(needed.dim_vars) + len(jax.tree.leaves(traced.args_info)):
        raise NotImplementedError("it closes over a traced value or a Ref, or has ordered effects")
    size_type = tensor_type((), element_for(jax.dtypes.canonicalize_dtype(int)))
    added = {name: block.insert_arg(size_type, len(block.args) - cotangents) for name in sizes}
    for name in needed.dim_vars:
        block.args[0].replace_all_uses_with(added[name])
        block.erase_arg(block.args[0])
    function.arg_attrs = function.res_attrs = None
    function.update_function_type()
    function.detach()
    for op in list(function.walk()):  # They name a mesh of the module that is left behind.
        if isinstance(op, sdy.HintOp):
            replace_op(op, op.operands)
    return function, marker
