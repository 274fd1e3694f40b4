"""Elementwise ops whose operands may differ in shape."""

import dataclasses
from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import DenseArrayBase, i1, i64
from xdsl.ir import Attribute

from .. import mhlo
from ..core.base import Syntax, TensorOp, Types, define, member
from ..core.elements import Kind, involves_quantized
from ..core.operators import operand_def, result_def
from ..core.properties import optional, prop
from ..core.tensors import (
    Dims,
    broadcast_dims,
    common_element,
    dims_of,
    element_of,
    rank_of,
    require,
    require_axes,
    require_runnable,
    tensor_type,
)
from ..mhlo.attributes import INTS, enum
from ..text.syntax import Keywords
from .base import ChloOp
from .elementwise import ElementwiseOp, NextAfterOp, PolygammaOp, ZetaOp


def _as_array(attr: Attribute) -> Attribute:
    axes = INTS.decode(attr)
    return attr if axes is None else DenseArrayBase.from_list(i64, axes)


_ARRAY = dataclasses.replace(
    INTS,
    decode=lambda attr: INTS.decode(INTS.from_stablehlo(attr)),
    encode=lambda axes: _as_array(INTS.encode(axes)),
    from_stablehlo=_as_array,
    to_stablehlo=_as_array,
)
"""CHLO has one spelling, in which a list of axes is `array<i64: ...>`."""


class BroadcastingOp(ChloOp):
    """An elementwise op whose operands broadcast as NumPy's do, or by `broadcast_dimensions`."""

    SYNTAX: ClassVar[Syntax | None] = Keywords()
    APPLIES: ClassVar[type[mhlo.ElementwiseOp | ElementwiseOp]] = mhlo.SelectOp

    result = result_def()
    broadcast_dimensions = optional(_ARRAY)

    @property
    def settings(self) -> dict[str, object]:
        """The properties of the op that it applies."""
        return {name: getattr(self, name) for name in self.APPLIES.PROPS}

    def placements(self, ranks: Sequence[int] = ()) -> list[range | tuple[int, ...]]:
        """For each operand, the axes of the result that its own become."""
        ranks = ranks or [rank_of(x) for x in self.operands]
        rank, given = max(ranks), self.broadcast_dimensions
        if given and min(ranks) < rank:
            require_axes(given, rank, "broadcast_dimensions")
            for own in ranks:
                fits = own in (rank, len(given))
                require(fits, "expects {} broadcast_dimensions, but got {}", own, given)
        return [given if given and own < rank else range(rank - own, rank) for own in ranks]

    def result_element(self) -> Attribute:
        return common_element(*self.operands, accepts=self.APPLIES.ACCEPTS)

    def _quantized_element(self) -> Attribute | None:
        """Upstream takes operands whose scales differ, and leaves the result's to its type."""
        found = [mhlo.quantization_of(x) for x in (*self.operands[-2:], *self.results)]
        if not all(found):
            return None
        fits = len({(q.storage, q.expressed) for q in found if q}) == 1
        require(fits, "expects types that are quantised alike, but got {}", self.operands)
        return self.declared_element(element_of(self.operands[-1]))

    def check_runnable(self) -> None:
        require_runnable(not involves_quantized(self), "has no meaning for quantised types")

    def infer(self) -> Types:
        element = self._quantized_element() or self.result_element()
        placements = self.placements()
        dims: Dims = (1,) * max(map(len, placements))
        for operand, axes in zip(self.operands, placements, strict=True):
            own = dict(zip(axes, dims_of(operand), strict=True))
            dims = broadcast_dims(dims, [own.get(axis, 1) for axis in range(len(dims))])
        return tensor_type(dims, element)


class BroadcastBinaryOp(BroadcastingOp):
    lhs = operand_def()
    rhs = operand_def()


def _broadcasting(kind: type[TensorOp]) -> type[BroadcastBinaryOp]:
    return member(BroadcastBinaryOp, f"chlo.broadcast_{kind.name.partition('.')[2]}", applies=kind)


BroadcastAddOp = _broadcasting(mhlo.AddOp)
BroadcastAndOp = _broadcasting(mhlo.AndOp)
BroadcastAtan2Op = _broadcasting(mhlo.Atan2Op)
BroadcastDivOp = _broadcasting(mhlo.DivOp)
BroadcastMaxOp = _broadcasting(mhlo.MaxOp)
BroadcastMinOp = _broadcasting(mhlo.MinOp)
BroadcastMulOp = _broadcasting(mhlo.MulOp)
BroadcastNextAfterOp = _broadcasting(NextAfterOp)
BroadcastOrOp = _broadcasting(mhlo.OrOp)
BroadcastPolygammaOp = _broadcasting(PolygammaOp)
BroadcastPowOp = _broadcasting(mhlo.PowOp)
BroadcastRemOp = _broadcasting(mhlo.RemOp)
BroadcastShiftLeftOp = _broadcasting(mhlo.ShiftLeftOp)
BroadcastShiftRightArithmeticOp = _broadcasting(mhlo.ShiftRightArithmeticOp)
BroadcastShiftRightLogicalOp = _broadcasting(mhlo.ShiftRightLogicalOp)
BroadcastSubOp = _broadcasting(mhlo.SubtractOp)
BroadcastXorOp = _broadcasting(mhlo.XorOp)
BroadcastZetaOp = _broadcasting(ZetaOp)


@define("chlo.broadcast_complex", applies=mhlo.ComplexOp)
class BroadcastComplexOp(BroadcastBinaryOp):
    def result_element(self) -> Attribute:
        return mhlo.complex_of(super().result_element())


COMPARISON_DIRECTION = enum("comparison_direction", *mhlo.DIRECTIONS, dialect="chlo")
COMPARISON_TYPE = enum("comparison_type", *mhlo.COMPARED_KINDS, dialect="chlo")


@define("chlo.broadcast_compare", applies=mhlo.CompareOp)
class BroadcastCompareOp(BroadcastBinaryOp):
    comparison_direction = prop(COMPARISON_DIRECTION)
    compare_type = optional(COMPARISON_TYPE)

    def result_element(self) -> Attribute:
        common_element(*self.operands, accepts=mhlo.COMPARED_KINDS[self.compare_type or "NOTYPE"])
        return i1


@define("chlo.broadcast_select", applies=mhlo.SelectOp)
class BroadcastSelectOp(BroadcastingOp):
    pred = operand_def()
    on_true = operand_def()
    on_false = operand_def()

    def result_element(self) -> Attribute:
        common_element(self.pred, accepts=Kind.BOOL)
        return common_element(self.on_true, self.on_false)
