"""Replaces a match by a named composite, whose body is a reference that the rule supplies."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects.builtin import UnitAttr
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from ...dialects import mhlo
from ...dialects.core.operators import open_builder
from ...dialects.core.ops import captured_by, enclosing
from ...dialects.core.tensors import NotKnown
from ...dialects.core.values import is_pure, may_fail
from .builder import Builder
from .new_functions import REFERENCE, NewFunction

_MOST_OPS = 200


def composite(
    name: str, reference: Callable[..., Any], /, *operands: SSAValue | None, **attributes: Any
) -> Any:
    """A `stablehlo.composite` that computes `reference(*operands, **attributes)`.

    An operand that is `None` is not passed, nor is any value passed twice. Unless the rest are then
    simply the first operands, the attribute `operand_order` gives the place of each, or -1.
    """
    outer = open_builder()
    if any(REFERENCE in f.attributes for op in outer.roots if (f := enclosing(op, FuncOp))):
        raise NotKnown("the match is in the body of a composite")
    passed = [x for x in dict.fromkeys(operands) if x is not None]
    order = [-1 if x is None else passed.index(x) for x in operands]
    block = Block(arg_types=[x.type for x in passed])
    with Builder() as inner:
        made = reference(*(None if i < 0 else block.args[i] for i in order), **attributes)
    results: Sequence[SSAValue] = [made] if isinstance(made, SSAValue) else made
    block.add_ops([*inner.built, ReturnOp(*results)])
    types = [x.type for x in results]
    function = FuncOp(name, (block.arg_types, types), Region(block), "private")
    function.attributes[REFERENCE] = UnitAttr()
    if captured_by(function) or not all(is_pure(op) and not may_fail(op) for op in inner.built):
        function.drop_all_references()
        raise ValueError("a reference must use only its own parameters, and have no effects")

    if order[: len(passed)] != list(range(len(passed))) or set(order[len(passed) :]) - {-1}:
        attributes["operand_order"] = order
    settings = {key: x for key, x in attributes.items() if x is not None} or None
    call = mhlo.CompositeOp.make(
        *passed, type=types, name=name, decomposition=name, composite_attributes=settings
    )
    call.attributes[mhlo.KEPT] = UnitAttr()
    outer.functions.append(NewFunction(function, outer.insert(call), ()))
    outer.matched = outer.matched or _between(outer.built, outer.roots)
    return call.results[0] if isinstance(made, SSAValue) else list(call.results)


def _between(new_ops: Sequence[Operation], roots: Sequence[Operation]) -> list[Operation]:
    """The ops that the composite stands for: those from what it takes to the roots."""
    inputs = {x for op in new_ops for x in op.operands}
    found = list(roots)
    for op in found:
        makers = (x.op for x in op.operands if isinstance(x, OpResult) and x not in inputs)
        found += [x for x in dict.fromkeys(makers) if x not in found and len(found) < _MOST_OPS]
    return found
