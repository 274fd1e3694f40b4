"""Edits that make the tensors of a function smaller, and carry the new sizes through its ops."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from xdsl.dialects.builtin import TupleType
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation
from xdsl.utils.exceptions import VerifyException

from ...dialects.core.base import TensorOp, properties_of, retype
from ...dialects.core.dense import Dense, dense, to_array
from ...dialects.core.elements import Kind
from ...dialects.core.ops import values_in
from ...dialects.core.tensors import (
    NotKnown,
    Typed,
    dims_if_ranked,
    element_kind,
    element_of,
    is_static,
    is_tensor,
    meet,
    shape_of,
    size_of,
    with_dims,
)

_LONGEST_LIST_OF_SIZES = 64


def smaller_than(size: int) -> list[int]:
    """Sizes to try, the boldest first."""
    steps = (size - (size >> shift) for shift in range(1, size.bit_length()))
    return sorted(n for n in {1, 2, 3, *steps} if n < size)


def dims_of(x: Typed) -> list[int | None]:
    """Empty for anything but a ranked tensor."""
    return list(dims_if_ranked(x) or ()) if is_tensor(x) else []


def sizes_in(function: FuncOp) -> list[int]:
    sizes = {size for value in values_in(function) for size in dims_of(value) if size}
    return sorted(sizes, reverse=True)


def resize_everywhere(function: FuncOp, old: int, new: int, in_numbers: bool) -> None:
    """Every axis of one size gets another. So may the numbers that could be that size."""

    def resized(type: Attribute) -> Attribute:
        if isinstance(type, TupleType):
            return TupleType(tuple(map(resized, type.types)))  # pyright: ignore[reportArgumentType]
        dims = dims_of(type)
        return with_dims(type, [new if n == old else n for n in dims]) if dims else type

    for op in function.walk():
        if isinstance(op, TensorOp):
            _edit_properties(op, resized, old, new if in_numbers else old)
    for value in values_in(function):
        retype(value, resized(value.type))
    _infer_again(function)


def resize_argument(function: FuncOp, position: int, axis: int, size: int) -> None:
    argument = function.args[position]
    dims = dims_of(argument)
    dims[axis] = size
    retype(argument, with_dims(argument, dims))
    _infer_again(function)


def _edit_properties(
    op: TensorOp, resized: Callable[[Attribute], Attribute], old: int, new: int
) -> None:
    """Numbers go from `old` to `new`, except those that name axes."""
    for name, value in properties_of(op).items():
        field = op.PROPS[name]
        if isinstance(value, Dense):
            op.properties[field.key] = _edited_constant(value, resized(value.type), old, new)
        elif type(value) is tuple and old in value and "dim" not in name:
            op.properties[field.key] = field.codec.encode([new if n == old else n for n in value])


def _edited_constant(constant: Dense, type: Attribute, old: int, new: int) -> Dense:
    array, element = to_array(constant), element_of(type)
    is_short = array.size <= _LONGEST_LIST_OF_SIZES
    if old != new and is_short and element_kind(type) in Kind.INTEGER and array.itemsize >= 4:
        array = np.where(array == old, new, array)
        if array.ndim == 1:  # A shape or a permutation keeps its length.
            return dense(array, element)
    return dense(array[*map(slice, shape_of(type)), ...], element)


def _infer_again(function: FuncOp) -> None:
    for op in function.walk(region_first=True):
        if isinstance(op, TensorOp) and op.results:
            _keep_element_count(op)
            with suppress(NotKnown, VerifyException):  # The verifier will have the last word.
                inferred = op.infer()
                types = [inferred] if isinstance(inferred, Attribute) else inferred
                for result, type in zip(op.results, types, strict=False):
                    retype(result, meet(result.type, type) or type)
    function.update_function_type()


def _keep_element_count(op: Operation) -> None:
    """A reshape declares its result, so one of its axes must give way."""
    if op.name != "mhlo.reshape" or not all(map(is_static, (*op.operands, *op.results))):
        return
    count, shape = size_of(op.operands[0]), list(shape_of(op.results[0]))
    for axis in sorted(range(len(shape)), key=lambda axis: -shape[axis]):
        rest = math.prod(shape[:axis] + shape[axis + 1 :])
        if rest and count % rest == 0:
            shape[axis] = count // rest
            retype(op.results[0], with_dims(op.results[0], shape))
            return
