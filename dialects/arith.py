"""xDSL's `arith`, with the casts, comparisons and select extended to tensors, as they are in MLIR.

On scalars every op is still xDSL's own class.
"""

from functools import cache
from typing import Any, ClassVar

from xdsl.dialects import arith
from xdsl.dialects.builtin import IndexType, IntegerType, Signedness, i1
from xdsl.ir import Attribute, Block, Dialect, Operation, SSAValue
from xdsl.irdl import IRDLOperation, base, irdl_op_definition, operand_def, result_def, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import Pure

from .core.base import ConstantLike, define
from .core.elements import bits_of, index
from .core.opaque import OpaqueElements
from .core.tensors import common_dims, element_of, is_tensor, require, with_element


@irdl_op_definition
class IndexCastUIOp(IRDLOperation):
    """MLIR has it, and xDSL does not."""

    name = "arith.index_castui"
    input = operand_def(base(IntegerType) | base(IndexType))
    result = result_def(base(IntegerType) | base(IndexType))
    traits = traits_def(Pure())
    assembly_format = "$input attr-dict `:` type($input) `to` type($result)"

    def verify_(self) -> None:
        ends = self.input, self.result
        require([x.type for x in ends].count(index) == 1, "cannot cast {} to {}", *ends)


CASTS = (
    *(arith.IndexCastOp, IndexCastUIOp),
    *(arith.ExtSIOp, arith.ExtUIOp, arith.TruncIOp, arith.ExtFOp),
    *(arith.TruncFOp, arith.SIToFPOp, arith.UIToFPOp, arith.FPToSIOp, arith.FPToUIOp),
)
_PREDICATE_COUNTS = {"arith.cmpi": 10, "arith.cmpf": 16}


def verify_further(op: Any) -> None:
    """The checks that xDSL's ops lack."""
    if op.name in ("arith.constant", "arith.select"):
        return
    ends = op.operands[0], op.results[0]
    source, target = scalars = [getattr(x.type, "element_type", x.type) for x in ends]
    for value, scalar in zip(ends, scalars, strict=True):
        sign = scalar.signedness.data if isinstance(scalar, IntegerType) else None
        require(sign is not Signedness.UNSIGNED, "expects signless integers, but got {}", value)
    if op.name in ("arith.extf", "arith.truncf"):
        narrow, wide = scalars if op.name == "arith.extf" else (target, source)
        require(bits_of(narrow) < bits_of(wide), "cannot cast {} to {}", *ends)
    elif op.name == "arith.bitcast":
        require(index not in scalars, "cannot cast {} to {}", *ends)
    elif count := _PREDICATE_COUNTS.get(op.name):
        predicate = op.predicate.value.data
        require(0 <= predicate < count, "has the unknown predicate {}", predicate)


def scalar_type(value: SSAValue) -> Attribute:
    return element_of(value) if is_tensor(value) else value.type


def on_scalars(op: Operation) -> Operation:
    """A loose op that does to one element what `op` does to each."""
    return getattr(op, "SCALAR", type(op)).create(
        operands=Block(arg_types=map(scalar_type, op.operands)).args,
        result_types=list(map(scalar_type, op.results)),
        properties=dict(op.properties),
    )


class _OnTensors(Operation):
    SCALAR: ClassVar[type[Operation]]

    @classmethod
    def create(cls, **parts: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        if any(map(is_tensor, parts.get("result_types", ()))):
            return super().create(**parts)
        return cls.SCALAR.create(**parts)

    def verify_(self) -> None:
        on_scalars(self).verify_()
        values = [*self.operands, *self.results]
        if isinstance(self, _Select) and not is_tensor(values[0]):
            del values[0]
        require(all(map(is_tensor, values)), "expects only tensors, but got {}", values)
        common_dims(*values)


class _Cast(_OnTensors):
    @classmethod
    def parse(cls, parser: Parser) -> Any:
        operand, attributes = parser.parse_unresolved_operand(), parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        source = parser.resolve_operand(operand, parser.parse_type())
        parser.parse_keyword("to")
        types = [parser.parse_type()]
        return cls.create(operands=[source], result_types=types, attributes=attributes)


class _Comparison(_OnTensors):
    @property
    def fits_custom_form(self) -> bool:
        """It spells one type, from which the others follow."""
        lhs, rhs = self.operands
        return lhs.type == rhs.type and self.results[0].type == with_element(lhs, i1)

    @classmethod
    def parse(cls, parser: Parser) -> Any:
        op = cls.SCALAR.parse(parser)
        if not is_tensor(op.operands[0]):
            return op
        operands, type = tuple(op.operands), with_element(op.operands[0], i1)
        op.drop_all_references()
        return cls.create(operands=operands, result_types=[type], properties=op.properties)


class _Select(_OnTensors):
    @property
    def fits_custom_form(self) -> bool:
        return all(x.type == self.results[0].type for x in self.operands[1:])

    @classmethod
    def parse(cls, parser: Parser) -> Any:
        start, none = parser.pos, parser.Delimiter.NONE
        operands = parser.parse_comma_separated_list(none, parser.parse_unresolved_operand)
        attributes = parser.parse_optional_attr_dict()
        parser.parse_punctuation(":")
        *condition, type = parser.parse_comma_separated_list(none, parser.parse_type)
        values = parser.resolve_operands(operands, [*(condition or [i1]), type, type], start)
        return cls.create(operands=values, result_types=[type], attributes=attributes)

    def print(self, printer: Printer) -> None:
        printer.print_string(" ")
        printer.print_list(self.operands, printer.print_ssa_value)
        printer.print_op_attributes(self.attributes)
        printer.print_string(" : ")
        shown = self.operand_types[:2] if is_tensor(self.operands[0]) else self.result_types
        printer.print_list(shown, printer.print_attribute)


_FAMILIES = dict[type, type].fromkeys(CASTS, _Cast) | {
    arith.CmpiOp: _Comparison,
    arith.CmpfOp: _Comparison,
    arith.SelectOp: _Select,
}


@define("arith.constant")
class _OpaqueConstantOp(ConstantLike):
    """Holds the elided data that xDSL's constant refuses. Any other value gives xDSL's."""

    @classmethod
    def create(cls, **parts: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        if isinstance(parts.get("properties", {}).get("value"), OpaqueElements):
            return super().create(**parts)
        return arith.ConstantOp.create(**parts)

    @classmethod
    def parse(cls, parser: Parser) -> Any:
        attributes, start = parser.parse_optional_attr_dict(), parser.pos
        if (type := getattr(value := parser.parse_attribute(), "type", None)) is None:
            parser.raise_error(f"expected a constant with a type, but got {value}", start)
        return cls.create(result_types=[type], properties={"value": value}, attributes=attributes)

    def print(self, printer: Printer) -> None:
        printer.print_op_attributes(self.attributes)
        printer.print_string(" ")
        printer.print_attribute(self.value)


@cache
def _extended(kind: type[Operation]) -> Any:
    if kind is arith.ConstantOp:
        return _OpaqueConstantOp
    if kind not in _FAMILIES:
        return kind
    return type(kind.__name__, (_FAMILIES[kind], kind), {"SCALAR": kind, "name": kind.name})


@irdl_op_definition
class RemfOp(arith.FloatingPointLikeBinaryOperation):
    """MLIR has it, and xDSL does not."""

    name = "arith.remf"
    traits = traits_def(Pure())


IndexCastOp = _extended(arith.IndexCastOp)
OPS = *arith.Arith.operations, IndexCastUIOp, RemfOp
DIALECT = Dialect("arith", list(map(_extended, OPS)), list(arith.Arith.attributes))
