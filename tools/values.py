"""Arrays on the command line: given, drawn at random, and shown."""

import ast
import re
from collections.abc import Sequence

import numpy as np
from xdsl.ir import Attribute

from ..dialects.core.dense import to_array
from ..dialects.core.elements import Array, Kind, dtype_of, element_for, kind_of
from ..dialects.core.errors import Error
from ..dialects.core.tensors import (
    dims_if_ranked,
    element_kind,
    element_of,
    is_static,
    shape_of,
    tensor_type,
)
from ..dialects.core.values import dense_of
from ..dialects.text.reader import parse
from ..runtime.memory import bytes_of, require_memory

_UNKNOWN_SIZE = 3
_WORDS = {"true": "True", "false": "False", "inf": "1e999", "nan": "'nan'"}


def read_value(text: str, type: Attribute) -> object:
    """`[[1, 2], [3, 4]]`, one number for every element, `dense<...> : tensor<...>`, or `x.npy`."""
    try:
        if text.endswith(".npy"):
            with open(text, "rb") as file:
                return np.lib.format.read_array(file, allow_pickle=False)
        if text.lstrip().startswith("dense"):
            return _read_dense(text)
        python = re.sub(
            r"-?nan|[a-z]{3,}", lambda m: _WORDS.get(m[0].lstrip("-"), m[0]), text.lower()
        )
        value = np.array(ast.literal_eval(python.strip()))
        value = value.astype(float) if value.dtype.kind == "U" else value
        if value.dtype.kind not in "biufc":
            raise ValueError(text)
    except OSError as failure:
        raise Error(f"cannot read {text}: {failure.strerror}") from None
    except (ValueError, SyntaxError, TypeError, EOFError, RecursionError, MemoryError):
        forms = "a number, a nested list, dense<...> : tensor<...>, or a .npy file"
        raise Error(f"cannot read '{text[:60]}' as {type}; give {forms}") from None
    if value.ndim == 0 and is_static(type):
        require_memory(bytes_of(type), None)
        return _Plain(np.broadcast_to(value, shape_of(type)))
    return _Plain(value)


class _Plain:
    """Numbers without a `dtype`, which therefore take the argument's."""

    def __init__(self, array: Array) -> None:
        self._array = array

    def __array__(self, dtype: object = None, copy: object = None) -> Array:
        return self._array


def _read_dense(text: str) -> Array:
    constant = parse(f"mhlo.constant {text}", "--input").body.block.first_op
    attr = dense_of(constant.results[0]) if constant else None
    if attr is None:
        raise ValueError(text)
    return to_array(attr)


def random_values(types: Sequence[Attribute], seed: int) -> list[Array]:
    """Normal floats, and small integers that can serve as indices. Unknown sizes become 3."""
    generator, values = np.random.default_rng(seed), list[Array]()
    for type in types:
        if (dims := dims_if_ranked(type)) is None:
            raise Error(f"cannot draw a value of {type}, whose rank is unknown; use --input")
        shape, kind = [_UNKNOWN_SIZE if size is None else size for size in dims], element_kind(type)
        require_memory(bytes_of(tensor_type(shape, element_of(type))), None)
        if kind in Kind.BITS:
            drawn = generator.integers(0, 2 if kind is Kind.BOOL else 4, shape, np.uint8)
        else:
            drawn = generator.standard_normal(shape, np.float32)
        if kind is Kind.COMPLEX:
            drawn = drawn + 1j * generator.standard_normal(shape, np.float32)
        values.append(np.asarray(drawn).astype(dtype_of(element_of(type)), copy=False))
    return values


def show(name: str, array: Array) -> str:
    element = element_for(array.dtype)
    if array.dtype.kind not in "biuc" and array.itemsize < 4:
        array = array.astype(np.float32 if kind_of(element) is Kind.FLOAT else np.int8)
    numbers = np.array2string(array, separator=", ", threshold=200, max_line_width=100)
    return f"{name}: {tensor_type(array.shape, element)}\n{numbers}"
