"""StableHLO's `check` dialect, with which a program asserts its own results."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from xdsl.dialects.builtin import FloatAttr, f64
from xdsl.ir import Attribute

from .core.base import TensorOp, Types, define, dialect_in, member
from .core.elements import Kind, integer_type
from .core.operators import operand_def
from .core.properties import ELEMENTS, FLOAT, QUOTED, integer, prop
from .core.tensors import Typed, common_dims, common_element
from .text.literals import parse_f64, spell_f64
from .text.syntax import (
    ATTRIBUTES,
    OPERAND_TYPES,
    OPERANDS,
    Form,
    Implied,
    Keywords,
    Pairs,
    Signature,
    Tolerated,
)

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


_SHARED_TYPE = Signature(
    lambda short, count: [*short] * count if len(short) == 1 else None,
    lambda op: op.operand_types[:1],
)


def _const_syntax(**names: str) -> Form:
    """`%x, dense<...> : type`"""
    like_value = Implied(operands=lambda draft: [draft.properties["value"].type])
    parts = OPERANDS, ", $value", like_value, Tolerated(",", Pairs(names)), ATTRIBUTES
    return Form(*parts, fits=lambda op: op.lhs.type == op.value.type)


@define("check.expect_eq", syntax=Keywords(_SHARED_TYPE))
class ExpectEqOp(CheckOp):
    lhs = operand_def()
    rhs = operand_def()


ExpectEqConstOp = member(ConstCheckOp, "check.expect_eq_const", syntax=_const_syntax())


@define("check.expect_almost_eq", syntax=Keywords(_SHARED_TYPE, tolerance="tolerance"))
class ExpectAlmostEqOp(CheckOp):
    lhs = operand_def()
    rhs = operand_def()
    tolerance = prop(_TOLERANCE, 1e-4)


@define("check.expect_almost_eq_const", syntax=_const_syntax(tolerance="tolerance"))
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
    syntax=Keywords(_SHARED_TYPE, probe_id="probe_id", iter="iteration"),
)
class ExpectSerializedEqOp(CheckOp):
    """Compares with what an `interpreter.probe` saw, at one of the times that it ran."""

    expected = operand_def()
    probe_id = prop(QUOTED)
    iteration = prop(_COUNT, 0)


DIALECT = dialect_in(globals(), "check")
