"""The attributes that say how an op is differentiated. None changes what a program computes."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

from xdsl.dialects.builtin import StringAttr, SymbolRefAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ..core.elements import Kind
from ..core.permutation import Permutation
from ..core.properties import INT, list_of
from ..core.tensors import (
    dims_if_ranked,
    dims_of,
    element_kind,
    require,
    require_compatible,
    with_dims,
)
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
TRANSPOSED = "xhlo.transposed"
"""Beside `BACKWARD`: for each operand, its permutation of what the functions take."""
TIES = "xhlo.ties"
"""On `maximum`, `minimum`, `clamp` and `abs`: which operand gets the cotangent where they tie.
On `power`, "first" lets a base of 0 win over an exponent of 0, so that the slope is NaN."""
JAX_GRADIENTS = "xhlo.jax_gradients"
"""On a function, a unit: it came from JAX with its marks, and follows JAX's conventions."""

Ties: TypeAlias = Literal["both", "first", "second", "neither"]

_PERMUTATIONS = list_of(list_of(INT))


def has_gradient_mark(op: Operation) -> bool:
    """Whether the op is a barrier that is there only for gradients."""
    return any(mark in op.attributes for mark in (STOP_GRADIENT, NO_GRADIENT, BACKWARD))


def follows_a_framework(function: FuncOp) -> bool:
    """Whether its gradient is JAX's or TensorFlow's, and not the true derivative."""
    return any(key == JAX_GRADIENTS or key.startswith("tf") for key in function.attributes)


def ties_of(op: Operation) -> str:
    attr, choices = op.attributes.get(TIES, StringAttr("both")), get_args(Ties)
    name = attr.data if isinstance(attr, StringAttr) else ""
    require(name in choices, "expects {} to be one of {}, but got {}", TIES, choices, attr)
    return name


def mark_ties(op: Operation, ties: Ties) -> None:
    if element_kind(op.results[0]) is Kind.FLOAT:
        op.attributes.setdefault(TIES, StringAttr(ties))


def give_ties_to_all(result: SSAValue) -> None:
    """Mark an op that chooses, so that its cotangent goes whole to more than what it chose."""
    assert isinstance(result.owner, Operation)
    result.owner.attributes[TIES] = StringAttr("all")


def ties_go_to_all(op: Operation) -> bool:
    return op.attributes.get(TIES) == StringAttr("all")


def marked_transposes(op: Operation) -> list[Permutation]:
    """None of them, if the operands are as the functions take them."""
    if (attr := op.attributes.get(TRANSPOSED)) is None:
        return []
    perms = list(map(Permutation, _PERMUTATIONS.decode(attr) or ()))
    ranks = [None if (dims := dims_if_ranked(x)) is None else len(dims) for x in op.operands]
    fits = [len(perm) if perm.is_valid else -1 for perm in perms] == ranks
    require(fits, "expects {} to have a permutation for each operand, but got {}", TRANSPOSED, attr)
    return perms


def mark_transposes(op: Operation, perms: Sequence[Permutation]) -> None:
    """Record that the operands have been transposed, perhaps not for the first time."""
    if before := marked_transposes(op):
        perms = [old.then(new) for old, new in zip(before, perms, strict=True)]
    op.attributes[TRANSPOSED] = _PERMUTATIONS.encode(tuple(perms))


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
    if perms := marked_transposes(op):
        types = [
            with_dims(x, p.inverse.apply(dims_of(x))) for x, p in zip(types, perms, strict=True)
        ]
    count = max(len(signature.inputs) - len(types), 1)
    outputs, rest = types[:count], types[count:]
    require_compatible([*types, *outputs], signature.inputs.data, f"{BACKWARD} to take")
    inputs = rest[: len(signature.outputs)]
    require_compatible(inputs, signature.outputs.data, f"{BACKWARD} to return")
    if forward := marked_function(op, FORWARD, functions):
        require_compatible(rest, forward.function_type.inputs.data, f"{FORWARD} to take")
        require_compatible(outputs, forward.function_type.outputs.data, f"{FORWARD} to return")
