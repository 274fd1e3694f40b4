"""The decorator of the rules for ordinary TensorFlow ops, and what it lets them assume."""

from collections.abc import Callable
from functools import wraps

from xdsl.ir import Attribute

from ....dialects import mhlo, tf
from ....dialects.core.elements import Kind
from ....dialects.core.tensors import Shape, element_of, is_empty, shape_of
from ...framework import Declined, Outcome, Tensor, ops, rule
from ...framework.rules import Rule, RuleFunction

_TIES: dict[type, mhlo.Ties] = {
    mhlo.PowOp: "first",
    mhlo.MaxOp: "first",
    mhlo.MinOp: "first",
    mhlo.ClampOp: "first",
    mhlo.AbsOp: "neither",
}
"""Where TensorFlow's gradients send a tie."""


def legalization(
    *roots: type[tf.TfOp], name: str | None = None, equation: str | None = None
) -> Callable[[RuleFunction], Rule]:
    """A rule that only sees ops on numbers, and need not think of results that are empty."""

    def decorate(function: RuleFunction) -> Rule:
        @wraps(function)
        def guarded(op: tf.TfOp) -> Outcome:
            for value in (*op.operands, *op.results):
                if value.kind is Kind.OTHER:
                    return Declined(f"MHLO has no values of type {value.type}")
            types = op.inferred_types()
            if all(map(is_empty, types)):
                return [zeros(type) for type in types]
            outcome = function(op)
            for new in ops.built():
                if ties := _TIES.get(type(new)):
                    mhlo.mark_ties(new, ties)
            return outcome

        return rule(*roots, name=name, equation=equation)(guarded)

    return decorate


def result_shape(op: tf.TfOp) -> Shape:
    return shape_of(op.inferred_types()[0])


def zeros(type: Attribute) -> Tensor:
    return ops.constant(0, element_of(type), shape_of(type))


def zero_result(op: tf.TfOp) -> Tensor:
    return zeros(op.inferred_types()[0])
