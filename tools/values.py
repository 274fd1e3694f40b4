"""Arrays on the command line: given, drawn at random, and shown."""

import ast
import math
import re
from collections.abc import Sequence

import numpy as np
from xdsl.ir import Attribute

from ..compiler.arguments import NotAValue, array_of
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
from .archives import is_npy, read_array

FORMS = "a number, a nested list, dense<...> : tensor<...>, or a .npy file"
_UNKNOWN_SIZE = 3
_DECIMAL = re.compile(r"(?<![\w.])-?\d++(?:\.\d*+)?+(?:[eE][-+]?\d++)?+(?!x)")
_WORDS = {"true": True, "false": False, "inf": math.inf, "infinity": math.inf, "nan": math.nan}


def read_value(text: str, type: Attribute) -> Array:
    """`[[1, 2], [3, 4]]`, one number for every element, `dense<...> : tensor<...>`, or `x.npy`."""
    if is_npy(text):
        return read_array(text)
    if text.lower().endswith(".npz"):
        raise Error(f"{text} is an archive, so it goes after --inputs")
    try:
        if text.lstrip().startswith("dense"):
            return _read_dense(text)
        value = array_of(_read_numbers(text), dtype_of(element_of(type)))
    except NotAValue as failure:
        raise Error(f"cannot read '{text[:60]}' as {type}: {failure}") from None
    except (ValueError, SyntaxError, TypeError, OverflowError, RecursionError, MemoryError):
        raise Error(f"cannot read '{text[:60]}' as {type}; give {FORMS}") from None
    if value.ndim == 0 and is_static(type):
        require_memory(bytes_of(type), None)
        return np.full(shape_of(type), value)
    return value


def _read_numbers(text: str) -> object:
    return ast.literal_eval(_Words().visit(ast.parse(text.strip(), mode="eval")))


class _Words(ast.NodeTransformer):
    """Makes Python's constants of `true`, `nan` and the like."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        word = node.id.lower()
        return ast.Constant(_WORDS[word]) if word in _WORDS else node

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if isinstance(node.value, float | complex) and abs(node.value) == math.inf:
            raise NotAValue("a number is too large for any type")
        return node


def _read_dense(text: str) -> Array:
    constant = parse(f"mhlo.constant {text}", "--input").body.block.first_op
    attr = dense_of(constant.results[0]) if constant else None
    if attr is None:
        raise ValueError(text)
    array, body = to_array(attr), text.partition(">")[0]
    # In a program, 1e50 is an infinity in f32 and 255 is -1 in i8, but an argument has to fit.
    decimals = [re.sub(r"^(-?)0+(?=\d)", r"\1", word) for word in _DECIMAL.findall(body)]
    array_of(_read_numbers(f"[{','.join(decimals)}]"), array.dtype)
    return array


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
    if array.dtype.kind not in "biuc" and array.itemsize < 4:  # NumPy prints these badly.
        array = array.astype(np.float32 if kind_of(element) is Kind.FLOAT else np.int8)
    numbers = np.array2string(array, separator=", ", threshold=200, max_line_width=100)
    return f"{name}: {tensor_type(array.shape, element)}\n{numbers}"
