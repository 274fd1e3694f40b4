"""A program as a JAX function: specialised as it is traced, and differentiated by xhlo."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any

import jax
import jax.numpy as jnp
from jax.custom_derivatives import SymbolicZero
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, OpResult, SSAValue

from ...dialects import mhlo
from ...dialects.core.elements import dtype_of, element_for
from ...dialects.core.errors import Error, counted
from ...dialects.core.forks import delaying_forks
from ...dialects.core.functions import has_unknown_sizes, is_lowered, module_of
from ...dialects.core.ops import dialect_of
from ...dialects.core.tensors import (
    Shape,
    dims_agree,
    dims_if_ranked,
    element_of,
    is_tensor,
    shape_of,
    tensor_type,
)
from ...dialects.entry import entry_function
from ...rewrites.hlo.building.constraints import guard_dynamic_ops
from ..api import grad
from ..running import run_around
from ..specialize import as_callable, legalize_or_ask, signature_types, specialize
from .halves import halves
from .jax_primitive import Lowered

_CACHED_SPECIALIZATIONS = 64
_CHEAPER_TO_REPEAT = mhlo.ConstantOp, mhlo.IotaOp, mhlo.BroadcastInDimOp


@delaying_forks()
def jax_function(entry: FuncOp) -> Callable[..., Any]:
    if is_lowered(entry):
        raise Error(f"@{entry.sym_name.data} is in the loop dialect, which XLA does not run", entry)
    guard_dynamic_ops(module_of(entry := as_callable(entry)))
    specialized = lru_cache(_CACHED_SPECIALIZATIONS)(lambda shapes: _differentiable(entry, shapes))

    def function(*arguments: Any, **named: Any) -> Any:
        arrays = _arrays(entry, jax.tree.leaves((arguments, named)))
        results = specialized(tuple(x.shape for x in arrays))(*arrays)
        return results[0] if len(results) == 1 else tuple(results)

    function.__name__ = function.__qualname__ = entry.sym_name.data
    return function


def _jax_has(type: Attribute) -> bool:
    if not is_tensor(type):
        return False
    return jax.dtypes.canonicalize_dtype(dtype := dtype_of(element_of(type))) == dtype


def _arrays(entry: FuncOp, leaves: Sequence[Any]) -> list[Any]:
    name, types = entry.sym_name.data, entry.function_type.inputs.data
    for type in signature_types(entry):
        if not is_tensor(type):
            raise Error(f"a JAX function takes and returns tensors, not {type}", entry)
        if not _jax_has(type):
            advice = 'jax.config.update("jax_enable_x64", True) gives JAX 64-bit numbers'
            raise Error(f"JAX would narrow the {type} of @{name}", entry, [advice])
    if len(leaves) != len(types):
        wanted = counted(len(types), "argument")
        raise Error(f"@{name} takes {wanted}, but got {len(leaves)}", entry)
    arrays = [_array(x, dtype_of(element_of(t))) for x, t in zip(leaves, types, strict=True)]
    for i, (x, type) in enumerate(zip(arrays, types, strict=True)):
        if any(map(jax.export.is_symbolic_dim, x.shape)):
            raise Error(f"argument {i} has the symbolic shape {x.shape}; give known sizes", entry)
        given = tensor_type(x.shape, element_for(x.dtype))
        if x.dtype != dtype_of(element_of(type)) or not dims_agree(dims_if_ranked(type), x.shape):
            raise Error(f"argument {i} must be {type}, but is {given}", entry)
    return arrays


def _array(leaf: Any, dtype: Any) -> Any:
    """A key is its bits, and a Python number takes the type that JAX would promote it to."""
    x = jnp.asarray(leaf)
    if jnp.issubdtype(x.dtype, jax.dtypes.prng_key):
        return jax.random.key_data(x)
    return x.astype(dtype) if x.weak_type and jnp.result_type(x, dtype) == dtype else x


@delaying_forks()
def _differentiable(entry: FuncOp, shapes: Sequence[Shape]) -> Callable[..., list[Any]]:
    function = specialize(entry, shapes, {})
    # Legalizing would also decompose the CHLO ops, for which XLA has kernels.
    is_foreign = any(dialect_of(op) in ("tf", "shape") for op in function.walk())
    if is_foreign or has_unknown_sizes(function):
        legalize_or_ask(function)
    lowered = cache(lambda: Lowered(function))
    turn = (lambda x: x) if mhlo.JAX_GRADIENTS in function.attributes else _conjugate
    count = len(function.function_type.outputs)

    @cache
    def by(positions: tuple[int, ...]) -> tuple[Any, Any]:
        """A gradient by more arguments than JAX asks for would cost more, and may not exist."""
        forward, backward = (
            _differentiable(half, list(map(shape_of, half.args)))
            for half in _halves_of_gradient(function, positions)
        )

        def pull_back(saved: list[Any], cotangents: list[Any]) -> tuple[Any, ...]:
            given = map(_cotangent, cotangents, function.function_type.outputs)
            gradients = map(turn, backward(*saved, *map(turn, given)))
            return tuple(map(dict(zip(positions, gradients, strict=True)).get, range(len(shapes))))

        return forward, pull_back

    def saving(*primals: Any) -> tuple[list[Any], Any]:
        arrays = [x.value for x in primals]
        varied = (i for i, x in enumerate(primals) if x.perturbed)
        positions = tuple(i for i in varied if jnp.issubdtype(arrays[i].dtype, jnp.inexact))
        if not positions:
            return lowered()(*arrays), jax.tree_util.Partial(lambda _: (None,) * len(shapes))
        forward, pull_back = by(positions)
        results = forward(*arrays)
        return results[:count], jax.tree_util.Partial(pull_back, results[count:])

    call = jax.custom_vjp(lambda *arrays: lowered()(*arrays))
    call.defvjp(saving, lambda pull_back, cotangents: pull_back(cotangents), symbolic_zeros=True)
    return call


def _halves_of_gradient(function: FuncOp, positions: Sequence[int]) -> tuple[FuncOp, FuncOp]:
    name = function.sym_name.data
    module = grad(module_of(function), positions, keep_results=True, entry=name)
    gradient = run_around(entry_function(module, name), "tf-shape-inference,canonicalize,cse")

    def can_save(x: SSAValue) -> bool:
        is_cheap = isinstance(x, OpResult) and isinstance(x.op, _CHEAPER_TO_REPEAT)
        return _jax_has(x.type) and not is_cheap

    return halves(gradient, len(function.function_type.outputs), can_save)


def _cotangent(given: Any, type: Attribute) -> Any:
    is_zero = isinstance(given, SymbolicZero) or given.dtype == jax.dtypes.float0
    return jnp.zeros(shape_of(type), dtype_of(element_of(type))) if is_zero else given


def _conjugate(x: Any) -> Any:
    """JAX's cotangents are the conjugates of TensorFlow's, and of ours."""
    return x.conj() if jnp.iscomplexobj(x) else x
