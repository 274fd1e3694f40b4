"""Lifts the ops that a rule matched into a private function."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from xdsl.dialects import func
from xdsl.dialects.builtin import StringAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from ...dialects.core.base import ConstantLike
from ...dialects.core.ops import captured_by, enclosing, name_of
from ...dialects.core.values import is_pure
from .builder import Builder
from .new_functions import ATTR_MAP, NewFunction
from .outcomes import Declined, Outcome

_MakeCall: TypeAlias = Callable[[str, Sequence[SSAValue], Sequence[Attribute]], Operation]
"""From the callee's name, the operands and the result types."""


def outline(
    b: Builder,
    ops: Sequence[Operation],
    name: str,
    *,
    carried: Sequence[str] = (),
    attributes: Mapping[str, Attribute] | None = None,
    call: _MakeCall = func.CallOp,
) -> Outcome:
    """The results of the last op, from a call of a new function `name_N` that runs all the ops.

    The ops come in order, and each operand from elsewhere becomes an argument. `attributes` go on
    the function. An op that has some of the `carried` attributes lists them in its `attr_map`.
    """
    if not ops or len(set(ops)) < len(ops) or _is_out_of_order(ops):
        raise ValueError("outline takes one or more ops, each once and after those that it uses")
    if reason := _obstacle(ops, name):
        return Declined(reason)
    body, operands = _copy(ops)
    for copy in body.ops:
        held = copy.properties | copy.attributes
        if listed := [f"{i}:{key}" for i, key in enumerate(carried) if key in held]:
            copy.attributes[ATTR_MAP] = StringAttr(",".join(listed))
    body.add_op(end := func.ReturnOp(*list(body.ops)[-1].results))
    types = ops[-1].result_types
    function = func.FuncOp(name, (body.arg_types, types), Region(body), "private")
    function.attributes |= attributes or {}
    function.location = end.location = ops[-1].location
    made = b.insert(call(name, operands, types))
    swallowed = [op for op in ops if not isinstance(op, ConstantLike)]
    b.functions.append(NewFunction(function, made, swallowed))
    return made.results


def _is_out_of_order(ops: Sequence[Operation]) -> bool:
    place: dict[SSAValue, int] = {x: i for i, op in enumerate(ops) for x in op.results}
    return any(place.get(x, -1) > i for i, op in enumerate(ops) for x in captured_by(op))


def _obstacle(ops: Sequence[Operation], name: str) -> str | None:
    function = enclosing(ops[-1], func.FuncOp)
    if function and re.fullmatch(rf"{re.escape(name)}_\d+", function.sym_name.data):
        return "the ops have been outlined already"
    inside = {inner for op in ops for inner in op.walk()}
    for op in ops:
        if isinstance(op, ConstantLike):  # A copy costs nothing to run.
            continue
        if not is_pure(op):
            return f"'{name_of(op)}' may have effects"
        if op.parent is not ops[-1].parent:
            return f"'{name_of(op)}' is in another region"
        users = (use.operation for result in op.results for use in result.uses)
        if op is not ops[-1] and not inside.issuperset(users):
            return f"'{name_of(op)}' has another user"
    return None


def _copy(ops: Sequence[Operation]) -> tuple[Block, list[SSAValue]]:
    """A block of copies, and the values that its arguments stand for.

    A value that is used twice is passed twice, so that the same chain has the same signature.
    """
    body, operands, copies = Block(), list[SSAValue](), dict[SSAValue, SSAValue]()

    def passed(value: SSAValue) -> SSAValue:
        if value in copies:
            return copies[value]
        operands.append(value)
        return body.insert_arg(value.type, len(body.args))

    for op in ops:
        direct = [passed(x) for x in op.operands]
        mapping = dict(zip(op.operands, direct, strict=True))
        mapping |= {x: passed(x) for x in captured_by(op) if x not in mapping}
        body.add_op(copy := op.clone(mapping))
        copy.operands = direct
        copies.update(zip(op.results, copy.results, strict=True))
    return body, operands
