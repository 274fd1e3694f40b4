"""Numbers as MLIR spells them. Those in `dense<...>` are read and written an array at a time."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Attribute
from xdsl.parser import AttrParser

from ..core.dense import Dense, dense_from_bytes, is_splat, stored_elements
from ..core.elements import Array, Kind, bits_of, dtype_of, kind_of, real_type
from ..core.tensors import Shape, element_of, shape_of

_MAX_DECIMAL_ELEMENTS = 100
_NOT_STRUCTURE = re.compile(r"[^\[\](),]+")
_COMMENT = re.compile(r"//[^\n]*")
_BRACKETS_TO_SPACES = str.maketrans("[]()", "    ")
_PLAIN_DECIMALS = re.compile(r"[-+\d.eE,\s\[\]()]*+", re.ASCII)
_DECIMAL = re.compile(r"-?\d+(\.\d*)?([eE][-+]?\d+)?", re.ASCII)
_INTEGER = re.compile(r"-?(0x[0-9a-fA-F]+|\d{1,40})", re.ASCII)


class BadLiteral(ValueError):
    pass


def read_hex(digits: str, type: Attribute) -> Dense:
    try:
        data = bytes.fromhex(digits)
    except ValueError:
        raise BadLiteral("the constant is not a string of hexadecimal bytes") from None
    count, element = math.prod(shape_of(type)), element_of(type)
    width = dtype_of(element).itemsize
    if kind_of(element) is Kind.BOOL:
        raw = np.frombuffer(data, np.uint8)
        # Up to LLVM 22, MLIR packed eight to a byte. Now each has a byte, and one byte is a splat.
        if len(data) == (count + 7) // 8 and count > 1 and data != b"\x01":
            raw = np.unpackbits(raw, count=count, bitorder="little")
        data = (raw != 0).tobytes()
    elif bits_of(element) < 8:
        data = (np.frombuffer(data, np.uint8) & (2 ** bits_of(element) - 1)).tobytes()
    if len(data) not in (width, count * width):
        raise BadLiteral(f"{type} needs {count * width} bytes, but the constant has {len(data)}")
    return dense_from_bytes(data if count else b"", type)


def read_decimal(body: str, type: Attribute) -> Dense:
    shape, element = shape_of(type), element_of(type)
    body = _COMMENT.sub("", body).strip()
    if math.prod(shape) == 0 and not body.strip("[], \t\r\n"):
        return dense_from_bytes(b"", type)
    if not body:
        raise BadLiteral(f"the constant is empty, but its type is {type}")
    _check_structure(body, shape if body[0] == "[" else (), type)
    words = body.translate(_BRACKETS_TO_SPACES).split(",")
    if kind_of(element) in Kind.INEXACT:
        values = _floats(words, real_type(element), plain=bool(_PLAIN_DECIMALS.fullmatch(body)))
    else:
        values = _integers(words, element)
    return dense_from_bytes(values.tobytes() if math.prod(shape) else b"", type)


def _check_structure(body: str, shape: Shape, type: Attribute) -> None:
    expected = "(,)" if kind_of(element_of(type)) is Kind.COMPLEX else ""
    fits = 0 < math.prod(shape) <= len(body)
    for size in reversed(shape if fits else ()):
        expected = f"[{','.join([expected] * size)}]"
    if not fits or _NOT_STRUCTURE.sub("", body) != expected:
        shown = body if len(body) <= 60 else body[:57] + "..."
        raise BadLiteral(f"the constant {shown} does not have the shape of {type}")


def _rounded(numbers: Array, dtype: np.dtype[Any]) -> Array:
    """In a type without a zero, MLIR reads 0.0 as the least value, where NumPy gives NaN."""
    values = numbers.astype(dtype)
    return np.where((numbers == 0) & (values != 0), np.zeros((), dtype), values)


def _floats(words: Sequence[str], element: Attribute, *, plain: bool) -> Array:
    dtype = dtype_of(element)
    with np.errstate(all="ignore"):
        if plain:
            try:
                return _rounded(np.array(words, np.float64), dtype)
            except ValueError:
                pass  # The slow way names the word.
        values = np.empty(len(words), dtype)
        bits = values.view(f"u{dtype.itemsize}")
        for i, word in enumerate(map(str.strip, words)):
            if _DECIMAL.fullmatch(word):
                values[i] = _rounded(np.array(float(word)), dtype)
            elif re.fullmatch("0x[0-9a-fA-F]+", word) and not int(word, 16) >> bits_of(element):
                bits[i] = int(word, 16)
            else:
                raise BadLiteral(f"'{word[:40]}' is not a value of type {element}")
    return values


def _integers(words: Sequence[str], element: Attribute) -> Array:
    bits, kind = bits_of(element), kind_of(element)
    least = 0 if kind is Kind.UNSIGNED else -(2 ** (bits - 1))

    def read(word: str) -> int:
        word = word.strip()
        if kind is Kind.BOOL and word in ("true", "false"):
            return word == "true"
        if _INTEGER.fullmatch(word):
            value = int(word, 16 if "x" in word else 10)
            if least <= value < 2**bits:
                return value % 2**bits
        raise BadLiteral(f"'{word[:40]}' is not a value of type {element}")

    values = {word: read(word) for word in dict.fromkeys(words)}  # A large mask has few words.
    return np.array([values[word] for word in words], f"u{dtype_of(element).itemsize}")


def spell_elements(attr: Dense) -> str:
    elements, kind = stored_elements(attr), kind_of(attr.type.element_type)
    # No hexadecimal form of i1 is read by every version of MLIR.
    if elements.size > _MAX_DECIMAL_ELEMENTS and kind is not Kind.BOOL:
        return f'"0x{attr.data.data.hex().upper()}"'
    with np.errstate(all="ignore"):
        if kind is Kind.COMPLEX:
            words = [f"({spell_float(z.real)},{spell_float(z.imag)})" for z in elements]
        elif kind is Kind.FLOAT:
            words = [spell_float(elements[i, ...]) for i in range(elements.size)]
        elif kind is Kind.BOOL:
            words = ["true" if x else "false" for x in elements.tolist()]
        else:
            words = list(map(str, elements.tolist()))
    if not words or is_splat(attr):
        return "".join(words)
    for size in reversed(attr.get_shape()):
        words = [f"[{', '.join(words[i : i + size])}]" for i in range(0, len(words), size)]
    return words[0]


def parse_f64(parser: AttrParser) -> float:
    """A number that no type follows. In hexadecimal it gives the bits."""
    start, number = parser.pos, parser.parse_number()
    if not parser.lexer.input.content.startswith("0x", start):
        return float(number)
    if number >= 2**64:
        parser.raise_error(f"0x{number:X} is not a value of type f64", start)
    return float(np.uint64(number).view(np.float64))


def spell_f64(number: float) -> str:
    return spell_float(np.array(number, np.float64))


def spell_float(value: Array) -> str:
    """As MLIR does: six decimals if they are exact enough, else all digits, else the bits."""
    number = float(value)
    if math.isfinite(number):
        short = f"{number:.5e}".replace("e", "0e")
        if np.float64(short).astype(value.dtype).tobytes() == value.tobytes():
            return short
        long = f"{number:.{17 if value.dtype == np.float64 else 9}G}"
        if "." in long:
            return re.sub(r"E([-+])0", r"E\1", long)
    return "0x" + value.tobytes()[::-1].hex().upper()
