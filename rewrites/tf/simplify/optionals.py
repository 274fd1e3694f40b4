"""Rules that take the optionals out of the gradient of a conditional.

One optional may hold another type in each branch, so no tensor can stand for it. But only the same
branch of the gradient reads it, and that can compute the value again.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from xdsl.ir import OpResult, SSAValue

from ....dialects import tf
from ....dialects.core.base import properties_of
from ....dialects.core.ops import body_of, captured_by, returned_by
from ....dialects.core.tensors import meet
from ....dialects.core.values import is_pure
from ....dialects.tf_type import is_variant
from ...framework import Declined, Outcome, Tensor, defined_by, ops, rule, tf_ops
from ...framework.casts import before_copies


def _is_optional(result: OpResult) -> bool:
    """For a result of a conditional."""
    if not is_variant(result):
        return False
    yielded = (returned_by(region)[result.index] for region in result.op.regions)
    return any(defined_by(before_copies(x), tf.OptionalOp) for x in yielded)


def _choice(op: tf.BranchRegionLike) -> object:
    """Equal for two conditionals that take the same branch."""
    selector = before_copies(op.selector)
    while test := defined_by(selector, tf.ToBoolOp):
        selector = before_copies(test.input)
    return op.name, len(op.regions), selector


def _with_branches(
    op: tf.BranchRegionLike, branch: Callable[[int], list[Tensor]], kept: Sequence[OpResult]
) -> list[Tensor]:
    regions = [tf_ops.region([], partial(branch, i)) for i in range(len(op.regions))]
    types = [x.type for x in kept]
    return ops.make_all(type(op), op.selector, type=types, regions=regions, **properties_of(op))


@rule(tf.OptionalGetValueOp)
def take_value_of_optional(op: tf.OptionalGetValueOp) -> Outcome:
    """OptionalGetValue(OptionalFromValue(x)) = x"""
    if (source := defined_by(before_copies(op.optional), tf.OptionalFromValueOp)) is None:
        return Declined("the operand is not made by tf.OptionalFromValue")
    held, wanted = source.operand_types, op.result_types
    if len(held) != len(wanted) or not all(map(meet, held, wanted)):
        return Declined("the optional holds other types")
    return source.components


@rule(tf.BranchRegionLike)
def recompute_optionals(op: tf.BranchRegionLike) -> Outcome:
    """IfRegion(p, f(o), g(o)) = IfRegion(p, f(u()), g(v())), for an optional IfRegion(p, u, v)"""
    reads: dict[tf.BranchRegionLike, dict[SSAValue, int]] = {}
    for x in filter(is_variant, captured_by(op)):
        source = before_copies(x)
        earlier = defined_by(source, tf.BranchRegionLike)
        if earlier and _choice(earlier) == _choice(op):
            assert isinstance(source, OpResult)
            if _is_optional(source):
                reads.setdefault(earlier, {})[x] = source.index
    if not reads or not all(map(is_pure, reads)):
        return Declined("it reads no optional of a pure conditional that chooses alike")

    def branch(i: int) -> list[Tensor]:
        values: dict[SSAValue, Any] = {}
        for earlier, positions in reads.items():
            again = ops.inline_region(earlier.regions[i])
            values |= {x: again[position] for x, position in positions.items()}
        for inner in body_of(op.regions[i].block):
            ops.insert(inner.clone(values))
        return [values.get(x, x) for x in returned_by(op.regions[i])]

    return _with_branches(op, branch, op.results)


@rule(tf.BranchRegionLike)
def drop_unread_optionals(op: tf.BranchRegionLike) -> Outcome:
    """IfRegion(p, (x, optional), (y, optional)) = IfRegion(p, x, y), if it is unread"""
    kept = [x for x in op.results if x.first_use or not _is_optional(x)]
    if len(kept) == len(op.results):
        return Declined("it gives no optional that is unread")

    def branch(i: int) -> list[Tensor]:
        values = ops.inline_region(op.regions[i])
        return [values[x.index] for x in kept]

    new = dict(zip(kept, _with_branches(op, branch, kept), strict=True))
    return [new.get(x) or ops.make(tf.OptionalNoneOp, type=x.type) for x in op.results]
