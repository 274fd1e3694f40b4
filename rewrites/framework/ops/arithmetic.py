"""Elementwise ops, whose operands broadcast as in NumPy, and reductions."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from xdsl.ir import Attribute

from ....dialects import mhlo
from ....dialects.core.base import TensorOp
from ....dialects.core.elements import Kind, compute_type
from ....dialects.core.operators import Tensor
from ....dialects.core.tensors import broadcast_dims, dims_if_ranked, with_element
from .making import make, make_giving, matchable
from .movement import Operand, Size, as_dims, broadcast, full, reshape, scalar, sizes


def _unary(kind: type[TensorOp]) -> Callable[[Tensor], Tensor]:
    return lambda x: make(kind, x)


def _binary(kind: type[TensorOp]) -> Callable[[Operand, Operand], Tensor]:
    return lambda x, y: elementwise(kind, x, y)


@matchable
def elementwise(kind: type[TensorOp], *operands: Operand, **settings: Any) -> Tensor:
    return make(kind, *aligned(*operands), **settings)


add = _binary(mhlo.AddOp)
subtract = _binary(mhlo.SubtractOp)
multiply = _binary(mhlo.MulOp)
divide = _binary(mhlo.DivOp)
maximum = _binary(mhlo.MaxOp)
minimum = _binary(mhlo.MinOp)
and_ = _binary(mhlo.AndOp)
or_ = _binary(mhlo.OrOp)
xor = _binary(mhlo.XorOp)
make_complex = _binary(mhlo.ComplexOp)
atan2 = _binary(mhlo.Atan2Op)
power = _binary(mhlo.PowOp)
remainder = _binary(mhlo.RemOp)
shift_left = _binary(mhlo.ShiftLeftOp)
shift_right_arithmetic = _binary(mhlo.ShiftRightArithmeticOp)
shift_right_logical = _binary(mhlo.ShiftRightLogicalOp)
abs = _unary(mhlo.AbsOp)
asinh = _unary(mhlo.AsinhOp)
cbrt = _unary(mhlo.CbrtOp)
ceil = _unary(mhlo.CeilOp)
cos = _unary(mhlo.CosineOp)
erf = _unary(mhlo.ErfOp)
exp = _unary(mhlo.ExpOp)
expm1 = _unary(mhlo.Expm1Op)
floor = _unary(mhlo.FloorOp)
imag = _unary(mhlo.ImagOp)
is_finite = _unary(mhlo.IsFiniteOp)
log = _unary(mhlo.LogOp)
log1p = _unary(mhlo.Log1pOp)
logistic = _unary(mhlo.LogisticOp)
negate = _unary(mhlo.NegOp)
not_ = _unary(mhlo.NotOp)
real = _unary(mhlo.RealOp)
round_away = _unary(mhlo.RoundOp)
round_even = _unary(mhlo.RoundNearestEvenOp)
rsqrt = _unary(mhlo.RsqrtOp)
sign = _unary(mhlo.SignOp)
sin = _unary(mhlo.SineOp)
sqrt = _unary(mhlo.SqrtOp)
tan = _unary(mhlo.TanOp)
tanh = _unary(mhlo.TanhOp)


@matchable
def clamp(low: Operand, x: Tensor, high: Operand) -> Tensor:
    """Each bound is a scalar, or has the shape of `x`."""
    return make(mhlo.ClampOp, scalar(low, x), x, scalar(high, x))


@matchable
def bitcast(x: Tensor, element: Attribute) -> Tensor:
    if x.element == element:
        return x
    return make_giving(element, mhlo.BitcastConvertOp, x)


@matchable
def compare(direction: str, x: Operand, y: Operand) -> Tensor:
    return elementwise(mhlo.CompareOp, x, y, comparison_direction=direction)


def equal(x: Operand, y: Operand) -> Tensor:
    return compare("EQ", x, y)


def not_equal(x: Operand, y: Operand) -> Tensor:
    return compare("NE", x, y)


def is_nan(x: Tensor) -> Tensor:
    return compare("NE", x, x)


def shift_right(x: Tensor, bits: Operand) -> Tensor:
    """It keeps the sign of a signed integer."""
    is_signed = x.kind is Kind.SIGNED
    return (shift_right_arithmetic if is_signed else shift_right_logical)(x, bits)


def select(pred: Operand, on_true: Operand, on_false: Operand) -> Tensor:
    """At least one of the choices must be a value."""
    return elementwise(mhlo.SelectOp, pred, on_true, on_false)


@matchable
def convert(x: Tensor, element: Attribute) -> Tensor:
    if x.element == element:
        return x
    return make(mhlo.ConvertOp, x, type=with_element(x, element))


def conjugate(x: Tensor) -> Tensor:
    if x.kind is not Kind.COMPLEX:
        return x
    return make(mhlo.ComplexOp, real(x), negate(imag(x)))


@matchable
def reduce(
    combiner: type[TensorOp], x: Tensor, init: Operand, axes: Iterable[int], keepdims: bool = False
) -> Tensor:
    """Negative axes count from the end."""
    body = mhlo.combiner_region(combiner, x.element)
    axes = tuple(axis + x.rank if axis < 0 else axis for axis in axes)
    y = make(mhlo.ReduceOp, x, scalar(init, x), dimensions=axes, regions=[body])
    return reshape(y, [1 if i in axes else n for i, n in enumerate(sizes(x))]) if keepdims else y


@matchable
def matmul(lhs: Tensor, rhs: Tensor) -> Tensor:
    """`lhs @ rhs`. The right is a vector, a matrix, or a stack with the left's batch axes."""
    return dot_general(lhs, rhs, matmul_dimensions(lhs.rank, rhs.rank))


def matmul_dimensions(left: int, right: int) -> mhlo.DotDimensions:
    batch = tuple(range(right - 2))
    return mhlo.DotDimensions(batch, batch, (left - 1,), (len(batch),))


@matchable
def dot(lhs: Tensor, rhs: Tensor) -> Tensor:
    return make(mhlo.DotOp, lhs, rhs, precision_config=("DEFAULT", "DEFAULT"))


@matchable
def dot_general(
    lhs: Tensor,
    rhs: Tensor,
    dimensions: mhlo.DotDimensions,
    element: Attribute | None = None,
    precision: Sequence[str] | None = ("DEFAULT", "DEFAULT"),
) -> Tensor:
    settings = {"dot_dimension_numbers": dimensions, "precision_config": precision}
    element = element or lhs.element
    return make_giving(element, mhlo.DotGeneralOp, lhs, rhs, **settings)


def broadcast_sizes(*shapes: Sequence[Size]) -> list[Size]:
    """The sizes that shapes broadcast to, aligned at their last axes."""
    rank = max(map(len, shapes), default=0)
    sizes: list[Size] = [1] * rank
    for shape in shapes:
        for axis, new in enumerate(shape, rank - len(shape)):
            old = sizes[axis]
            (known,) = broadcast_dims(as_dims([old]), as_dims([new]))
            if known is not None:
                sizes[axis] = known
            elif not isinstance(old, Tensor):
                sizes[axis] = new
            elif isinstance(new, Tensor):
                sizes[axis] = select(compare("EQ", old, 1), new, old)
    return sizes


def aligned(*operands: Operand) -> list[Tensor]:
    """The operands broadcast to one shape, as NumPy would. Numbers take the last value's type."""
    values = [x for x in operands if isinstance(x, Tensor)]
    if not values:
        raise TypeError(f"at least one operand must be a value, but got {operands}")
    if len(values) == len(operands) and len(set(values)) == 1:
        return values  # Even if its rank is unknown.
    shaped = list(dict.fromkeys(x for x in values if dims_if_ranked(x) != ()))
    common = broadcast_sizes(*map(sizes, shaped))

    def spread(x: Operand) -> Tensor:
        if not isinstance(x, Tensor):
            return full(common, x, values[-1].element)
        return x if shaped == [x] else broadcast(x, common)

    return list(map(spread, operands))


def widened(x: Tensor) -> Tensor:
    """In its compute type, so that an op on f16 or bf16 rounds once however many steps it takes."""
    return convert(x, compute_type(x.element))


@matchable
def total(x: Tensor, axes: Iterable[int] | None = None, keepdims: bool = False) -> Tensor:
    """The sum over some axes, by default all."""
    axes = tuple(range(x.rank) if axes is None else axes)
    return reduce(mhlo.AddOp, x, 0, axes, keepdims) if axes else x


@matchable
def mean(x: Tensor, axes: Iterable[int] | None = None, keepdims: bool = False) -> Tensor:
    axes = tuple(range(x.rank) if axes is None else axes)
    return total(x, axes, keepdims) / math.prod(x.shape[axis] for axis in axes)
