"""Makes a rule of a formula for an elementwise op."""

import re
from collections.abc import Callable
from typing import TypeAlias

from xdsl.ir import SSAValue

from ....dialects import tf
from ...framework.builder import Builder
from ...framework.ops.shorthand import widened
from ...framework.rules import Outcome, Rule
from .base import legalization
from .steps import (
    narrowed,
)

_Formula: TypeAlias = Callable[..., SSAValue]


def formula(
    kind: type[tf.ElementwiseOp], text: str, build: _Formula, *, wide: bool = False
) -> Rule:
    """The rule `Op(operands) = build(b, operands)`, which `text` says in words.

    `wide` is for the formulas that round more than once.
    """

    def legalize(op: tf.ElementwiseOp, b: Builder) -> Outcome:
        operands = [widened(b, x) if wide else x for x in op.operands]
        return narrowed(b, build(b, *operands), op.result)

    name = kind.name.removeprefix("tf.")
    snake_case = re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()
    return legalization(kind, name=f"legalize_{snake_case}", equation=name + text)(legalize)


def unless_zero(tested: int, build: _Formula) -> _Formula:
    """Where one operand is 0, so is the result. `build` sees 1s there, so no gradient is NaN."""

    def guarded(b: Builder, *operands: SSAValue) -> SSAValue:
        is_zero = b.compare("EQ", operands[tested], 0)
        return b.select(is_zero, 0, build(b, *(b.select(is_zero, 1, x) for x in operands)))

    return guarded


def zero_factor(tested: int, build: _Formula) -> _Formula:
    """Like `unless_zero`, but where the product is 0 anyway, the zero factor keeps its gradient."""

    def guarded(b: Builder, *operands: SSAValue) -> SSAValue:
        is_zero, plain = b.compare("EQ", operands[tested], 0), build(b, *operands)
        is_nan = b.and_(is_zero, b.compare("NE", plain, plain))
        product = build(b, *(b.select(is_nan, 1, x) for x in operands))
        return b.select(is_nan, 0, b.select(is_zero, b.add(product, 0), product))  # -0 + 0 = 0

    return guarded
