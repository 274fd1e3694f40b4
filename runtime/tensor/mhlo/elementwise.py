"""Meanings of MHLO's elementwise ops."""

import numpy as np

from ....dialects import mhlo
from ....dialects.elements import Array
from ... import numerics
from ..table import arithmetic, meaning, result_dtype, ufuncs

FUNCTIONS = ufuncs(
    {
        mhlo.AbsOp: np.abs,
        mhlo.AddOp: np.add,
        mhlo.AndOp: np.bitwise_and,
        mhlo.CeilOp: np.ceil,
        mhlo.ComplexOp: numerics.make_complex,
        mhlo.DivOp: numerics.divide,
        mhlo.ExpOp: np.exp,
        mhlo.ImagOp: np.imag,
        mhlo.LogOp: np.log,
        mhlo.MaxOp: numerics.maximum,
        mhlo.MinOp: numerics.minimum,
        mhlo.MulOp: np.multiply,
        mhlo.NegOp: np.negative,
        mhlo.NotOp: np.invert,
        mhlo.OrOp: np.bitwise_or,
        mhlo.RealOp: np.real,
        mhlo.RsqrtOp: lambda x: 1 / np.sqrt(x),
        mhlo.SineOp: np.sin,
        mhlo.SqrtOp: np.sqrt,
        mhlo.SubtractOp: np.subtract,
        mhlo.XorOp: np.bitwise_xor,
    }
)

_COMPARISONS = {
    "EQ": np.equal,
    "NE": np.not_equal,
    "GE": np.greater_equal,
    "GT": np.greater,
    "LE": np.less_equal,
    "LT": np.less,
}


def total_order_key(x: Array) -> Array:
    """Integers that order as the floats do, with -NaN < -inf < -0.0 < 0.0 < inf < NaN."""
    bits = x.view(f"i{x.itemsize}")
    return np.where(bits < 0, bits ^ np.iinfo(bits.dtype).max, bits)


@arithmetic(mhlo.CompareOp)
def compare(op: mhlo.CompareOp, a: Array, b: Array) -> Array:
    if op.compare_type == "TOTALORDER":
        a, b = total_order_key(a), total_order_key(b)
    return _COMPARISONS[op.comparison_direction](a, b)


@meaning(mhlo.SelectOp)
def select(op: mhlo.SelectOp, pred: Array, on_true: Array, on_false: Array) -> Array:
    return np.where(pred, on_true, on_false)


@meaning(mhlo.ConvertOp)
def convert(op: mhlo.ConvertOp, x: Array) -> Array:
    return numerics.convert(x, result_dtype(op))
