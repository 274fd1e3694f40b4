"""Replaces TensorFlow's quantised types by the integers that hold them."""

import codecs
import re

import numpy as np
from xdsl.dialects.builtin import FunctionType, ModuleOp, UnregisteredOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation

from ....dialects import tf
from ....dialects.core.base import retype
from ....dialects.core.dense import Dense, dense
from ....dialects.core.elements import dtype_of
from ....dialects.core.opaque import OpaqueElements, OpaqueType
from ....dialects.core.ops import values_in
from ....dialects.core.tensors import element_of, shape_of, size_of, with_element


def store_quantized_types(module: ModuleOp) -> None:
    """Nothing changes if an unknown op needs such a type, or a constant of one cannot be read."""
    if not any(isinstance(op, tf.RangeCodingOp) for op in module.walk()):
        return
    users = [op for op in module.walk() if _has_quantized_type(op)]
    constants = {op: _decoded(op.value) for op in users if isinstance(op, tf.ConstOp)}
    if None in constants.values() or any(isinstance(op, UnregisteredOp) for op in users):
        return
    for op, value in constants.items():
        op.properties["value"] = value or op.value
    for value in values_in(module):
        retype(value, _stored(value.type))
    for op in module.walk():
        if isinstance(op, FuncOp):
            lists = op.function_type.inputs, op.function_type.outputs
            op.function_type = FunctionType.from_lists(*([*map(_stored, x)] for x in lists))


def _stored(type: Attribute) -> Attribute:
    element = getattr(type, "element_type", None)
    storage = isinstance(element, OpaqueType) and tf.QUANTIZED_STORAGE.get(element.spelling.data)
    return with_element(type, storage) if storage else type


def _has_quantized_type(op: Operation) -> bool:
    return any(_stored(type) is not type for type in (*op.operand_types, *op.result_types))


def _decoded(attr: Dense | OpaqueElements) -> Dense | None:
    """A `tensor_proto` is the text of a TensorProto in hexadecimal, with bytes or with numbers."""
    spelling = attr.spelling.data if isinstance(attr, OpaqueElements) else ""
    if not (digits := re.search(r'tensor_proto\s*:\s*"0x(\w*)"', spelling)):
        return None
    element, shape, size = element_of(_stored(attr.type)), shape_of(attr.type), size_of(attr.type)
    try:
        text = bytes.fromhex(digits[1])
        if content := re.search(rb'tensor_content: "((?:[^"\\]++|\\.)*+)"', text):
            data = codecs.decode(content[1], "unicode_escape").encode("latin-1")
            return dense(np.frombuffer(data, dtype_of(element)).reshape(shape), element)
        numbers = np.array(re.findall(rb"int_val: (-?\d+)", text) or [0], np.int64)
        if len(numbers) == 1:
            return dense(numbers[0], element, shape)
        return dense(np.pad(numbers, (0, size - len(numbers)), "edge").reshape(shape), element)
    except (ValueError, OverflowError):
        return None
