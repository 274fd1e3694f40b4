"""Laws of exponentials, logarithms and powers. All of them need `--fast-math`."""

from ....analysis.ranges import range_of
from ...framework import Equations, Kind, Tensor, laws
from ...framework.ops import cbrt, exp, expm1, log, log1p, logistic, rsqrt, sqrt
from ...framework.patterns import Constant

_laws = laws(only_for=Kind.FLOAT, fast_math=True, if_cheaper=True)


@_laws
def merge_exponents(x: Tensor, y: Tensor, z: Tensor) -> Equations:
    yield exp(x) * exp(y), exp(x + y)
    yield exp(x) / exp(y), exp(x - y)
    yield exp(x) ** y, exp(x * y)
    yield x / exp(y), x * exp(-y)
    yield z**x * z**y, z ** (x + y)
    yield z**x / z**y, z ** (x - y)
    yield z**x * z, z ** (x + 1)
    yield x / z**y, x * z**-y


def _is_positive(c: Tensor) -> bool:
    return range_of(c).low > 0


@_laws
def take_out_of_logarithm(x: Tensor, y: Tensor, c: Constant) -> Equations:
    yield log(x**y).where(lambda y: not range_of(y).may_be_zero), y * log(abs(x))
    yield log(c**y).where(_is_positive), y * log(c)
    yield log(sqrt(x)), log(x) * 0.5
    yield log(rsqrt(x)), log(x) * -0.5
    yield log(cbrt(x)), log(x) * (1 / 3)
    yield log(exp(x) * y), x + log(y)
    yield log(exp(x) / y), x - log(y)
    yield log(x * c).where(_is_positive), log(x) + log(c)
    yield log(c / x).where(_is_positive), log(c) - log(x)


@_laws
def use_fused_function(x: Tensor) -> Equations:
    yield log(1 + x), log1p(x)
    yield exp(x) - 1, expm1(x)
    yield exp(x) + -1, expm1(x)
    yield 1 / (1 + exp(-x)), logistic(x)
    yield sqrt(x * x), abs(x)
