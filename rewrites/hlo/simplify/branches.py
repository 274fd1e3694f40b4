"""Rules for `if` and `case` whose selector is not known."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import islice
from typing import Any

from xdsl.ir import Region, SSAValue

from ....dialects import mhlo
from ....dialects.core.elements import Kind
from ....dialects.core.ops import are_equivalent, body_of, captured_by, returned_by
from ....dialects.core.tensors import dims_if_ranked, element_kind, is_tensor
from ....dialects.core.values import dense_of, splat_of
from ...framework import Declined, Outcome, Tensor, defined_by, ops, rule

_MOST_USES = 64
_CHOSEN_TWICE = """
func.func @main(%p: tensor<i1>, %x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0 = "mhlo.if"(%p) ({ mhlo.return %x : tensor<f32> }, { mhlo.return %y : tensor<f32> })
    : (tensor<i1>) -> tensor<f32>
  %1 = mhlo.select %p, %x, %y : tensor<i1>, tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}"""


def _copy(region: Region, kept: Sequence[int], given: Mapping[Any, Any] | None = None) -> Region:
    def build() -> list[Tensor]:
        values = dict(given or {})
        for op in body_of(region.block):
            ops.insert(op.clone(values))
        results = returned_by(region)
        return [values.get(results[i], results[i]) for i in kept]

    return ops.region([], build)


def _rebuilt(op: mhlo.BranchOp, selector: Tensor, regions: Sequence[Region]) -> list[Tensor]:
    new = ops.insert(type(op).make(selector, regions=regions))
    new.attributes = dict(op.attributes)
    return list(new.results)


@rule(mhlo.BranchOp)
def drop_idle_results(op: mhlo.BranchOp) -> Outcome:
    """if(p, (x, y, y, u), (x, z, z, v)) = x, r, r with r = if(p, y, z), if the last is not used"""
    choices = list(zip(*map(returned_by, op.regions), strict=True))
    firsts: dict[Hashable, int] = {}
    twins = {
        x.index: firsts.setdefault(choice, x.index)
        for x, choice in zip(op.results, choices, strict=True)
        if x.first_use and not _is_settled(op, choice)
    }
    if len(firsts) == len(choices):
        return Declined("every result is used, and has choices of its own")
    kept = list(firsts.values())
    results = _rebuilt(op, op.operands[0], [_copy(region, kept) for region in op.regions])
    chosen = dict(zip(kept, results, strict=True))
    return [
        chosen[twins[i]] if i in twins else _from_outside(op, choice[0])
        for i, choice in enumerate(choices)
    ]


def _is_settled(op: mhlo.BranchOp, choice: Sequence[SSAValue]) -> bool:
    return len({dense_of(x) or x for x in choice}) == 1 and len(op.regions) > 1


def _from_outside(op: mhlo.BranchOp, x: Any) -> Tensor:
    """The value itself, or a stand-in for one that is not used."""
    if (value := dense_of(x)) is not None:
        return ops.make(mhlo.ConstantOp, value=value)
    return ops.constant(0, x.element, x.shape) if op.is_ancestor(x.owner) else x


@rule(mhlo.IfOp)
def swap_negated_branches(op: mhlo.IfOp) -> Outcome:
    """if(~p, f, g) = if(p, g, f)"""
    if (negation := defined_by(op.pred, mhlo.NotOp)) is None:
        return Declined("the predicate is not a negation")
    return _rebuilt(op, negation.operand, [region.clone() for region in op.regions][::-1])


@rule(mhlo.IfOp)
def assume_predicate_in_branches(op: mhlo.IfOp) -> Outcome:
    """if(p, f(p, select(p, x, y)), g(p, select(p, x, y))) = if(p, f(true, x), g(false, y))"""
    used = {x: None for region in op.regions for inner in region.ops for x in captured_by(inner)}
    decided = {x: choice for x in used if (choice := _choice_by(op, x))}
    if not decided and op.pred not in used:
        return Declined("the branches use nothing that the predicate decides")
    regions = list[Region]()
    for side, region in enumerate(op.regions):
        given = {x: choice[side] for x, choice in decided.items()}
        given[op.pred] = ops.constant(side == 0, op.pred.element)
        regions.append(_copy(region, range(len(op.results)), given))
    return _rebuilt(op, op.pred, regions)


def _choice_by(op: mhlo.IfOp, x: Any) -> Sequence[SSAValue] | None:
    """The two values from outside that the op's predicate chooses between to give `x`."""
    match maker := x.owner:
        case mhlo.SelectOp() if _spread_from(maker.pred) is op.pred:
            choice = maker.operands[1:]
        case mhlo.IfOp() if maker.pred is op.pred:
            choice = [returned_by(region)[x.index] for region in maker.regions]
        case _:
            return None
    is_hidden = any(y.type != x.type or maker.is_ancestor(y.owner) for y in choice)
    return None if is_hidden or op.is_ancestor(maker) else choice


def _spread_from(x: Tensor) -> Tensor:
    return inner.operand if (inner := defined_by(x, mhlo.BroadcastInDimOp)) else x


@rule(mhlo.BranchOp)
def merge_like_branches(op: mhlo.BranchOp) -> Outcome:
    """if(p, f, f) = f()"""
    first, *others = op.regions
    if not all(are_equivalent(first, x) for x in others):
        return Declined("the branches differ")
    return ops.inline_region(first)


@rule(mhlo.IfOp, examples=[_CHOSEN_TWICE])
def if_as_select(op: mhlo.IfOp) -> Outcome:
    """if(p, x, y) = select(p, x, y), if that is p or is computed anyway"""
    pairs = list(zip(*map(returned_by, op.regions), strict=True))
    if any(body_of(region.block) for region in op.regions) or not pairs:
        return Declined("a branch computes something")
    users = (use.operation for use in islice(op.pred.uses, _MOST_USES))
    selects = [x for x in users if isinstance(x, mhlo.SelectOp) and x.parent is op.parent]
    known = {tuple(x.operands[1:]) for x in selects if x.pred is op.pred}
    if not all(pair in known or _is_predicate(*pair) for pair in pairs):
        return Declined("a select would cost more")
    return [ops.make(mhlo.SelectOp, op.pred, *x) if x in known else op.pred for x in pairs]


def _is_predicate(x: SSAValue, y: SSAValue) -> bool:
    is_flag = is_tensor(x) and dims_if_ranked(x) == () and element_kind(x) is Kind.BOOL
    return is_flag and splat_of(x) == 1 and splat_of(y) == 0
