"""Rules that take the optionals out of the gradient of a conditional.

One optional may hold another type in each branch, so no tensor can stand for it. But only the same
branch of the gradient reads it, and that can compute the value again.
"""

from collections.abc import Sequence

from xdsl.ir import Block, OpResult, Region, SSAValue

from ....dialects import tf
from ....dialects.core.ops import captured_by, returned_by
from ....dialects.core.tensors import meet
from ....dialects.core.values import defined_by, is_pure
from ....dialects.tf_type import is_variant
from ...framework.builder import Builder, built_by
from ...framework.casts import before_copies
from ...framework.ops.control_flow import inline_region
from ...framework.rules import Declined, Outcome, rule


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
    b: Builder, op: tf.BranchRegionLike, branches: Sequence[Builder], kept: Sequence[OpResult]
) -> list[SSAValue]:
    regions = [Region(Block(built_by(branch))) for branch in branches]
    new = type(op).make(op.selector, type=[x.type for x in kept], regions=regions)
    new.properties = dict(op.properties)
    return list(b.insert(new).results)


@rule(tf.OptionalGetValueOp)
def take_value_of_optional(op: tf.OptionalGetValueOp, b: Builder) -> Outcome:
    """OptionalGetValue(OptionalFromValue(x)) = x"""
    if (source := defined_by(before_copies(op.optional), tf.OptionalFromValueOp)) is None:
        return Declined("the operand is not made by tf.OptionalFromValue")
    held, wanted = source.operand_types, op.result_types
    if len(held) != len(wanted) or not all(map(meet, held, wanted)):
        return Declined("the optional holds other types")
    return source.components


@rule(tf.BranchRegionLike)
def recompute_optionals(op: tf.BranchRegionLike, b: Builder) -> Outcome:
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
    branches = [Builder() for _ in op.regions]
    for i, branch in enumerate(branches):
        values: dict[SSAValue, SSAValue] = {}
        for earlier, positions in reads.items():
            again = inline_region(branch, earlier.regions[i])
            values |= {x: again[position] for x, position in positions.items()}
        for inner in op.regions[i].block.ops:
            branch.insert(inner.clone(values))
    return _with_branches(b, op, branches, op.results)


@rule(tf.BranchRegionLike)
def drop_unread_optionals(op: tf.BranchRegionLike, b: Builder) -> Outcome:
    """IfRegion(p, (x, optional), (y, optional)) = IfRegion(p, x, y), if it is unread"""
    kept = [x for x in op.results if x.first_use or not _is_optional(x)]
    if len(kept) == len(op.results):
        return Declined("it gives no optional that is unread")
    branches = [Builder() for _ in op.regions]
    for branch, region in zip(branches, op.regions, strict=True):
        values = inline_region(branch, region)
        branch.make_all(tf.YieldOp, *(values[x.index] for x in kept))
    new = dict(zip(kept, _with_branches(b, op, branches, kept), strict=True))
    return [new.get(x) or b.make(tf.OptionalNoneOp, type=x.type) for x in op.results]
