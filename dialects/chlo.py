"""The CHLO dialect: client ops, each of which decomposes into MHLO."""

import dataclasses
from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import ComplexType, FloatAttr, IntegerAttr, i1
from xdsl.ir import Attribute, Data, Dialect, Operation, SpacedOpaqueSyntaxAttribute
from xdsl.irdl import irdl_attr_definition, operand_def, result_def
from xdsl.parser import AttrParser, Parser
from xdsl.printer import Printer

from . import mhlo
from .chlo_sequences import RaggedDimensionsAttr, RaggedDot, Scan, ScanSyntax
from .core.base import ConstantLike, Elementwise, Syntax, TensorOp, Types, define, member, ops_in
from .core.elements import Kind
from .core.properties import ANY, BOOL, INT, Codec, list_of, optional, prop
from .core.tensors import (
    Dims,
    broadcast_dims,
    common_dims,
    common_element,
    dims_if_ranked,
    dims_of,
    element_of,
    rank_of,
    require,
    require_axes,
    tensor_type,
)
from .mhlo.attributes import INTS
from .mhlo.syntax import Keywords, Signature


class ChloOp(TensorOp):
    pass


class _Arrow(Signature):
    """`operand types -> result type`"""

    def parse(self, parser: Parser, count: int) -> tuple[Sequence[Attribute], Sequence[Attribute]]:
        parser.parse_punctuation(":")
        inputs = parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)
        parser.parse_punctuation("->")
        return inputs, [parser.parse_type()]

    def print(self, printer: Printer, op: Operation) -> None:
        with printer.delimited(" : ", " -> "):
            printer.print_list(op.operand_types, printer.print_attribute)
        printer.print_attribute(op.result_types[0])


class ElementwiseOp(ChloOp, Elementwise):
    SYNTAX: ClassVar[Syntax | None] = Keywords(_Arrow())
    ACCEPTS: ClassVar[Kind] = Kind.INEXACT
    RESULT_ELEMENT: ClassVar[Attribute | None] = None

    result = result_def()

    def infer(self) -> Types:
        element = common_element(*self.operands, accepts=self.ACCEPTS)
        return tensor_type(common_dims(*self.operands), self.RESULT_ELEMENT or element)


class UnaryOp(ElementwiseOp):
    operand = operand_def()


class BinaryOp(ElementwiseOp):
    lhs = operand_def()
    rhs = operand_def()


AcosOp = member(UnaryOp, "chlo.acos")
AcoshOp = member(UnaryOp, "chlo.acosh")
AsinOp = member(UnaryOp, "chlo.asin")
AsinhOp = member(UnaryOp, "chlo.asinh")
AtanOp = member(UnaryOp, "chlo.atan")
AtanhOp = member(UnaryOp, "chlo.atanh")
ConjOp = member(UnaryOp, "chlo.conj")
CoshOp = member(UnaryOp, "chlo.cosh")
SinhOp = member(UnaryOp, "chlo.sinh")
SquareOp = member(UnaryOp, "chlo.square", accepts=Kind.NUMBER)
TanOp = member(UnaryOp, "chlo.tan")

BesselI1eOp = member(UnaryOp, "chlo.bessel_i1e", accepts=Kind.FLOAT)
DigammaOp = member(UnaryOp, "chlo.digamma", accepts=Kind.FLOAT)
ErfInvOp = member(UnaryOp, "chlo.erf_inv", accepts=Kind.FLOAT)
ErfOp = member(UnaryOp, "chlo.erf", accepts=Kind.FLOAT)
ErfcOp = member(UnaryOp, "chlo.erfc", accepts=Kind.FLOAT)
LgammaOp = member(UnaryOp, "chlo.lgamma", accepts=Kind.FLOAT)

IsInfOp = member(UnaryOp, "chlo.is_inf", accepts=Kind.FLOAT, result_element=i1)
IsNegInfOp = member(UnaryOp, "chlo.is_neg_inf", accepts=Kind.FLOAT, result_element=i1)
IsPosInfOp = member(UnaryOp, "chlo.is_pos_inf", accepts=Kind.FLOAT, result_element=i1)

MulhiOp = member(BinaryOp, "chlo.mulhi", accepts=Kind.INTEGER)
NextAfterOp = member(BinaryOp, "chlo.next_after", accepts=Kind.FLOAT)
PolygammaOp = member(BinaryOp, "chlo.polygamma", accepts=Kind.FLOAT)
ZetaOp = member(BinaryOp, "chlo.zeta", accepts=Kind.FLOAT)

IN_MHLO: dict[type[Operation], type[TensorOp]] = {
    AcosOp: mhlo.AcosOp,
    AcoshOp: mhlo.AcoshOp,
    AsinOp: mhlo.AsinOp,
    AsinhOp: mhlo.AsinhOp,
    AtanhOp: mhlo.AtanhOp,
    CoshOp: mhlo.CoshOp,
    ErfOp: mhlo.ErfOp,
    SinhOp: mhlo.SinhOp,
    TanOp: mhlo.TanOp,
}
"""The ops that MHLO has too."""


class BroadcastingOp(ChloOp):
    """An elementwise op whose operands broadcast as NumPy's do, or by `broadcast_dimensions`."""

    SYNTAX: ClassVar[Syntax | None] = Keywords()
    APPLIES: ClassVar[type[mhlo.ElementwiseOp | ElementwiseOp]] = mhlo.SelectOp

    result = result_def()
    broadcast_dimensions = optional(
        dataclasses.replace(
            INTS,
            decode=lambda attr: INTS.decode(INTS.from_stablehlo(attr)),
            encode=lambda axes: INTS.to_stablehlo(INTS.encode(axes)),
        )
    )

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
            fits = len(given) == min(ranks)
            require(fits, "expects {} broadcast_dimensions, but got {}", min(ranks), given)
        return [given if given and own < rank else range(rank - own, rank) for own in ranks]

    def result_element(self) -> Attribute:
        return common_element(*self.operands, accepts=self.APPLIES.ACCEPTS)

    def infer(self) -> Types:
        element, placements = self.result_element(), self.placements()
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


class _Choice(Data[str], SpacedOpaqueSyntaxAttribute):
    CASES: ClassVar[Sequence[str]]

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        return parser.parse_keyword_in(cls.CASES)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(self.data)

    @classmethod
    def codec(cls) -> Codec[str]:
        description = f"#{cls.name.replace('.', '<')} ...>"
        return Codec(description, lambda attr: attr.data if isinstance(attr, cls) else None, cls)


@irdl_attr_definition
class ComparisonDirectionAttr(_Choice):
    name = "chlo.comparison_direction"
    CASES = mhlo.DIRECTIONS


@irdl_attr_definition
class ComparisonTypeAttr(_Choice):
    name = "chlo.comparison_type"
    CASES = tuple(mhlo.COMPARED_KINDS)


@define("chlo.broadcast_compare", applies=mhlo.CompareOp)
class BroadcastCompareOp(BroadcastBinaryOp):
    comparison_direction = prop(ComparisonDirectionAttr.codec())
    compare_type = optional(ComparisonTypeAttr.codec())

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


@define("chlo.constant", syntax=mhlo.ConstantOp.SYNTAX)
class ConstantOp(ChloOp, ConstantLike):
    pass


@define("chlo.constant_like")
class ConstantLikeOp(ChloOp):
    operand = operand_def()
    result = result_def()
    value = prop(ANY)

    @property
    def number(self) -> complex:
        value = self.value
        if isinstance(value, IntegerAttr | FloatAttr):
            return value.value.data
        require(value.name == "complex.number", "expects a number, but got {}", value)
        return complex(value.real.data, value.imag.data)  # pyright: ignore[reportAttributeAccessIssue]

    def infer(self) -> Types:
        is_complex = isinstance(self.number, complex)
        element = element_of(self.result) if is_complex else self.value.type  # pyright: ignore[reportAttributeAccessIssue]
        fits = is_complex == isinstance(element, ComplexType)
        require(fits, "cannot fill {} with {}", self.result, self.value)
        return tensor_type(dims_if_ranked(self.operand), element)


@define("chlo.top_k", syntax=mhlo.TopKSyntax())
class TopKOp(ChloOp):
    operand = operand_def()
    values = result_def()
    indices = result_def()
    k = prop(INT)
    is_stable = prop(BOOL, True)

    @property
    def largest(self) -> bool:
        return True

    result_names = mhlo.TopKOp.result_names  # pyright: ignore[reportAssignmentType]
    infer = mhlo.TopKOp.infer  # pyright: ignore[reportAssignmentType]


@irdl_attr_definition
class PrecisionAttr(_Choice):
    name = "chlo.precision"
    CASES = "DEFAULT", "HIGH", "HIGHEST"


@define("chlo.ragged_dot")
class RaggedDotOp(ChloOp, RaggedDot):
    precision_config = optional(list_of(PrecisionAttr.codec()))


@define("chlo.scan", syntax=ScanSyntax())
class ScanOp(ChloOp, Scan):
    pass


DIALECT = Dialect(
    "chlo",
    ops_in(globals(), "chlo"),
    [ComparisonDirectionAttr, ComparisonTypeAttr, PrecisionAttr, RaggedDimensionsAttr],
)
