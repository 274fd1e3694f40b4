"""Makes a copy of a program for one set of argument shapes."""

from collections.abc import Sequence

from xdsl.dialects.builtin import FunctionType, StringAttr
from xdsl.dialects.func import FuncOp

from ..dialects.base import retype
from ..dialects.functions import entry_function, is_lowered, module_of
from ..dialects.tensors import Shape, with_dims
from ..rewrites.passes.symbol_dce import keep_reachable
from .passes import run_passes


def isolate(entry: FuncOp) -> FuncOp:
    """The entry in a copy of its module, where it is public and all that it needs is private."""
    module = module_of(entry).clone()
    entry = entry_function(module, entry.sym_name.data)
    keep_reachable(module, [op for op in module.ops if op is entry or not isinstance(op, FuncOp)])
    for op in module.ops:
        if isinstance(op, FuncOp):
            op.sym_visibility = None if op is entry else StringAttr("private")
    return entry


def specialize(entry: FuncOp, shapes: Sequence[Shape]) -> FuncOp:
    entry = isolate(entry)
    if not is_lowered(entry):
        for argument, shape in zip(entry.args, shapes, strict=True):
            retype(argument, with_dims(argument, shape))
        entry.function_type = FunctionType.from_lists(
            entry.body.block.arg_types, entry.function_type.outputs.data
        )
        run_passes(module_of(entry), "xhlo-prepare")
    return entry
