"""The base of the MHLO ops, constants, and what the ops with regions share."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.ir import Attribute, Region
from xdsl.irdl import traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator

from ..core.base import ConstantLike, Syntax, TensorOp, define
from ..core.operators import var_operand_def
from ..core.ops import returned_by
from ..core.tensors import require, require_compatible
from ..text.syntax import (
    ATTRIBUTES,
    FUNCTIONAL,
    OPERAND_TYPES,
    OPERANDS,
    Choice,
    Draft,
    Form,
    IfOperands,
    Implied,
    Piece,
)


class MhloOp(TensorOp):
    READS_FLOATS: ClassVar = False
    GENERIC_IN_MHLO: ClassVar[bool] = False
    """Whether upstream prints the op's custom syntax only when it is spelled in StableHLO."""
    MHLO_ONLY: ClassVar[bool] = False
    """Whether StableHLO has no such op."""


class RefusedOp(MhloOp):
    """It is checked and printed, but never run."""

    HAS_EFFECTS: ClassVar[bool] = True
    WHY_NOT: ClassVar[str] = "only XLA's own passes give it a meaning"


class _GenericProperties(Piece):
    shows = ("value",)

    def read(self, parser: Parser, draft: Draft) -> None:
        draft.properties |= parser.parse_optional_properties_dict()

    def print(self, printer: Printer, op: "ConstantOp") -> None:
        printer._print_op_properties(op.properties)


_CONSTANT = Choice(
    {"("},
    lambda op: op.value.type != op.result.type,
    Form("()", _GenericProperties(), ATTRIBUTES, FUNCTIONAL),
    Form(ATTRIBUTES, " $value", Implied(results=lambda draft: [draft.properties["value"].type])),
)


@define("mhlo.constant", syntax=Form(_CONSTANT))
class ConstantOp(MhloOp, ConstantLike):
    pass


class TerminatorOp(TensorOp):
    SYNTAX: ClassVar[Syntax | None] = Form(OPERANDS, ATTRIBUTES, IfOperands(OPERAND_TYPES))
    ONLY_TENSORS: ClassVar[bool] = False

    values = var_operand_def()
    traits = traits_def(IsTerminator())


@define("mhlo.return")
class ReturnOp(MhloOp, TerminatorOp):
    pass


def require_signature(
    region: Region, inputs: Sequence[Attribute], outputs: Sequence[Attribute] | None, what: str
) -> None:
    """Check what a region takes and, unless `outputs` is `None`, what it returns."""
    require(region.blocks, "expects {} to have a block", what)
    require_compatible(inputs, region.block.args, f"{what} to take")
    if outputs is not None:
        require_compatible(outputs, returned_by(region), f"{what} to return")
