"""Negations that cancel, or that a neighbour takes in."""

from ....analysis.ranges import USUAL_FLOATS
from ...framework import Equations, Kind, Tensor, laws
from ...framework.ops import cos, maximum, minimum, sign
from ...framework.patterns import Constant
from .arithmetic import has_sign


@laws(when=has_sign, if_cheaper=True)
def subtract_for_negation(x: Tensor, y: Tensor) -> Equations:
    yield x + -y, x - y
    yield x - -y, x + y


@laws(when=has_sign, only_for=Kind.REAL, if_cheaper=True)
def absorb_negation(x: Tensor, y: Tensor, z: Tensor, c: Constant) -> Equations:
    yield x * -1, -x
    yield x / -1, -x
    yield -0.0 - x, -x
    yield -x * -y, x * y
    yield -x * c, x * -c
    yield -(x * c), x * -c
    yield -(-x * y), x * y
    yield z + -x * y, z - x * y
    yield z - -x * y, z + x * y


@laws(when=lambda x: x.element in USUAL_FLOATS, if_cheaper=True)
def absorb_float_negation(x: Tensor, y: Tensor, z: Tensor, c: Constant) -> Equations:
    """Integers lack these, since the least of them is its own negation."""
    yield -x / -y, x / y
    yield -x / c, x / -c
    yield c / -x, -c / x
    yield -(x / c), x / -c
    yield -(c / x), -c / x
    for quotient in -x / y, x / -y:
        yield -quotient, x / y
        yield z + quotient, z - x / y
        yield z - quotient, z + x / y
    yield maximum(-x, -y), -minimum(x, y)
    yield minimum(-x, -y), -maximum(x, y)


@laws(only_for=Kind.FLOAT, fast_math=True, if_cheaper=True)
def absorb_negation_in_difference(x: Tensor, y: Tensor, z: Tensor) -> Equations:
    yield 0 - x, -x
    for difference, negated in (-y - z, y + z), (y - z, z - y):
        yield -x * difference, x * negated
        yield -x / difference, x / negated
        yield difference / -x, negated / x


@laws(when=lambda x: x.kind in Kind.REAL and has_sign(x))
def ignore_sign(x: Tensor) -> Equations:
    yield abs(-x), abs(x)
    yield cos(-x), cos(x)
    yield abs(x) * abs(x), x * x
    yield sign(x) * abs(x), x
    yield sign(sign(x)), sign(x)
