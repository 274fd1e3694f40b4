"""The functions of a module, and which of them is the entry."""

from xdsl.dialects.builtin import MemRefType, ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from .errors import Error, suggestion
from .ops import blocks_of, enclosing, values_in
from .ops import symbols_used_by as symbols_used_by
from .properties import STRING, list_of
from .tensors import is_static, is_tensor

NARROWS_ARGUMENTS = "xhlo.narrows_arguments"
"""On a function, a unit: as in JAX, a caller may give 64-bit numbers for its 32-bit ones."""

_DEFAULT_SIGNATURES = "serving_default", "signatures.serving_default", "serve", "__call__"
_INITIALIZER = "tf_saved_model.initializer_type"


def functions_of(module: ModuleOp) -> dict[str, FuncOp]:
    return {op.sym_name.data: op for op in module.ops if isinstance(op, FuncOp)}


def module_of(op: Operation) -> ModuleOp:
    if (module := enclosing(op, ModuleOp)) is None:
        raise Error(f"'{op.name}' is not inside a module", op)
    return module


def is_public(function: FuncOp) -> bool:
    return function.sym_visibility is None or function.sym_visibility.data == "public"


def _exported_names(function: FuncOp) -> tuple[str, ...]:
    return list_of(STRING).decode(function.attributes.get("tf_saved_model.exported_names")) or ()


def entry_function(module: ModuleOp, name: str | None = None) -> FuncOp:
    """The named function, else `@main`, else TensorFlow's entry, else the only public one.

    A SavedModel's functions also go by their exported names, and its default signature comes first.
    """
    defined = {key: f for key, f in functions_of(module).items() if f.body.blocks}
    exported = {name: f for f in defined.values() for name in _exported_names(f)}
    functions = exported | defined
    listed = [f"the module has {', '.join(f'@{key}' for key in functions) or 'no function'}"]
    if name is not None:
        name = name.removeprefix("@")
        if name not in functions:
            raise Error(f"no function is named @{name}{suggestion(name, functions)}", None, listed)
        return functions[name]
    if "main" in functions:
        return functions["main"]
    for signature in _DEFAULT_SIGNATURES:
        if signature in exported:
            return functions[signature]
    if not defined:
        raise Error("the module defines no function", module)
    callable_ = [f for f in defined.values() if _INITIALIZER not in f.attributes]
    marked = [f for f in callable_ if "tf.entry_function" in f.attributes]
    candidates = marked or [f for f in callable_ if is_public(f)]
    if len(candidates) != 1:
        raise Error("cannot tell which function is the entry; name one", module, listed)
    return candidates[0]


def has_unknown_sizes(op: Operation) -> bool:
    """Whether any tensor inside the op has a size or rank that its type leaves open."""
    return any(is_tensor(value) and not is_static(value) for value in values_in(op))


def is_lowered(function: FuncOp) -> bool:
    """Whether the function is in the loop dialect."""
    signature = (*function.function_type.inputs, *function.function_type.outputs)
    takes_buffers = any(isinstance(type, MemRefType) for type in signature)
    ops = (op for block in blocks_of(function) for op in block.ops)
    return takes_buffers or any(op.name.startswith("loop.") for op in ops)
