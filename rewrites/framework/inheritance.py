"""What the ops of a rewrite take over from those that they replace: locations and attributes."""

from collections.abc import Sequence

from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from ...dialects import mhlo
from ...dialects.core.base import ConstantLike
from ...dialects.core.locations import MAX_ORIGINS, joined
from ...dialects.core.ops import dialect_of, name_of
from .builder import give_location

_ABOUT_THE_OP = "xhlo.", "sdy.sharding_rule", "op_name__"


def inherit(
    new_ops: Sequence[Operation], roots: Sequence[Operation], values: Sequence[SSAValue]
) -> None:
    """`values` are to replace the results of the roots."""
    if not new_ops:
        return
    give_location(new_ops, joined(op.location for op in _replaced(roots, values)))
    remaining = iter(values)
    for root in roots:
        results = [next(remaining) for _ in root.results]
        if root.attributes:
            _pass_attributes(root, results, new_ops)


def _replaced(roots: Sequence[Operation], values: Sequence[SSAValue]) -> list[Operation]:
    """The roots, and the ops that only lead to them. A constant's place says little."""
    replaced = list(roots)
    for op in replaced:
        for producer in (x.op for x in op.operands if isinstance(x, OpResult)):
            if len(replaced) >= MAX_ORIGINS:
                return replaced
            if isinstance(producer, ConstantLike) or producer in replaced:
                continue
            users = (use.operation for x in producer.results for use in x.uses)
            if all(x in replaced for x in users) and not any(x.owner is producer for x in values):
                replaced.append(producer)
    return replaced


def _pass_attributes(
    root: Operation, results: list[SSAValue], new_ops: Sequence[Operation]
) -> None:
    for heir in (op for op in new_ops if any(x.owner is op for x in results)):
        was, now = ((name_of(x), tuple(x.operands), x.properties) for x in (root, heir))
        if was == now:
            continue  # The rule is about the op's attributes, and has chosen them.
        attributes = _discardable(root)
        if list(heir.results) != results:  # A sharding has an entry for each result.
            attributes = {key: x for key, x in attributes.items() if key not in mhlo.SHARDINGS}
        own = {field.key for field in getattr(heir, "PROPS", {}).values()}
        heir.attributes |= {key: x for key, x in attributes.items() if key not in own}


def _discardable(op: Operation) -> dict[str, Attribute]:
    if dialect_of(op) == "tf" or isinstance(op, mhlo.CustomCallOp):  # The others are its settings.
        kept = *mhlo.SHARDINGS, "mhlo.frontend_attributes"
        return {key: x for key, x in op.attributes.items() if key in kept}
    return {key: x for key, x in op.attributes.items() if not key.startswith(_ABOUT_THE_OP)}
