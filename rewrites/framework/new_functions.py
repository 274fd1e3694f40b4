"""The functions that rules make, and how they join a module."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation

from ...dialects.core.functions import module_of

ATTR_MAP = "attr_map"
"""On an outlined op, it numbers the attributes that were carried along: `0:strides,2:padding`."""


@dataclass(frozen=True)
class NewFunction:
    """It is in no module yet, and both it and its call have only the stem of its name."""

    function: FuncOp
    call: Operation
    swallowed: Sequence[Operation]
    """The ops that it copies, and that die once the call has taken their place."""


class FunctionPlacer:
    """It reads a module's symbols once, so nothing else may add any while it is in use."""

    def __init__(self) -> None:
        self._taken: dict[ModuleOp, set[Attribute | None]] = {}
        self._suffixes = Counter[str]()

    def place(self, new: NewFunction) -> FuncOp:
        """Give it a name of its own, and put it after the function that calls it."""
        module, stem = module_of(new.call), new.function.sym_name.data
        name = new.function.sym_name = self._fresh_name(stem, module)
        for held in new.call.properties, new.call.attributes:
            for key, attr in held.items():
                if attr == SymbolRefAttr(stem):
                    held[key] = SymbolRefAttr(name)
        caller = module.body.block.find_ancestor_op_in_block(new.call)
        assert caller is not None
        module.body.block.insert_op_after(new.function, caller)
        return new.function

    def _fresh_name(self, stem: str, module: ModuleOp) -> StringAttr:
        if module not in self._taken:
            self._taken[module] = {op.get_attr_or_prop("sym_name") for op in module.ops}
        while True:
            self._suffixes[stem] += 1
            if (name := StringAttr(f"{stem}_{self._suffixes[stem]}")) not in self._taken[module]:
                self._taken[module].add(name)
                return name
