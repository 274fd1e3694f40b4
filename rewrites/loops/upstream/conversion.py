"""Convert the loop dialect to upstream scf, memref, arith, math and complex, for mlir-opt.

Constants become globals, and library calls become calls to declared functions. Each buffer is freed
after its last use, except the results, which the caller frees.
"""

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation

from ....dialects.core.errors import op_error
from ....dialects.core.ops import dialect_of
from ....dialects.core.tensors import is_tensor
from .functions import convert_function
from .symbols import Symbols, keep_builtin_attributes

_CONVERTIBLE = {"loop", "arith", "math", "complex"}
_UPSTREAM = {"scf", "memref", "affine"}
_HINT = "--xhlo-to-loops brings a program to the loop dialect"


def convert_to_scf(module: ModuleOp) -> None:
    functions = [op for op in module.ops if isinstance(op, FuncOp) and _needs_converting(op)]
    for op in (op for function in functions for op in function.walk()):
        _require_convertible(op)
    symbols = Symbols(module)
    for op in list(module.ops):
        if isinstance(op, ModuleOp):
            convert_to_scf(op)
        elif dialect_of(op) == "loop":
            raise op_error(op, "must be inside a function to be converted to scf")
        elif not (op.results or dialect_of(op) in {"func", *_UPSTREAM}):
            module.body.block.erase_op(op)  # A mesh, say. Loops cannot refer to it.
    for function in functions:
        convert_function(function, symbols)
    for op in module, *module.ops:
        keep_builtin_attributes(op)


def _needs_converting(function: FuncOp) -> bool:
    dialects = set(map(dialect_of, function.body.walk()))
    is_upstream = dialects & _UPSTREAM and dialects <= {"func", *_UPSTREAM, *_CONVERTIBLE}
    return "loop" in dialects or bool(dialects and not is_upstream)


def _require_convertible(op: Operation) -> None:
    if not (dialect_of(op) in _CONVERTIBLE or isinstance(op, FuncOp | ReturnOp)):
        raise op_error(op, "cannot be converted to scf", [_HINT])
    for value in op.args if isinstance(op, FuncOp) else op.results:
        if is_tensor(value):
            raise op_error(op, f"cannot be converted to scf while it has {value.type}", [_HINT])
