"""The attributes that say how an op is differentiated. None changes what a program computes."""

from typing import Literal, TypeAlias, get_args

from xdsl.dialects.builtin import StringAttr, SymbolRefAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ..core.elements import Kind
from ..core.tensors import element_kind, require, require_compatible
from ..core.verify import callee_named

STOP_GRADIENT = "xhlo.stop_gradient"
"""On a barrier, a unit: no gradient crosses it."""
NO_GRADIENT = "xhlo.no_gradient"
"""On a barrier, a string: why it is an error for a gradient to cross it."""
BACKWARD = "xhlo.backward"
"""On a barrier of outputs, inputs and then residuals: the function that takes all of these and a
cotangent for each output, and returns a cotangent for each input."""
FORWARD = "xhlo.forward"
"""Beside `BACKWARD`: the function from the inputs and residuals to the outputs, in a gradient."""
TIES = "xhlo.ties"
"""On `maximum`, `minimum`, `clamp` and `abs`: which operand gets the cotangent where they tie."""

Ties: TypeAlias = Literal["both", "first", "neither"]


def has_gradient_mark(op: Operation) -> bool:
    """Whether the op is a barrier that is there only for gradients."""
    return any(mark in op.attributes for mark in (STOP_GRADIENT, NO_GRADIENT, BACKWARD))


def ties_of(op: Operation) -> str:
    attr, choices = op.attributes.get(TIES, StringAttr("both")), get_args(Ties)
    name = attr.data if isinstance(attr, StringAttr) else ""
    require(name in choices, "expects {} to be one of {}, but got {}", TIES, choices, attr)
    return name


def give_ties_to_first(op: Operation) -> None:
    if element_kind(op.results[0]) is Kind.FLOAT:
        op.attributes.setdefault(TIES, StringAttr("first"))


def marked_function(op: Operation, mark: str, functions: dict[str, FuncOp]) -> FuncOp | None:
    if (attr := op.attributes.get(mark)) is None:
        return None
    require(isinstance(attr, SymbolRefAttr), "expects {} to be a symbol, but got {}", mark, attr)
    assert isinstance(attr, SymbolRefAttr)
    function = callee_named(attr.string_value(), functions)
    require(bool(function.body.blocks), "expects {} to have a body", attr)
    return function


def verify_custom_gradient(op: Operation, functions: dict[str, FuncOp]) -> None:
    if (backward := marked_function(op, BACKWARD, functions)) is None:
        return
    types, signature = op.operand_types, backward.function_type
    count = max(len(signature.inputs) - len(types), 1)
    outputs, rest = types[:count], types[count:]
    require_compatible([*types, *outputs], signature.inputs.data, f"{BACKWARD} to take")
    inputs = rest[: len(signature.outputs)]
    require_compatible(inputs, signature.outputs.data, f"{BACKWARD} to return")
    if forward := marked_function(op, FORWARD, functions):
        require_compatible(rest, forward.function_type.inputs.data, f"{FORWARD} to take")
        require_compatible(outputs, forward.function_type.outputs.data, f"{FORWARD} to return")
