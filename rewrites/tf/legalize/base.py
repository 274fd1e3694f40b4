"""Makes the rules for ordinary TensorFlow ops, and does what all of them would have to."""

import re
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, TypeAlias

from xdsl.ir import Attribute

from ....dialects import mhlo, tf
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import Shape, dims_of, element_of, is_empty, is_static, shape_of
from ...framework import Declined, Outcome, Size, Tensor, ops, rule
from ...framework.rules import Rule, RuleFunction
from ..run_time_sizes import allow_for, completed, sizes_in

Formula: TypeAlias = Callable[..., Tensor]

_TIES: dict[type, mhlo.Ties] = {
    mhlo.PowOp: "first",
    mhlo.MaxOp: "first",
    mhlo.MinOp: "first",
    mhlo.ClampOp: "first",
    mhlo.AbsOp: "neither",
}
"""Where TensorFlow's gradients send a tie."""


def legalization(
    *roots: type[tf.TfOp], zero_if_empty: Sequence[str] = (), **settings: Any
) -> Callable[[RuleFunction], Rule]:
    """A rule that only sees ops on numbers, and need not think of results that are empty.

    What it gives is converted to the results' element types. They are zeros if one of the operands
    that `zero_if_empty` names is empty.
    """

    def decorate(function: RuleFunction) -> Rule:
        @wraps(function)
        def guarded(op: tf.TfOp) -> Outcome:
            for value in (*op.operands, *op.results):
                if value.kind is Kind.OTHER:
                    return Declined(f"MHLO has no values of type {value.type}")
            types = op.inferred_types()
            if all(map(is_empty, types)) or any(is_empty(getattr(op, x)) for x in zero_if_empty):
                return [zeros(type) for type in types]
            if isinstance(outcome := function(op), Declined):
                return outcome
            for new in ops.built():
                if ties := _TIES.get(type(new)):
                    mhlo.mark_ties(new, ties)
            values: Any = outcome if isinstance(outcome, Sequence) else [outcome]
            return [ops.convert(x, element_of(t)) for x, t in zip(values, types, strict=True)]

        return rule(*roots, **settings)(guarded)

    return decorate


def formula(kind: type[tf.ElementwiseOp], text: str, build: Formula) -> Rule:
    """The rule `Op(operands) = build(operands)`, which `text` says in words."""
    name = kind.name.removeprefix("tf.")
    snake_case = re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()
    decorate = legalization(kind, name=f"legalize_{snake_case}", equation=name + text)
    return decorate(lambda op: build(*op.operands))


def wide(kind: type[tf.ElementwiseOp], text: str, build: Formula) -> Rule:
    """A formula that rounds more than once, so is worked out in the compute type."""
    return formula(kind, text, lambda *operands: build(*map(ops.widened, operands)))


def zero_factor(tested: int, build: Formula) -> Formula:
    """Where one operand is 0, so is the result.

    If the product is 0 anyway, that factor keeps its gradient. If it is NaN, `build` sees 1s there.
    """

    def guarded(*operands: Tensor) -> Tensor:
        is_zero, plain = ops.equal(operands[tested], 0), build(*operands)
        is_nan = is_zero & ops.is_nan(plain)
        product = build(*(ops.select(is_nan, 1, x) for x in operands))
        return ops.select(is_nan, 0, ops.select(is_zero, product + 0, product))  # -0 + 0 = 0

    return guarded


def result_shape(op: tf.TfOp) -> Shape:
    return shape_of(op.inferred_types()[0])


def result_sizes(op: tf.TfOp, computed: Tensor | Callable[[], Sequence[Size]]) -> list[Size]:
    """The result's shape, or else the sizes that a vector lists or a function builds."""
    if is_static(type := op.inferred_types()[0]):
        return list(shape_of(type))
    allow_for(type)
    sizes = sizes_in(computed) if isinstance(computed, Tensor) else computed()
    return completed(dims_of(type, len(sizes)), sizes)


def zeros(type: Attribute) -> Tensor:
    return ops.constant(0, element_of(type), shape_of(type))


def zero_result(op: tf.TfOp) -> Tensor:
    return zeros(op.inferred_types()[0])
