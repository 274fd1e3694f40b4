"""Runs a NumPy formula on SSA values, so that it builds the MHLO that computes it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike
from xdsl.ir import SSAValue

from ...dialects import mhlo
from ...dialects.core.base import TensorOp
from ...dialects.core.elements import Kind, dtype_of, element_for
from ...dialects.core.tensors import element_kind, element_of, rank_of
from .builder import Builder, built_by
from .ops.shorthand import widened

_OPS: dict[np.ufunc, type[TensorOp]] = {
    np.absolute: mhlo.AbsOp,
    np.add: mhlo.AddOp,
    np.arcsinh: mhlo.AsinhOp,
    np.arctan2: mhlo.Atan2Op,
    np.bitwise_and: mhlo.AndOp,
    np.bitwise_or: mhlo.OrOp,
    np.cos: mhlo.CosineOp,
    np.divide: mhlo.DivOp,
    np.exp: mhlo.ExpOp,
    np.expm1: mhlo.Expm1Op,
    np.floor: mhlo.FloorOp,
    np.fmod: mhlo.RemOp,
    np.log: mhlo.LogOp,
    np.log1p: mhlo.Log1pOp,
    np.maximum: mhlo.MaxOp,
    np.minimum: mhlo.MinOp,
    np.multiply: mhlo.MulOp,
    np.negative: mhlo.NegOp,
    np.power: mhlo.PowOp,
    np.rint: mhlo.RoundNearestEvenOp,
    np.sign: mhlo.SignOp,
    np.sin: mhlo.SineOp,
    np.sqrt: mhlo.SqrtOp,
    np.subtract: mhlo.SubtractOp,
    np.tan: mhlo.TanOp,
}
_DIRECTIONS: dict[np.ufunc, str] = {
    np.equal: "EQ",
    np.not_equal: "NE",
    np.greater_equal: "GE",
    np.greater: "GT",
    np.less_equal: "LE",
    np.less: "LT",
}


class Traced(NDArrayOperatorsMixin):
    """Stands in for an array. Python numbers take its type, as they do in NumPy."""

    def __init__(self, builder: Builder, value: SSAValue) -> None:
        self.builder, self.value = builder, value

    def _wrap(self, value: SSAValue) -> Any:
        return type(self)(self.builder, value)

    def _unwrap(self, x: Any) -> Any:
        if isinstance(x, np.ndarray):
            return self.builder.constant(x)
        return x.value if isinstance(x, Traced) else x

    @property
    def dtype(self) -> np.dtype[Any]:
        return dtype_of(element_of(self.value))

    @property
    def ndim(self) -> int:
        return rank_of(self.value)

    @property
    def real(self) -> Any:
        return self._wrap(self.builder.real(self.value))

    @property
    def imag(self) -> Any:
        return self._wrap(self.builder.imag(self.value))

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Any:
        return self._wrap(self.builder.convert(self.value, element_for(np.dtype(dtype))))

    def view(self, dtype: DTypeLike) -> Any:
        return self._wrap(self.builder.bitcast(self.value, element_for(np.dtype(dtype))))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> Any:
        b, operands = self.builder, [self._unwrap(x) for x in inputs]
        if ufunc in _DIRECTIONS:
            return self._wrap(b.compare(_DIRECTIONS[ufunc], *operands))
        if ufunc is np.conjugate:
            return self._wrap(b.conjugate(self.value))
        if ufunc is np.right_shift:
            is_signed = element_kind(self.value) is Kind.SIGNED
            shift = b.shift_right_arithmetic if is_signed else b.shift_right_logical
            return self._wrap(shift(*operands))
        result = b.elementwise(_OPS[ufunc], *operands)
        if ufunc in (np.maximum, np.minimum):  # A guard, which keeps its operand's gradient.
            mhlo.mark_ties(built_by(b)[-1], "first")
        return self._wrap(result)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        build = {np.where: self.builder.select, np.full_like: self.builder.full_like}[function]
        return self._wrap(build(*map(self._unwrap, args)))


def make_complex(real: Any, imag: Any) -> Any:
    return Traced(real.builder, real.builder.make_complex(real.value, imag.value))


def trace(b: Builder, formula: Callable[..., Any], *operands: SSAValue) -> SSAValue:
    return formula(*(Traced(b, x) for x in operands)).value


def trace_decoded(b: Builder, formula: Callable[..., Any], op: TensorOp) -> SSAValue:
    """The formula on the op's operands in their compute type, rounded to the op's result type."""
    decoded = (widened(b, x) for x in op.operands)
    return b.convert(trace(b, formula, *decoded), element_of(op.results[0]))
