"""Sequential control flow. State lives in buffers, so nothing is yielded."""

from collections.abc import Mapping, Sequence
from typing import Self

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Block, Region, SSAValue
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    operand_def,
    region_def,
    traits_def,
    var_region_def,
)
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import NoTerminator

from ..core.elements import index
from ..core.tensors import require


def _parse_attributes(parser: Parser) -> Mapping[str, Attribute]:
    attributes = parser.parse_optional_attr_dict_with_keyword()
    return attributes.data if attributes else {}


def _print_body(printer: Printer, body: Region) -> None:
    printer.print_region(body, print_entry_block_args=False, print_empty_block=False)


def _require_no_arguments(regions: Sequence[Region]) -> None:
    require(not any(region.block.args for region in regions), "expects no block arguments")


@irdl_op_definition
class WhileOp(IRDLOperation):
    """`loop.while { ...  loop.condition %go  ... }` repeats until the condition is false."""

    name = "loop.while"
    body = region_def("single_block")
    traits = traits_def(NoTerminator())

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        attributes = _parse_attributes(parser)
        return cls.create(attributes=attributes, regions=[parser.parse_region([])])

    def print(self, printer: Printer) -> None:
        printer.print_op_attributes(self.attributes, print_keyword=True)
        printer.print_string(" ")
        _print_body(printer, self.body)

    def verify_(self) -> None:
        _require_no_arguments(self.regions)
        count = sum(isinstance(op, ConditionOp) for op in self.body.ops)
        require(count == 1, "expects one loop.condition, but has {}", count)


@irdl_op_definition
class ConditionOp(IRDLOperation):
    """Leaves the enclosing `loop.while` if its operand is false."""

    name = "loop.condition"
    condition = operand_def(i1)
    assembly_format = "$condition attr-dict"

    def verify_(self) -> None:
        require(isinstance(self.parent_op(), WhileOp), "must be directly inside a loop.while")


@irdl_op_definition
class CaseOp(IRDLOperation):
    """`loop.case %i { ... }, { ... }` runs one branch: the last, if `%i` is out of range."""

    name = "loop.case"
    selector = operand_def(index)
    branches = var_region_def("single_block")
    traits = traits_def(NoTerminator())

    @classmethod
    def of(cls, selector: SSAValue, count: int) -> Self:
        return cls.create(operands=[selector], regions=[Region(Block()) for _ in range(count)])

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        selector, undelimited = parser.parse_operand(index), parser.Delimiter.NONE
        attributes = _parse_attributes(parser)
        branches = parser.parse_comma_separated_list(undelimited, lambda: parser.parse_region([]))
        return cls.create(operands=[selector], attributes=attributes, regions=branches)

    def print(self, printer: Printer) -> None:
        with printer.delimited(" ", " "):
            printer.print_ssa_value(self.selector)
            printer.print_op_attributes(self.attributes, print_keyword=True)
        printer.print_list(self.branches, lambda branch: _print_body(printer, branch))

    def verify_(self) -> None:
        require(self.branches, "expects at least one branch")
        _require_no_arguments(self.regions)
