"""The JAX primitive that puts a program of known shapes into the module that JAX gives to XLA."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import numpy as np
from jax.core import ShapedArray
from jax.extend.core import Primitive
from jax.extend.mlir.dialects import func
from jax.interpreters import batching, mlir
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, StringAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation

from ...dialects import mhlo
from ...dialects.core.elements import dtype_of
from ...dialects.core.errors import op_error
from ...dialects.core.functions import functions_of, module_of
from ...dialects.core.spelling import set_spelling
from ...dialects.core.tensors import element_of, is_static, is_tensor, shape_of
from ...dialects.text.writer import to_text
from ...dialects.xla.jaxlib_calls import initialize_lapack, ir, ops_in
from ...runtime.targets import TARGETS
from ..running import run_around
from .stablehlo import require_hlo

_CHECKS = mhlo.GUARD, "shape_assertion"
_OF_THE_HOST = "check.", "interpreter.", "xla_ffi_python_", "xla_python_"
_WITH_THE_HOST = "mhlo.infeed", "mhlo.outfeed", "mhlo.send", "mhlo.recv"


class Lowered:
    """Calling it binds the primitive."""

    def __init__(self, function: FuncOp) -> None:
        self.name = function.sym_name.data
        module = module_of(function).clone()
        pipeline = "mhlo-drop-gradient-marks,mhlo-legalize-for-xla"
        function = run_around(functions_of(module)[self.name], pipeline)
        require_hlo(module, "be given to XLA")
        for op in module.walk():
            _require_runnable(op)
        self.checks = [op for op in module.walk() if _target_of(op) in _CHECKS]
        self.results = list(map(_aval, function.function_type.outputs))
        self.text = _text_for_jax(function)
        self.jitted = jax.jit(self.__call__)

    def __call__(self, *arrays: Any) -> list[Any]:
        return _CALL.bind(*arrays, program=self)

    def __repr__(self) -> str:
        return f"@{self.name}"


def _target_of(op: Operation) -> str:
    return op.call_target_name if isinstance(op, mhlo.CustomCallOp) else ""


def _aval(type: Attribute) -> Any:
    return ShapedArray(shape_of(type), dtype_of(element_of(type)))


def _require_runnable(op: Operation) -> None:
    if op.name in _WITH_THE_HOST or _target_of(op).startswith(_OF_THE_HOST):
        raise op_error(op, "cannot be given to XLA: it talks to the process that made the program")
    for x in op.results:
        if is_tensor(x) and not is_static(x):
            raise op_error(op, f"cannot be given to XLA: the sizes of {x.type} depend on values")


def _text_for_jax(function: FuncOp) -> str:
    """The entry is `@main`, and no function says anything but how its values are sharded."""
    module = module_of(function)
    module.attributes.clear()
    set_spelling(module, stablehlo=True)
    for other in functions_of(module).values():
        other.attributes.clear()
        for key in "arg_attrs", "res_attrs":
            if attrs := getattr(other, key):
                other.properties[key] = ArrayAttr(map(_shardings_in, attrs))
    if "main" not in functions_of(module):
        function.sym_name = StringAttr("main")
    elif function.sym_name.data != "main":
        raise op_error(function, "cannot be given to XLA, since it calls a recursive @main")
    return to_text(module, debug_info=True)


def _shardings_in(attrs: DictionaryAttr) -> DictionaryAttr:
    return DictionaryAttr({key: x for key, x in attrs.data.items() if key in mhlo.SHARDINGS})


def _check(op: Any, holds: Any, *quoted: Any) -> list[Any]:
    """XLA cannot raise, so a check that fails calls back to Python, which does."""

    def fail(*values: Any) -> None:
        TARGETS[op.call_target_name](op, op.options, False, *map(np.asarray, values))

    jax.lax.cond(holds, lambda: None, lambda: jax.debug.callback(fail, *quoted))
    return []


def _abstract(*_avals: Any, program: Lowered) -> tuple[list[Any], Any]:
    """A program with checks has the effect of a callback, so that JAX never drops it."""
    if not program.checks:
        return program.results, frozenset()
    return program.results, jax.make_jaxpr(partial(_check, None))(True).effects


def _lower(ctx: Any, *operands: Any, program: Lowered) -> Sequence[Any]:
    initialize_lapack()
    module, context = ir.Module.parse(program.text), ctx.module_context
    calls = [op for op in ops_in(module) if op.name == "stablehlo.custom_call"]
    checks = [op for op in calls if op.opview.call_target_name.value in _CHECKS]
    types = ir.SymbolTable(module.operation)["main"].type.results
    name = mlir.merge_mlir_modules(context.module, "xhlo", module, dst_symtab=context.symbol_table)
    for ours, theirs in zip(program.checks, checks, strict=True):
        inner = ctx.replace(avals_in=list(map(_aval, ours.operand_types)), avals_out=[])
        with ir.InsertionPoint(theirs):
            mlir.lower_fun(partial(_check, ours))(inner, *theirs.operands)
        theirs.erase()
    return func.CallOp(types, name, list(operands)).results


def _batch(arrays: Sequence[Any], axes: Sequence[Any], *, program: Lowered) -> Any:
    """The program is for one example, so XLA runs it in a loop."""
    pairs = enumerate(zip(arrays, axes, strict=True))
    mapped = {i: jax.numpy.moveaxis(x, axis, 0) for i, (x, axis) in pairs if axis is not None}
    results = jax.lax.map(lambda xs: program(*(xs.get(i, x) for i, x in enumerate(arrays))), mapped)
    return results, [0] * len(results)


def _run(*arrays: Any, program: Lowered) -> list[Any]:
    with jax.disable_jit(False):
        return program.jitted(*arrays)


_CALL: Any = Primitive("xhlo")
_CALL.multiple_results = True
_CALL.def_impl(_run)
_CALL.def_effectful_abstract_eval(_abstract)
mlir.register_lowering(_CALL, _lower)
batching.primitive_batchers[_CALL] = _batch
