"""Element types: their kinds, and the NumPy dtypes that hold them."""

import importlib
from collections.abc import Callable
from enum import Flag, auto
from functools import cache
from typing import Any, TypeAlias, TypeVar

import numpy as np
from xdsl.dialects import builtin
from xdsl.dialects.builtin import ComplexType, IndexType, IntegerType, Signedness, f32, f64, i1
from xdsl.ir import Attribute, Operation, TypeAttribute

from .errors import Error

Array: TypeAlias = np.ndarray[Any, Any]
T = TypeVar("T")

_MOST_CACHED = 4096

index = IndexType()
complex64 = ComplexType(f32)
complex128 = ComplexType(f64)


class Kind(Flag):
    BOOL = auto()
    SIGNED = auto()
    UNSIGNED = auto()
    FLOAT = auto()
    COMPLEX = auto()
    QUANTIZED = auto()
    OTHER = auto()
    """Strings, resources and the like, which xhlo carries but does not compute with."""

    INTEGER = SIGNED | UNSIGNED
    BITS = BOOL | INTEGER
    REAL = INTEGER | FLOAT
    INEXACT = FLOAT | COMPLEX
    NUMBER = INTEGER | INEXACT
    ANY = BOOL | NUMBER

    def __contains__(self, other: "Kind") -> bool:  # pyright: ignore[reportIncompatibleMethodOverride]
        return other._value_ & self._value_ == other._value_

    @cache
    def __str__(self) -> str:  # pyright: ignore[reportIncompatibleMethodOverride]
        return " or ".join(str(kind.name).lower() for kind in self)


class QuantizedType(TypeAttribute):
    """An element type whose values are held as integers, in arrays as well as in constants."""

    @property
    def storage(self) -> Attribute:
        raise NotImplementedError

    def require_fits(self, tensor: Attribute) -> None:
        """Check that it suits the shape of a tensor that holds it."""


def is_quantized(type: Attribute) -> bool:
    """Whether it is a tensor of quantised elements."""
    # Every op is asked, and `isinstance` on xDSL's abstract classes is several times slower.
    return QuantizedType in getattr(type, "element_type", None).__class__.__mro__


def involves_quantized(op: Operation) -> bool:
    for values in op._operands, op.results:
        for value in values:
            if QuantizedType in getattr(value._type, "element_type", None).__class__.__mro__:
                return True
    return False


def integer_type(bits: int, *, unsigned: bool = False) -> IntegerType:
    return IntegerType(bits, Signedness.UNSIGNED if unsigned else Signedness.SIGNLESS)


def _home_of(name: str) -> Any:
    """The package that defines a dtype. `ml_dtypes` is slow to import, and seldom needed."""
    return np if hasattr(np, name) else importlib.import_module("ml_dtypes")


def finfo(dtype: np.dtype[Any]) -> Any:
    return _home_of(dtype.name).finfo(dtype)


def iinfo(dtype: np.dtype[Any]) -> Any:
    return _home_of(dtype.name).iinfo(dtype)


_INTEGER_WIDTHS = (2, 4, 8, 16, 32, 64)
_FLOATS = {
    builtin.f4E2M1FN: "float4_e2m1fn",
    builtin.f6E2M3FN: "float6_e2m3fn",
    builtin.f6E3M2FN: "float6_e3m2fn",
    builtin.f8E3M4: "float8_e3m4",
    builtin.f8E4M3: "float8_e4m3",
    builtin.f8E4M3B11FNUZ: "float8_e4m3b11fnuz",
    builtin.f8E4M3FN: "float8_e4m3fn",
    builtin.f8E4M3FNUZ: "float8_e4m3fnuz",
    builtin.f8E5M2: "float8_e5m2",
    builtin.f8E5M2FNUZ: "float8_e5m2fnuz",
    builtin.f8E8M0FNU: "float8_e8m0fnu",
    builtin.bf16: "bfloat16",
    builtin.f16: "float16",
    f32: "float32",
    f64: "float64",
}
_ROWS: list[tuple[Attribute, Kind, str]] = [
    (i1, Kind.BOOL, "bool"),
    *((integer_type(n), Kind.SIGNED, f"int{n}") for n in _INTEGER_WIDTHS),
    *((integer_type(n, unsigned=True), Kind.UNSIGNED, f"uint{n}") for n in _INTEGER_WIDTHS),
    *((element, Kind.FLOAT, name) for element, name in _FLOATS.items()),
    (complex64, Kind.COMPLEX, "complex64"),
    (complex128, Kind.COMPLEX, "complex128"),
    (index, Kind.SIGNED, "int64"),
]
_KINDS = {element: kind for element, kind, _ in _ROWS}
_NAMES = {element: name for element, _, name in _ROWS}
_ELEMENTS = {name: element for element, name in reversed(_NAMES.items())}


def by_identity(function: Callable[[Attribute], T]) -> Callable[[Attribute], T]:
    """A cache for questions that every op asks. xDSL's hash is slow, and equal for all floats."""
    known: dict[int, tuple[T, Attribute]] = {}  # Holding the attribute keeps its id unique.

    def cached(element: Attribute) -> T:
        if (entry := known.get(id(element))) is None:
            if len(known) > _MOST_CACHED:
                known.clear()
            entry = known[id(element)] = function(element), element
        return entry[0]

    return cached


@by_identity
def kind_of(element: Attribute) -> Kind:
    if (kind := _KINDS.get(element)) is not None:
        return kind
    return Kind.QUANTIZED if isinstance(element, QuantizedType) else Kind.OTHER


@by_identity
def dtype_of(element: Attribute) -> np.dtype[Any]:
    if (name := _NAMES.get(element)) is None:
        if isinstance(element, QuantizedType):
            return dtype_of(element.storage)
        raise Error(f"values of type {element} cannot be computed with")
    return np.dtype(getattr(_home_of(name), name))


@cache
def element_for(dtype: np.dtype[Any]) -> Attribute:
    if (element := _ELEMENTS.get(dtype.name)) is None or not dtype.isnative:
        raise Error(f"the NumPy type {dtype} has no MLIR element type")
    return element


@by_identity
def bits_of(element: Attribute) -> int:
    if isinstance(element, ComplexType):
        return 2 * bits_of(element.element_type)
    if isinstance(element, QuantizedType):
        return bits_of(element.storage)
    return getattr(element, "bitwidth", 64)


def real_type(element: Attribute) -> Attribute:
    """The type of a complex number's parts. Any other type is its own."""
    return element.element_type if isinstance(element, ComplexType) else element


def compute_type(element: Attribute) -> Attribute:
    """The type in which arithmetic runs before its result is rounded back."""
    kind = kind_of(element)
    if kind in Kind.INTEGER and bits_of(element) < 8:
        return integer_type(8, unsigned=kind is Kind.UNSIGNED)
    return f32 if kind is Kind.FLOAT and bits_of(element) < 32 else element


@cache
def value_range(element: Attribute) -> tuple[float, float]:
    """The least and greatest values, which are the identities of maximum and minimum."""
    dtype, kind = dtype_of(element), kind_of(element)
    if kind is Kind.BOOL:
        return False, True
    if kind in Kind.INTEGER:
        return int(iinfo(dtype).min), int(iinfo(dtype).max)
    if np.isinf(np.array(np.inf).astype(dtype)):
        return -np.inf, np.inf
    return float(finfo(dtype).min), float(finfo(dtype).max)
