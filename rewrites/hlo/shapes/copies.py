"""The copies of a function that shape inference makes, one for each way that it is called."""

from collections import Counter
from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Operation

from ....dialects import tf
from ....dialects.core.dense import Dense
from ....dialects.core.functions import functions_of
from ...framework.casts import replace_op
from .retyping import Types, bind_argument, set_argument_types

_MAX_COPIES = 64


class Functions:
    """A module's functions and their copies. `constants` has `None` for an unknown argument."""

    def __init__(self, module: ModuleOp) -> None:
        self._module, self.by_name = module, functions_of(module)
        self.copies: dict[tuple[object, ...], FuncOp] = {}
        """By the name that was called, the types and the constants."""
        self.originals: dict[str, str] = {}
        self._copy_counts = Counter[str]()

    def origin_of(self, name: str) -> str:
        return self.originals.get(name, name)

    def may_copy(self, name: str) -> bool:
        return self._copy_counts[self.origin_of(name)] < _MAX_COPIES

    def make_copy(self, name: str, types: Types, constants: Sequence[Dense | None]) -> FuncOp:
        """A private copy with these arguments, whose body is yet to be refined."""
        function, origin = self.by_name[name], self.origin_of(name)
        self._copy_counts[origin] += 1
        copy, fresh = function.clone(), f"{origin}_{self._copy_counts[origin]}"
        while fresh in self.by_name:
            fresh += "_"
        copy.sym_name, copy.sym_visibility = StringAttr(fresh), StringAttr("private")
        copy.attributes.pop("tf.entry_function", None)
        self._module.body.block.insert_op_after(copy, function)
        self.by_name[fresh] = self.copies[name, *types, *constants] = copy
        self.originals[fresh] = origin
        if copy.body.blocks:
            set_argument_types(copy, types)
            for argument, value in zip(copy.args, constants, strict=True):
                if value is not None and argument.first_use is not None:
                    bind_argument(argument, value)
        return copy

    def drop_unused(self, used: set[Operation]) -> None:
        """A copy takes the name of an original that is no longer called."""
        free = {name for name, function in self.by_name.items() if function not in used}
        renamed: dict[str, str] = {}
        for name, function in self.by_name.items():
            if function not in used:
                replace_op(function, [])
            elif (original := self.originals.get(name)) in free:
                free.remove(original)
                renamed[name], function.sym_name = original, StringAttr(original)
        for op in self._module.walk() if renamed else ():
            if isinstance(op, CallOp | tf.FunctionalOp):
                set_callees(op, [renamed.get(name, name) for name in callees_of(op)])


def callees_of(op: CallOp | tf.FunctionalOp) -> Sequence[str]:
    return [op.callee.string_value()] if isinstance(op, CallOp) else op.callees


def set_callees(op: CallOp | tf.FunctionalOp, names: Sequence[str]) -> None:
    if isinstance(op, CallOp):
        op.callee = SymbolRefAttr(names[0])
    else:
        op.set_callees(names)
