"""Constants that meet once a chain of ops is regrouped, and divisions by integer constants."""

from ....analysis.ranges import USUAL_FLOATS, range_of
from ....dialects import mhlo
from ....dialects.core.elements import Kind, bits_of, finfo, value_range
from ....dialects.core.values import is_constant
from ...framework import Declined, Equations, Outcome, Tensor, laws, ops, rule
from ...framework.patterns import Constant, either
from .arithmetic import is_power_of_two


def _varies(x: Tensor) -> bool:
    return not is_constant(x)


@laws(when=_varies, exact_for=Kind.BITS, if_cheaper=True)
def regroup_constants(x: Tensor, c: Constant, d: Constant) -> Equations:
    yield (x + c) + d, x + (c + d)
    yield (x + c) - d, x + (c - d)
    yield (x - c) + d, x + (d - c)
    yield (x - c) - d, x - (c + d)


@laws(when=_varies, only_for=Kind.BOOL | Kind.REAL, if_cheaper=True)
def regroup_bounds_and_bits(x: Tensor, c: Constant, d: Constant) -> Equations:
    for f in ops.maximum, ops.minimum, ops.and_, ops.or_, ops.xor:
        yield f(f(x, c), d), f(x, f(c, d))


def _only_doubles(c: float, d: float) -> bool:
    """Whether one factor is an exact doubling, and the other too large to hide an overflow.

    A subnormal that is rounded and then doubled differs, but no whole number rounds one.
    """
    if min(abs(c), abs(d)) < 1:
        return False
    return is_power_of_two(c) or (is_power_of_two(d) and c.is_integer())


@rule(lambda x, c, d: (x * c) * d, when=_only_doubles, only_for=Kind.FLOAT)
def merge_doublings(x: Tensor, c: float, d: float) -> Outcome:
    if x.element not in USUAL_FLOATS or not abs(c * d) <= float(finfo(x.dtype).max):
        return Declined("the type cannot hold the product")
    return x * (c * d)


@rule(lambda x, c, d: (x / c) / d, when=lambda c, d: min(c, d) > 0, only_for=Kind.INTEGER)
def merge_divisors(x: Tensor, c: int, d: int) -> Outcome:
    if c * d > value_range(x.element)[1]:
        return Declined("the type cannot hold the product")
    return x / (c * d)


@rule(
    lambda x, c: either(x / c, x % c),
    only_for=Kind.INTEGER,
    equation="x / 2 ** n = x >> n and x % 2 ** n = x & (2 ** n - 1), if x is not negative",
)
def divide_by_shifting(op: mhlo.BinaryOp, x: Tensor, c: int) -> Outcome:
    if c <= 0 or c.bit_count() > 1 or range_of(x).low < 0:
        return Declined("x may be negative, or c is not a power of two")
    is_quotient = isinstance(op, mhlo.DivOp)
    return ops.shift_right_logical(x, c.bit_length() - 1) if is_quotient else x & (c - 1)


@laws(only_for=Kind.REAL)
def keep_deciding_constant(x: Tensor, c: int) -> Equations:
    yield x**0, 1
    yield 1**x, 1
    for shift in ops.shift_left, ops.shift_right_logical:
        yield shift(0, x), 0
        yield shift(x, c).where(lambda x, c: not 0 <= c < bits_of(x.element)), 0
