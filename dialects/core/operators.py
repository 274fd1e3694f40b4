"""Gives values operators and NumPy's protocols, so that a formula builds the ops that compute it.

`==` is the exception: as everywhere in xDSL, it asks whether two values are the same one.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike
from xdsl.ir import Attribute, SSAValue

from .elements import Kind, dtype_of, element_for
from .tensors import Shape, element_kind, element_of, rank_of, shape_of

OPEN_BUILDER: ContextVar[Any] = ContextVar("builder")


def open_builder() -> Any:
    if (builder := OPEN_BUILDER.get(None)) is None:
        raise TypeError("ops are built only inside a rule, or inside `with xhlo.Builder():`")
    return builder


_Binary: TypeAlias = "Callable[[Any, SSAValue | complex], Tensor]"


def _build(name: str, *operands: Any) -> Any:
    """`name` is a function of the builder, and any first arguments: `compare LT`."""
    if any(isinstance(x, bool | np.bool_) for x in operands):
        raise TypeError("`==` on values gives a Python bool; build the op with ops.equal")
    builder, (function, *first) = open_builder(), name.split()
    values = (builder.constant(x) if isinstance(x, np.ndarray) else x for x in operands)
    return getattr(builder, function)(*first, *values)


def _unary(name: str) -> "Callable[[Any], Tensor]":
    return lambda x: _build(name, x)


def _binary(name: str) -> _Binary:
    return lambda x, y: _build(name, x, y)


def _both_ways(name: str) -> tuple[_Binary, _Binary]:
    return _binary(name), lambda x, y: _build(name, y, x)


_SPELLED_ALIKE = "add conjugate cos divide exp expm1 floor full_like log log1p maximum minimum"
_SPELLED_ALIKE += " multiply power sign sin sqrt subtract tan tanh equal not_equal"
_FROM_NUMPY: dict[object, str] = {getattr(np, name): name for name in _SPELLED_ALIKE.split()} | {
    np.absolute: "abs",
    np.arcsinh: "asinh",
    np.arctan2: "atan2",
    np.bitwise_and: "and_",
    np.bitwise_or: "or_",
    np.fmod: "remainder",
    np.greater: "compare GT",
    np.greater_equal: "compare GE",
    np.isfinite: "is_finite",
    np.isnan: "is_nan",
    np.less: "compare LT",
    np.less_equal: "compare LE",
    np.negative: "negate",
    np.right_shift: "shift_right",
    np.rint: "round_even",
    np.where: "select",
}


class Operators:
    """Shapes broadcast, and a Python number takes the type of the value beside it.

    `/` and `%` are MHLO's, so on integers they round toward zero.
    """

    __add__, __radd__ = _both_ways("add")
    __sub__, __rsub__ = _both_ways("subtract")
    __mul__, __rmul__ = _both_ways("multiply")
    __truediv__, __rtruediv__ = _both_ways("divide")
    __mod__, __rmod__ = _both_ways("remainder")
    __pow__, __rpow__ = _both_ways("power")
    __and__, __rand__ = _both_ways("and_")
    __or__, __ror__ = _both_ways("or_")
    __xor__, __rxor__ = _both_ways("xor")
    __lshift__, __rlshift__ = _both_ways("shift_left")
    __rshift__, __matmul__ = _binary("shift_right"), _binary("matmul")
    __lt__, __le__ = _binary("compare LT"), _binary("compare LE")
    __gt__, __ge__ = _binary("compare GT"), _binary("compare GE")
    __neg__, __invert__, __abs__ = _unary("negate"), _unary("not_"), _unary("abs")

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any) -> Any:
        return _build(_FROM_NUMPY[ufunc], *inputs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        return _build(_FROM_NUMPY[function], *args)


class Tensor(Operators, SSAValue):
    """Any value. When it is asked for what is not known, the rule that asks declines."""

    @property
    def shape(self) -> Shape:
        return shape_of(self)

    @property
    def rank(self) -> int:
        return rank_of(self)

    @property
    def element(self) -> Attribute:
        return element_of(self)

    @property
    def kind(self) -> Kind:
        return element_kind(self)

    if TYPE_CHECKING:  # In a pattern, the same formulas give parts, which have these.

        def named(self, variable: Any) -> "Tensor": ...
        def where(self, guard: Callable[..., object]) -> "Tensor": ...

    # What NumPy formulas ask of an array

    ndim = rank
    real, imag = property(_unary("real")), property(_unary("imag"))

    @property
    def dtype(self) -> np.dtype[Any]:
        return dtype_of(element_of(self))

    def astype(self, dtype: DTypeLike, copy: bool = True) -> "Tensor":
        return _build("convert", self, element_for(np.dtype(dtype)))

    def view(self, dtype: DTypeLike) -> "Tensor":
        return _build("bitcast", self, element_for(np.dtype(dtype)))


if TYPE_CHECKING:

    def operand_def(*constraint: Any) -> Tensor: ...
    def result_def(*constraint: Any) -> Tensor: ...
    def var_operand_def(*constraint: Any) -> tuple[Tensor, ...]: ...
    def var_result_def(*constraint: Any) -> tuple[Tensor, ...]: ...

else:
    from xdsl.irdl import operand_def, result_def, var_operand_def, var_result_def  # noqa: F401

    # xDSL makes the values, for any dialect's ops and blocks, so its class must have the methods.
    for _name, _member in (vars(Operators) | vars(Tensor)).items():
        if callable(_member) or isinstance(_member, property):
            setattr(SSAValue, _name, _member)
    Tensor = SSAValue
