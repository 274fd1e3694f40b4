"""Meanings of TensorFlow's elementwise ops."""

from functools import reduce
from operator import add
from typing import Any

import numpy as np

from ....dialects import tf
from ....dialects.core.elements import Array, bits_of
from ....dialects.core.tensors import dims_if_ranked, element_of
from ... import numerics
from ...formulas import bits, special
from ..mhlo.elementwise import log1p, sign
from ..table import arithmetic, meaning, result_dtype, ufuncs
from .lists import TensorList, zeros_like


def _relu(x: Array) -> Array:
    return np.maximum(x, 0) + 0  # Adding 0 turns -0.0 into 0.0.


def _floor_mod(x: Array, y: Array) -> Array:
    rest = numerics.remainder(x, y)
    return np.where((rest != 0) & ((rest < 0) != (y < 0)), rest + y, rest)


def _squared_difference(x: Array, y: Array) -> Array:
    """NumPy's complex product is fused, and would leave a rounding error as an imaginary part."""
    z: Any = np.asarray(x - y)
    if z.dtype.kind != "c":
        return z * z
    return numerics.make_complex(z.real**2 + z.imag**2, z.real * z.imag - z.imag * z.real)


def _clip(x: Array, low: Array, high: Array) -> Array:
    if x.dtype.kind == "c":
        parts = (_clip(*map(part, (x, low, high))) for part in (np.real, np.imag))
        return numerics.make_complex(*parts)
    x = np.where(x > high, high, x)
    return np.where(x < low, low, x)


FUNCTIONS = ufuncs(
    {
        tf.ClipByValueOp: _clip,
        tf.ComplexOp: numerics.make_complex,
        tf.DigammaOp: lambda x: np.where(x == 0, -np.inf, special.digamma(x)),
        tf.DivOp: numerics.divide,
        tf.DivNoNanOp: lambda x, y: np.where(y == 0, 0, numerics.divide(x, y)),
        tf.ErfOp: special.erf,
        tf.ErfcOp: special.erfc,
        tf.ErfinvOp: special.erf_inv,
        tf.Expm1Op: numerics.expm1,
        tf.FloorModOp: _floor_mod,
        tf.InvOp: numerics.reciprocal,
        tf.LgammaOp: special.lgamma,
        tf.Log1pOp: log1p,
        tf.MaximumOp: numerics.maximum,
        tf.MinimumOp: numerics.minimum,
        tf.ModOp: numerics.remainder,
        tf.MulNoNanOp: lambda x, y: np.where(y == 0, 0, x * y),
        tf.PolygammaOp: special.polygamma,
        tf.PopulationCountOp: numerics.count_ones,
        tf.PowOp: numerics.power,
        tf.RealDivOp: numerics.divide,
        tf.ReciprocalOp: numerics.reciprocal,
        tf.RoundOp: lambda x: np.rint(x) if x.dtype.kind == "f" else x,
        tf.RsqrtOp: numerics.rsqrt,
        tf.SigmoidOp: numerics.logistic,
        tf.SignOp: sign,
        tf.SquaredDifferenceOp: _squared_difference,
        tf.TruncateModOp: numerics.remainder,
        tf.XdivyOp: lambda x, y: np.where(x == 0, 0, numerics.divide(x, y)),
        tf.Xlog1pyOp: lambda x, y: np.where(x == 0, 0, x * log1p(y)),
        tf.XlogyOp: lambda x, y: np.where(x == 0, 0, x * np.log(y)),
        tf.ZetaOp: special.zeta,
        # Activations, and the ops that apply derivatives
        tf.EluOp: lambda x: np.where(x < 0, np.expm1(x), x),
        tf.EluGradOp: lambda g, y: np.where(y < 0, (y + 1) * g, g),
        tf.ReciprocalGradOp: lambda y, g: np.where(g == 0, 0, -g * np.conj(y * y)),
        tf.ReluOp: _relu,
        tf.Relu6Op: lambda x: np.minimum(_relu(x), 6),
        tf.Relu6GradOp: lambda g, x: g * ((x > 0) & (x < 6)),
        tf.ReluGradOp: lambda g, x: g * (x > 0),
        tf.RsqrtGradOp: lambda y, g: np.where(g == 0, 0, -0.5 * (g * np.conj(y)) * np.conj(y * y)),
        tf.SeluOp: lambda x: tf.SELU_SCALE * np.where(x < 0, tf.SELU_ALPHA * np.expm1(x), x),
        tf.SeluGradOp: lambda g, y: (
            g * np.where(y >= 0, tf.SELU_SCALE, y + tf.SELU_SCALE * tf.SELU_ALPHA)
        ),
        tf.SigmoidGradOp: lambda y, g: g * y * (1 - y),
        tf.SoftplusOp: lambda x: np.logaddexp(x, 0),
        tf.SoftplusGradOp: lambda g, x: g * numerics.logistic(x),
        tf.SoftsignOp: lambda x: x / (1 + np.abs(x)),
        tf.SoftsignGradOp: lambda g, x: g / np.square(1 + np.abs(x)),
        tf.SqrtGradOp: lambda y, g: np.where(g == 0, 0, 0.5 * g / np.conj(y)),
        tf.TanhGradOp: lambda y, g: g * (1 - y * y),
    }
)
ON_BITS = ufuncs({tf.NextAfterOp: bits.next_after, tf.ZerosLikeOp: zeros_like}, through=meaning)
LEAKY = [
    arithmetic(tf.LeakyReluOp)(lambda op, x: np.where(x > 0, x, op.alpha * x)),
    arithmetic(tf.LeakyReluGradOp)(lambda op, g, x: np.where(x > 0, g, op.alpha * g)),
]


@meaning(tf.AddNOp)
def add_n(op: tf.AddNOp, *terms: Any) -> Array | TensorList:
    if isinstance(terms[0], TensorList):
        return reduce(add, terms)
    return reduce(add, map(numerics.decode, terms)).astype(result_dtype(op), copy=False)


@meaning(tf.FloorDivOp, tf.TruncateDivOp)
def whole_quotient(op: tf.BinaryOp, x: Array, y: Array) -> Array:
    """A float quotient is rounded to its own type before its fraction is dropped."""
    dtype, floors = result_dtype(op), isinstance(op, tf.FloorDivOp)
    x, y = numerics.decode(x), numerics.decode(y)
    if x.dtype.kind == "f":
        quotient = (x / y).astype(dtype, copy=False)
        return np.floor(quotient) if floors else np.trunc(quotient)
    return (x // y if floors else numerics.divide(x, y)).astype(dtype, copy=False)


@arithmetic(tf.LeftShiftOp, tf.RightShiftOp)
def shift(op: tf.BinaryOp, x: Array, y: Array) -> Array:
    count = np.clip(y, 0, bits_of(element_of(op.y)) - 1)
    return x << count if isinstance(op, tf.LeftShiftOp) else x >> count


def _truncated(x: Array, count: int) -> Array:
    if x.dtype.kind == "c":
        return numerics.make_complex(_truncated(x.real, count), _truncated(x.imag, count))
    cleared = np.asarray(numerics.bits_in(x) >> count << count).view(x.dtype)
    return np.where(np.isnan(x), x, cleared)


@meaning(tf.CastOp)
def cast(op: tf.CastOp, x: Array) -> Array:
    x, dtype = _truncated(x, count) if (count := op.truncated_bits) else x, result_dtype(op)
    if op.wraps_negatives:
        wrapped = numerics.convert(numerics.convert(x, np.dtype(np.int64)), dtype)
        return np.where(numerics.decode(x).real < 0, wrapped, numerics.convert(x, dtype))
    x = numerics.convert(x, np.dtype(np.float32)) if op.rounds_twice else x
    return numerics.convert(x, dtype)


@arithmetic(tf.EqualityOp)
def equality(op: tf.EqualityOp, x: Array, y: Array) -> Array:
    # The folder passes a splat as a scalar, so the types are asked too.
    declared = (dims_if_ranked(value) or () for value in op.operands)
    is_mismatch = op.is_mismatch(x.shape, y.shape) or op.is_mismatch(*declared)
    equal = np.array(False) if is_mismatch else x == y
    return equal if isinstance(op, tf.EqualOp) else ~equal


@meaning(tf.SelectOp)
def select(op: tf.SelectOp, condition: Array, x: Array, y: Array) -> Array:
    return np.where(condition.reshape(condition.shape + (1,) * (x.ndim - condition.ndim)), x, y)
