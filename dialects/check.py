"""StableHLO's `check` dialect, with which a program asserts its own results."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

from xdsl.dialects.builtin import FloatAttr, f64
from xdsl.ir import Attribute, Dialect
from xdsl.irdl import operand_def
from xdsl.parser import Parser
from xdsl.printer import Printer

from .core.base import TensorOp, Types, define, ops_in
from .core.elements import Kind, integer_type
from .core.floats import parse_f64, spell_f64
from .core.properties import ELEMENTS, FLOAT, QUOTED, integer, prop
from .core.tensors import Typed, common_dims, common_element
from .mhlo.syntax import OPERAND_TYPES, Keywords, OneType, parse_operands, print_other_attributes

_TOLERANCE = replace(
    FLOAT, encode=lambda value: FloatAttr(float(value), f64), parse=parse_f64, spell=spell_f64
)
_ULPS = integer(integer_type(64, unsigned=True), "an unsigned integer")
_COUNT = integer(integer_type(32, unsigned=True), "an unsigned 32-bit integer")


class ObserverOp(TensorOp):
    """Hands its operands to a routine that looks at them."""

    HAS_EFFECTS: ClassVar[bool] = True

    @property
    def target(self) -> str:
        """The custom call that, given `options`, does the same."""
        return self.name.removesuffix("_const")

    @property
    def options(self) -> dict[str, Attribute]:
        settings = {key: field for key, field in self.PROPS.items() if key != "value"}
        return {key: field.codec.encode(getattr(self, key)) for key, field in settings.items()}


class CheckOp(ObserverOp):
    """Stops the run unless its first operand is like its second, or like its `value`."""

    def compared(self) -> Sequence[Typed]:
        return self.operands

    def infer(self) -> Types:
        common_dims(*self.compared())
        common_element(*self.compared())
        return []


class ConstCheckOp(CheckOp):
    lhs = operand_def()
    value = prop(ELEMENTS)

    def compared(self) -> Sequence[Typed]:
        return self.lhs, self.value.type


class _SharedType(OneType):
    def shorten(self, op: Any) -> Sequence[Attribute] | None:
        return op.operand_types[:1]

    def expand(self, short: Sequence[Attribute], count: int) -> Sequence[Attribute] | None:
        return [*short] * count if len(short) == 1 else None


class _ConstSyntax(Keywords):
    """`%x, dense<...> : type`"""

    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        operands, start = parse_operands(parser), parser.pos
        if (value := ELEMENTS.decode(parser.parse_attribute())) is None:
            parser.raise_error("expected a dense constant", start)
        parser.parse_optional_punctuation(",")
        pairs = {"value": value} | self.parse_pairs(parser, kind)
        return kind.create(
            operands=parser.resolve_operands(operands, [value.type], start),
            properties={key: kind.PROPS[key].codec.encode(x) for key, x in pairs.items()},
            attributes=parser.parse_optional_attr_dict(),
        )

    def print(self, printer: Printer, op: Any) -> None:
        with printer.delimited(" ", ", "):
            printer.print_ssa_value(op.lhs)
        printer.print_attribute(op.value)
        print_other_attributes(printer, op, ["value"])

    def fits(self, op: ConstCheckOp) -> bool:
        return op.lhs.type == op.value.type


@define("check.expect_eq", syntax=Keywords(_SharedType()))
class ExpectEqOp(CheckOp):
    lhs = operand_def()
    rhs = operand_def()


@define("check.expect_eq_const", syntax=_ConstSyntax())
class ExpectEqConstOp(ConstCheckOp):
    pass


@define("check.expect_almost_eq", syntax=Keywords(_SharedType(), tolerance="tolerance"))
class ExpectAlmostEqOp(CheckOp):
    lhs = operand_def()
    rhs = operand_def()
    tolerance = prop(_TOLERANCE, 1e-4)


@define("check.expect_almost_eq_const", syntax=_ConstSyntax(tolerance="tolerance"))
class ExpectAlmostEqConstOp(ConstCheckOp):
    tolerance = prop(_TOLERANCE, 1e-4)


@define(
    "check.expect_close",
    syntax=Keywords(
        OPERAND_TYPES,
        max_ulp_difference="max_ulp_difference",
        min_ulp_difference="min_ulp_difference",
    ),
)
class ExpectCloseOp(CheckOp):
    actual = operand_def()
    expected = operand_def()
    max_ulp_difference = prop(_ULPS, 1)
    min_ulp_difference = prop(_ULPS, 0)

    def infer(self) -> Types:
        common_element(self.actual, accepts=Kind.INEXACT)
        return super().infer()


@define(
    "check.expect_serialized_eq",
    syntax=Keywords(_SharedType(), probe_id="probe_id", iter="iteration"),
)
class ExpectSerializedEqOp(CheckOp):
    """Compares with what an `interpreter.probe` saw, at one of the times that it ran."""

    expected = operand_def()
    probe_id = prop(QUOTED)
    iteration = prop(_COUNT, 0)


DIALECT = Dialect("check", ops_in(globals(), "check"))
