"""Loops, branches and `map`, whose regions may use values from outside; fusions and barriers."""

from collections.abc import Sequence
from typing import ClassVar

from xdsl.dialects.builtin import i1, i32
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Region
from xdsl.irdl import region_def, traits_def, var_region_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsolatedFromAbove

from ..core.base import IdentityLike, Types, define
from ..core.operators import operand_def, result_def, var_operand_def, var_result_def
from ..core.ops import returned_by
from ..core.properties import INT32, list_of, optional, prop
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
from ..text.syntax import (
    ATTRIBUTES,
    INPUT_TYPES,
    ONE_TYPE,
    OPERANDS,
    Attributes,
    Body,
    Choice,
    Draft,
    Form,
    Implied,
    Keywords,
    Piece,
    keeps_types,
)
from .attributes import INTS, enum
from .base import MhloOp, require_signature
from .gradient_marks import verify_custom_gradient
from .layouts import OUTPUT_OPERAND_ALIAS, require_aliases_fit

_SAME_TYPES = Form(" : ", INPUT_TYPES, Implied(results=lambda x: [y.type for y in x.operands]))


class _LoopState(Piece):
    """`(%x = %init, ...) : types`"""

    def read(self, parser: Parser, draft: Draft) -> None:
        def parse_pair() -> Parser.UnresolvedArgument:
            argument = parser.parse_argument(expect_type=False)
            parser.parse_punctuation("=")
            draft.names.append(parser.parse_unresolved_operand())
            return argument

        arguments = parser.parse_comma_separated_list(parser.Delimiter.PAREN, parse_pair)
        if arguments:
            _SAME_TYPES.read(parser, draft)
        draft.arguments = list(
            map(Parser.UnresolvedArgument.resolve, arguments, draft.result_types)
        )

    def print(self, printer: Printer, op: "WhileOp") -> None:
        with printer.in_parens():
            pairs = zip(op.body.block.args, op.operands, strict=True)
            printer.print_list(
                pairs, lambda pair: printer.print_list(pair, printer.print_ssa_value, " = ")
            )
        if op.operands:
            _SAME_TYPES.print(printer, op)


def _has_one_list_of_types(op: "WhileOp") -> bool:
    lists = op.operand_types, op.cond.block.arg_types, op.body.block.arg_types
    return all(types == op.result_types for types in lists)


_WHILE = _LoopState(), Attributes(has_keyword=True), "\ncond ", Body("cond"), " do ", Body()


@define("mhlo.while", syntax=Form(*_WHILE, fits=_has_one_list_of_types), only_tensors=False)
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


FUSION_KIND = enum("fusion_kind", "kLoop", "kInput", "kOutput", "kCustom")


@define("mhlo.fusion", mhlo_only=True, only_tensors=False)
class FusionOp(MhloOp):
    """Means what its region means. The values inside it need no buffers."""

    inputs = var_operand_def()
    outputs = var_result_def()
    fused_computation = region_def("single_block")
    fusion_kind = optional(FUSION_KIND)
    output_operand_aliases = optional(list_of(OUTPUT_OPERAND_ALIAS))
    traits = traits_def(IsolatedFromAbove())

    def verify_(self) -> None:
        super().verify_()
        require_aliases_fit(self, self.output_operand_aliases or ())

    def infer(self) -> Types:
        require_signature(self.fused_computation, self.operand_types, None, "the fused computation")
        return [value.type for value in returned_by(self.fused_computation)]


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


_HELD = Choice({"("}, lambda op: not op.operands, Form("()"), Form(OPERANDS, _SAME_TYPES))
_BARRIER = Form(ATTRIBUTES, _HELD, fits=keeps_types)


@define("mhlo.optimization_barrier", syntax=_BARRIER, only_tensors=False, folds=False)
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
