"""Loops, branches and `map`, whose regions may use values from outside, and barriers."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import i1, i32
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Operation, Region
from xdsl.irdl import (
    operand_def,
    region_def,
    result_def,
    var_operand_def,
    var_region_def,
    var_result_def,
)
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer

from ..core.base import IdentityLike, TensorOp, Types, define
from ..core.ops import returned_by
from ..core.properties import INT32, optional, prop
from ..core.tensors import (
    common_dims,
    dims_agree,
    dims_of,
    element_of,
    join,
    meet,
    require,
    tensor_type,
)
from .attributes import INTS
from .base import MhloOp, require_signature
from .gradient_marks import verify_custom_gradient
from .syntax import ONE_TYPE, Keywords, parse_operands, print_operands, print_other_attributes


def _parse_types(parser: Parser) -> list[Attribute]:
    parser.parse_punctuation(":")
    return parser.parse_comma_separated_list(parser.Delimiter.NONE, parser.parse_type)


def _print_types(printer: Printer, op: Operation) -> None:
    printer.print_string(" : ")
    printer.print_list(op.operand_types, printer.print_attribute)


class _WhileSyntax:
    """`(%x = %init, ...) : types cond {...} do {...}`"""

    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        def parse_pair() -> tuple[Parser.UnresolvedArgument, UnresolvedOperand]:
            argument = parser.parse_argument(expect_type=False)
            parser.parse_punctuation("=")
            return argument, parser.parse_unresolved_operand()

        start = parser.pos
        pairs = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_pair)
        types = _parse_types(parser) if pairs else []
        operands = parser.resolve_operands([init for _, init in pairs], types, start)
        attributes = parser.parse_optional_attr_dict_with_keyword()
        arguments = [name.resolve(type) for (name, _), type in zip(pairs, types, strict=True)]
        regions: list[Region] = []
        for keyword in "cond", "do":
            parser.parse_keyword(keyword)
            regions.append(parser.parse_region(arguments))
        return kind.create(
            operands=operands,
            result_types=types,
            attributes=attributes.data if attributes else {},
            regions=regions,
        )

    def print(self, printer: Printer, op: "WhileOp") -> None:
        with printer.in_parens():
            pairs = zip(op.body.block.args, op.operands, strict=True)
            printer.print_list(
                pairs, lambda pair: printer.print_list(pair, printer.print_ssa_value, " = ")
            )
        if op.operands:
            _print_types(printer, op)
        printer.print_op_attributes(op.attributes, print_keyword=True)
        for keyword, region in ("\ncond ", op.cond), (" do ", op.body):
            printer.print_string(keyword)
            printer.print_region(region, print_entry_block_args=False)

    def fits(self, op: "WhileOp") -> bool:
        """The syntax has one list of types for all four."""
        lists = op.operand_types, op.cond.block.arg_types, op.body.block.arg_types
        return all(types == op.result_types for types in lists)


@define("mhlo.while", syntax=_WhileSyntax(), only_tensors=False)
class WhileOp(MhloOp):
    """The types of the body's arguments hold on every iteration, so they type the results."""

    ARGUMENT_NAME: ClassVar[str] = "iterArg"

    operand = var_operand_def()
    outputs = var_result_def()
    cond = region_def("single_block")
    body = region_def("single_block")

    def infer(self) -> Types:
        require_signature(self.cond, self.operand_types, [tensor_type((), i1)], "the condition")
        require_signature(self.body, self.operand_types, None, "the body")
        state = self.body.block.arg_types
        require_signature(self.body, state, state, "the body")
        return state


class BranchOp(MhloOp):
    """Runs the one of its regions that its operand selects."""

    outputs = var_result_def()

    def chosen(self, selector: int) -> Region:
        raise NotImplementedError

    def _branch_types(self, selector: Attribute) -> Sequence[Attribute]:
        fits = meet(self.operands[0].type, tensor_type((), selector))
        require(fits, "expects a tensor<{}> to choose by, but got {}", selector, self.operands[0])
        require(self.regions, "expects at least one branch")
        types: Sequence[Attribute] = ()
        for i, region in enumerate(self.regions):
            require_signature(region, [], self.result_types or None, f"branch {i}")
            given = [value.type for value in returned_by(region)]
            message = "expects branch {} to return {}, but got {}"
            require(not i or len(given) == len(types), message, i, types, given)
            types = list(map(join, types, given)) if i else given
        return types


@define("mhlo.if", only_tensors=False)
class IfOp(BranchOp):
    pred = operand_def()
    true_branch = region_def("single_block")
    false_branch = region_def("single_block")

    def chosen(self, selector: int) -> Region:
        return self.true_branch if selector else self.false_branch

    def infer(self) -> Types:
        return self._branch_types(i1)


@define("mhlo.case", only_tensors=False)
class CaseOp(BranchOp):
    index = operand_def()
    branches = var_region_def("single_block")

    def chosen(self, selector: int) -> Region:
        return self.branches[selector if 0 <= selector < len(self.branches) else -1]

    def infer(self) -> Types:
        return self._branch_types(i32)


@define("mhlo.map")
class MapOp(MhloOp):
    inputs = var_operand_def()
    result = result_def()
    computation = region_def("single_block")
    dimensions = prop(INTS)

    def infer(self) -> Types:
        require(self.inputs, "expects at least one input")
        scalars = [tensor_type((), element_of(x)) for x in self.inputs]
        require_signature(self.computation, scalars, None, "the computation")
        returned = returned_by(self.computation)
        require(len(returned) == 1, "expects the computation to return one value, not {}", returned)
        dims_of(returned[0], 0)
        dims, axes = common_dims(*self.inputs), self.dimensions
        fits = axes == tuple(range(len(axes))) and dims_agree(dims, [None] * len(axes))
        require(fits, "dimensions {} must list every axis of {} in order", axes, self.inputs[0])
        return tensor_type(dims, element_of(returned[0]))


class _BarrierSyntax:
    """`{attributes} %a, %b : type of a, type of b`"""

    def parse(self, parser: Parser, kind: type[TensorOp]) -> TensorOp:
        attributes, start = parser.parse_optional_attr_dict(), parser.pos
        if parser.parse_optional_punctuation("("):
            parser.parse_punctuation(")")
            return kind.create(attributes=attributes)
        operands, types = parse_operands(parser), _parse_types(parser)
        resolved = parser.resolve_operands(operands, types, start)
        return kind.create(operands=resolved, result_types=types, attributes=attributes)

    def print(self, printer: Printer, op: TensorOp) -> None:
        print_other_attributes(printer, op)
        if op.operands:
            print_operands(printer, op)
            _print_types(printer, op)
        else:
            printer.print_string("()")

    def fits(self, op: TensorOp) -> bool:
        return op.operand_types == op.result_types


@define("mhlo.optimization_barrier", syntax=_BarrierSyntax(), only_tensors=False, folds=False)
class OptimizationBarrierOp(MhloOp):
    """An identity that rules must not see through, and so not an `IdentityLike`."""

    operand = var_operand_def()
    result = var_result_def()

    def infer(self) -> Types:
        return self.operand_types

    def verify_callees(self, functions: dict[str, FuncOp]) -> None:
        verify_custom_gradient(self, functions)


@define("mhlo.copy", syntax=Keywords(ONE_TYPE), only_tensors=False, mhlo_only=True)
class CopyOp(MhloOp, IdentityLike):
    operand = operand_def()
    result = result_def()
    cross_program_prefetch_index = optional(INT32)
