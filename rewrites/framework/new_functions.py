"""The functions that rules make, and how they join a module."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from xdsl.dialects.builtin import ModuleOp, StringAttr, SymbolRefAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation

from ...dialects.core.functions import module_of
from ...dialects.core.structure import structure_of

ATTR_MAP = "attr_map"
"""On an outlined op, it numbers the attributes that were carried along: `0:strides,2:padding`."""
REFERENCE = "xhlo.reference"
"""On the body of a composite that a rule made. Equal ones are shared."""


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
        self._references: dict[Hashable, FuncOp] = {}

    def place(self, new: NewFunction) -> FuncOp:
        """Give it a name of its own, and put it after the function that calls it."""
        module, stem = module_of(new.call), new.function.sym_name.data
        self._read(module)
        function = self._shared(new.function, module)
        if function is new.function:
            function.sym_name = self._fresh_name(stem, module)
            caller = module.body.block.find_ancestor_op_in_block(new.call)
            assert caller is not None
            module.body.block.insert_op_after(function, caller)
        for held in new.call.properties, new.call.attributes:
            for key, attr in held.items():
                if attr == SymbolRefAttr(stem):
                    held[key] = SymbolRefAttr(function.sym_name)
        return function

    def _read(self, module: ModuleOp) -> None:
        if module not in self._taken:
            self._taken[module] = {op.get_attr_or_prop("sym_name") for op in module.ops}
            for op in module.ops:
                if isinstance(op, FuncOp):
                    self._shared(op, module)

    def _shared(self, function: FuncOp, module: ModuleOp) -> FuncOp:
        if REFERENCE not in function.attributes:
            return function
        _, *body = structure_of(function)  # The first part holds the name.
        return self._references.setdefault((module, function.function_type, *body), function)

    def _fresh_name(self, stem: str, module: ModuleOp) -> StringAttr:
        while True:
            self._suffixes[stem] += 1
            if (name := StringAttr(f"{stem}_{self._suffixes[stem]}")) not in self._taken[module]:
                self._taken[module].add(name)
                return name
