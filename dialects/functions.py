"""The functions of a module, and which of them is the entry."""

from collections.abc import Iterator

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, MemRefType, ModuleOp, SymbolRefAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation

from .errors import Error, suggestion


def functions_of(module: ModuleOp) -> dict[str, FuncOp]:
    return {op.sym_name.data: op for op in module.ops if isinstance(op, FuncOp)}


def module_of(op: Operation) -> ModuleOp:
    while not isinstance(op, ModuleOp):
        if (parent := op.parent_op()) is None:
            raise Error(f"'{op.name}' is not inside a module", op)
        op = parent
    return op


def is_public(function: FuncOp) -> bool:
    return function.sym_visibility is None or function.sym_visibility.data == "public"


def symbols_used_by(op: Operation) -> Iterator[str]:
    """The symbols that the op and everything inside it refer to."""
    for inner in op.walk():
        pending: list[Attribute] = [*inner.properties.values(), *inner.attributes.values()]
        while pending:
            match pending.pop():
                case SymbolRefAttr(root_reference=root):
                    yield root.data
                case ArrayAttr(data=items):
                    pending.extend(items)
                case DictionaryAttr(data=entries):
                    pending.extend(entries.values())


def entry_function(module: ModuleOp, name: str | None = None) -> FuncOp:
    """The named function, else `@main`, else TensorFlow's entry, else the only public one."""
    functions = {key: f for key, f in functions_of(module).items() if f.body.blocks}
    listed = [f"the module has {', '.join(f'@{key}' for key in functions) or 'no function'}"]
    if name is not None:
        name = name.removeprefix("@")
        if name not in functions:
            raise Error(f"no function is named @{name}{suggestion(name, functions)}", None, listed)
        return functions[name]
    if "main" in functions:
        return functions["main"]
    marked = [f for f in functions.values() if "tf.entry_function" in f.attributes]
    candidates = marked or [f for f in functions.values() if is_public(f)]
    if len(candidates) != 1:
        raise Error("cannot tell which function is the entry; name one", module, listed)
    return candidates[0]


def is_lowered(function: FuncOp) -> bool:
    """Whether the function is in the loop dialect."""
    signature = (*function.function_type.inputs, *function.function_type.outputs)
    takes_buffers = any(isinstance(type, MemRefType) for type in signature)
    return takes_buffers or any(op.name.startswith("loop.") for op in function.body.ops)
