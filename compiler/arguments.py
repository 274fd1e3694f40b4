"""Turns what a caller gives into arrays of the types that a function takes."""

from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute

from ..dialects.core.elements import (
    Array,
    Kind,
    dtype_of,
    element_for,
    finfo,
    kind_of,
    real_type,
    value_range,
)
from ..dialects.core.errors import Error, counted
from ..dialects.core.functions import NARROWS_ARGUMENTS
from ..dialects.core.tensors import dims_agree, dims_if_ranked, element_of, tensor_type

_NARROWED = {"float64": "float32", "complex128": "complex64", "int64": "int32", "uint64": "uint32"}


class Signature:
    def __init__(self, function: FuncOp) -> None:
        self._function, self.types = function, function.function_type.inputs.data
        self.dtypes = [dtype_of(element_of(type)) for type in self.types]
        self._dims = list(map(dims_if_ranked, self.types))
        self._narrows = NARROWS_ARGUMENTS in function.attributes

    def arrays(self, arguments: Sequence[ArrayLike]) -> list[Array]:
        if len(arguments) != len(self.types):
            name, wanted = self._function.sym_name.data, counted(len(self.types), "argument")
            raise Error(f"@{name} takes {wanted}, but got {len(arguments)}", self._function)
        return [self._array(i, argument) for i, argument in enumerate(arguments)]

    def _array(self, position: int, argument: ArrayLike) -> Array:
        dtype = self.dtypes[position]
        try:
            array = _as_is(argument) if hasattr(argument, "dtype") else array_of(argument, dtype)
            if self._narrows and _NARROWED.get(array.dtype.name) == dtype.name:
                array = array_of(array, dtype)
            if array.dtype == dtype and dims_agree(self._dims[position], array.shape):
                return array
            fault = f"is {tensor_type(array.shape, element_for(array.dtype))}"
        except NotAValue as failure:
            fault = str(failure)
        except (ValueError, TypeError, OverflowError, Error):
            fault = f"is no array of numbers: {repr(argument)[:60]}"
        message = f"argument {position} must be {self.types[position]}, but {fault}"
        raise Error(message, self._function)


def _as_is(argument: ArrayLike) -> Array:
    array = np.asarray(argument)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


class NotAValue(ValueError):
    """An element type has no such value."""


def array_of(numbers: object, dtype: np.dtype[Any]) -> Array:
    """Python's numbers, in nested lists. Each must fit, though a float may round."""
    array, element = np.asarray(numbers), element_for(dtype)
    kind = kind_of(element)
    if array.dtype.kind not in ("biufc" if kind is Kind.COMPLEX else "biuf"):
        _require_each(array, lambda x: isinstance(x, int | float), element)
        array = array.astype(float)  # Some integer has over 64 bits.
    if kind in Kind.INEXACT:
        with np.errstate(all="ignore"):
            for part in (np.real(array), np.imag(array)) if array.dtype.kind == "c" else (array,):
                _require_in_range(part.astype(float, copy=False), real_type(element))
            return array.astype(dtype)
    if array.dtype.kind == "f":  # NumPy makes floats of [2**63, 1], and so rounds them.
        array = np.array(numbers, object)
    low, high = value_range(element)
    _require_each(array, lambda x: low <= x <= high and x % 1 == 0, element)
    return array.astype(np.int64 if low else np.uint64).astype(dtype)


def _require_in_range(numbers: Array, element: Attribute) -> None:
    dtype = dtype_of(element)
    largest = float(finfo(dtype).max)
    beyond = numbers[~(abs(numbers) <= largest)]
    # Half of a number shows how it rounds, even in a type that saturates or has no infinity.
    rounded = (beyond / 2).astype(dtype).astype(float) * 2
    is_kept = np.where(np.isnan(beyond), np.isnan(rounded), np.isinf(beyond) & (rounded == beyond))
    for x in beyond[~(is_kept | np.isfinite(beyond) & (abs(rounded) == largest))]:
        raise NotAValue(f"{x} is out of range for {element}, whose largest number is {largest:g}")


def _require_each(array: Array, fits: Callable[[Any], bool], element: Attribute) -> None:
    for x in filterfalse(fits, array.ravel().tolist()):
        raise NotAValue(f"{repr(x)[:60]} is not a value of type {element}")
