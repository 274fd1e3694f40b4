"""What converted functions show to the world: signatures, globals and declared routines."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from functools import lru_cache

from xdsl.dialects import builtin, memref
from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, ModuleOp, StringAttr, UnitAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation
from xdsl.rewriter import InsertPoint, Rewriter

from ....dialects import loop
from ....dialects.core.dense import Dense
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import element_kind, element_of, shape_of, tensor_type

SIGNATURE = "xhlo.signature"
"""A function's type in the loop dialect, where that says more than its type does now."""


@lru_cache(maxsize=4096)
def signless(type: Attribute) -> Attribute:
    """`arith` takes only signless integers, and `memref.load` gives what its buffer holds."""
    if not loop.is_buffer(type) or element_kind(type) is not Kind.UNSIGNED:
        return type
    return loop.buffer_type(shape_of(type), loop.register_type(element_of(type)))


def keep_builtin_attributes(op: Operation) -> None:
    """`mlir-opt` cannot parse the attributes of dialects that it lacks, such as shardings."""
    op.attributes = _builtin_only(op.attributes)
    for key in "arg_attrs", "res_attrs":
        if isinstance(listed := op.properties.get(key), ArrayAttr):
            entries = (x.data if isinstance(x, DictionaryAttr) else {} for x in listed.data)
            op.properties[key] = ArrayAttr(DictionaryAttr(_builtin_only(x)) for x in entries)


def _builtin_only(attributes: Mapping[str, Attribute]) -> dict[str, Attribute]:
    return {key: attr for key, attr in attributes.items() if _is_builtin(attr)}


def _is_builtin(part: object) -> bool:
    if isinstance(part, ArrayAttr):
        return all(map(_is_builtin, part.data))
    if isinstance(part, DictionaryAttr):
        return all(map(_is_builtin, part.data.values()))
    parameters = getattr(part, "parameters", ())
    return type(part).__module__ == builtin.__name__ and all(map(_is_builtin, parameters))


class Symbols:
    """Adds each distinct constant and routine to the top of a module, under an unused name."""

    def __init__(self, module: ModuleOp) -> None:
        self._block, self._last = module.body.block, None
        self._taken = {op.get_attr_or_prop("sym_name") for op in module.ops}
        self._suffixes, self._names = Counter[str](), dict[Hashable, str]()

    def global_for(self, op: loop.ConstantOp) -> str:
        type = signless(op.result.type)
        if (key := (type, op.numbers.data.data)) not in self._names:
            shape, element = shape_of(type), element_of(type)
            name = self._name(key, "__constant_" + "x".join(map(str, [*shape, element])))
            value = Dense.new([tensor_type(shape, element), op.numbers.data])
            self._add(memref.GlobalOp.get(StringAttr(name), type, value, constant=UnitAttr()), op)
        return self._names[key]

    def routine_for(self, op: loop.LibraryOp) -> str:
        """Calls share a declaration if their types and options are the same."""
        options = DictionaryAttr(_builtin_only(op.attributes))
        signature = builtin.FunctionType.from_lists(op.inputs.types, op.outputs.types)
        if (key := (op.routine, signature, options)) not in self._names:
            name = self._name(key, f"xhlo_{op.routine.data}")
            declared = FuncOp.external(name, list(map(signless, op.operand_types)), [])
            declared.attributes = {
                "llvm.emit_c_interface": UnitAttr(),
                "xhlo.routine": op.routine,
                SIGNATURE: signature,
                "xhlo.options": options,
            }
            self._add(declared, op)
        return self._names[key]

    def _name(self, key: Hashable, wanted: str) -> str:
        name = stem = re.sub(r"\W+", "_", wanted, flags=re.ASCII).rstrip("_")
        while StringAttr(name) in self._taken:
            self._suffixes[stem] += 1
            name = f"{stem}_{self._suffixes[stem]}"
        self._taken.add(StringAttr(name))
        self._names[key] = name
        return name

    def _add(self, symbol: Operation, user: Operation) -> None:
        symbol.location = user.location
        point = InsertPoint.after(self._last) if self._last else InsertPoint.at_start(self._block)
        Rewriter.insert_op(symbol, point)
        self._last = symbol
