"""Identities of real numbers that floats break, and that `--fast-math` therefore has to ask for."""

from ....dialects import mhlo
from ...framework import Declined, Equations, Kind, Outcome, Tensor, laws, rule
from ...framework.ops import exp, expm1, log, log1p, rsqrt, sqrt
from ...framework.patterns import about, either
from .arithmetic import merged, reciprocal


@laws(fast_math=True)
def assume_plain_zero(x: Tensor) -> Equations:
    zero = about(0)
    yield x + zero, x
    yield x - zero, x
    yield x * zero, 0
    yield (zero / x).where(lambda x: x.kind in Kind.INEXACT), 0


@laws(fast_math=True)
def assume_finite_difference(x: Tensor) -> Equations:
    yield x - x, 0


@rule(
    lambda x, c, d: either((x + c) + d, (x * c) * d),
    only_for=Kind.INEXACT,
    fast_math=True,
    equation="(x + c) + d = x + (c + d) and (x * c) * d = x * (c * d), for inexact types",
)
def merge_float_constants(op: mhlo.BinaryOp, x: Tensor, c: complex, d: complex) -> Outcome:
    return merged(op, x, c, d)


@rule(
    lambda x, c: x / c,
    only_for=Kind.FLOAT,
    fast_math=True,
    equation="x / c = x * (1 / c), for floats",
)
def divide_by_constant(x: Tensor, c: float) -> Outcome:
    if (inverse := reciprocal(c, x)) is None:
        return Declined("the type cannot hold the reciprocal")
    return x * inverse


@laws(fast_math=True)
def divide_by_root(x: Tensor, y: Tensor) -> Equations:
    yield x / sqrt(y), x * rsqrt(y)


@laws(only_for=Kind.FLOAT, fast_math=True)
def cancel_log_and_exp(x: Tensor) -> Equations:
    yield log(exp(x)), x
    yield exp(log(x)), x
    yield log1p(expm1(x)), x
    yield expm1(log1p(x)), x
