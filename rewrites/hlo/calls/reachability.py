"""Which functions a module needs."""

from collections.abc import Iterable

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ....dialects.core.functions import functions_of, is_public, reached_among
from ....dialects.core.ops import erase, symbols_used_by


def erase_unused_functions(module: ModuleOp) -> None:
    keep_reachable(module, filter(is_root, module.ops))


def is_root(op: Operation) -> bool:
    """Whether something outside the module may use the op."""
    if not isinstance(op, FuncOp):
        return True
    return is_public(op) or op.sym_name.data == "main" or "tf.entry_function" in op.attributes


def keep_reachable(module: ModuleOp, roots: Iterable[Operation]) -> None:
    """Erase every function that the roots do not need."""
    kept = set(roots)
    others = {name: f for name, f in functions_of(module).items() if f not in kept}
    needed = reached_among(others, (name for root in kept for name in symbols_used_by(root)))
    for function in set(others.values()) - needed:
        erase(function)
