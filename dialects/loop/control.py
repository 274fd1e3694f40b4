"""Sequential control flow. State lives in buffers, so nothing is yielded."""

from collections.abc import Sequence
from typing import Self

from xdsl.dialects.builtin import i1
from xdsl.ir import Block, Region, SSAValue
from xdsl.irdl import irdl_op_definition, operand_def, region_def, traits_def, var_region_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import NoTerminator

from ..core.base import BufferOp
from ..core.elements import index
from ..core.tensors import require
from .nests import parse_keyword_attributes, print_body


def _require_no_arguments(regions: Sequence[Region]) -> None:
    require(not any(region.block.args for region in regions), "expects no block arguments")


@irdl_op_definition
class WhileOp(BufferOp):
    """`loop.while { ...  loop.condition %go  ... }` repeats until the condition is false."""

    name = "loop.while"
    body = region_def("single_block")
    traits = traits_def(NoTerminator())
    assembly_format = "attr-dict-with-keyword $body"

    def verify_(self) -> None:
        _require_no_arguments(self.regions)
        count = sum(isinstance(op, ConditionOp) for op in self.body.ops)
        require(count == 1, "expects one loop.condition, but has {}", count)


@irdl_op_definition
class ConditionOp(BufferOp):
    """Leaves the enclosing `loop.while` if its operand is false."""

    name = "loop.condition"
    condition = operand_def(i1)
    assembly_format = "$condition attr-dict"

    def verify_(self) -> None:
        require(isinstance(self.parent_op(), WhileOp), "must be directly inside a loop.while")


@irdl_op_definition
class CaseOp(BufferOp):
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
        attributes = parse_keyword_attributes(parser)
        branches = parser.parse_comma_separated_list(undelimited, lambda: parser.parse_region([]))
        return cls.create(operands=[selector], attributes=attributes, regions=branches)

    def print(self, printer: Printer) -> None:
        with printer.delimited(" ", " "):
            printer.print_ssa_value(self.selector)
            printer.print_op_attributes(self.attributes, print_keyword=True)
        printer.print_list(self.branches, lambda branch: print_body(printer, branch))

    def verify_(self) -> None:
        require(self.branches, "expects at least one branch")
        _require_no_arguments(self.regions)
