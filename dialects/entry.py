"""Which function of a module is its entry."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp

from .core.errors import Error, suggestion
from .core.functions import functions_of, is_public
from .core.properties import STRING, list_of

_DEFAULT_SIGNATURES = "serving_default", "signatures.serving_default", "serve", "__call__"
_INITIALIZER = "tf_saved_model.initializer_type"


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
