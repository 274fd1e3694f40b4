"""Lets a contraction of narrow integers take two terms at a time.

Each factor becomes a 32-bit word that holds two elements, which packing then stores. The term
becomes the sum of the products of the words' halves, for which most machines have an instruction.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from xdsl.dialects import arith
from xdsl.dialects.builtin import IntegerAttr, i32
from xdsl.ir import Operation

from ....analysis.nests import Accumulation
from ....dialects.core.elements import bits_of
from .epilogues import Reduction
from .packing import needed_for
from .tree import Band, Compute, Index, Load, Loop, Step, substitute

_HALF = 16
_WIDEST = {"arith.extsi": _HALF, "arith.extui": _HALF - 1}
_SHORTEST = 8


def paired(reduction: Reduction, accumulation: Accumulation) -> Reduction | None:
    """Element `k` of the longest summed loop is paired with the `k`th of its second half."""
    product, band = accumulation.product, reduction.band
    assert product is not None
    whole = max(band.reduced, key=lambda x: x.extent, default=None)
    is_narrow = all(_fits_a_half(x.owner) for x in product.operands)
    if not (whole and whole.extent >= _SHORTEST and is_narrow and accumulation.term.type == i32):
        return None
    half = Loop(reduction.schedule.new_variable(whole.extent - whole.extent // 2), whole.kind)
    code, update = _Steps(product), substitute(reduction.update, {whole.var: half.var.expr})
    later = substitute(reduction.update, {whole.var: half.var.expr + whole.extent // 2})
    for factor in product.operands:
        low, high = (code.copy(needed_for(steps, [factor])) for steps in (update, later))
        if whole.extent % 2:  # The halves overlap, so the first of the second counts as 0.
            code.steps.append(Index(position := object(), half.var.expr))
            weight = code.add(arith.MinUIOp, code.add(arith.IndexCastOp, position), 1)
            high = code.add(arith.MuliOp, high, weight)
        low, high = code.add(arith.AndIOp, low, 2**_HALF - 1), code.add(arith.ShLIOp, high, _HALF)
        code.add(arith.OrIOp, low, high, result=factor)
    shifted = [code.add(arith.ShLIOp, x, _HALF) for x in product.operands]
    products = [
        code.add(arith.MuliOp, *[code.add(arith.ShRSIOp, x, _HALF) for x in words])
        for words in (shifted, product.operands)
    ]
    code.add(arith.AddiOp, *products, result=accumulation.term)
    replaced = needed_for(update, [accumulation.term])
    body = [*code.steps, *(x for x in update if x not in replaced), band.body[-1]]
    return replace(reduction, band=Band([half if x == whole else x for x in band.loops], body))


def _fits_a_half(op: object) -> bool:
    if not isinstance(op, Operation) or op.name not in _WIDEST:
        return False
    return bits_of(op.operands[0].type) <= _WIDEST[op.name]


class _Steps:
    """Arithmetic on i32."""

    def __init__(self, source: Operation) -> None:
        self.location, self.steps = source.location, list[Step]()

    def add(
        self, kind: type[Operation], *operands: Hashable, result: Hashable = None, **properties: Any
    ) -> Hashable:
        names = tuple(
            self.add(arith.ConstantOp, value=IntegerAttr(x, i32)) if isinstance(x, int) else x
            for x in operands
        )
        op = kind.create(result_types=[i32], properties=properties)
        op.location, result = self.location, result or op.results[0]
        self.steps.append(Compute(result, op, names))
        return result

    def copy(self, steps: list[Step]) -> Hashable:
        """Add the steps under new names, and give that of the last."""
        names: dict[Hashable, Hashable] = {}
        for step in steps:
            assert isinstance(step, Load | Compute)
            if isinstance(step, Compute):
                step = replace(step, operands=tuple(names.get(x, x) for x in step.operands))
            self.steps.append(replace(step, result=names.setdefault(step.result, object())))
        return [*names.values()][-1]
