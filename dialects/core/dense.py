"""Dense constants as NumPy arrays.

xDSL's attribute holds the bytes, but here a splat holds one element however large its type is.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from xdsl.dialects.builtin import BytesAttr, DenseIntOrFPElementsAttr
from xdsl.ir import Attribute

from .elements import Array, dtype_of, element_for
from .tensors import tensor_type

Dense = DenseIntOrFPElementsAttr


def dense_from_bytes(data: bytes, type: Attribute) -> Dense:
    """Equal constants get equal attributes: all-equal elements are stored once."""
    width = dtype_of(type.element_type).itemsize  # pyright: ignore[reportAttributeAccessIssue]
    # All elements are equal if the data repeats itself one element further on.
    if len(data) > width and data.startswith(memoryview(data)[width:]):
        data = data[:width]
    stored, attr = object.__new__(BytesAttr), object.__new__(Dense)  # xDSL's checks are slow.
    vars(stored).update(data=data)
    vars(attr).update(type=type, data=stored)
    return attr


def dense(
    values: ArrayLike, element: Attribute | None = None, shape: Sequence[int] | None = None
) -> Dense:
    """A constant that holds `values`, broadcast to `shape`."""
    with np.errstate(all="ignore"):
        array = np.asarray(values, None if element is None else dtype_of(element))
    shape = array.shape if shape is None else tuple(shape)
    type = tensor_type(shape, element or element_for(array.dtype))
    if math.prod(shape) == 0:
        return dense_from_bytes(b"", type)
    if array.size == 1 or not any(array.strides):
        return dense_from_bytes(array.flat[:1].tobytes(), type)
    return dense_from_bytes(np.broadcast_to(array, shape).tobytes(), type)


def stored_elements(attr: Dense) -> Array:
    """The elements as stored, flat and read-only: one for a splat."""
    dtype = dtype_of(attr.type.element_type)
    if dtype == np.bool_:  # xDSL's own parser stores true as 0xFF.
        return np.frombuffer(attr.data.data, np.uint8) != 0
    return np.frombuffer(attr.data.data, dtype)


def is_splat(attr: Dense) -> bool:
    return len(attr.data.data) == dtype_of(attr.type.element_type).itemsize


def to_array(attr: Dense) -> Array:
    """A read-only view of the constant. Nothing is copied, and a splat has zero strides."""
    elements, shape = stored_elements(attr), attr.get_shape()
    if elements.size == math.prod(shape):
        return elements.reshape(shape)
    return np.broadcast_to(elements.reshape(()), shape)
