"""Computes on the pieces of a padded, concatenated or updated value, and not on the whole."""

import math
from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from .....dialects import mhlo
from .....dialects.core.elements import Kind, kind_of
from .....dialects.core.operators import open_builder
from .....dialects.core.tensors import tensor_type
from .....dialects.core.values import splat_of
from ....framework import Declined, Outcome, Tensor, defined_by, inexact, ops, rule
from ..evaluation import evaluate
from .planning.layers import JOINS, Applied, Layer, Paint, Strided, fill_of, whole
from .planning.mosaics import Grid
from .planning.planner import Planner
from .planning.plans import Fill, Plan, applied, cheapest

_MOST_PIECES = 32
_REGROUPS = mhlo.AddOp, mhlo.MulOp
_ALL_BITS = -1
_NEUTRAL: dict[type, float] = {
    mhlo.AddOp: -0.0,
    mhlo.SubtractOp: 0.0,
    mhlo.MulOp: 1,
    mhlo.DivOp: 1,
    mhlo.MaxOp: -math.inf,
    mhlo.MinOp: math.inf,
    mhlo.AndOp: _ALL_BITS,
    mhlo.OrOp: 0,
    mhlo.XorOp: 0,
}
"""x op this = x"""
_ABSORBING: dict[type, float] = {mhlo.MulOp: 0, mhlo.DivOp: 0, mhlo.AndOp: 0, mhlo.OrOp: _ALL_BITS}
"""this op x = this, for finite x"""


def _is(fill: Fill, number: float) -> bool:
    return not ~fill.number if number == _ALL_BITS else fill.number.item() == number


def _may_be_inexact() -> bool:
    if allowed := open_builder().fast_math:
        inexact()
    return allowed


def is_neutral(kind: type, paint: Paint) -> bool:
    neutral = _NEUTRAL.get(kind, math.nan)
    if not (isinstance(paint, Fill) and _is(paint, neutral)):
        return False
    family = kind_of(paint.element)
    has_its_sign = family is Kind.FLOAT and np.signbit(paint.number.item()) == np.signbit(neutral)
    return family in Kind.BITS or bool(has_its_sign) or _may_be_inexact()


def _is_absorbing(kind: type, paint: Paint) -> bool:
    if not (isinstance(paint, Fill) and _is(paint, _ABSORBING.get(kind, math.nan))):
        return False
    if kind_of(paint.element) in Kind.BITS:
        return kind is not mhlo.DivOp  # 0 / 0 is -1.
    return _may_be_inexact()


def combined(op: mhlo.ElementwiseOp, paints: Sequence[Paint]) -> Paint:
    """What the op gives where its operands have these paints."""
    fills = [x for x in paints if isinstance(x, Fill)]
    if len(fills) == len(paints):
        if not isinstance(results := evaluate(op, [x.number for x in fills]), Declined):
            return Fill(results[0].tobytes(), op.result.element)
    elif isinstance(op, mhlo.SelectOp) and isinstance(paints[0], Fill):
        return paints[1 if paints[0].number else 2]
    elif isinstance(op, mhlo.SelectOp) and paints[1] == paints[2]:
        return paints[1]
    elif isinstance(op, mhlo.BinaryOp):
        for x, y in [paints, paints[::-1]][: 1 + op.COMMUTES]:
            if is_neutral(type(op), y) or _is_absorbing(type(op), x):
                return x
    return Applied(op, tuple(paints))


def _is_joined(x: Tensor) -> bool:
    op = x.owner
    return isinstance(op.operand.owner if isinstance(op, mhlo.RearrangeOp) else op, JOINS)


@rule(mhlo.ElementwiseOp, after=(*JOINS, mhlo.RearrangeOp), if_cheaper=True)
def compute_piecewise(op: mhlo.ElementwiseOp) -> Outcome:
    """f(pad(x, v), y) = f(x, y) where x lies and f(v, y) around it, and likewise for concatenations
    and updates, if that is cheaper: as it is where v and y are uniform, or v decides the result
    """
    if not any(map(_is_joined, op.operands)):
        return Declined("no operand is a pad, a concatenation or an update")
    planner = Planner(op)
    return planner.outcome(_piecewise(planner, op, op.operands))


@rule(*_REGROUPS, after=_REGROUPS, exact_for=Kind.BITS, if_cheaper=True)
def regroup_pads(op: mhlo.BinaryOp) -> Outcome:
    """(x + p) + q = x + (p + q), for pads or uniform constants p and q whose sum is cheap, and
    likewise for products
    """
    for inner, q in (op.lhs.owner, op.rhs), (op.rhs.owner, op.lhs):
        if isinstance(inner, type(op)) and inner.result.has_one_use():
            for x, p in (inner.lhs, inner.rhs), (inner.rhs, inner.lhs):
                are_pads = [isinstance(y.owner, mhlo.PadOp) for y in (p, q)]
                if all(are_pads) or (any(are_pads) and (fill_of(p) or fill_of(q))):
                    planner = Planner(op)
                    operands = planner.kept(x), _piecewise(planner, op, [p, q])
                    return planner.outcome(applied(op, op.result.shape, operands))
    return Declined("it does not combine a pad with another, or with a constant")


def _piecewise(planner: Planner, op: mhlo.ElementwiseOp, operands: Sequence[Tensor]) -> Plan | None:
    box = whole(op.result.shape)

    def layers_of(x: Tensor, depth: int, shared: bool) -> tuple[Layer, ...]:
        if x.rank:
            return tuple(planner.layers(x, box, depth, shared))
        return (Layer(box, fill_of(x) or Strided(x, (0,) * len(box), 0)),)

    reaches = (1, False), (2, False), (1, True)
    readings = dict.fromkeys(tuple(layers_of(x, *how) for x in operands) for how in reaches)
    ways = (_combined_layers(op, reading) for reading in readings)
    return cheapest(planner.arranged(layers) for layers in ways if layers)


def _combined_layers(op: mhlo.ElementwiseOp, operands: Sequence[Sequence[Layer]]) -> list[Layer]:
    grid = Grid([layer for layers in operands for layer in layers])
    if not 1 < math.prod(grid.shape) <= _MOST_PIECES:
        return []
    painted, combine = list(map(grid.painted, operands)), cache(partial(combined, op))
    return [
        Layer(
            grid.box(tuple((i, i + 1) for i in cell)),
            combine(tuple(paints[labels[cell]] for labels, paints in painted)),
        )
        for cell in np.ndindex(grid.shape)
    ]


@rule(mhlo.ElementwiseOp, after=(mhlo.PadOp,), if_cheaper=True)
def compute_before_dilating(op: mhlo.ElementwiseOp) -> Outcome:
    """f(pad(x, v), pad(y, w)) = pad(f(x, y), f(v, w)), for like pads with interior padding and for
    uniform constants, if that is cheaper
    """
    pads = {x: pad for x in op.operands if (pad := defined_by(x, mhlo.PadOp))}
    first = next(iter(pads.values()), None)
    if first is None or not any(first.interior_padding):
        return Declined("no operand has interior padding")
    if any(x not in pads and splat_of(x) is None for x in op.operands):
        return Declined("an operand is neither a pad nor a uniform constant")
    shape, element = first.operand.shape, op.result.element
    if any(x.properties != first.properties or x.operand.shape != shape for x in pads.values()):
        return Declined("the paddings differ")
    if min(*first.edge_padding_low, *first.edge_padding_high) < 0:
        return Declined("it would compute elements that are cut off")

    def part(position: int, shape: Sequence[int]) -> Tensor:
        operands = [
            pads[x].operands[position] if x in pads else ops.constant(splat_of(x), x.element, shape)  # pyright: ignore[reportArgumentType]
            for x in op.operands
        ]
        return ops.remake(op, *operands, type=tensor_type(shape, element))

    return ops.remake(first, part(0, shape), part(1, ()))
