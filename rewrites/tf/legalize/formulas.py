"""Makes a rule of a formula for an elementwise op."""

import re
from collections.abc import Callable
from typing import TypeAlias

from ....dialects import tf
from ...framework import Outcome, Tensor, ops
from ...framework.rules import Rule
from .base import legalization
from .steps import (
    narrowed,
)

_Formula: TypeAlias = Callable[..., Tensor]


def formula(
    kind: type[tf.ElementwiseOp], text: str, build: _Formula, *, wide: bool = False
) -> Rule:
    """The rule `Op(operands) = build(operands)`, which `text` says in words.

    `wide` is for the formulas that round more than once.
    """

    def legalize(op: tf.ElementwiseOp) -> Outcome:
        operands = [ops.widened(x) if wide else x for x in op.operands]
        return narrowed(build(*operands), op.result)

    name = kind.name.removeprefix("tf.")
    snake_case = re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()
    return legalization(kind, name=f"legalize_{snake_case}", equation=name + text)(legalize)


def unless_zero(tested: int, build: _Formula) -> _Formula:
    """Where one operand is 0, so is the result. `build` sees 1s there, so no gradient is NaN."""

    def guarded(*operands: Tensor) -> Tensor:
        is_zero = ops.equal(operands[tested], 0)
        return ops.select(is_zero, 0, build(*(ops.select(is_zero, 1, x) for x in operands)))

    return guarded


def zero_factor(tested: int, build: _Formula) -> _Formula:
    """Like `unless_zero`, but where the product is 0 anyway, the zero factor keeps its gradient."""

    def guarded(*operands: Tensor) -> Tensor:
        is_zero, plain = ops.equal(operands[tested], 0), build(*operands)
        is_nan = is_zero & ops.not_equal(plain, plain)
        product = build(*(ops.select(is_nan, 1, x) for x in operands))
        return ops.select(is_nan, 0, ops.select(is_zero, product + 0, product))  # -0 + 0 = 0

    return guarded
