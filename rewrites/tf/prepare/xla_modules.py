"""Opens `tf.XlaCallModule`, in which jax2tf keeps a whole program as bytecode."""

from functools import cache

from xdsl.dialects.builtin import ArrayAttr, BytesAttr, ModuleOp, StringAttr, SymbolRefAttr
from xdsl.dialects.func import CallOp, FuncOp
from xdsl.ir import Attribute, Operation

from ....dialects.core.errors import Error, op_error
from ....dialects.core.functions import functions_of, module_of
from ....dialects.core.ops import name_of
from ....dialects.core.properties import STRING, list_of
from ....dialects.core.tensors import element_of, meet
from ....dialects.text.formats import Format
from ....dialects.text.reader import parse
from ...framework import ops
from ...framework.builder import building_before
from ...framework.casts import cast, replace_op


def open_xla_modules(module: ModuleOp) -> None:
    """Each becomes a call of the functions that it held, which join the module."""

    @cache
    def merged(data: bytes, into: ModuleOp) -> FuncOp:
        from ....dialects.xla.converting import to_mlir_text

        text = to_mlir_text(data, Format.BYTECODE, "the module of a tf.XlaCallModule")
        return _merge(parse(text, "<XlaCallModule>"), into)

    for op in [op for op in module.walk() if name_of(op) == "tf.XlaCallModule"]:
        match _setting(op, "module"), _setting(op, "_entry_function"):
            case (StringAttr(data=data) | BytesAttr(data=data), _) if data:
                try:
                    callee = merged(data.encode() if isinstance(data, str) else data, module_of(op))
                except Error as error:
                    error.position = error.position or Error("", op).position
                    raise
            case _, SymbolRefAttr() as name:  # TensorFlow has opened it already.
                callee = functions_of(module_of(op)).get(name.string_value())
            case _:
                callee = None
        if callee:
            _call_in_place_of(op, callee)


def _setting(op: Operation, key: str) -> Attribute | None:
    return op.properties.get(key, op.attributes.get(key))


def _merge(inner: ModuleOp, module: ModuleOp) -> FuncOp:
    """Move the symbols, under names of their own, and give the entry."""
    if (main := functions_of(inner).get("main")) is None:
        raise Error("the module of a tf.XlaCallModule has no @main")
    taken, number = functions_of(module), 0
    while any(name.startswith(f"xla{number}.") for name in taken):
        number += 1
    names = {name: f"xla{number}.{name}" for name in functions_of(inner)}
    for op in inner.walk():
        for settings in op.properties, op.attributes:
            settings |= {key: _renamed(attr, names) for key, attr in settings.items()}
    meshes = {op.properties.get("sym_name"): op for op in module.ops}
    for op in list(inner.ops):
        if isinstance(op, FuncOp):
            op.sym_name = StringAttr(names[op.sym_name.data])
            op.sym_visibility = StringAttr("private")
        elif known := meshes.get(op.properties.get("sym_name")):  # Shardings name it in their text.
            if known.properties != op.properties:
                raise op_error(op, "differs from another of its name in the same program")
            continue
        op.detach()
        module.body.block.add_op(op)
    return main


def _renamed(attr: Attribute, names: dict[str, str]) -> Attribute:
    if isinstance(attr, SymbolRefAttr) and attr.string_value() in names:
        return SymbolRefAttr(names[attr.string_value()])
    if isinstance(attr, ArrayAttr) and any(isinstance(x, SymbolRefAttr) for x in attr):
        return ArrayAttr([_renamed(x, names) for x in attr])
    return attr


def _call_in_place_of(op: Operation, callee: FuncOp) -> None:
    """A module for several platforms first takes the index of one: the CPU, or else the first."""
    platforms = [x.upper() for x in list_of(STRING).decode(_setting(op, "platforms")) or ()]
    inputs, outputs = callee.function_type.inputs.data, callee.function_type.outputs.data
    takes_index = len(platforms) > 1
    ours, theirs = (*op.operand_types, *op.result_types), (*inputs[takes_index:], *outputs)
    counts = len(inputs) - takes_index, len(outputs)
    if counts != (len(op.operands), len(op.results)) or not all(map(meet, ours, theirs)):
        notes = ["a program with ordered effects, such as a call back to TensorFlow, cannot be run"]
        raise op_error(op, f"does not fit the {callee.function_type} that it calls", notes)
    with building_before(op):
        operands = list(op.operands)
        if takes_index:
            index = platforms.index("CPU") if "CPU" in platforms else 0
            operands.insert(0, ops.constant(index, element_of(inputs[0])))
        arguments = list(map(cast, operands, inputs))
        call = ops.insert(CallOp(callee.sym_name.data, arguments, outputs))
    replace_op(op, call.results)
