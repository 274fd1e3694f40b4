"""Meanings of MHLO's elementwise ops."""

from collections.abc import Callable

import numpy as np

from ....dialects import mhlo
from ....dialects.core.elements import Array, bits_of, dtype_of, element_for, integer_type
from ....dialects.core.tensors import element_of
from ... import numerics
from ...formulas import bits, special
from ...formulas.quantization import dequantized, quantized
from ...numerics import bits_in
from ...sorting import ascending_key
from ..table import arithmetic, meaning, result_dtype, ufuncs


def _atan2(y: Array, x: Array) -> Array:
    return numerics.complex_atan2(y, x, numerics.divide) if np.iscomplexobj(x) else np.arctan2(y, x)


def _cbrt(x: Array) -> Array:
    return numerics.power(x, np.array(1 / 3, x.dtype)) if np.iscomplexobj(x) else np.cbrt(x)


def log1p(x: Array) -> Array:
    return numerics.complex_log1p(x) if np.iscomplexobj(x) else np.log1p(x)


def sign(x: Array) -> Array:
    if not np.iscomplexobj(x):
        return np.where(x == 0, x, np.sign(x))
    return np.where(x == 0, x, numerics.make_complex(x.real / np.abs(x), x.imag / np.abs(x)))


def inverse(function: np.ufunc) -> Callable[[Array], Array]:
    """C keeps one part of the result for NaN beside a zero. XLA keeps none."""

    def compute(x: Array) -> Array:
        if not np.iscomplexobj(x):
            return function(x)
        return np.where(np.isnan(x) & ~np.isinf(x), complex(np.nan, np.nan), function(x))

    return compute


FUNCTIONS = ufuncs(
    {
        mhlo.AcosOp: inverse(np.arccos),
        mhlo.AcoshOp: inverse(np.arccosh),
        mhlo.AsinOp: inverse(np.arcsin),
        mhlo.AsinhOp: inverse(np.arcsinh),
        mhlo.Atan2Op: _atan2,
        mhlo.AtanhOp: inverse(np.arctanh),
        mhlo.CbrtOp: _cbrt,
        mhlo.ClampOp: lambda low, x, high: numerics.minimum(numerics.maximum(x, low), high),
        mhlo.ComplexOp: numerics.make_complex,
        mhlo.DivOp: numerics.divide,
        mhlo.ErfOp: special.erf,
        mhlo.Expm1Op: numerics.expm1,
        mhlo.FmaOp: bits.fused_multiply_add,
        mhlo.Log1pOp: log1p,
        mhlo.LogisticOp: numerics.logistic,
        mhlo.MaxOp: numerics.maximum,
        mhlo.MinOp: numerics.minimum,
        mhlo.PowOp: numerics.power,
        mhlo.RemOp: numerics.remainder,
        mhlo.RoundOp: numerics.round_half_away,
        mhlo.RsqrtOp: numerics.rsqrt,
        mhlo.SignOp: sign,
    }
)


def _shift_right_arithmetic(x: Array, amount: Array) -> Array:
    signed = dtype_of(integer_type(bits_of(element_for(x.dtype))))
    wide = numerics.decode(x.view(signed))
    distance = np.minimum(bits_in(amount), 8 * x.itemsize - 1).astype(wide.dtype)
    return (wide >> distance).astype(x.dtype)


# These keep bits or depend on the width of the stored type, so their operands are not decoded.
ON_BITS = ufuncs(
    {
        mhlo.ClzOp: numerics.count_leading_zeros,
        mhlo.PopulationCountOp: numerics.count_ones,
        mhlo.SelectOp: np.where,
        mhlo.ShiftLeftOp: lambda x, n: (bits_in(x) << bits_in(n)).astype(x.dtype),
        mhlo.ShiftRightArithmeticOp: _shift_right_arithmetic,
        mhlo.ShiftRightLogicalOp: lambda x, n: (bits_in(x) >> bits_in(n)).astype(x.dtype),
    },
    through=meaning,
)

_COMPARISONS = {
    "EQ": np.equal,
    "NE": np.not_equal,
    "GE": np.greater_equal,
    "GT": np.greater,
    "LE": np.less_equal,
    "LT": np.less,
}


@arithmetic(mhlo.CompareOp)
def compare(op: mhlo.CompareOp, a: Array, b: Array) -> Array:
    if op.compare_type in ("TOTALORDER", "WEAKORDER"):
        is_total = op.compare_type == "TOTALORDER"
        a, b = (ascending_key(x, descending=False, total_order=is_total) for x in (a, b))
    holds = _COMPARISONS[op.comparison_direction]
    if np.iscomplexobj(a):  # NumPy's own order gives up on NaN in a part that does not decide.
        return np.where(a.real == b.real, holds(a.imag, b.imag), holds(a.real, b.real))
    return holds(a, b)


@meaning(mhlo.ConvertOp)
def convert(op: mhlo.ConvertOp, x: Array) -> Array:
    return numerics.convert(x, result_dtype(op))


@meaning(mhlo.ReducePrecisionOp)
def reduce_precision(op: mhlo.ReducePrecisionOp, x: Array) -> Array:
    return bits.reduce_precision(x, op.exponent_bits, op.mantissa_bits)


@meaning(mhlo.UniformQuantizeOp, mhlo.UniformDequantizeOp)
def recode(op: mhlo.UniformQuantizeOp | mhlo.UniformDequantizeOp, x: Array) -> Array:
    return quantized(dequantized(x, op.operand), op.result)


@meaning(mhlo.BitcastConvertOp)
def bitcast_convert(op: mhlo.BitcastConvertOp, x: Array) -> Array:
    dtype = result_dtype(op)
    source, target = (bits_of(element_of(value)) for value in (op.operand, op.result))
    if source == target:
        return (bits_in(x) if source < 8 else x).view(dtype)
    shape = (*x.shape, source // target) if source > target else x.shape[:-1]
    data = np.ascontiguousarray(x).reshape(-1).view(np.uint8)
    if min(source, target) < 8:  # NumPy gives each such element a byte of its own.
        flat = np.unpackbits(data[:, None], axis=1, count=min(source, 8), bitorder="little")
        data = np.packbits(flat.reshape(-1, min(target, 8)), axis=1, bitorder="little").reshape(-1)
    return data.view(dtype).reshape(shape)
