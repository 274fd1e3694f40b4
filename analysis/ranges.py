"""What is known of a value's elements: their bounds, their sign, and whether one may be NaN.

Each question looks at a few ops above the value and keeps nothing, so it may be asked at any point
of a rewrite. Integers that may wrap around have the range of their type.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects.builtin import bf16, f16, f32, f64
from xdsl.ir import Attribute, Operation, SSAValue

from ..dialects import mhlo
from ..dialects.core.dense import stored_elements
from ..dialects.core.elements import Array, Kind, bits_of, dtype_of, kind_of, value_range
from ..dialects.core.tensors import dims_of, element_kind, element_of
from ..dialects.core.values import dense_of

ORDERED = Kind.BOOL | Kind.REAL
"""The kinds of element that have a range."""
USUAL_FLOATS = f32, f64, bf16, f16
"""Those with infinities and both zeros, whose arithmetic is followed."""

_MOST_OPS = 16
_MOST_ELEMENTS = 1 << 16
_NEVER_ROUNDED = {-math.inf, -1, 0, 1, math.inf}


def _place(number: float) -> tuple[float, float]:
    return number, math.copysign(1, number)


class Range(NamedTuple):
    """Every element is NaN or lies from `low` to `high`, where -0.0 comes before 0.0."""

    low: Any
    high: Any
    may_be_nan: bool = False

    @staticmethod
    def around(*numbers: float, may_be_nan: bool = False) -> "Range":
        return Range(min(numbers, key=_place), max(numbers, key=_place), may_be_nan)

    def __or__(self, other: "Range") -> "Range":
        either = self.may_be_nan or other.may_be_nan
        return Range.around(self.low, self.high, other.low, other.high, may_be_nan=either)

    def holds(self, number: float) -> bool:
        return _place(self.low) <= _place(number) <= _place(self.high)

    def is_within(self, low: float, high: float) -> bool:
        return not self.may_be_nan and low <= self.low and self.high <= high

    def is_at_most(self, other: "Range") -> bool:
        """NaN aside."""
        return _place(self.high) <= _place(other.low)

    @property
    def is_one_number(self) -> bool:
        return not self.may_be_nan and self.is_at_most(self)

    @property
    def may_be_zero(self) -> bool:
        return self.low <= 0 <= self.high

    @property
    def may_be_infinite(self) -> bool:
        return math.isinf(self.low) or math.isinf(self.high)

    @property
    def has_no_minus(self) -> bool:
        """Whether no element is negative, or -0.0."""
        return _place(self.low) >= _place(0)


_ANY_FLOAT = Range(-math.inf, math.inf, True)


def range_of(x: SSAValue) -> Range:
    """Complex numbers and the like have that of any float."""
    known: dict[SSAValue, Range] = {}

    def visit(x: SSAValue) -> Range:
        if x not in known:
            known[x] = _range_of_type(element := element_of(x))
            if len(known) <= _MOST_OPS and kind_of(element) in ORDERED:
                known[x] = _derived(x, visit) or known[x]
        return known[x]

    return visit(x)


def outcomes(direction: str, x: Range, y: Range) -> set[bool]:
    """What a comparison may give."""
    holds = getattr(operator, direction.lower())
    found = {holds(x.low, y.high), holds(x.high, y.low)}
    if x.low <= y.high and y.low <= x.high:
        found.add(holds(0, 0))
    return found | {direction == "NE"} if x.may_be_nan or y.may_be_nan else found


def _whole(low: float, high: float) -> Range:
    return Range(int(low), int(high))


def _range_of_type(element: Attribute) -> Range:
    return _whole(*value_range(element)) if kind_of(element) in Kind.BITS else _ANY_FLOAT


def _derived(x: SSAValue, visit: Callable[[SSAValue], Range]) -> Range | None:
    if (constant := dense_of(x)) is not None:
        return _range_of_numbers(stored_elements(constant), element_kind(x))
    op, element = x.owner, element_of(x)
    if isinstance(op, mhlo.RearrangeOp | mhlo.GatherLike | _MOVING):
        return visit(op.operands[0])
    if (count := _MIXING.get(type(op))) and isinstance(op, Operation):
        return reduce(operator.or_, map(visit, op.operands[count]))
    is_float = kind_of(element) is Kind.FLOAT
    if (rule := _RULES.get(type(op)) or (_FLOATS if is_float else _INTEGERS).get(type(op))) is None:
        return None
    if not isinstance(op, Operation) or (is_float and element not in USUAL_FLOATS):
        return None
    if any(element_kind(y) not in ORDERED for y in op.operands):
        return Range(0.0, math.inf, True) if isinstance(op, mhlo.AbsOp) else None
    if (exact := rule(op, *map(visit, op.operands))) is None:
        return None
    if is_float and {exact.low, exact.high} <= _NEVER_ROUNDED:
        return Range(float(exact.low), float(exact.high), exact.may_be_nan)
    if is_float:  # Rounding keeps the order.
        with np.errstate(all="ignore"):
            low, high = np.array(exact[:2], np.float64).astype(dtype_of(element))
        return Range(float(low), float(high), exact.may_be_nan)
    return _whole(exact.low, exact.high) if exact.is_within(*value_range(element)) else None


def _range_of_numbers(numbers: Array, kind: Kind) -> Range | None:
    if not 0 < numbers.size <= _MOST_ELEMENTS:
        return None
    if kind in Kind.BITS:
        return Range(int(numbers.min()), int(numbers.max()))
    if numbers.size == 1:
        return None if math.isnan(number := numbers.item()) else Range(number, number)
    with np.errstate(all="ignore"):
        wide = numbers.astype(np.float64)
    if not (kept := wide[~np.isnan(wide)]).size:
        return None
    zeros = (-0.0 if sign else 0.0 for sign in set(np.signbit(kept[kept == 0]).tolist()))
    ends = float(kept.min()), float(kept.max()), *zeros
    return Range.around(*ends, may_be_nan=kept.size < wide.size)


def _corners(f: Callable[[Any, Any], Any], x: Range, y: Range, nan: bool = False) -> Range:
    """For a function that is monotonic in each operand."""
    ends = (f(a, b) for a in x[:2] for b in y[:2])
    return Range.around(*ends, may_be_nan=nan or x.may_be_nan or y.may_be_nan)


def _each_end(f: Callable[[Any], Any]) -> Callable[[Operation, Range], Range]:
    return lambda _, x: Range.around(f(x.low), f(x.high), may_be_nan=x.may_be_nan)


_negated = _each_end(operator.neg)


def _sum(_: Operation, x: Range, y: Range) -> Range:
    low, high = x.low + y.low, x.high + y.high
    cancels = math.isnan(x.low + y.high) or math.isnan(x.high + y.low)
    if math.isnan(low) or math.isnan(high):
        return _ANY_FLOAT
    return Range(low, high, cancels or x.may_be_nan or y.may_be_nan)


def _absolute(_: Operation, x: Range) -> Range:
    ends = abs(x.low), abs(x.high)
    return Range(type(x.low)(0) if x.may_be_zero else min(ends), max(ends), x.may_be_nan)


def _product(op: Operation, x: Range, y: Range) -> Range:
    def times(a: float, b: float) -> float:
        return math.copysign(0, a) * math.copysign(0, b) if math.isnan(a * b) else a * b

    if op.operands[0] is op.operands[1]:
        size = _absolute(op, x)
        return _corners(times, size, size)
    is_lost = (x.may_be_zero and y.may_be_infinite) or (x.may_be_infinite and y.may_be_zero)
    return _corners(times, x, y, is_lost)


def _float_quotient(_: Operation, x: Range, y: Range) -> Range | None:
    if not y.may_be_zero and not (x.may_be_infinite and y.may_be_infinite):
        return _corners(operator.truediv, x, y)
    return Range(0.0, math.inf, True) if x.has_no_minus and y.has_no_minus else None


def _integer_quotient(_: Operation, x: Range, y: Range) -> Range | None:
    return _corners(lambda a, b: a // b if a > 0 else -(-a // b), x, y) if y.low > 0 else None


def _remainder(_: Operation, x: Range, y: Range) -> Range:
    most = y.high - 1 if y.low > 0 else math.inf
    return Range(max(min(x.low, 0), -most), min(max(x.high, 0), most))


def _greater(_: Operation, x: Range, y: Range) -> Range:
    return _corners(lambda a, b: max(a, b, key=_place), x, y)


def _lesser(_: Operation, x: Range, y: Range) -> Range:
    return _corners(lambda a, b: min(a, b, key=_place), x, y)


def _both(_: Operation, x: Range, y: Range) -> Range | None:
    highs = [z.high for z in (x, y) if z.low >= 0]
    return Range(int(x == y == Range(1, 1)), min(highs)) if highs else None


def _either(op: Operation, x: Range, y: Range) -> Range | None:
    low = max(x.low, y.low) if isinstance(op, mhlo.OrOp) else 0
    return Range(low, (1 << (x.high | y.high).bit_length()) - 1) if min(x.low, y.low) >= 0 else None


def _inverted(op: mhlo.UnaryOp, x: Range) -> Range:
    ones = sum(value_range(op.result.element))
    return Range(ones - x.high, ones - x.low)


def _shifted(op: mhlo.BinaryOp, x: Range, bits: Range) -> Range | None:
    if isinstance(op, mhlo.ShiftRightLogicalOp):
        x = x if x.low >= 0 else Range(0, 2 ** bits_of(op.result.element) - 1)
    elif op.result.kind is Kind.UNSIGNED:
        return None
    return _corners(operator.rshift, x, bits) if bits.low >= 0 else None


def _compared(op: mhlo.CompareOp, x: Range, y: Range) -> Range | None:
    if op.compare_type in mhlo.TOTAL_ORDERS:
        return None
    if op.lhs is op.rhs:
        x = y = Range(0, 0, x.may_be_nan)
    return Range.around(*outcomes(op.comparison_direction, x, y))


def _converted(op: mhlo.ConvertOp, x: Range) -> Range | None:
    if op.result.kind is Kind.BOOL:
        return Range.around(*outcomes("NE", x, Range(0, 0)))
    if op.result.kind is Kind.FLOAT and op.operand.kind in Kind.BITS:
        # A large integer would be rounded twice here.
        return x if x.is_within(-(2**24), 2**24) else Range(min(2 * x.low, 0), max(2 * x.high, 0))
    if op.operand.kind is Kind.FLOAT and op.result.kind in Kind.INTEGER:
        least, most = value_range(op.result.element)
        ends = (int(min(max(end, least), most)) for end in x[:2])
        return Range.around(*ends, *[0] * x.may_be_nan)
    return x


def _counted(op: mhlo.IotaOp) -> Range | None:
    size = dims_of(op.result)[op.iota_dimension]
    return Range(0, size - 1) if size else None


def _reduced(op: mhlo.ReduceOp, x: Range, start: Range, *_: Range) -> Range | None:
    combiner, both = mhlo.combiner_of(op.body), x | start
    if op.results[0].element != op.inputs[0].element:
        return None
    if combiner in (mhlo.MaxOp, mhlo.MinOp):
        return both
    is_sum = combiner is mhlo.AddOp and op.results[0].kind is Kind.FLOAT
    return both._replace(high=math.inf) if is_sum and both.low >= 0 else None


def _root(_: Operation, x: Range) -> Range:
    low, high = (math.sqrt(end) if end >= 0 else -0.0 for end in x[:2])
    return Range(low, high, x.may_be_nan or x.low < 0)


def _exponential(_: Operation, x: Range) -> Range:
    high = 1.0 if x.high <= 0 else 2 * math.exp(x.high) if x.high < 700 else math.inf
    return Range(0.0, high, x.may_be_nan)


def _between(low: float, high: float) -> Callable[[Operation, Range], Range]:
    return lambda _, x: Range(low, high, x.may_be_nan)


_MOVING = (
    mhlo.DynamicSliceOp
    | mhlo.RealDynamicSliceOp
    | mhlo.DynamicReshapeOp
    | mhlo.DynamicBroadcastInDimOp
)
_MIXING: dict[type, slice] = {
    mhlo.ConcatenateOp: slice(None),
    mhlo.DynamicUpdateSliceOp: slice(2),
    mhlo.PadOp: slice(2),
    mhlo.SelectOp: slice(1, None),
}
"""The operands from which each element of the result is copied."""

_Rules = dict[type, Callable[..., Range | None]]
"""From an op and the ranges of its operands, that of its result before it is rounded or wraps."""

_RULES: _Rules = {
    mhlo.AbsOp: _absolute,
    mhlo.AddOp: _sum,
    mhlo.ClampOp: lambda op, low, x, high: _lesser(op, _greater(op, x, low), high),
    mhlo.ConvertOp: _converted,
    mhlo.IotaOp: _counted,
    mhlo.MaxOp: _greater,
    mhlo.MinOp: _lesser,
    mhlo.MulOp: _product,
    mhlo.NegOp: _negated,
    mhlo.ReduceOp: _reduced,
    mhlo.SignOp: _each_end(lambda end: end and type(end)(math.copysign(1, end))),
    mhlo.SubtractOp: lambda op, x, y: _sum(op, x, _negated(op, y)),
}
_INTEGERS: _Rules = {
    mhlo.AndOp: _both,
    mhlo.CompareOp: _compared,
    mhlo.DivOp: _integer_quotient,
    mhlo.IsFiniteOp: lambda _, x: None if x.may_be_nan or x.may_be_infinite else Range(1, 1),
    mhlo.NotOp: _inverted,
    mhlo.RemOp: _remainder,
    **dict.fromkeys((mhlo.OrOp, mhlo.XorOp), _either),
    **dict.fromkeys((mhlo.ShiftRightArithmeticOp, mhlo.ShiftRightLogicalOp), _shifted),
    **dict.fromkeys(
        (mhlo.ClzOp, mhlo.PopulationCountOp), lambda op, _: Range(0, bits_of(op.result.element))
    ),
}
_FLOATS: _Rules = {
    mhlo.CeilOp: _each_end(np.ceil),
    mhlo.DivOp: _float_quotient,
    mhlo.ExpOp: _exponential,
    mhlo.FloorOp: _each_end(np.floor),
    mhlo.LogOp: lambda _, x: Range(-math.inf, math.inf, x.may_be_nan or x.low < 0),
    mhlo.LogisticOp: _between(0.0, 1.0),
    mhlo.RoundNearestEvenOp: _each_end(np.rint),
    mhlo.RsqrtOp: lambda _, x: Range(0.0, math.inf, x.may_be_nan) if x.has_no_minus else None,
    mhlo.SqrtOp: _root,
    **dict.fromkeys((mhlo.ErfOp, mhlo.TanhOp), _between(-1.0, 1.0)),
    **dict.fromkeys(
        (mhlo.CosineOp, mhlo.SineOp), lambda _, x: Range(-1, 1, x.may_be_nan or x.may_be_infinite)
    ),
}
