"""Lowers the functions of JAX's custom gradients, each apart, so that a failure harms no other."""

from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
from jax.extend.core import Literal
from xdsl.dialects.builtin import IntegerAttr, ModuleOp, StringAttr, SymbolRefAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation

from ...dialects import mhlo, sdy
from ...dialects.core.elements import element_for
from ...dialects.core.tensors import tensor_type
from ...dialects.entry import entry_function
from ...dialects.text.reader import parse
from ...rewrites.framework.casts import replace_op
from ...rewrites.hlo.calls.inlining import inline_calls
from .jax_calls import Call, why_lost
from .jax_marks import PENDING, Marker

_PRIVATE = StringAttr("private")
_MAX_ORDER = 3
"""How many derivatives are kept of a rule whose every derivative has a new rule of its own."""
_Marks: TypeAlias = dict[str, Attribute]


def add_gradient_functions(module: ModuleOp, marker: Marker) -> None:
    """Give each numbered barrier its marks, and the module the functions that they name."""
    numbers, shared = count(), dict[str, _Marks]()
    seen: list[Call] = []  # So that no array in a key is freed, and its id used again.

    def complete(root: Operation, marker: Marker, outer: dict[str, _Marks]) -> None:
        marks = cache(lambda number: marks_of(marker.calls[number], outer))
        for op in list(root.walk()):
            if isinstance(number := op.attributes.pop(PENDING, None), IntegerAttr):
                op.attributes |= marks(number.value.data)

    def marks_of(call: Call, outer: dict[str, _Marks]) -> _Marks:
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
            return {mhlo.NO_GRADIENT: StringAttr(why_lost(failure))}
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
        yield from (x.val for x in eqn.invars if isinstance(x, Literal) and jnp.ndim(x.val))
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
